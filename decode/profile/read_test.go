package profile_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/report"
)

// savedProfile is small, and has evidence of several kinds.
func savedProfile(t testing.TB) []byte {
	s := newStream(t, profile.Options{})
	c := s.join()
	fill(c, 300)
	shift(c, 12, 3, distinct)
	s.now += time.Second
	resend(c, 11, 0, previous)
	p := s.builder.Profile()
	p.Samples, p.Declared, p.Parents = p.Samples[:1], p.Declared[:1], nil
	p.Findings = budget.Findings(p)
	return jsonOf(t, p)
}

func TestReadTakesFilesAsWindowsSavesThem(t *testing.T) {
	saved := savedProfile(t)
	want, err := profile.Read("p.json", bytes.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "findings on loading", len(want.Findings), 0)
	text := "\ufeff" + strings.ReplaceAll(string(saved), "\n", "\r\n")
	files := map[string][]byte{"a byte order mark and CRLF": []byte(text)}
	for name, order := range map[string]binary.ByteOrder{"UTF-16LE": binary.LittleEndian, "UTF-16BE": binary.BigEndian} {
		files[name], _ = binary.Append(nil, order, utf16.Encode([]rune(text)))
	}
	files["a key of a later release"] = bytes.Replace(saved, []byte(`"version"`), []byte(`"later": [1], "version"`), 1)
	for name, data := range files {
		got, err := profile.Read("p.json", bytes.NewReader(data))
		if err != nil || !profile.Sniff(data[:16]) || !bytes.Equal(jsonOf(t, got), jsonOf(t, want)) {
			t.Errorf("%s: not the same profile: %v", name, err)
		}
	}
}

func TestReadRefusesWhatItCannotVouchFor(t *testing.T) {
	saved := string(savedProfile(t))
	edit := func(old, replacement string) string { return strings.Replace(saved, old, replacement, 1) }
	for want, text := range map[string]string{
		"the file is empty":            " ",
		"the profile is cut short":     saved[:len(saved)/2],
		"line 2: not valid JSON":       edit(`"format":`, `"format"`),
		"it is not a JSON object":      "[]",
		`it has no "format"`:           "{}",
		`its format is "repprof.diff"`: edit("repprof.profile", "repprof.diff"),
		"install a newer one":          edit(`"version": 1`, `"version": 2`),
		`"packets" cannot hold`:        edit(`"packets":`, `"packets":0.5,"x":`),
		"totals.packets is -":          edit(`"packets":`, `"packets":-`),
		"the categories add up to":     edit(`"handshake":0`, `"handshake":1`),
		"which is not there":           edit(`"shifts":[{"cost":`, `"shifts":[{"cost":9`),
		"runs past the timeline's end": edit(`"first":0`, `"first":5000`),
		"deeper nesting than any":      strings.Repeat("[", 1000),
		`direction is "sideways"`:      edit(`"direction":"down"`, `"direction":"sideways"`),
	} {
		_, err := profile.Read("p.json", strings.NewReader(text))
		if err == nil || !strings.HasPrefix(err.Error(), "p.json: ") || !strings.Contains(strings.ReplaceAll(err.Error(), ",", ""), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzRead checks that whatever loads can be judged, compared, drawn and saved again.
func FuzzRead(f *testing.F) {
	f.Add(savedProfile(f))
	f.Add([]byte(`{"format":"repprof.profile","version":1,"source":{"kind":"capture"},"largest_bunches":[{"bits":9}],"limits":{"max_bunch_bytes":1}}`))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := profile.Read("fuzz.json", bytes.NewReader(data))
		if err != nil {
			return
		}
		p.Findings = budget.Findings(p)
		if _, err := profile.Read("again.json", bytes.NewReader(jsonOf(t, p))); err != nil {
			t.Fatal(err)
		}
		d := profile.Compare(p, p)
		for _, err := range []error{d.WriteJSON(io.Discard), report.WriteDiffMarkdown(io.Discard, d), report.WriteText(io.Discard, p, report.TextOptions{})} {
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}

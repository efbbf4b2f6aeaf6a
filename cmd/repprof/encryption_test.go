package main

import (
	"encoding/base64"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

const testKey = "5f1d3c7b9a8e2f40615273849a0b1c2d3e4f5061728394a5b6c7d8e9fa0b1c2d"

func TestAnEncryptedGameIsReadAndItsKeyShownNowhere(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	keys, raw := writeTestFile(t, at("keys.txt"), testKey+"\n"), make([]byte, 32)
	hex.Decode(raw, []byte(testKey))
	for _, release := range []string{"5.4", "5.7"} { // the two forms of AES-GCM
		file := at(release + ".pcapng")
		mustCLI(t, "reference", "simulate", "--clients", "2", "--duration", "3s", "--engine", release, "--key-file", keys, "--write", file)
		p, _ := analyzed(t, file, "--key-file", keys)
		if p.Totals.Categories.Unattributed != 0 || p.Totals.Categories.FastArray == 0 || p.Handlers.DecryptedPackets == 0 {
			t.Errorf("%s: %+v, %+v", release, p.Totals.Categories, p.Handlers)
		}
		if view := mustCLI(t, "analyze", file); !strings.Contains(view, "AES-GCM, and no key was given") {
			t.Errorf("%s without the key:\n%s", release, view)
		}
	}
	outputs := []string{
		mustCLI(t, "analyze", at("5.7.pcapng"), "--key-file", keys, "--json", at("out.json"), "--html", at("out.html"), "--csv", at("out.csv")),
		mustCLI(t, "dump", at("5.7.pcapng"), "--key-file", keys),
		mustCLI(t, "export", at("5.7.pcapng"), "--key-file", keys, "--pcapng", at("out.pcapng")),
	}
	for _, input := range []string{"5.7.pcapng", "out.json"} {
		r := cli(t, "analyze", at(input), "--key-file", testKey)
		if r.code != 2 || !strings.Contains(r.stderr, "not the key itself") {
			t.Errorf("%s with a key for a path: %+v", input, r)
		}
		outputs = append(outputs, r.stdout, r.stderr)
	}
	for _, name := range []string{"out.json", "out.html", "out.csv", "out.pcapng"} {
		outputs = append(outputs, readText(t, at(name)))
	}
	for i, text := range outputs {
		for _, form := range []string{testKey, string(raw), base64.RawStdEncoding.EncodeToString(raw)} {
			if strings.Contains(text, form) {
				t.Errorf("output %d holds the key", i)
			}
		}
	}
}

func TestEveryViewOfIrisSaysWhatItHides(t *testing.T) {
	t.Parallel()
	file, page := testenv.Shared(t, "unreal/iris/updates.pcap"), filepath.Join(t.TempDir(), "report.html")
	view := strings.Join(strings.Fields(mustCLI(t, "analyze", file, "--port", "7777", "--html", page)), " ")
	html, _ := os.ReadFile(page)
	for _, want := range []string{"0% has a known class", "each property cannot be read", "net.Iris.ReplicationWriter.WriteBatchSizePerObject"} {
		if !strings.Contains(view, want) || !strings.Contains(string(html), want) {
			t.Errorf("the view or the page lacks %q:\n%s", want, view)
		}
	}
	if !strings.Contains(view, "Named 0% of game data") {
		t.Errorf("a state is called named:\n%s", view)
	}
	if dump := mustCLI(t, "dump", file, "--port", "7777", "--packet", "1"); strings.Count(dump, "batch") != 3 || strings.Contains(dump, "held") {
		t.Errorf("the dump is\n%s", dump)
	}
	if r := cli(t, "schema", "check", file, "--port", "7777"); r.code != 2 || !strings.Contains(r.stderr, "Iris") {
		t.Errorf("schema check: %+v", r)
	}
}

package report_test

import (
	"encoding/csv"
	"encoding/xml"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/report"
)

var update = flag.Bool("update", false, "write the golden files in testdata")

// views renders every view of a profile, by the name of its file.
func views(t testing.TB, p *profile.Profile, rename func(string) string) map[string]string {
	v, d, o := madeUpVerdict(p, rename), madeUpDiff(t, p, rename), report.TextOptions{Top: 2}
	all := map[string]string{}
	for name, write := range map[string]func(io.Writer) error{
		"profile.txt":     func(w io.Writer) error { return report.WriteText(w, p, o) },
		"profile.csv":     func(w io.Writer) error { return report.WriteCSV(w, p) },
		"profile.html":    func(w io.Writer) error { return report.WriteHTML(w, p) },
		"check.txt":       func(w io.Writer) error { return report.WriteCheckText(w, v, o) },
		"check.md":        func(w io.Writer) error { return report.WriteCheckMarkdown(w, v) },
		"check.xml":       func(w io.Writer) error { return report.WriteJUnit(w, v) },
		"check.html":      func(w io.Writer) error { return report.WriteCheckHTML(w, p, v) },
		"annotations.txt": func(w io.Writer) error { return report.WriteAnnotations(w, v) },
		"diff.txt":        func(w io.Writer) error { return report.WriteDiffText(w, d, o) },
		"diff.md":         func(w io.Writer) error { return report.WriteDiffMarkdown(w, d) },
		"whatif.txt":      func(w io.Writer) error { return report.WriteWhatIfText(w, madeUpPrediction(p, rename), o) },
		"whatif.md":       func(w io.Writer) error { return report.WriteWhatIfMarkdown(w, madeUpPrediction(p, rename)) },
		"diff.html":       func(w io.Writer) error { return report.WriteDiffHTML(w, p, d) },
	} {
		if p.Source.Kind != profile.SourceReplay || !strings.HasPrefix(name, "whatif") { // a replay cannot be priced
			all[name] = render(t, write)
		}
	}
	return all
}

// viewsAndTables adds the terminal's other tables, which only a profile with their subjects has.
func viewsAndTables(t testing.TB, p *profile.Profile, rename func(string) string) map[string]string {
	all := views(t, p, rename)
	for name, o := range map[string]report.TextOptions{
		"by-class.txt": {By: "class"}, "by-actor.txt": {By: "actor"}, "by-export.txt": {By: "export"},
		"class-bag.txt": {Class: "*bag"}, "class-hero.txt": {Class: "*hero"}, "exports-of-door.txt": {By: "export", Class: "*door"},
	} {
		all[name] = render(t, func(w io.Writer) error { return report.WriteText(w, p, o) })
	}
	return all
}

func TestAChoiceThatWouldShowNothingIsRefused(t *testing.T) {
	p, old := madeUp(t, same), madeUp(t, same)
	old.Actors, old.Exports, old.Totals.Down.Unowned, old.Totals.Up.Unowned = nil, nil, profile.Categories{}, profile.Categories{}
	for _, c := range []struct {
		p               *profile.Profile
		by, class, want string
	}{
		{p, "", "Heor", `no class in this traffic matches "Heor"; did you mean "Hero"?`},
		{p, "actor", "Bag", "Bag is not an actor's class"},
		{p, "struct", "", "the choices are row, class, actor and export"},
		{old, "export", "", "analyze its capture again"},
	} {
		var out strings.Builder
		err := report.WriteText(&out, c.p, report.TextOptions{By: c.by, Class: c.class})
		if err == nil || !strings.Contains(err.Error(), c.want) || out.Len() > 0 {
			t.Errorf("--by %q --class %q wrote %q, with the error %v; want %q", c.by, c.class, out.String(), err, c.want)
		}
	}
}

func TestGoldenViews(t *testing.T) {
	t.Setenv("COLUMNS", "80")
	for name, got := range viewsAndTables(t, madeUp(t, same), same) {
		if filepath.Ext(name) == ".html" {
			continue
		}
		path := filepath.Join("testdata", name)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); -update rewrites it. Got:\n%s", path, err, got)
		}
	}
}

func TestEqualInputGivesEqualBytes(t *testing.T) {
	again := views(t, madeUp(t, same), same)
	for name, text := range views(t, madeUp(t, same), same) {
		if text != again[name] {
			t.Errorf("%s differs between two runs", name)
		}
	}
}

var toCopy = regexp.MustCompile(`^(Next:|To price| +(code|whatif) )`)

func TestTerminalViewsFitTheirWidth(t *testing.T) {
	long := func(name string) string { return "BP_" + strings.Repeat("VeryLong長", 6) + name }
	for _, width := range []int{60, 80, 160} {
		t.Setenv("COLUMNS", strconv.Itoa(width))
		all := viewsAndTables(t, madeUp(t, long), long)
		for _, name := range []string{"profile.txt", "check.txt", "diff.txt", "by-actor.txt", "class-hero.txt"} {
			for line := range strings.SplitSeq(all[name], "\n") {
				// A command must stay whole, to be copied.
				if cells := len([]rune(line)) + strings.Count(line, "長"); cells > width && !toCopy.MatchString(line) {
					t.Errorf("%s at %d columns has a line of %d: %s", name, width, cells, line)
				}
			}
		}
	}
}

func TestEveryViewOfAReplaySaysSo(t *testing.T) {
	t.Setenv("COLUMNS", "")
	p := madeUp(t, same)
	p.Source.Kind = profile.SourceReplay
	for name, text := range views(t, p, same) {
		want := "own update rate and framing"
		if name == "profile.csv" {
			want = ",replay,"
		}
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
	if text := views(t, p, same)["diff.txt"]; !regexp.MustCompile(`(?s)value \+ framing.*Bag.Items .* 3,192 \+ 8`).MatchString(text) {
		t.Errorf("the diff does not keep value bits apart:\n%s", text)
	}
	// One send of Movement is 112 bits of value and 8 of handle.
	text := views(t, p, same)["profile.txt"]
	if !regexp.MustCompile(`(?s)value bits +framing.*Hero.Movement ~ +6.00 +30.0% +112 +8 `).MatchString(text) {
		t.Errorf("value bits are not kept apart:\n%s", text)
	}
}

func TestNothingPrivateWithoutIdentify(t *testing.T) {
	absolute := func(name string) string {
		switch filepath.Ext(name) {
		case ".h":
			return `C:\Users\secret\` + name
		case ".yaml", ".pcap":
			return "/home/secret/" + name
		}
		return name
	}
	p := madeUp(t, absolute)
	p.Source.Servers = []string{"192.0.2.1:7777"}
	p.Connections[0].Address, p.Connections[0].CloseText = "192.0.2.9:5000", "secret player was kicked"
	for name, text := range views(t, p, absolute) {
		if found := regexp.MustCompile(`.{0,30}(secret|192\.0\.2).{0,30}`).FindString(withoutLibrary(text)); found != "" {
			t.Errorf("%s holds %q", name, found)
		}
	}
	p.Source.Identified = true
	if page := views(t, p, same)["profile.html"]; !strings.Contains(page, "192.0.2.9:5000") || !strings.Contains(page, "holds network addresses") {
		t.Error("an identified page must show addresses, and say that it does")
	}
}

func TestCSVAddsUpToTheTotal(t *testing.T) {
	p := madeUp(t, same)
	lines, err := csv.NewReader(strings.NewReader(views(t, p, same)["profile.csv"])).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var sum int64
	for _, line := range lines[1:] {
		bits, _ := strconv.ParseInt(line[5], 10, 64)
		sum += bits
	}
	if lines[0][5] != "bits" || sum != p.Totals.Bits {
		t.Errorf("column %q adds up to %d, want %d", lines[0][5], sum, p.Totals.Bits)
	}
}

var hostileNames = []string{
	`</script><script>window.ran=1</script>`, `<img src=x onerror="window.ran=1">`, `__f__window.ran=1__f__`, `<!--<script>`,
	`=cmd|' /C calc'!A0`, `@SUM(1)`, " -1+1", "a|b`c`*d*[e](f)", "::error::x", "a\r\n::warning::x%0A", "##[error]x",
	"\x1b[2J\x1b]0;x\a", "\u009b2J\u202eevil", "]]>&amp;\x00\xff", "{a|b}{c}", "__proto__",
}

func FuzzNamesStayText(f *testing.F) {
	for _, name := range hostileNames {
		f.Add(name)
	}
	f.Setenv("COLUMNS", "80")
	clean := viewsAndTables(f, madeUp(f, same), same)
	f.Fuzz(func(t *testing.T, hostile string) {
		rename := func(name string) string { return hostile + name }
		for name, text := range viewsAndTables(t, madeUp(t, rename), rename) {
			// What gives a format its structure must be as frequent as with plain names.
			var structure []string
			switch filepath.Ext(name) {
			case ".html":
				text = withoutLibrary(text)
				structure = []string{"<script", "</script", "<img", "<!--"}
			case ".md":
				structure = []string{"\n", "<", "`", "|", "*", "["}
			case ".csv":
				checkCSV(t, text)
			case ".xml":
				if err := xml.Unmarshal([]byte(text), new(struct{})); err != nil {
					t.Errorf("JUnit does not parse: %v", err)
				}
			case ".txt":
				checkLog(t, name, text)
			}
			for _, mark := range structure {
				if got, want := unescaped(text, mark), unescaped(withoutLibrary(clean[name]), mark); got != want {
					t.Errorf("%s has %q %d times, want %d", name, mark, got, want)
				}
			}
			if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Errorf("%s holds a control character", name)
			}
		}
	})
}

// Whatever profile.Read accepts can be drawn.
func FuzzViewsOfAnyProfile(f *testing.F) {
	f.Add(render(f, madeUp(f, same).WriteJSON))
	f.Fuzz(func(t *testing.T, file string) {
		p, err := profile.Read("fuzz", strings.NewReader(file))
		if err != nil {
			return
		}
		p.Findings = budget.Findings(p)
		for _, by := range []string{"", "class", "actor", "export"} {
			report.WriteText(io.Discard, p, report.TextOptions{By: by, Class: "*"}) // it may refuse, but not panic
		}
		if page := views(t, p, same)["profile.html"]; !strings.Contains(page, `id="data">{`) {
			t.Error("the page has no data")
		}
	})
}

func unescaped(text, mark string) int {
	text = strings.ReplaceAll(text, `\\`, "")
	return strings.Count(text, mark) - strings.Count(text, `\`+mark)
}

// withoutLibrary cuts a page off after its data, where only our own scripts follow.
func withoutLibrary(page string) string {
	page, _, _ = strings.Cut(page, "<script>/*\n")
	return page
}

func checkCSV(t *testing.T, text string) {
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lines {
		for _, cell := range line {
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
				t.Errorf("a spreadsheet would run %q", cell)
			}
		}
	}
}

var annotation = regexp.MustCompile(`^::(error|warning) file=[^:,]*,line=\d+,title=[^:,]*::`)

func checkLog(t *testing.T, name, text string) {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if name == "annotations.txt" && len(lines) != 3 {
		t.Errorf("%d annotations for 3 faults:\n%s", len(lines), text)
	}
	for _, line := range lines {
		if name == "annotations.txt" {
			if !annotation.MatchString(line) {
				t.Errorf("not one of our annotations: %s", line)
			}
		} else if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Errorf("a CI runner would obey this line of %s: %s", name, line)
		}
	}
}

package browsertest

import (
	"slices"
	"strings"
	"testing"
)

func TestHearsErrorsAndRequests(t *testing.T) {
	p := Start(t)
	address := p.OpenHTML([]byte(`<script>console.error("said"); throw new Error("thrown")</script>
		<img src="absent.png" onerror="document.title = 'done'">`))
	p.Wait(`document.title == "done"`)
	problems := strings.Join(p.TakeProblems(), "\n")
	for _, want := range []string{"said", "thrown", "absent.png"} {
		if !strings.Contains(problems, want) {
			t.Errorf("%q is not among the problems:\n%s", want, problems)
		}
	}
	want := []string{address, strings.Replace(address, "page.html", "absent.png", 1)}
	if got := p.Requests(); !slices.Equal(got, want) {
		t.Errorf("requests are %q, want %q", got, want)
	}
	p.Emulate("screen", "dark")
	if !Eval[bool](p, `matchMedia("(prefers-color-scheme: dark)").matches`) {
		t.Error("the page is not dark")
	}
}

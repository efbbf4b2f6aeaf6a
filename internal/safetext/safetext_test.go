package safetext

import "testing"

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"Héros_C":        "Héros_C",
		"a\x1b[2Jb":      `a\x1b[2Jb`,
		"two\nlines":     `two\x0alines`,
		"\u202egnp.exe":  `\u202egnp.exe`,
		"eight\x9bbit":   "eight\ufffdbit",
		"eight\u009bbit": `eight\x9bbit`,
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
	if got := Lines("a\r\nb"); got != `a\x0d`+"\nb" {
		t.Errorf("Lines = %q", got)
	}
}

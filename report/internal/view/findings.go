package view

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"repprof/decode/profile"
	"repprof/internal/safetext"
	"repprof/internal/units"
)

// gravity ranks a severity, the gravest first.
func gravity(s profile.Severity) int {
	return slices.Index([]profile.Severity{profile.Error, profile.Warning, profile.Info}, s)
}

// Findings returns the findings as every view lists them: those about the
// capture, then the gravest.
func Findings(p *profile.Profile) []profile.Finding {
	findings := slices.Clone(p.Findings)
	slices.SortStableFunc(findings, func(a, b profile.Finding) int {
		if a.Capture != b.Capture {
			if a.Capture {
				return -1
			}
			return 1
		}
		return cmp.Compare(gravity(a.Severity), gravity(b.Severity))
	})
	return findings
}

// First returns the finding to act on first, or nil. A gap in the capture gives
// way to a fault in the game, unless it is the graver of the two.
func First(p *profile.Profile) *profile.Finding {
	var first *profile.Finding
	for _, f := range Findings(p) {
		if first == nil || gravity(f.Severity) < gravity(first.Severity) ||
			f.Severity == first.Severity && first.Capture && !f.Capture {
			first = &f
		}
	}
	return first
}

// Subject is a finding's culprit with the line that declares it.
func Subject(name, source string) string {
	if source == "" {
		return name
	}
	return name + " (" + safetext.Relative(source) + ")"
}

// Saving says what a finding's cure would save, or is empty if that is unknown.
func Saving(p *profile.Profile, f *profile.Finding) string {
	if f.SavingBits <= 0 {
		return ""
	}
	text := "Saves about " + units.Rate(p.PerClient(f.SavingBits))
	if IsReplay(p) {
		return text + " of the replay"
	}
	return text + " a client"
}

// Command writes a command on the profile's source, ready to paste. Without
// files it names those that the profile does, and so too for a saved profile,
// which has no packets.
func Command(p *profile.Profile, files []string, verb string, args ...string) string {
	if len(p.Runs) > 0 {
		files = filesOfRun(p, args)
	} else if len(files) == 0 || strings.EqualFold(filepath.Ext(files[0]), ".json") {
		files = pattern(p.Source.Files)
	}
	if len(files) == 0 || slices.Contains(files, "-") || slices.Contains(files, "standard input") {
		files = []string{"FILE"}
	}
	words := []string{"repprof", verb}
	for _, word := range slices.Concat(files, args) {
		words = append(words, Quote(word))
	}
	return strings.Join(words, " ")
}

// pattern shortens the files of a rotated capture to one wildcard.
func pattern(files []string) []string {
	var names []string
	for _, file := range files {
		names = append(names, safetext.Relative(file))
	}
	if len(names) <= 2 {
		return names
	}
	prefix := []rune(names[0])
	for _, name := range names {
		for !strings.HasPrefix(name, string(prefix)) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	if len(prefix) == 0 {
		return names
	}
	return []string{string(prefix) + "*"}
}

// Quote makes one argument for sh, PowerShell and cmd alike. No quoting keeps
// all three from acting on some characters, so those become a wildcard.
func Quote(word string) string {
	bare := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./:=+", r)
	}
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !bare(r) }) {
		return word
	}
	return `"` + strings.Map(func(r rune) rune {
		if strings.ContainsRune("\"$`!%\u201c\u201d\u201e", r) || !unicode.IsPrint(r) {
			return '*'
		}
		return r
	}, strings.TrimRight(word, `\`)) + `"`
}

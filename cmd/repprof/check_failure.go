package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/report"
)

// verdictWriters has the output flags of check.
var verdictWriters = map[string]func(io.Writer, *budget.Verdict) error{
	"--json":     func(w io.Writer, v *budget.Verdict) error { return v.WriteJSON(w) },
	"--junit":    report.WriteJUnit,
	"--markdown": report.WriteCheckMarkdown,
	"--html":     func(w io.Writer, v *budget.Verdict) error { return report.WriteCheckHTML(w, nil, v) },
}

// writeFailedCheck writes why check failed to each of its output files, where CI
// would otherwise publish the last run's verdict.
func (a *app) writeFailedCheck(args []string, cause error) {
	outputs, others := splitCheckArgs(args)
	v := &budget.Verdict{
		Format: budget.VerdictFormat, Version: budget.VerdictVersion, Status: budget.Unsure,
		Summary: "Unsure whether the budget holds: the check did not run.",
		Source:  &profile.Source{Files: []string{"nothing"}},
		Results: []budget.Result{{Status: budget.Unsure, Check: "input", Subject: "input", Message: withoutFolders(cause.Error(), args)}},
	}
	for flag, path := range outputs {
		if strings.HasPrefix(path, "-") || keepInputs(others, path) != nil || isMeantAsInput(path) {
			continue
		}
		// The cause is what the user must see, whether or not this works.
		_ = a.writeOutput(path, func(w io.Writer) error { return verdictWriters[flag](w, v) })
	}
}

// splitCheckArgs returns the output files by flag, and all other words and values. It
// goes on where the parser of flags stops, since a bad flag may be the failure.
func splitCheckArgs(args []string) (outputs map[string]string, others []string) {
	outputs = map[string]string{}
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case args[i] == "--":
			return outputs, append(others, args[i+1:]...)
		case verdictWriters[flag] == nil:
			others = append(others, args[i], value)
		case joined:
			outputs[flag] = value
		case i+1 < len(args):
			i++
			outputs[flag] = args[i]
		}
	}
	return outputs, others
}

// isMeantAsInput reports whether a file is a budget, a schema or a saved profile.
// The check may have failed because an output flag with no value took it.
func isMeantAsInput(path string) bool {
	if replaced(path) == nil {
		return false
	}
	if slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = profile.Read(path, f)
	return err == nil
}

// withoutFolders cuts the absolute paths among args down to their base names in text.
func withoutFolders(text string, args []string) string {
	var paths []string
	for _, arg := range args {
		_, value, _ := strings.Cut(arg, "=")
		matches, _ := expand([]string{cmp.Or(value, arg)})
		paths = append(append(paths, arg, value), matches...)
	}
	slices.SortFunc(paths, func(a, b string) int { return len(b) - len(a) })
	for _, path := range paths {
		if filepath.IsAbs(path) {
			text = strings.ReplaceAll(text, path, filepath.Base(path))
		}
	}
	return text
}

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repprof/capture"
	"repprof/decode"
)

// sourceExtensions are those of the files that make up an Unreal project.
var sourceExtensions = []string{
	".h", ".hh", ".hpp", ".inl", ".c", ".cc", ".cpp", ".cxx", ".cs", ".ini", ".uproject", ".uplugin", ".uasset", ".umap",
}

// keepInputs refuses an output that would replace one of the files being read.
func keepInputs(inputs []string, outputs ...string) error {
	for _, output := range outputs {
		out := replaced(output)
		if out == nil {
			continue
		}
		for _, input := range inputs {
			paths, _ := expand([]string{input}) // one that matches nothing must not hide the others
			if slices.ContainsFunc(paths, func(path string) bool { return isFile(path, out) }) {
				return fmt.Errorf("%s is an input, and writing to it would lose it", output)
			}
		}
	}
	return nil
}

// keepStandardInput refuses an output that would replace the file on standard input.
func (a *app) keepStandardInput(output string) error {
	stdin, isOpenFile := a.stdin.(*os.File)
	out := replaced(output)
	if !isOpenFile || out == nil {
		return nil
	}
	in, err := stdin.Stat()
	if err == nil && os.SameFile(in, out) {
		return fmt.Errorf("cannot write %s: it is also the input", output)
	}
	return nil
}

// keepOriginal refuses an output that would replace what no command can make again.
// That need not be an input: in --json *.pcap, the first capture is the flag's value.
func (a *app) keepOriginal(output string) error {
	if replaced(output) == nil {
		return nil
	}
	what := originalKind(output)
	if what == "" {
		return a.keepStandardInput(output)
	}
	return fmt.Errorf("%s is %s, and writing to it would lose it. Give the output a file name of its own", output, what)
}

// originalKind returns what a file is, or "" if an output may replace it.
func originalKind(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		path = target
	}
	switch {
	case slices.Contains(sourceExtensions, strings.ToLower(filepath.Ext(path))):
		return "a source file"
	case decode.IsReplay(path):
		return "an Unreal replay"
	case isCapture(path):
		return "a capture"
	}
	return ""
}

// isCapture also holds for a capture whose header is damaged or cut.
func isCapture(path string) bool {
	r, err := capture.Open(path)
	if err == nil {
		r.Close()
	}
	return !errors.Is(err, capture.ErrNotCapture) && !errors.Is(err, capture.ErrEmpty) && !errors.Is(err, fs.ErrPermission)
}

// replaced returns the file that writing to output would replace, or nil.
func replaced(output string) fs.FileInfo {
	info, err := os.Stat(output)
	if err != nil || output == standardStream || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

func isFile(path string, info fs.FileInfo) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}

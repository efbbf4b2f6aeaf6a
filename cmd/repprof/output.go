package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// standardStream is the file name that stands for standard input or output.
const standardStream = "-"

// writeOutput writes one output, whole or not at all. An empty path is an
// output that was not asked for.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if err := a.keepOriginal(path); err != nil {
		return err
	}
	return a.writeWhole(path, write)
}

// writeCapture is writeOutput for a capture, which may replace an older one.
func (a *app) writeCapture(path string, write func(io.Writer) error) error {
	if err := a.keepStandardInput(path); err != nil {
		return err
	}
	return a.writeWhole(path, write)
}

func (a *app) writeWhole(path string, write func(io.Writer) error) error {
	switch path {
	case "":
		return nil
	case standardStream:
		return buffered(a.stdout, write)
	}
	var cause error
	err := replaceFile(path, func(w io.Writer) error {
		cause = write(w)
		return cause
	})
	var pathErr *fs.PathError
	switch {
	case cause == nil && errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write %s: make the folder %s first", path, filepath.Dir(path))
	case errors.As(err, &pathErr) && (cause == nil || pathErr.Op == "write"):
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err) // its own path is the temporary file's
	case err != nil && cause == nil:
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return err
}

func replaceFile(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// A device or a pipe must be written, not replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return writeFile(path, os.O_WRONLY, write)
	}
	temp := filepath.Join(filepath.Dir(path), fmt.Sprintf(".repprof-%x.tmp", rand.Uint64()))
	defer os.Remove(temp)
	if err := writeFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, write); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

func writeFile(path string, flags int, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return err
	}
	if err := buffered(f, write); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	b := bufio.NewWriterSize(w, 64<<10)
	if err := write(b); err != nil {
		return err
	}
	return b.Flush()
}

// view returns where a command's terminal view goes: standard output, unless
// one of its outputs has taken that. It refuses the outputs that writeOutput
// would, before any work is done.
func (a *app) view(outputs ...string) (io.Writer, error) {
	for _, path := range outputs {
		if err := a.keepOriginal(path); err != nil {
			return nil, err
		}
	}
	return a.viewBeside(outputs...)
}

// viewBeside is view for outputs of which one may be a capture.
func (a *app) viewBeside(outputs ...string) (io.Writer, error) {
	w := a.stdout
	seen := map[string]bool{}
	for _, path := range outputs {
		if path == "" {
			continue
		}
		if seen[filepath.Clean(path)] {
			return nil, fmt.Errorf("two outputs cannot both go to %q", path)
		}
		seen[filepath.Clean(path)] = true
		if path == standardStream {
			w = io.Discard
		}
	}
	return w, nil
}

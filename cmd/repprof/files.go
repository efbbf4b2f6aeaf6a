package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repprof/capture"
	"repprof/decode"
	"repprof/decode/profile"
	"repprof/decode/span"
)

// sniffBytes is fewer than the header of any capture, so a live stream has them.
const sniffBytes = 16

// An inputKind is what a FILE argument turned out to be, by its content.
type inputKind int

const (
	packetCapture inputKind = iota
	savedProfile
	unrealReplay
)

// An input is the FILE arguments of a command, opened.
type input struct {
	kind   inputKind
	name   string         // of the first file
	count  int            // of files
	source capture.Source // of a capture
	stream io.Reader      // of anything else; nil for a replay that is opened by its name
	file   *os.File
}

func (in *input) close() {
	if in.source != nil {
		in.source.Close()
	}
	if in.file != nil {
		in.file.Close()
	}
}

// mergeAppended reports whether the input is a capture that has started again, with the
// captures that were appended in its files merged by time.
func (in *input) mergeAppended() bool {
	reader, isCapture := in.source.(*capture.Reader)
	return isCapture && reader.MergeAppended()
}

// decode hands the input's packets to a sink. The warnings say what of a replay could not be read.
func (in *input) decode(ctx context.Context, opts decode.Options, sink span.Sink) (warnings []string, err error) {
	if in.kind == unrealReplay {
		if err := checkReplayOptions(opts); err != nil {
			return nil, err
		}
		return decode.Replay(ctx, in.name, in.stream, sink)
	}
	_, err = decode.Run(ctx, in.source, opts, sink)
	return nil, err
}

// checkReplayOptions refuses a filter that a replay would silently pass.
func checkReplayOptions(opts decode.Options) error {
	if opts.Connection != "" && opts.Connection != "c1" {
		return fmt.Errorf("a replay has one connection, c1, so there is no %s", opts.Connection)
	}
	return nil
}

// expand expands wildcards, which the shells of Windows leave to the program.
func expand(args []string) (paths []string, err error) {
	listed := map[string]bool{}
	for _, arg := range args {
		matches := []string{arg}
		if _, err := os.Lstat(arg); err != nil && strings.ContainsAny(arg, "*?[") {
			if matches, _ = filepath.Glob(arg); len(matches) == 0 {
				return nil, fmt.Errorf("%s: no file matches", arg)
			}
		}
		for _, path := range matches {
			if !listed[path] {
				listed[path], paths = true, append(paths, path)
			}
		}
	}
	return paths, nil
}

// open opens one file of any kind, or several captures.
func (a *app) open(args []string) (*input, error) {
	paths, err := expand(args)
	if err != nil {
		return nil, err
	}
	if len(paths) > 1 && slices.Contains(paths, standardStream) {
		return nil, errors.New("standard input cannot be read together with files")
	}
	in := &input{name: paths[0], count: len(paths)}
	if len(paths) == 1 {
		err = a.openOne(in)
	} else if reader, openErr := capture.Open(paths...); openErr != nil {
		err = fmt.Errorf("%w\nSeveral files are read as one capture, so each must be a capture", openErr)
	} else {
		in.source = reader
	}
	if err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

func (a *app) openOne(in *input) (err error) {
	raw, regular := a.stdin, false
	if in.name == standardStream {
		in.name = "standard input"
	} else if decode.IsReplay(in.name) {
		in.kind = unrealReplay
		return nil
	} else {
		if in.file, err = os.Open(in.name); err != nil {
			return plainPathError(err)
		}
		info, err := in.file.Stat()
		if err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder, but not a directory-style replay, which holds one .demo file and its .header", in.name)
		}
		raw, regular = in.file, err == nil && info.Mode().IsRegular()
	}
	stream := bufio.NewReader(raw)
	head, err := stream.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return plainPathError(err)
	}
	if in.stream = stream; profile.Sniff(head) {
		in.kind = savedProfile
		return nil
	}
	if decode.IsReplayData(head) {
		in.kind = unrealReplay
		return nil
	}
	var reader *capture.Reader
	if regular {
		reader, err = capture.Open(in.name)
	} else {
		reader, err = capture.NewReader(in.name, stream)
	}
	switch {
	case errors.Is(err, capture.ErrNotCapture) && strings.EqualFold(filepath.Ext(in.name), ".demo"):
		return fmt.Errorf("%s: a .demo file cannot be read without the .header file of the same name beside it", in.name)
	case errors.Is(err, capture.ErrNotCapture):
		return errors.New(strings.Replace(err.Error(), capture.ErrNotCapture.Error(), "not a capture, replay or profile", 1))
	case err == nil:
		in.source = reader
	}
	return err
}

// plainPathError leaves out the name of the system call.
func plainPathError(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
	}
	return err
}

// openPackets is open for a command that a saved profile cannot serve.
func (a *app) openPackets(args []string) (*input, error) {
	in, err := a.open(args)
	if err == nil && in.kind == savedProfile {
		in.close()
		return nil, fmt.Errorf("%s is a saved profile, which has no packets: give the capture that it was made from", in.name)
	}
	if err == nil {
		in.mergeAppended() // beforehand, since what has been shown of packets cannot be taken back
	}
	return in, err
}

package decode

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"repprof/decode/internal/replay"
	"repprof/decode/span"
)

// IsReplayData reports whether a file that starts with these four bytes, or more, is an Unreal replay.
func IsReplayData(head []byte) bool {
	return len(head) >= 4 && slices.Contains(
		[]uint32{replay.FileMagic, replay.HeaderMagic, replay.ValorantMagic}, binary.LittleEndian.Uint32(head))
}

// IsReplay reports whether path is an Unreal replay: a single file, or the
// folder, .demo or .header of one in the directory style.
func IsReplay(path string) bool {
	_, frames := demoFiles(path)
	return frames != "" || startsAsReplay(path)
}

func startsAsReplay(path string) bool {
	// Looking into a pipe would use it up.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var head [4]byte
	_, err = io.ReadFull(f, head[:])
	return err == nil && IsReplayData(head[:])
}

// demoFiles returns the two files of a directory-style replay, or "". The header may be missing.
func demoFiles(path string) (header, frames string) {
	if entries, err := os.ReadDir(pathIfFolder(path)); err == nil {
		// The folder may have been renamed, so its one .demo is taken whatever it is called.
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !strings.EqualFold(filepath.Ext(e.Name()), ".demo") })
		if len(entries) != 1 {
			return "", ""
		}
		frames = filepath.Join(path, entries[0].Name())
		return withExtension(frames, ".header"), frames
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".demo":
		if header = withExtension(path, ".header"); startsAsReplay(header) && !startsAsReplay(path) {
			return header, path
		}
	case ".header":
		if startsAsReplay(path) {
			return path, withExtension(path, ".demo")
		}
	}
	return "", ""
}

func pathIfFolder(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path
	}
	return ""
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

// Replay decodes an Unreal replay into sink. With a nil in, it opens the path
// name; otherwise it reads in, through a temporary file, since a replay is read
// twice. The warnings say what part of the replay could not be read.
func Replay(ctx context.Context, name string, in io.Reader, sink span.Sink) (warnings []string, err error) {
	var files openFiles
	defer files.close()
	file, err := files.openReplay(name, in)
	if err == nil {
		warnings, err = file.Decode(ctx, name, sink)
	}
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named && ctx.Err() == nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return warnings, err
}

type openFiles struct {
	files     []*os.File
	temporary string
}

func (o *openFiles) openReplay(name string, in io.Reader) (*replay.File, error) {
	if in != nil {
		whole, err := o.spool(in)
		if err != nil {
			return nil, err
		}
		return replay.Open(whole)
	}
	headerPath, framesPath := demoFiles(name)
	if framesPath == "" {
		whole, err := o.open(name)
		if err != nil {
			return nil, err
		}
		return replay.Open(whole)
	}
	header, err := o.open(headerPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read without %s beside it", filepath.Base(framesPath), filepath.Base(headerPath))
	} else if err != nil {
		return nil, err
	}
	frames, err := o.open(framesPath)
	if err != nil {
		return nil, err
	}
	return replay.OpenDirectory(header, frames)
}

func (o *openFiles) open(path string) (*io.SectionReader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	o.files = append(o.files, f)
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(f, 0, info.Size()), nil
}

func (o *openFiles) spool(in io.Reader) (*io.SectionReader, error) {
	f, err := os.CreateTemp("", "repprof-*.replay")
	if err != nil {
		return nil, err
	}
	o.files, o.temporary = append(o.files, f), f.Name()
	size, err := io.Copy(f, in)
	return io.NewSectionReader(f, 0, size), err
}

func (o *openFiles) close() {
	for _, f := range o.files {
		f.Close()
	}
	if o.temporary != "" {
		os.Remove(o.temporary)
	}
}

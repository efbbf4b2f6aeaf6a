package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"repprof/internal/engine"
	"repprof/internal/units"
	"repprof/internal/yamlfile"
	"repprof/replication/schema/importer/internal/cpp"
	"repprof/replication/schema/importer/internal/ini"
)

// A tree is the files of a project that bear on its schema.
type tree struct {
	code     []*codeFile
	config   []*configFile
	assets   []*assetFile
	projects []string
	warnings []warning
	unread   []source        // files and folders that may declare anything
	seen     map[string]bool // by real path, so that links and overlapping folders count once
}

type source struct {
	path string // to open
	name string // to show: relative, with forward slashes
	err  error
}

type codeFile struct {
	source
	file *cpp.File
}

type configFile struct {
	source
	settings []ini.Setting
}

// An entry is a file or a folder that the walk has come to.
type entry struct {
	source
	mode fs.FileMode
	// named is set for one that was given, which is read whatever it is called.
	named bool
	// packageName is what the engine calls it, or "" if it lies below no Content folder.
	packageName string
	inContent   bool // only assets are read here
	inProject   bool // it lies below the folder of a .uproject
	inSource    bool // a folder is the game's own here, whatever it is called
}

func findSources(dirs []string) (*tree, error) {
	t := &tree{seen: map[string]bool{}}
	for _, dir := range dirs {
		info, err := os.Stat(dir)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", dir, cause(err))
		}
		full, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		name := shownName(full, info.IsDir() && len(dirs) == 1)
		e := entry{source: source{path: full, name: name}, mode: fs.ModeSymlink, named: true}
		e.packageName, e.inContent = packageOf(full)
		e.inSource = strings.Contains("/"+strings.ToLower(name), "/source/")
		t.visit(e)
	}
	if len(t.code)+len(t.config)+len(t.assets) == 0 {
		return nil, fmt.Errorf("found no .h, .cpp, Content/*.uasset or Config/*.ini files in %s", strings.Join(dirs, ", "))
	}
	return t, nil
}

// shownName is relative to the working folder, where an editor or a CI job
// will look for it. What lies elsewhere is named from the folder that was given.
func shownName(full string, alone bool) string {
	if here, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(here, full); err == nil && filepath.IsLocal(rel) && filepath.Dir(here) != here {
			return filepath.ToSlash(rel)
		}
	}
	if alone {
		return "."
	}
	return filepath.Base(full)
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// generated lists the folders that the engine fills. Below Source and Content they are the game's own.
var generated = []string{"intermediate", "binaries", "saved", "deriveddatacache", "node_modules"}

func (t *tree) visit(e entry) {
	given := e.path
	lower := strings.ToLower(filepath.ToSlash(given))
	base := path.Base(lower)
	skipped := strings.HasPrefix(base, ".") || slices.Contains(actorFolders, base) ||
		slices.Contains(generated, base) && !e.inSource && !e.inContent
	if skipped && !e.named || !t.resolve(&e) {
		return
	}
	if e.mode.IsRegular() {
		t.add(e, lower)
	}
	if !e.mode.IsDir() {
		return
	}
	if base == "content" && !e.inContent {
		e.packageName, _ = mountPoint(filepath.Dir(given))
		e.inContent = !e.inSource
	}
	entries, err := os.ReadDir(e.path)
	if err != nil {
		t.warnings = append(t.warnings, warning{place{e.name, 1}, "cannot read this folder: " + cause(err).Error()})
		t.unread = append(t.unread, e.source)
	}
	// A plugin's sample, or a tool's test data, is no part of the game.
	isProject := hasFile(entries, ".uproject")
	if isProject && e.inProject {
		delete(t.seen, e.path) // it may yet be given
		return
	}
	// A project may itself lie below a folder called "source".
	inSource := (e.inSource || base == "source") && !isProject && !hasFile(entries, ".uplugin")
	for _, found := range entries {
		child := entry{
			source: source{path: filepath.Join(e.path, found.Name()), name: path.Join(e.name, found.Name())},
			mode:   found.Type(), inContent: e.inContent, inSource: inSource, inProject: e.inProject || isProject,
		}
		if e.packageName != "" {
			child.packageName = e.packageName + "/" + found.Name()
		}
		t.visit(child)
	}
}

func hasFile(entries []fs.DirEntry, extension string) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(filepath.Ext(e.Name()), extension) })
}

// resolve follows a link. It reports false for a broken one, and for what was met before.
func (t *tree) resolve(e *entry) bool {
	if e.mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction is irregular
		info, err := os.Stat(e.path)
		if err != nil {
			return false
		}
		e.mode = info.Mode()
		target, err := filepath.EvalSymlinks(e.path)
		if err == nil {
			e.path = target
		}
	}
	first := !t.seen[e.path]
	t.seen[e.path] = true
	return first
}

func (t *tree) add(e entry, lower string) {
	if isAsset(lower) && (e.packageName != "" || e.named) {
		name := cmp.Or(e.packageName, "/Game/"+path.Base(e.name))
		t.assets = append(t.assets, &assetFile{source: e.source, packageName: strings.TrimSuffix(name, path.Ext(name))})
	}
	if e.inContent && !e.named {
		return
	}
	switch path.Ext(lower) {
	case ".h", ".hpp", ".inl", ".cpp", ".cc", ".cxx":
		if !strings.HasSuffix(lower, ".generated.h") && !strings.HasSuffix(lower, ".gen.cpp") {
			t.code = append(t.code, &codeFile{source: e.source})
		}
	case ".ini":
		// Other folders below Config are for one platform each.
		if path.Base(path.Dir(lower)) == "config" || strings.Contains(lower, "/config/tags/") {
			t.config = append(t.config, &configFile{source: e.source})
		}
	case ".uproject":
		t.projects = append(t.projects, e.path)
	}
}

// projectEngine returns the version that the project is opened with, or 0. An
// engine that is built from source is named by a GUID, which gives none.
func (t *tree) projectEngine() engine.Version {
	if len(t.projects) != 1 {
		return 0
	}
	text, _ := readText(t.projects[0])
	if match := engineAssociation.FindStringSubmatch(text); match != nil {
		return engine.Parse(match[1])
	}
	return 0
}

// Project files are edited by hand, and are often not strict JSON.
var engineAssociation = regexp.MustCompile(`"EngineAssociation"\s*:\s*"([^"]*)"`)

// read parses the files on every core.
func (t *tree) read(ctx context.Context, version cpp.Version) error {
	forEach(ctx, t.code, func(f *codeFile) {
		text, err := readText(f.path)
		f.file, f.err = cpp.Parse(text, version), err
	})
	forEach(ctx, t.config, func(f *configFile) {
		text, err := readText(f.path)
		f.settings, f.err = ini.Parse(text), err
	})
	forEach(ctx, t.assets, func(f *assetFile) { f.err = f.read() })
	for _, f := range t.code {
		t.report(f.source)
	}
	for _, f := range t.config {
		t.report(f.source)
	}
	t.reportAssets()
	return ctx.Err()
}

func (t *tree) report(s source) {
	if s.err != nil {
		t.warnings = append(t.warnings, warning{place{s.name, 1}, "this file is left out: " + cause(s.err).Error()})
		t.unread = append(t.unread, s)
	}
}

// incomplete says why whole classes may be missing, or is "".
func (t *tree) incomplete() string {
	if len(t.unread) == 0 {
		return ""
	}
	return fmt.Sprintf("the import could not read %s, such as %s", units.Plural(len(t.unread), "file"), t.unread[0].name)
}

// forEach calls do with each item, in parallel, until ctx is done.
func forEach[T any](ctx context.Context, items []T, do func(T)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(len(items)) && ctx.Err() == nil; i = next.Add(1) {
				do(items[i-1])
			}
		})
	}
	workers.Wait()
}

func readText(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return "", fmt.Errorf("it is larger than the limit of %d MiB", maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	return cleanText(data), err
}

func cleanText(data []byte) string {
	text, _ := yamlfile.DecodeText(data)
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return strings.ReplaceAll(text, "\ufeff", "")
}

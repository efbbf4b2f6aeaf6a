package importer

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repprof/internal/units"
	"repprof/replication/schema/importer/internal/asset"
)

// An assetFile is a .uasset or a .umap.
type assetFile struct {
	source
	packageName string
	file        *asset.File // nil if it could not be read
}

func isAsset(lower string) bool {
	return strings.HasSuffix(lower, ".uasset") || strings.HasSuffix(lower, ".umap")
}

// actorFolders hold one file for each actor of a partitioned world, and no class.
var actorFolders = []string{"__externalactors__", "__externalobjects__"}

// mountPoint returns the name by which the engine knows the Content folder of
// that project or plugin, and whether a descriptor lies there.
func mountPoint(owner string) (name string, described bool) {
	entries, _ := os.ReadDir(owner) // with none, the folder's name decides
	name = "/Game"
	if strings.EqualFold(filepath.Base(filepath.Dir(owner)), "plugins") {
		name = "/" + filepath.Base(owner)
	}
	for _, e := range entries {
		switch extension := filepath.Ext(e.Name()); strings.ToLower(extension) {
		case ".uproject":
			return "/Game", true
		case ".uplugin":
			name, described = "/"+strings.TrimSuffix(e.Name(), extension), true
		}
	}
	return name, described
}

// packageOf returns the package name of a path that lies below a Content folder,
// or "". That folder is the nearest with a descriptor beside it, which makes it
// certain, or else the nearest.
func packageOf(full string) (found string, certain bool) {
	below := filepath.Base(full)
	for dir := filepath.Dir(full); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if strings.EqualFold(filepath.Base(dir), "content") {
			mount, described := mountPoint(filepath.Dir(dir))
			if described {
				return path.Join(mount, below), true
			}
			if found == "" {
				found = path.Join(mount, below)
			}
		}
		below = path.Join(filepath.Base(dir), below)
	}
	return found, false
}

func (a *assetFile) read() error {
	f, err := os.Open(a.path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	a.file, err = asset.Read(f, info.Size(), a.packageName)
	return err
}

func (t *tree) assetsRead() (n int) {
	for _, a := range t.assets {
		if a.err == nil {
			n++
		}
	}
	return n
}

// An assetFault is one reason why assets are left out.
type assetFault struct {
	err        error
	what, cure string
}

// assetFaults ends with the one for any other error.
var assetFaults = []assetFault{
	{asset.ErrLFSPointer, "a Git LFS pointer", "run `git lfs pull`, or check out with `lfs: true` in CI"},
	{asset.ErrCooked, "cooked", "import the project's own Content folder, not a packaged build"},
	{asset.ErrTooNew, "too new, saved in a format after that of 5.7", "update repprof, or describe the classes in an overlay"},
	{asset.ErrTooOld, "too old, saved before 4.12", "save it again in the editor"},
	{nil, "", "restore it from version control"},
}

// reportAssets gives one warning for each kind of asset that is left out, at the first of them.
func (t *tree) reportAssets() {
	byFault := make([][]*assetFile, len(assetFaults))
	for _, a := range t.assets {
		if a.err != nil {
			i := slices.IndexFunc(assetFaults, func(f assetFault) bool { return f.err == nil || errors.Is(a.err, f.err) })
			byFault[i], t.unread = append(byFault[i], a), append(t.unread, a.source)
		}
	}
	for i, files := range byFault {
		if len(files) == 0 {
			continue
		}
		fault := assetFaults[i]
		if fault.err == nil {
			fault.what = fmt.Sprintf("damaged or unreadable (%v)", cause(files[0].err))
		}
		text := fmt.Sprintf("%s left out for being %s; %s%s", units.Plural(len(files), "asset"), fault.what, fault.cure, others(files[1:]))
		t.warnings = append(t.warnings, warning{place{file: files[0].name}, text})
	}
}

// others names a few more files.
func others(files []*assetFile) string {
	const most = 3
	var names []string
	for _, a := range files[:min(len(files), most)] {
		names = append(names, a.name)
	}
	switch {
	case len(files) == 0:
		return ""
	case len(files) > most:
		names = append(names, "...")
	}
	return ". Also: " + strings.Join(names, ", ")
}

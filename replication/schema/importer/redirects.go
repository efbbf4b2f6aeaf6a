package importer

import (
	"strings"

	"repprof/replication/schema/importer/internal/asset"
	"repprof/replication/schema/importer/internal/ini"
)

// An asset names what it depends on as that was called at its last save. redirects
// leads from those names to the present ones.
type redirects struct {
	// renamed is from the configuration. A key is a kind and a lower-cased path or
	// short name, and a value may be a short name too.
	renamed map[redirectKey]string
	// partial are the packages' redirects that replace a part of the name.
	partial [][2]string
	// moved is from redirector assets, by the path's key.
	moved map[string]asset.Path
}

type redirectKey struct{ kind, name string }

// redirectKinds has the keys of [CoreRedirects], and the older ones of [/Script/Engine.Engine].
var redirectKinds = map[string]string{
	"classredirects": "class", "structredirects": "struct", "enumredirects": "enum", "packageredirects": "package",
	"activeclassredirects": "class", "activestructredirects": "struct", "activegamenameredirects": "package",
}

func (r *redirects) add(s ini.Setting) {
	kind := redirectKinds[s.Key]
	from := s.Field("OldName", "OldClassName", "OldStructName", "OldGameName")
	to := s.Field("NewName", "NewClassName", "NewStructName", "NewGameName")
	if kind == "" || from == "" || to == "" || s.Op == '-' || s.Op == '!' {
		return
	}
	if kind == "package" && (strings.EqualFold(s.Field("MatchSubstring"), "true") || strings.EqualFold(s.Field("MatchWildcard"), "true")) {
		r.partial = append(r.partial, [2]string{strings.ToLower(strings.Trim(from, ".")), strings.Trim(to, ".")})
		return
	}
	if r.renamed == nil {
		r.renamed = map[redirectKey]string{}
	}
	r.renamed[redirectKey{kind, strings.ToLower(inFull(kind, from))}] = inFull(kind, to)
}

// inFull gives a module's name the "/Script/" that the configuration may leave out.
func inFull(kind, name string) string {
	if !strings.HasPrefix(name, "/") && (kind == "package" || strings.Contains(name, ".")) {
		return "/Script/" + name
	}
	return name
}

// rename applies the configuration to the path of a class, a struct or an enum.
func (r *redirects) rename(kind string, path asset.Path) asset.Path {
	for _, at := range []asset.Path{path, asset.Path(r.renamePackage(path.Package()) + "." + path.Name())} {
		if to, ok := r.renamed[redirectKey{kind, at.Key()}]; ok {
			return r.complete(to, path)
		}
	}
	if to, ok := r.renamed[redirectKey{kind, strings.ToLower(path.Name())}]; ok {
		return r.complete(to, path)
	}
	return r.complete(path.Name(), path)
}

// complete gives a short name the package of what it replaces.
func (r *redirects) complete(name string, old asset.Path) asset.Path {
	if isPath(name) {
		return asset.Path(name)
	}
	return asset.Path(r.renamePackage(old.Package()) + "." + name)
}

func (r *redirects) renamePackage(name string) string {
	lower := strings.ToLower(name)
	if to, ok := r.renamed[redirectKey{"package", lower}]; ok {
		return to
	}
	for _, p := range r.partial {
		if i := strings.Index(lower, p[0]); i >= 0 && len(lower) == len(name) {
			return name[:i] + p[1] + name[i+len(p[0]):]
		}
	}
	return name
}

// follow returns what a path is called now. The configuration applies once, as in
// the engine, and again only while the path leads nowhere.
func (r *redirects) follow(kind string, path asset.Path, exists func(asset.Path) bool) asset.Path {
	first := r.rename(kind, path)
	at := first
	for range maxDepth {
		if exists(at) {
			return at
		}
		next, moved := r.moved[at.Key()]
		if moved {
			at = next
		} else {
			at = r.rename(kind, at)
		}
	}
	if exists(path) {
		return path
	}
	return first
}

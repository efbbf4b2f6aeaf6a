package importer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"repprof/replication/schema/importer/internal/cpp"
)

// A constant is a #define, a constexpr or an entry of an enum.
type constant struct {
	expr  cpp.Expr
	scope string    // where the names in expr are looked up first
	file  string    // "" for an entry of an enum
	after *constant // for an entry without a value: the nearest earlier one that has one
	plus  int64

	value       int64
	known, done bool
}

type enum struct {
	*cpp.Enum
	at     place
	values []*constant
	stored *int64 // the largest value, where an asset gives it
}

// addConstant also keeps it under its file, since many files have a private one of the same name.
func (im *importer) addConstant(name string, c *constant) {
	if scope, _, ok := strings.Cut(name, "::"); ok {
		c.scope = scope
	}
	if c.file != "" {
		im.constants[c.file+"|"+name] = c
	}
	if im.constants[name] == nil {
		im.constants[name] = c
	}
}

func (im *importer) addEnum(decl *cpp.Enum, at place) {
	e := &enum{Enum: decl, at: at}
	var last *constant
	var since int64
	for _, entry := range decl.Entries {
		c := &constant{expr: entry.Value, scope: decl.Name, after: last, plus: since}
		if since++; entry.Value.Given() {
			last, since = c, 1
		}
		e.values = append(e.values, c)
		im.addConstant(decl.Name+"::"+entry.Name, c)
		if !decl.Scoped {
			im.addConstant(entry.Name, c)
		}
	}
	if decl.Reflected && decl.Name != "" && im.enums[decl.Name] == nil && im.claim("type ", decl.Name, decl.Name, at) {
		im.enums[decl.Name] = e
	}
}

// findConstant looks a name up as seen from a file and from inside these scopes.
func (im *importer) findConstant(name, file string, scopes ...string) *constant {
	bare := name
	if scope, rest, ok := strings.Cut(name, "::"); ok && (scope == "ThisClass" || scope == "Super" || scope == "Type" || slices.Contains(scopes, scope)) {
		bare = rest
	}
	names := []string{name}
	for _, scope := range scopes {
		names = append(names, scope+"::"+bare)
	}
	if bare == name {
		names = append(names[1:], name)
	}
	for _, n := range names {
		if c := cmp.Or(im.constants[file+"|"+n], im.constants[n]); c != nil {
			return c
		}
	}
	return nil
}

// scopesOf returns the names of a class or struct and of its ancestors.
func (im *importer) scopesOf(name string) []string {
	scopes := []string{name}
	if r := im.records[name]; r != nil {
		chain, _ := im.lineage(r)
		for _, base := range chain[1:] {
			scopes = append(scopes, base.Name)
		}
	}
	return scopes
}

func (im *importer) evaluate(e cpp.Expr, file, scope string, depth int) (int64, bool) {
	return e.Value(func(name string) (int64, bool) {
		return im.valueOf(im.findConstant(name, file, im.scopesOf(scope)...), depth+1)
	})
}

func (im *importer) valueOf(c *constant, depth int) (int64, bool) {
	if c == nil || depth > maxDepth {
		return 0, false
	}
	if !c.done {
		c.done = true // one that names itself stays unknown
		switch {
		case c.expr.Given() || c.file != "":
			c.value, c.known = im.evaluate(c.expr, c.file, c.scope, depth)
		case c.after != nil:
			c.value, c.known = im.valueOf(c.after, depth+1)
			c.value += c.plus
		default:
			c.value, c.known = c.plus, true
		}
	}
	return c.value, c.known
}

// follow returns the expression that e comes to, if all it does is name a constant.
func (im *importer) follow(e cpp.Expr, file, scope string) cpp.Expr {
	for range maxDepth {
		c := im.findConstant(e.Name(), file, im.scopesOf(scope)...)
		if e.Name() == "" || c == nil {
			break
		}
		e, file, scope = c.expr, c.file, c.scope
	}
	return e
}

// textOf returns the string that an expression spells or names, or "".
func (im *importer) textOf(e cpp.Expr, file, scope string) string {
	e = im.follow(e, file, scope)
	name := e.Name()
	return cmp.Or(engineObjectNames[name[strings.LastIndex(name, ":")+1:]], e.Text())
}

// numberOf returns the number that an expression comes to.
func (im *importer) numberOf(e cpp.Expr, file, scope string) (float64, bool) {
	if n, ok := im.follow(e, file, scope).Number(); ok {
		return n, true
	}
	n, ok := im.evaluate(e, file, scope, 0)
	return float64(n), ok
}

// largest returns an enum's largest value, with the _MAX that the engine adds.
func (im *importer) largest(e *enum) (int64, bool) {
	if e.stored != nil {
		return *e.stored, true
	}
	var largest int64
	for i, c := range e.values {
		n, ok := im.valueOf(c, 0)
		if !ok {
			im.warn(e.at, "cannot work out the value of %s::%s, so %s is opaque", e.Name, e.Entries[i].Name, e.Name)
			return 0, false
		}
		largest = max(largest, n)
	}
	// A value is never sent wider than it is stored.
	room := int64(math.MaxUint8)
	switch strings.TrimSuffix(strings.TrimPrefix(e.Base, "u"), "_t") {
	case "int16":
		room = math.MaxUint16
	case "int", "int32":
		room = math.MaxUint32
	case "int64":
		room = math.MaxInt64
	}
	if largest < room && !e.hasMax() {
		largest++
	}
	return min(largest, room), true
}

// hasMax reports whether the enum already has the entry that the engine would
// add: MAX, or _MAX behind the entries' common prefix, or else behind its own name.
func (e *enum) hasMax() bool {
	if len(e.Entries) == 0 {
		return false
	}
	prefix := e.Entries[0].Name
	for _, entry := range e.Entries {
		for !strings.HasPrefix(entry.Name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	prefix = cmp.Or(prefix[:max(strings.LastIndexByte(prefix, '_'), 0)], e.Name)
	return slices.ContainsFunc(e.Entries, func(entry cpp.Entry) bool { return entry.Name == "MAX" || entry.Name == prefix+"_MAX" })
}

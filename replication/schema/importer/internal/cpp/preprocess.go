package cpp

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A Version is the engine release that version checks in #if are judged by.
type Version struct{ Major, Minor int64 }

// A Macro is a #define with parameters that registers properties or declares traits.
type Macro struct {
	params []string
	body   tokens
}

// A branch is the state of one #if.
type branch struct {
	active, taken bool
	guessed       bool // the branch that was taken could not be judged
}

func (b *branch) enter(condition value) {
	if b.active = !b.taken && condition != truth(false); b.active {
		b.taken, b.guessed = true, !condition.known
	}
}

// A skipped is a declaration that may be compiled, and is not among the tokens.
type skipped struct {
	line int
	why  string
	// net is false for a UPROPERTY that only matters as the member of a struct.
	net bool
}

// markSkipped reports what was skipped, and marks the class or struct that it lies in.
func (f *File) markSkipped() {
	bodies := slices.SortedFunc(slices.Values(f.Records), func(a, b *Record) int { return a.firstLine - b.firstLine })
	for _, s := range f.skipped {
		var in *Record
		after := sort.Search(len(bodies), func(i int) bool { return bodies[i].firstLine > s.line })
		if after > 0 && s.line <= cmp.Or(bodies[after-1].lastLine, s.line) {
			in = bodies[after-1]
		}
		if !s.net && (in == nil || in.Class) {
			continue
		}
		f.Problems = append(f.Problems, Problem{s.line, s.why})
		in.mark("a declaration is left out", s.line)
	}
	f.skipped = nil
}

func isNetSpecifier(word string) bool {
	return slices.Contains([]string{"replicated", "replicatedusing", "reliable", "unreliable"}, strings.ToLower(word))
}

// preprocess returns the tokens that a packaged Development build compiles. Of an #if
// that it cannot judge it takes the first branch, so that braces still pair up.
func (f *File) preprocess(src string, engine Version) tokens {
	l := lexer{src: src, line: 1}
	out := make(tokens, 0, len(src)/8)
	var line tokens
	stack := []branch{{active: true}}
	for {
		t, ok := l.next(false)
		if !ok {
			if l.unclosed > 0 {
				f.skipped = append(f.skipped, skipped{int(l.unclosed), "the declarations from here on are left out: this comment is never closed", true})
			}
			return out
		}
		top := &stack[len(stack)-1]
		if !t.is("#") {
			if top.active {
				out = append(out, t)
			} else if top.guessed && t.kind == ident && (t.text == "UPROPERTY" || isNetSpecifier(t.text)) {
				const why = "this declaration is left out: its #if cannot be judged, so the first branch is taken"
				f.skipped = append(f.skipped, skipped{int(t.line), why, t.text != "UPROPERTY"})
			}
			continue
		}
		line = line[:0]
		for t, ok = l.next(true); ok; t, ok = l.next(true) {
			line = append(line, t)
		}
		switch line.at(0).text {
		case "if", "ifdef", "ifndef":
			inner := branch{taken: !top.active, guessed: !top.active && top.guessed}
			inner.enter(f.holds(line, engine))
			stack = append(stack, inner)
		case "elif", "else":
			if len(stack) > 1 {
				top.enter(f.holds(line, engine))
			}
		case "endif":
			stack = stack[:max(len(stack)-1, 1)]
		case "define":
			if top.active && len(line) > 2 {
				f.define(line[1].text, slices.Clone(line[2:]))
			}
		}
	}
}

func (f *File) define(name string, body tokens) {
	if !slices.ContainsFunc([]string{"DOREPLIFETIME", "DISABLE_REPLICATED_", "TStructOpsTypeTraits", "DECLARE_DYNAMIC_"}, body.mentions) {
		f.Constants[name] = Expr{ts: body}
		return
	}
	var m Macro
	params, next, _ := body.group(0)
	for _, p := range params.split(false) {
		m.params = append(m.params, p.last(ident))
	}
	m.body = body[next:]
	f.Macros[name] = m
}

func (f *File) holds(line tokens, engine Version) value {
	lookup := func(name string) (int64, bool) {
		switch name {
		case "WITH_EDITOR", "WITH_EDITORONLY_DATA", "UE_EDITOR", "UE_BUILD_SHIPPING", "UE_BUILD_TEST":
			return 0, true
		case "CPP", "WITH_ENGINE":
			return 1, true
		case "ENGINE_MAJOR_VERSION":
			return engine.Major, true
		case "ENGINE_MINOR_VERSION":
			return engine.Minor, true
		}
		if e, ok := f.Constants[name]; ok {
			return e.Value(func(string) (int64, bool) { return 0, false })
		}
		return 0, false
	}
	switch name := line.at(1).text; line[0].text {
	case "else":
		return truth(true)
	case "ifdef":
		// The editor's switches are always defined, but "#ifdef" of one means the editor.
		return value{known: name == "WITH_EDITOR" || name == "WITH_EDITORONLY_DATA"}
	case "ifndef":
		return value{}
	}
	return (&evaluator{ts: line[1:], lookup: lookup, engine: engine}).all()
}

// check evaluates the engine's version macros, as of the release's first patch.
func (v Version) check(name string, args []value) value {
	if len(args) != 3 || !args[0].known || !args[1].known || !args[2].known {
		return value{}
	}
	order := cmp.Or(cmp.Compare(v.Major, args[0].n), cmp.Compare(v.Minor, args[1].n), cmp.Compare(0, args[2].n))
	switch name {
	case "UE_VERSION_OLDER_THAN":
		return truth(order < 0)
	case "UE_VERSION_NEWER_THAN":
		return truth(order > 0)
	case "UE_VERSION_NEWER_THAN_OR_EQUAL":
		return truth(order >= 0)
	}
	return value{}
}

// expand returns the macro's body with these arguments, all on one line.
func (m Macro) expand(args []tokens, line int32) tokens {
	var out tokens
	for i, t := range m.body {
		with := m.body[i : i+1]
		if p := slices.Index(m.params, t.text); p >= 0 && p < len(args) && t.kind == ident {
			with = args[p]
		}
		if t.is("##") || len(with) == 0 || len(out) > maxDeclarationTokens {
			continue
		}
		if m.body.at(i-1).is("##") && len(out) > 0 {
			out[len(out)-1].text += with[0].text
			with = with[1:]
		}
		out = append(out, with...)
	}
	for i := range out {
		out[i].line = line
	}
	return out
}

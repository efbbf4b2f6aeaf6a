// Package cpp finds what bears on replication in one C++ file of an Unreal
// project. Like the engine's header tool it reads reflected declarations and
// passes over the rest, and it follows no #include.
package cpp

import (
	"fmt"
	"strings"
)

// A File is what one source file declares.
type File struct {
	Records   []*Record
	Enums     []*Enum
	Traits    []Traits
	Bases     map[string]Type // the first base of each unreflected class or struct
	Aliases   map[string]Type
	Constants map[string]Expr // by "Name", or by "Scope::Name"
	Macros    map[string]Macro
	Uses      []Use
	Tags      []string // native gameplay tags
	Problems  []Problem

	calls   []call
	skipped []skipped
}

// A Problem is a declaration that could not be read.
type Problem struct {
	Line int
	Text string
}

// A Record is a UCLASS, a UINTERFACE or a USTRUCT.
type Record struct {
	Name         string
	Line         int
	Class        bool
	Base         string // the first base, or ""
	Properties   []Property
	RPCs         []RPC
	NetSerialize bool // it declares a function of that name
	// Incomplete says why a property or an RPC may be missing, or is "".
	Incomplete string

	firstLine, lastLine int // of the body that holds its members; lastLine is 0 while it is open
}

// mark notes the first reason why r is incomplete. It allows a nil r.
func (r *Record) mark(what string, line int) {
	if r != nil && r.Incomplete == "" {
		r.Incomplete = fmt.Sprintf("%s, on line %d", what, line)
	}
}

// A Property is a UPROPERTY, or a parameter of an RPC.
type Property struct {
	Name          string
	Line          int
	Type          Type
	Count         Expr // of a static array
	Replicated    bool
	NotReplicated bool
	// Byte is 0 unless it is a bit-field. Bit-fields of a record that share a byte have the same Byte.
	Byte int
}

// An RPC is a UFUNCTION with a network specifier.
type RPC struct {
	Name     string
	Line     int
	To       string // "server", "client" or "multicast"
	Reliable bool
	Params   []Property
	Unread   bool // the parameters could not be read
}

// An Enum is an enumeration. One in a namespace of its own, as in EFoo::Type, has the namespace's name.
type Enum struct {
	Name      string
	Line      int
	Reflected bool
	Scoped    bool   // its entries need its name in front
	Class     bool   // an enum class
	Base      string // the underlying type, or ""
	Entries   []Entry
}

// An Entry is one name of an Enum.
type Entry struct {
	Name  string
	Value Expr
}

// Traits is a specialisation of TStructOpsTypeTraits.
type Traits struct {
	Struct string
	Line   int
	Base   Type
	Flags  map[string]bool // those of the network that it sets itself, such as WithNetSerializer
}

// A UseKind is a kind of statement that the import needs.
type UseKind uint8

// The kinds, with the fields of Use that each one sets.
const (
	Register     UseKind = iota // Class; Name is the property; Value is its COND_ name, or Unknown
	DisableAll                  // Class; Value is IncludeSuper or ExcludeSuper
	Subobject                   // Class; Expr is its name
	PlainItems                  // per-member deltas are turned off, for the member Name or else for Owner
	Quantization                // Name is the setting of the owner's movement, and Value its level
	Frequency                   // Expr is the updates a second that the owner's constructor sets
)

// Unknown is a condition that is chosen at run time, or in code that is not followed.
const Unknown = "?"

// A Use is a statement in a function of the class or struct Owner.
type Use struct {
	Kind        UseKind
	Line        int
	Owner       string
	Class       string
	Name, Value string
	Override    bool // a Register that changes or disables an earlier one
	Branch      bool // an if or a switch decides whether it runs
	Expr        Expr
}

// A Type is a C++ type without its const, references and namespaces.
type Type struct {
	Name    string
	Args    []Type
	Pointer bool
}

func (t Type) String() string {
	s := t.Name
	if len(t.Args) > 0 {
		args := make([]string, len(t.Args))
		for i, a := range t.Args {
			args[i] = a.String()
		}
		s += "<" + strings.Join(args, ", ") + ">"
	}
	if t.Pointer {
		s += "*"
	}
	return s
}

// A call is a use of a macro that another file may define.
type call struct {
	name       token
	args       []tokens
	owner      string
	branch     bool
	conditions map[string]string // as they stood
}

// Parse reads one file. It never fails: what it cannot read is among the Problems.
func Parse(src string, engine Version) *File {
	f := &File{Bases: map[string]Type{}, Aliases: map[string]Type{}, Constants: map[string]Expr{}, Macros: map[string]Macro{}}
	(&parser{file: f, ts: f.preprocess(src, engine)}).run()
	f.markSkipped()
	return f
}

// Expand reads the file's calls of the project's own macros, one level deep.
// Its own definition counts over another file's.
func (f *File) Expand(macros map[string]Macro) {
	for _, c := range f.calls {
		m, ok := f.Macros[c.name.text]
		if !ok {
			m, ok = macros[c.name.text]
		}
		if ok {
			(&parser{file: f, ts: m.expand(c.args, c.name.line), owner: c.owner, conditions: c.conditions, inBranch: c.branch}).run()
		}
	}
	f.calls = nil
}

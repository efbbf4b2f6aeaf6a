// Package asset finds what bears on replication in one .uasset or .umap file, as
// the editor saves it. It reads the file's tables, and of its contents only the
// declarations: never a graph, bytecode or bulk data.
package asset

import (
	"errors"
	"io"
	"strings"
)

// The reasons why a file cannot be read at all. Any other error is damage, or a limit.
var (
	ErrLFSPointer = errors.New("it is a Git LFS pointer")
	ErrCooked     = errors.New("it is cooked")
	ErrTooNew     = errors.New("its format is newer than that of 5.7")
	ErrTooOld     = errors.New("its format is older than that of 4.12")
)

// A Path names a class, a struct or an enum: "/Game/Items/BP_Item.BP_Item_C", or
// "/Script/Engine.Actor" for one in C++. Paths ignore case.
type Path string

// Package returns what comes before the dot.
func (p Path) Package() string { return string(p[:max(strings.LastIndexByte(string(p), '.'), 0)]) }

// Name returns what comes after the dot.
func (p Path) Name() string { return string(p[strings.LastIndexByte(string(p), '.')+1:]) }

// Native reports whether it is declared in C++.
func (p Path) Native() bool { return strings.HasPrefix(p.Key(), "/script/") }

// Key returns a form that is equal for equal paths.
func (p Path) Key() string { return strings.ToLower(string(p)) }

// A File is what one asset declares.
type File struct {
	Version     Version
	Classes     []Class
	Structs     []Struct
	Enums       []Enum
	Redirectors []Redirector
	Actors      []Actor
}

// An Actor is one that the wire names without its class: it is placed in a level, or
// is the template from which a child actor component spawns.
type Actor struct {
	Name  string
	Class Path
}

// A Class is a Blueprint's generated class, with only what it adds to its parent.
type Class struct {
	Path, Parent Path
	Properties   []Property // the replicated ones, in wire order
	RPCs         []RPC      // without overrides
	Components   []Component
	Defaults     Defaults
	// Actor is set if it has a construction script, as only actors do.
	Actor bool
	// FirstIndex is how many replicated properties its ancestors had when it was
	// saved, with static arrays written out. It is 0 if the file does not say.
	FirstIndex int
	// Incomplete says why a property or an RPC may be missing. Problems are the
	// other things that could not be read.
	Incomplete string
	Problems   []string
}

// A Property is a variable, a struct's member or a parameter.
type Property struct {
	Name  string
	Type  Type
	Count int // of a static array; otherwise 1
	// Condition is a name such as "COND_OwnerOnly", or else the number that has no name here.
	Condition string

	flags uint64
	index int
}

// A Type is the type of a Property.
type Type struct {
	Kind string // the property's class in lower case, without "property": "int", "struct"
	Of   Path   // the struct or the enum
	Elem *Type  // of an array or an optional
}

// An RPC is a replicated event.
type RPC struct {
	Name     string
	To       string // "server", "client", "multicast", or "" if the file gives none
	Reliable bool
	Params   []Property
}

// A Component is a sub-object that has the same name in each actor of its class.
type Component struct {
	Name       string
	Class      Path
	Replicates *bool // nil is as its class has it
	// Inherited is set for a default sub-object of a C++ ancestor.
	Inherited bool
}

// Defaults are the settings in which a class differs from its parent.
type Defaults struct {
	Replicates         *bool
	NetUpdateFrequency *float32
	// Quantization has levels such as "RoundTwoDecimals" by settings such as "LocationQuantizationLevel".
	Quantization map[string]string
}

// A Struct is a user-defined struct.
type Struct struct {
	Path       Path
	Members    []Property
	Incomplete string // why its members could not be read
}

// An Enum is a user-defined enum.
type Enum struct {
	Path Path
	Max  int64 // its largest value, which is that of _MAX
}

// A Redirector is what a moved or renamed asset leaves behind.
type Redirector struct{ From, To Path }

// Read reads a file of that size, which the engine knows by a package name such as "/Game/Items/BP_Item".
func Read(src io.ReaderAt, size int64, packageName string) (*File, error) {
	p := &pkg{name: packageName, input: newInput(src, size)}
	if err := p.readTables(); err != nil {
		return nil, err
	}
	f := &File{Version: p.version}
	for i, e := range p.exports {
		if e.outer != null {
			p.noteActor(f, exportRef(i))
			continue
		}
		if err := p.readAsset(f, exportRef(i)); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// noteActor needs only the tables.
func (p *pkg) noteActor(f *File, object ref) {
	e := p.object(object)
	if strings.EqualFold(p.nameOf(p.classOf(e.outer)), "Level") || strings.HasSuffix(p.names[e.name.index], "_CAT") {
		f.Actors = append(f.Actors, Actor{p.nameOf(object), p.path(e.class)})
	}
}

// readAsset adds a top-level object to f, if it is of a kind that declares something.
func (p *pkg) readAsset(f *File, object ref) error {
	switch class := p.className(object); {
	case strings.HasSuffix(class, "generatedclass"):
		k, err := p.readClass(object)
		f.Classes = append(f.Classes, k)
		return err
	case class == "userdefinedstruct":
		s, err := p.readStruct(object)
		f.Structs = append(f.Structs, s)
		return err
	case class == "userdefinedenum":
		e, err := p.readEnum(object)
		f.Enums = append(f.Enums, e)
		return err
	case class == "objectredirector":
		r, _ := p.openObject(object)
		f.Redirectors = append(f.Redirectors, Redirector{p.path(object), p.path(r.ref())})
		return r.err
	}
	return nil
}

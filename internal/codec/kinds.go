package codec

import (
	"repprof/internal/bitio"
	"repprof/internal/wire"
)

// A Kind is one row of the table.
type Kind struct {
	// measure moves past a value, allocating nothing, and reports whether its size is known.
	measure func(c *Codec, r *bitio.Reader, f *Format) bool
	// verify is measure that also fails r for bits which the engine would not have
	// written. It is nil where any bits are a value.
	verify func(c *Codec, r *bitio.Reader, f *Format) bool
	read   func(c *Codec, r *bitio.Reader, f *Format) (Value, bool)
	write  func(c *Codec, w *bitio.Writer, f *Format, v Value)
	bound  func(c *Codec, f *Format, l *Limits) Extent
	number func(c *Codec, n uint64) any
}

// The table. The functions are in numbers.go, text.go and vectors.go.
var (
	//              measure, verify, read, write, bound, number
	Bool   = &Kind{skipFixed, verifyBool, readBool, writeFixed, boundFixed, asBool}
	Int    = &Kind{skipFixed, nil, readSigned, writeFixed, boundFixed, asSigned}
	Uint   = &Kind{skipFixed, nil, readUnsigned, writeFixed, boundFixed, asUnsigned}
	Float  = &Kind{skipFixed, verifyFloat, readFloat, writeFloat, boundFixed, asFloat}
	Ranged = &Kind{skipRanged, nil, readRanged, writeRanged, boundRanged, asUnsigned}
	Packed = &Kind{skipPacked, nil, readPacked, writePacked, boundPacked, asUnsigned}
	Object = &Kind{skipObject, nil, readObject, writePacked, boundPacked, asGUID}

	String       = &Kind{skipString, verifyString, readString, writeString, boundString, nil}
	Name         = &Kind{skipName, verifyName, readName, writeName, boundName, nil}
	Text         = &Kind{skipText, nil, readText, writeText, boundText, nil}
	UniqueNetID  = &Kind{skipNetID, nil, readNetID, writeNetID, boundNetID, nil}
	Tag          = &Kind{skipTag, nil, readTag, writeTag, boundTag, nil}
	TagContainer = &Kind{skipTags, nil, readTags, writeTags, boundTags, nil}

	Vector      = &Kind{skipFixed, verifyVector, readVector, writeVector, boundFixed, nil}
	Quantized   = &Kind{skipQuantized, verifyQuantized, readQuantized, writeQuantized, boundQuantized, nil}
	Normal      = &Kind{skipFixed, nil, readNormal, writeNormal, boundFixed, nil}
	Rotator     = &Kind{skipRotator, verifyRotator, readRotator, writeRotator, boundRotator, nil}
	RepMovement = &Kind{skipMovement, nil, readMovement, writeMovement, boundMovement, nil}

	// Opaque is a value of unknown size.
	Opaque = &Kind{measure: skipUnknown, bound: boundUnknown}

	// These hold other values, and are walked: see measure.go. A List is a count and
	// that many elements. An Instanced is a reference to a struct's type, and then
	// that struct unless the reference is null; only the null one can be written.
	Struct    = &Kind{}
	List      = &Kind{}
	Instanced = &Kind{read: readInstanced, write: writePacked, bound: boundInstanced, number: asGUID}
)

func skipUnknown(*Codec, *bitio.Reader, *Format) bool { return false }

func boundUnknown(_ *Codec, _ *Format, l *Limits) Extent {
	return atLeast(0, l.Name+" is "+l.Type+", of unknown size")
}

func readInstanced(_ *Codec, r *bitio.Reader, _ *Format) (Value, bool) {
	guid := wire.ReadObject(r)
	return Value{N: guid}, guid == wire.NullGUID
}

func boundInstanced(_ *Codec, _ *Format, l *Limits) Extent {
	return atLeast(bitio.PackedLen(wire.NullGUID), l.Name+" may be any struct, and has no max_bits")
}

package dump

import (
	"fmt"
	"math"
	"strconv"
)

// These are the values that read differently as text and as JSON.

type text string

func (t text) String() string { return strconv.Quote(string(t)) }

// A number is a float of that many bits. JSON has no NaN or infinity, so those are strings there.
type number struct {
	value float64
	bits  int
}

func (n number) String() string {
	if size := math.Abs(n.value); size != 0 && (size < 1e-6 || size >= 1e15) {
		return strconv.FormatFloat(n.value, 'g', -1, n.bits)
	}
	return strconv.FormatFloat(n.value, 'f', -1, n.bits)
}

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(n.value) || math.IsInf(n.value, 0) {
		return strconv.AppendQuote(nil, n.String()), nil
	}
	return []byte(n.String()), nil
}

type triple [3]number

func tripleOf(v [3]float64) triple { return triple{{v[0], 64}, {v[1], 64}, {v[2], 64}} }

// rounded drops the digits of a fraction that are finer than its 16 bits.
func rounded(v [3]float64) triple {
	for i := range v {
		v[i] = math.Round(v[i]*1e5) / 1e5
	}
	return tripleOf(v)
}

func (t triple) String() string { return fmt.Sprintf("(%v, %v, %v)", t[0], t[1], t[2]) }

type movement struct {
	Location        triple  `json:"location"`
	Rotation        triple  `json:"rotation"`
	Velocity        triple  `json:"velocity"`
	AngularVelocity *triple `json:"angular_velocity,omitempty"`
	Acceleration    *triple `json:"acceleration,omitempty"`
	Asleep          bool    `json:"asleep,omitempty"`
}

func (m movement) String() string {
	s := fmt.Sprintf("location %v rotation %v velocity %v", m.Location, m.Rotation, m.Velocity)
	if m.AngularVelocity != nil {
		s += fmt.Sprintf(" angular velocity %v", *m.AngularVelocity)
	}
	if m.Acceleration != nil {
		s += fmt.Sprintf(" acceleration %v", *m.Acceleration)
	}
	if m.Asleep {
		s += " asleep"
	}
	return s
}

type reference struct {
	GUID uint64 `json:"guid"`
	Name string `json:"name,omitempty"`
}

func (r reference) String() string {
	switch {
	case r.GUID == 0:
		return "null"
	case r.Name == "":
		return fmt.Sprintf("#%d", r.GUID)
	}
	return fmt.Sprintf("%s #%d", r.Name, r.GUID)
}

type arrayKeys struct {
	ArrayKey int32 `json:"array_key"`
	BaseKey  int32 `json:"base_key"`
	Deletes  int32 `json:"deletes"`
	Changes  int32 `json:"changes"`
}

func (k arrayKeys) String() string {
	return fmt.Sprintf("array key %d, base key %d, %d deleted, %d changed", k.ArrayKey, k.BaseKey, k.Deletes, k.Changes)
}

type arraySize struct {
	Length int32 `json:"length"`
}

func (a arraySize) String() string { return fmt.Sprintf("length %d", a.Length) }

// A raw is the first bytes of a value whose type is unknown.
type raw struct {
	Hex  string `json:"hex"`
	More bool   `json:"more,omitempty"`
}

func (r raw) String() string {
	if r.More {
		return "bytes " + r.Hex + "..."
	}
	return "bytes " + r.Hex
}

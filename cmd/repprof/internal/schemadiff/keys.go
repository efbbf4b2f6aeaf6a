package schemadiff

import (
	"fmt"
	"strconv"
	"strings"

	"repprof/internal/engine"
	"repprof/internal/units"
	"repprof/replication/schema"
)

// This file lists the keys of each kind of declaration, with what a change of each costs.

func settingKeys(s *schema.Schema) []key {
	tags := "by name"
	if s.Tags.Fast && s.Tags.BitsAssumed {
		tags = "fast, of a width that the traffic gives"
	} else if s.Tags.Fast {
		tags = "fast, " + units.Bits(s.Tags.Bits)
	}
	l := s.Limits
	return []key{
		{"engine", s.Engine, nil},
		{"wire.net_version", netVersion(s), nil},
		{"tags", tags, nil},
		{"tags.first_segment", number(s.Tags.FirstSegment), nil},
		{"tags.container_count_bits", number(s.Tags.ContainerCountBits), byNumber},
		{"limits.reliable_buffer", number(l.ReliableBuffer), nil},
		{"limits.max_bunch_bytes", number(l.MaxBunchBytes), nil},
		{"limits.partial_reliable_threshold", number(l.PartialReliableThreshold), nil},
		{"limits.fast_array_changes", number(l.FastArrayChanges), nil},
		{"limits.client_rate", number(l.ClientRate), nil},
		{"limits.multicasts_per_update", number(l.MulticastsPerUpdate), byNumber},
	}
}

// netVersion is "" where it follows from the engine.
func netVersion(s *schema.Schema) string {
	if s.NetVersion == engine.Parse(s.Engine).Release().NetVersion {
		return ""
	}
	return number(s.NetVersion)
}

func structKeys(s *schema.Struct) []key {
	return []key{{"net_serialize", strconv.FormatBool(s.NetSerialize), nil}, incompleteKey(s.Incomplete)}
}

// incompleteKey leaves out the reason, which holds a line number.
func incompleteKey(reason string) key {
	return key{"incomplete", strconv.FormatBool(reason != ""), nil}
}

func classKeys(k *schema.Class) []key {
	parent, rotation := "", "byte"
	if k.Parent != nil {
		parent = k.Parent.Name
	}
	if k.Movement.ShortRotation {
		rotation = "short"
	}
	return []key{
		{"parent", parent, nil},
		{"net_update_frequency", frequency(k), byNumber},
		{"movement.location", number(k.Movement.LocationScale), byNumber},
		{"movement.velocity", number(k.Movement.VelocityScale), byNumber},
		{"movement.rotation", rotation, dearest("short")},
		incompleteKey(k.Incomplete),
	}
}

func frequency(k *schema.Class) string {
	if k.NetUpdateFrequency == 0 {
		return "the engine's default"
	}
	return strconv.FormatFloat(k.NetUpdateFrequency, 'f', -1, 64)
}

func rpcKeys(r *schema.RPC) []key {
	params := "known"
	if r.Whole {
		params = "unknown"
	}
	return []key{{"to", r.To.String(), dearest("multicast")}, {"reliable", reliability(r), dearest("reliable")}, {"params", params, nil}}
}

func reliability(r *schema.RPC) string {
	switch {
	case r.Reliable == nil:
		return ""
	case *r.Reliable:
		return "reliable"
	}
	return "unreliable"
}

func memberKeys(m *schema.Member) []key {
	return []key{
		{"type", typeName(m.Type), byType},
		{"count", number(m.Count), byNumber},
		{"condition", m.Condition, byCondition},
		{"handles", number(max(m.Reserved, 1)), nil},
		{"delta_struct", strconv.FormatBool(!m.Plain), dearest("false")},
		{"max_items", number(m.MaxItems), byNumber},
		{"max_length", number(m.MaxLength), byNumber},
		{"max_bits", number(m.MaxBits), byNumber},
		{"presence_bit", strconv.FormatBool(m.PresenceBit), nil},
		{"when", m.When, nil},
		{"unless", m.Unless, nil},
	}
}

// typeName adds the width of an enum, which can change under the same name.
func typeName(t *schema.Type) string {
	inner := t
	for inner.Elem != nil {
		inner = inner.Elem
	}
	if inner.Kind == schema.Enum {
		return fmt.Sprintf("%s (%s)", t.Name, units.Bits(inner.Bits))
	}
	return t.Name
}

// number writes nothing for 0, which is a number that was not given.
func number(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func byNumber(old, now string) Effect {
	a, errOld := strconv.ParseFloat(old, 64)
	b, errNew := strconv.ParseFloat(now, 64)
	switch {
	case errOld != nil || errNew != nil:
		return Other
	case b > a:
		return More
	}
	return Less
}

// dearest is for a key of which one value costs more than the others.
func dearest(value string) func(old, now string) Effect {
	return func(old, now string) Effect {
		switch {
		case now == value:
			return More
		case old == value && now != "":
			return Less
		}
		return Other
	}
}

func byCondition(old, now string) Effect {
	switch {
	case engine.ConditionWidens(old, now):
		return More
	case engine.ConditionWidens(now, old):
		return Less
	}
	return Other
}

// byType knows that a plain array sends every element behind one that is removed,
// and a fast array does not. What else a type costs shows in the sizes.
func byType(old, now string) Effect {
	switch {
	case strings.HasPrefix(old, "fastarray<") && strings.HasPrefix(now, "array<"):
		return More
	case strings.HasPrefix(old, "array<") && strings.HasPrefix(now, "fastarray<"):
		return Less
	}
	return Other
}

func describeClass(k *schema.Class) string {
	text := "a class"
	if k.Parent != nil {
		text = "a subclass of " + k.Parent.Name
	}
	if k.NetUpdateFrequency > 0 {
		text += ", " + frequency(k) + " updates a second"
	}
	return text
}

func describeMember(m *schema.Member) string {
	text := typeName(m.Type)
	if m.Count > 1 {
		text += fmt.Sprintf("[%d]", m.Count)
	}
	if m.Condition != "" {
		text += ", " + m.Condition
	}
	return text
}

func describeRPC(r *schema.RPC) string {
	params := []string{"?"}
	if !r.Whole {
		params = nil
	}
	for _, m := range r.Params {
		params = append(params, describeMember(m))
	}
	return strings.Join(strings.Fields(reliability(r)+" "+r.To.String()+" RPC"), " ") + "(" + strings.Join(params, ", ") + ")"
}

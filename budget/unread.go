package budget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/decode/span"
	"repprof/internal/units"
	"repprof/internal/wire"
	"repprof/replication/schema"
)

// An unread is bits that were seen, and whose name is not known for certain. This
// file lists them, holder.go says what they could belong to, and bound.go counts them.
type unread struct {
	class     *class
	direction profile.Direction
	usage     *profile.Usage
	kind      profile.Kind // that they are counted as
	// size is the largest update that they can be a part of.
	size int64
	// total, if not 0, is how many of the bits of usage are in doubt.
	total int64
	// unbounded is set if nothing limits what they stand for.
	unbounded bool

	owner owner
	part  blockPart
	// guess is what they were read as, if part is guessedRow or insideField.
	guess *schema.Size
	// loose is set if they were never cut into blocks, so they hold headers too.
	loose bool
	// state is set for an Iris state, which is counted as a property of its class.
	state bool
	// mismatch is set if they contradict their class, which may have gained any declaration.
	mismatch bool
	// inferredObject is set if they were read, as field, but the class of their object is only inferred.
	inferredObject bool
	field          string

	cause, cure, source string
}

// An owner says whose unread bits can be.
type owner uint8

const (
	ownObject  owner = iota // an object that is grouped under their class
	ownChannel              // that actor, or any sub-object
	anyObject
)

// A blockPart says which declarations unread bits can be.
type blockPart uint8

const (
	wholeBlock   blockPart = iota
	afterHandles           // all but the properties of the class that the block was read as
	afterOpaque            // an opaque property, and all that follows it
	fieldsOnly             // RPCs, fast arrays and other custom deltas
	guessedRow             // a row of an inferred class
	insideField            // what follows an opaque member in an RPC or a fast array
)

// packetBits is the most that one missing piece of a bunch holds.
const packetBits = 8 * wire.MaxPacketBytes

const recordAgain = "Record again with no packets missed; see the capture's findings."

// unreadFor lists what counts against the rules of one selector.
func (c *catalog) unreadFor(selector string) []*unread {
	list, listed := c.unread[selector]
	if listed {
		return list
	}
	switch selector {
	case classRule, actorRule:
		list = c.unreadObjects(selector)
	case connectionRule:
		list = c.unreadRows(func(u *unread) bool { return u.inPackets() })
	case categoryRule:
		list = c.unreadRows(func(u *unread) bool { return u.part < guessedRow })
	default:
		list = c.unreadRows(func(*unread) bool { return true })
	}
	c.unread[selector] = append(list, c.unreadIris(selector)...)
	return c.unread[selector]
}

// inPackets reports whether u is whole packets, of which not even the bunches are known.
func (u *unread) inPackets() bool { return u.loose && u.class.name == span.NoClass }

func (c *catalog) unreadRows(keep func(*unread) bool) (list []*unread) {
	for i := range c.Costs {
		if u := c.unreadIn(&c.Costs[i]); u != nil && keep(u) {
			list = append(list, u)
		}
	}
	return list
}

// unreadIn returns what is in doubt about a row, or nil if nothing is.
func (c *catalog) unreadIn(row *profile.Cost) *unread {
	k := c.class(row.Class)
	u := &unread{class: k, direction: row.Direction, usage: &row.Usage, kind: row.Kind, size: row.MaxBits, source: k.source}
	declared := c.declaration(k, selectorOf(string(row.Kind)), cmp.Or(row.Property, row.Name))
	switch {
	case row.Class == profile.Other && row.Name == profile.Other:
		u.owner, u.cause, u.cure = anyObject, "there are more rows than a profile keeps apart", "Check a part of the recording at a time."
	case k.inferredObjects && row.Kind == profile.KindUnattributed:
		if u = c.unattributed(u, row); u != nil && !u.loose {
			u.owner, u.part, u.size = anyObject, wholeBlock, max(u.size, k.largestBlock)
		}
	case k.inferredObjects && row.Inferred:
		u.inferObject(row.Subject())
		// An estimate may be wrong within the class too.
		u.inferredObject, u.field, u.size = row.EstimatedBits == 0, cmp.Or(row.Property, row.Name), max(u.size, k.largestBlock)
	case row.Kind == profile.KindUnattributed:
		return c.unattributed(u, row)
	case row.Name == profile.StateRow:
		u.owner, u.loose, u.state, u.cause, u.cure = ownChannel, true, true, irisCause, irisCure
	case row.EstimatedBits > 0:
		// If the estimate is wrong, so is the end of each value near it.
		u.part, u.total, u.size = afterOpaque, row.EstimatedBits, max(u.size, k.largestBlock)
		u.cause = fmt.Sprintf("the place of %s of %s is an estimate", units.Size(row.EstimatedBits), row.Subject())
		u.cure, u.source = "Describe the opaque values of that class in the schema, or limit the class.", cmp.Or(row.Source, k.source)
	case row.Inferred && !k.known && c.isDisproved(k, declared):
		u.size = max(u.size, k.largestBlock)
		u.cause, u.cure = fmt.Sprintf("%s is not in the schema, and %s is a guess that its other blocks contradict", k.name, row.Subject()), k.cure()
	case row.Inferred && !k.known && declared != nil:
		u.part, u.guess = guessedRow, declared
		u.cause, u.cure = fmt.Sprintf("%s is not in the schema, and %s is inferred to be %s.%s", k.name, row.Subject(), declared.Class, declared.Name), k.cure()
	case declared != nil && isField(declared) && c.opaqueMember(declared) != nil:
		opaque := c.opaqueMember(declared)
		u.part, u.guess, u.source = insideField, declared, opaque.Source
		u.cause, u.cure = fmt.Sprintf("%s is opaque, and hides the rest of %s", opaque.Name, row.Subject()), "Describe it in the schema."
	default:
		return nil
	}
	return u
}

func (c *catalog) unattributed(u *unread, row *profile.Cost) *unread {
	k := u.class
	u.cause, u.cure = fmt.Sprintf("%s of %s could not be read (%s)", units.Size(row.Bits), k.name, row.Name), k.cure()
	if strings.HasPrefix(row.Name, span.ReasonUnknownHandle+"[") {
		// A replay gives each value a length, so one with no name stays within its object.
		u.cure = "Limit the class instead."
		return u
	}
	switch row.Name {
	case span.ReasonUnknownClass:
	case span.ReasonMismatch:
		u.mismatch = true
	case span.ReasonPropertySums:
		u.cure = "Record a build that sends no property checksums."
	case span.ReasonUnknownHandle:
		u.part = afterHandles
	case span.ReasonUnknownField:
		u.part = fieldsOnly
	case span.ReasonOpaque:
		u.part, u.cure = afterOpaque, "Describe it in the schema, or limit the class."
		if opaque := c.firstOpaque(k); opaque != nil {
			u.cause, u.source = fmt.Sprintf("an opaque value, as in %s.%s, hides the rest of its block", opaque.Class, opaque.Name), opaque.Source
		}
	case span.ReasonUnfinished, span.ReasonBadBunch:
		if k.name == span.NoClass {
			return nil // the control or voice channel's
		}
		u.owner, u.loose, u.cure = ownChannel, true, recordAgain
		if row.Name == span.ReasonUnfinished {
			u.size = cmp.Or(row.MaxWholeBits, row.Bits+packetBits)
		}
		if k.nameless || c.hasRivals(k) {
			u.owner = anyObject
		}
	case span.ReasonNotOpened:
		u.owner, u.cure = anyObject, startEarlier
	default:
		u.owner, u.cure = anyObject, "See the capture's findings in repprof analyze."
		if k.name == span.NoClass {
			// The pieces of one bunch are sent together, so they lie within a second.
			u.loose, u.size = true, max(u.size, min(row.Bits, row.Worst.JoinBits.Value+row.Worst.PeakRate.Value))
			u.cause = fmt.Sprintf("%s of whole packets could not be read (%s)", units.Size(row.Bits), row.Name)
		}
		if row.Name == span.ReasonCut {
			u.cure = "Capture whole packets, as with tcpdump -s 0."
		}
	}
	return u
}

// unreadObjects is for the rules that limit whole objects. Those need no names
// inside a block, only its class.
func (c *catalog) unreadObjects(selector string) []*unread {
	list := c.unreadRows(func(u *unread) bool { return u.owner != ownObject && !u.state })
	if selector == actorRule {
		// The bunch headers of a channel with no name belong with its rows.
		list = slices.DeleteFunc(list, func(u *unread) bool {
			return (u.class.nameless || u.class.inferredObjects) && !u.loose && u.class.name != span.NoClass
		})
	}
	// A class that sent only what the engine declares is taken for what it was read as.
	unexplained := map[*class]bool{}
	for _, u := range c.unreadRows(func(u *unread) bool { return u.owner == ownObject }) {
		if u.part < guessedRow && u.part != afterOpaque || !u.class.known && (u.guess == nil || !u.guess.Stock) {
			unexplained[u.class] = true
		}
	}
	for _, s := range c.measured[selector] {
		for _, d := range bothWays {
			k, usage := s.class, s.usage[d]
			if usage == nil {
				continue
			}
			u := &unread{class: k, direction: d, usage: usage, size: usage.MaxBits, source: k.source, cure: k.cure()}
			switch {
			case k.nameless && selector == actorRule:
				u.owner, u.cause, u.cure = anyObject, "the capture does not give the class of "+k.name, startEarlier
			case k.inferredObjects && selector == actorRule:
				u.inferObject(k.name)
			case k.nameless:
				continue
			case unexplained[k] || !k.known && k.objectName && len(c.inferredAs(k)) > 0:
				u.cause = "the schema does not say what " + k.name + " is"
			default:
				continue
			}
			list = append(list, u)
		}
	}
	return list
}

const (
	irisCause = "the game replicates with Iris, whose states cannot be cut into properties and RPCs"
	irisCure  = "Limit the actor or the connection instead."
)

func (c *catalog) unreadIris(selector string) (list []*unread) {
	add := func(o owner, d profile.Direction, cause, cure string) {
		list = append(list, &unread{class: c.class(span.NoClass), direction: d, usage: &profile.Usage{}, unbounded: true, owner: o, cause: cause, cure: cure})
	}
	switch selector {
	case structRule, propertyRule, rpcRule:
		if c.Iris.Connections > 0 {
			add(anyObject, profile.Down, irisCause, irisCure)
			add(anyObject, profile.Up, irisCause, irisCure)
		}
	case classRule:
		if c.Iris.CombinedBits > 0 {
			for _, d := range bothWays {
				add(ownChannel, d, "Iris sent actors and their components with one size for all", "Limit the actor instead.")
			}
		}
		for i := range c.Classes {
			if k := &c.Classes[i]; c.Iris.UnknownClassBits > 0 && c.class(k.Name).nameless {
				list = append(list, &unread{
					class: c.class(k.Name), direction: k.Direction, usage: &k.Usage, size: k.MaxBits, owner: anyObject,
					cause: "the capture does not give the class of " + k.Name, cure: "Start the capture before clients join.",
				})
			}
		}
	}
	return list
}

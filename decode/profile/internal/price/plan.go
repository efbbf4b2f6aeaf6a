package price

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"repprof/internal/engine"
	"repprof/internal/names"
	"repprof/internal/yamlfile"
	"repprof/replication/schema"
)

// A plan is a change laid over one schema. Making it refuses what no traffic could price.
type plan struct {
	*mapper
	change  *schema.Change
	classes map[[2]*schema.Class]*classPlan
}

// A classPlan says what becomes of each property and RPC of a class, inherited ones too.
type classPlan struct {
	was, now   *schema.Class
	properties map[*schema.Member]*propertyPlan
	calls      map[*schema.RPC]*callPlan
	// frequency is its new one, or 0 if that does not change.
	frequency float64
	// altered is set if the change does anything to it.
	altered bool
}

// A propertyPlan has a nil mapping and a nil now if the property is removed.
type propertyPlan struct {
	*mapping
	was, now *schema.Member
	handle   int // its first
	field    int
	// condition is the new one, if that changes.
	condition   string
	onlyChanges bool
}

type callPlan struct {
	params  record
	removed bool
	field   int
}

func newPlan(change *schema.Change, from *schema.Schema) (*plan, error) {
	to, err := from.With(change.Overlay)
	if err != nil {
		return nil, err
	}
	p := &plan{newMapper(from, to), change, map[[2]*schema.Class]*classPlan{}}
	if err := p.check(); err != nil {
		return nil, Refusal(change, err)
	}
	return p, nil
}

// Refusal is the error for a change that cannot be priced.
func Refusal(change *schema.Change, reason error) error {
	return fmt.Errorf("%s cannot be priced: %w", change.Name, reason)
}

func (p *plan) check() error {
	if err := p.checkSettings(); err != nil {
		return err
	}
	for _, was := range p.from.Classes {
		if _, err := p.class(was, p.to.Class(was.Name)); err != nil {
			return err
		}
	}
	var structs []string
	for _, s := range p.from.Structs {
		structs = append(structs, s.Name)
	}
	for _, s := range p.to.Structs {
		if p.from.Struct(s.Name) == nil && !p.reached[s.Name] {
			return fmt.Errorf("the schema has no struct %s, and the change gives it to no property%s", s.Name, names.Hint(s.Name, structs))
		}
	}
	return p.checkDirtyOnChange()
}

func (p *plan) checkSettings() error {
	w := p.change.Overlay.Wire()
	release := w.NetVersion
	w.Engine, w.NetVersion = "", nil
	was, now := p.from.Limits, p.to.Limits
	was.Assumed, now.Assumed = nil, nil
	switch {
	case release != nil && *release != p.from.NetVersion:
		return fmt.Errorf("it names net version %d and the traffic has %d, and what another engine would send is not known", *release, p.from.NetVersion)
	case w != schema.Wire{}:
		return errors.New("the keys under wire say how to read a capture, and belong in a --schema file")
	case !reflect.DeepEqual(was, now):
		return errors.New("the capture does not show what the game would send under other limits")
	}
	return nil
}

func (p *plan) checkDirtyOnChange() error {
	var arrays []string
	for _, c := range p.from.Classes {
		for _, f := range c.Fields {
			if f.Property != nil && f.Property.Type.Kind == schema.FastArray {
				arrays = append(arrays, c.Name+"."+f.Property.Name)
			}
		}
	}
	for _, name := range p.change.DirtyOnChange {
		if !slices.ContainsFunc(arrays, func(a string) bool { return strings.EqualFold(a, name) }) {
			return fmt.Errorf("dirty_on_change names %s, which is no fast array of the schema%s", yamlfile.Quote(name), names.Hint(name, arrays))
		}
	}
	return nil
}

// guessed plans a class that the schema lacks, and that is read as a child of parent.
func (p *plan) guessed(name string, parent *schema.Class, shortRotation bool) (*classPlan, error) {
	if p.to.Class(name) == nil || p.from.Class(name) != nil {
		return p.class(parent, p.to.Class(parent.Name))
	}
	rotation := "byte"
	if shortRotation {
		rotation = "short"
	}
	text := fmt.Sprintf("classes: {%q: {parent: %q, movement: {rotation: %s}}}", name, parent.Name, rotation)
	declared, err := schema.Parse(p.change.Name, []byte(text))
	if err != nil {
		return nil, err
	}
	to, err := p.from.With(declared.Then(p.change.Overlay))
	if err != nil {
		return nil, err
	}
	return p.class(parent, to.Class(name))
}

func (p *plan) class(was, now *schema.Class) (*classPlan, error) {
	if k := p.classes[[2]*schema.Class{was, now}]; k != nil {
		return k, nil
	}
	k := &classPlan{was: was, now: now, properties: map[*schema.Member]*propertyPlan{}, calls: map[*schema.RPC]*callPlan{}}
	if err := k.planFrequency(); err != nil {
		return nil, err
	}
	recorded := map[string][]schema.Field{} // a class may hide a name of its parent's
	var known []string
	for _, f := range was.Fields {
		id := strings.ToLower(fieldName(f))
		recorded[id], known = append(recorded[id], f), append(known, fieldName(f))
		if f.RPC != nil {
			k.calls[f.RPC] = &callPlan{removed: true}
		} else {
			k.properties[f.Property] = &propertyPlan{was: f.Property}
		}
	}
	for index, f := range now.Fields {
		id, name := strings.ToLower(fieldName(f)), now.Name+"."+fieldName(f)
		left, declared := recorded[id]
		var old schema.Field
		if len(left) > 0 {
			old, recorded[id] = left[0], left[1:]
		}
		var err error
		switch {
		case declared && len(left) == 0:
			err = fmt.Errorf("%s is inherited: change it in the class that declares it", name)
		case f.RPC != nil && old.RPC != nil:
			err = p.call(k, name, old.RPC, f.RPC, index)
		case f.Property != nil && old.Property != nil:
			err = p.property(k, name, old.Property, f.Property, index)
		default:
			err = isNew(name, fieldName(f), known)
		}
		if err != nil {
			return nil, err
		}
	}
	k.numberHandles()
	k.altered = k.altered || len(now.Fields) < len(was.Fields) || was.Movement != now.Movement
	p.classes[[2]*schema.Class{was, now}] = k
	return k, nil
}

func fieldName(f schema.Field) string {
	if f.RPC != nil {
		return f.RPC.Name
	}
	return f.Property.Name
}

func (k *classPlan) numberHandles() {
	first := map[*schema.Member]int{}
	for i, h := range slices.Backward(k.now.Handles) {
		first[h.Path[0].Member] = i + 1
	}
	for _, prop := range k.properties {
		prop.handle = first[prop.now]
	}
}

func (k *classPlan) planFrequency() error {
	was, now := k.was.NetUpdateFrequency, k.now.NetUpdateFrequency
	switch {
	case was == now:
		return nil
	case k.was.Is("ActorComponent"):
		return fmt.Errorf("%s is a component, which is updated with its actor: give net_update_frequency to the actor's class", k.now.Name)
	case was > 0 && now > was:
		return fmt.Errorf("%s would be updated more often, and the capture does not show what changed between its updates", k.now.Name)
	}
	k.frequency, k.altered = now, true
	return nil
}

func (p *plan) property(k *classPlan, name string, was, now *schema.Member, field int) (err error) {
	prop := k.properties[was]
	prop.now, prop.field = now, field
	if was.Count != now.Count {
		return countChanges(name, was, now)
	}
	prop.mapping, err = p.mapping(name, was.Type, now.Type)
	if err != nil {
		return err
	}
	if was.Condition != now.Condition {
		prop.condition = now.Condition
		if err := checkCondition(name, was.Condition, now.Condition); err != nil {
			return err
		}
	}
	prop.onlyChanges = slices.ContainsFunc(p.change.DirtyOnChange, func(subject string) bool {
		class, property, _ := strings.Cut(subject, ".")
		return k.was.Is(class) && strings.EqualFold(property, was.Name)
	})
	k.altered = k.altered || prop.reshaped() || prop.condition != ""
	return nil
}

// reshaped reports whether its values must be read to be priced, whatever the class's movement.
func (prop *propertyPlan) reshaped() bool {
	return !prop.mapping.same || prop.onlyChanges || prop.was.Plain != prop.now.Plain && prop.was.Type.Kind == schema.FastArray
}

func checkCondition(name, was, now string) error {
	if engine.ConditionWidens(was, now) {
		return fmt.Errorf("%s is %s, so the capture lacks what it would send to other clients, or at other times", name, was)
	}
	if _, decided := engine.ConditionSends(now, false, true, false); !decided {
		return fmt.Errorf("%s would be %s, which depends on what the game does as it runs", name, now)
	}
	return nil
}

func (p *plan) call(k *classPlan, name string, was, now *schema.RPC, field int) (err error) {
	c := k.calls[was]
	c.removed, c.field = false, field
	switch {
	case was.To != now.To:
		return fmt.Errorf("%s would go to other machines, and the capture does not show the calls that they would get", name)
	case now.Reliable != nil && (was.Reliable == nil || *was.Reliable != *now.Reliable):
		return fmt.Errorf("the reliability of %s decides which calls are resent, dropped or sent with an update, and the capture does not show that", name)
	case was.Whole && !now.Whole:
		return fmt.Errorf("the parameters of %s are not in the schema, so its calls cannot be read: give the present ones in a --schema file first", name)
	}
	c.params, err = p.record(name, was.Params, now.Params)
	k.altered = k.altered || err == nil && !c.params.same()
	return err
}

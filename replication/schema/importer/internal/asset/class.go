package asset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The flags of a function.
const (
	functionNet       = 0x40
	functionReliable  = 0x80
	functionMulticast = 0x4000
	functionServer    = 0x20_0000
	functionClient    = 0x100_0000
)

// excuse turns an unknown kind of property into the reason why a declaration is
// incomplete. Other errors stay errors.
func excuse(err error, incomplete *string) error {
	unknown, ok := errors.AsType[*unknownKind](err)
	if !ok {
		return err
	}
	*incomplete = unknown.Error()
	return nil
}

func (p *pkg) readClass(class ref) (Class, error) {
	f, ts := p.openField(class)
	script := f.refValue(ts, "simpleconstructionscript")
	stored := -1
	f.value(ts, "numreplicatedproperties", "intproperty", func(v *reader) { stored = int(v.i32()) })
	b := f.body()
	k := Class{Path: p.path(class), Parent: p.path(b.super), Actor: script != null}
	if f.err != nil {
		err := excuse(f.err, &k.Incomplete)
		return k, err
	}
	k.Properties = slices.Clone(slices.DeleteFunc(b.properties, func(v Property) bool { return v.flags&propertyNet == 0 }))
	if len(k.Properties) > 0 {
		k.FirstIndex = k.Properties[0].index
	}
	if stored > len(k.Properties) {
		k.Incomplete = fmt.Sprintf("it says that it has %d replicated variables, and %d were found", stored, len(k.Properties))
	}
	for _, function := range b.functions {
		if err := excuse(p.readFunction(&k, function), &k.Incomplete); err != nil {
			return k, err
		}
	}
	note := func(part string, err error) {
		if err != nil {
			k.Problems = append(k.Problems, fmt.Sprintf("its %s are left out: %v", part, err))
		}
	}
	if len(k.Properties) > 0 && !p.version.hasConditions() {
		note("conditions", p.readEditorConditions(&k, class))
	}
	if script != null {
		note("components", p.readComponents(&k, script))
	}
	note("defaults", p.readDefaults(&k, class))
	return k, nil
}

// readFunction adds a function to its class if it is an RPC, and no override.
func (p *pkg) readFunction(k *Class, function ref) error {
	f, _ := p.openField(function)
	b := f.body()
	flags := f.u32()
	if f.err != nil || flags&functionNet == 0 || b.super != null {
		return f.err
	}
	rpc := RPC{Name: p.nameOf(function), Reliable: flags&functionReliable != 0}
	switch {
	case flags&functionMulticast != 0:
		rpc.To = "multicast"
	case flags&functionServer != 0:
		rpc.To = "server"
	case flags&functionClient != 0:
		rpc.To = "client"
	}
	for _, v := range b.properties {
		if v.flags&(propertyParameter|propertyReturned) == propertyParameter {
			rpc.Params = append(rpc.Params, v)
		}
	}
	k.RPCs = append(k.RPCs, rpc)
	return nil
}

// readEditorConditions takes conditions from the editor's list of variables, the
// only place that has them before 4.23.
func (p *pkg) readEditorConditions(k *Class, class ref) error {
	conditions := map[string]string{}
	for i := range p.exports {
		if !strings.HasSuffix(p.className(exportRef(i)), "blueprint") {
			continue
		}
		r, ts := p.openTags(exportRef(i))
		if r.refValue(ts, "generatedclass") == class {
			r.structsValue(ts, "newvariables", func(v *reader, variable tags) {
				conditions[strings.ToLower(v.nameValue(variable, "varname"))] = v.enumValue(variable, "replicationcondition", conditionNames)
			})
		}
		if r.err != nil {
			return r.err
		}
	}
	for i, v := range k.Properties {
		k.Properties[i].Condition = conditions[strings.ToLower(v.Name)]
	}
	return nil
}

// readComponents reads those that were added in the Blueprint. On the wire each
// has the name of its variable, which its template does not always share.
func (p *pkg) readComponents(k *Class, script ref) error {
	r, ts := p.openTags(script)
	var nodes []ref
	r.value(ts, "allnodes", "arrayproperty", func(v *reader) { nodes = v.refs() })
	for _, node := range nodes {
		if node == null || r.err != nil {
			continue
		}
		n, ts := p.openTags(node)
		name := n.nameValue(ts, "internalvariablename")
		if name == "" {
			name = n.nameValue(ts, "variablename")
		}
		// A component whose class was deleted has lost its template.
		template := n.refValue(ts, "componenttemplate")
		if name != "" && template > null {
			k.Components = append(k.Components, n.component(name, template))
		}
		r.adopt(n)
	}
	return r.err
}

func (r *reader) component(name string, template ref) Component {
	own, ts := r.pkg.openTags(template)
	r.adopt(own)
	return Component{Name: name, Class: r.pkg.path(r.pkg.classOf(template)), Replicates: ts.flag("breplicates")}
}

var (
	vectorLevels  = []string{"RoundWholeNumber", "RoundOneDecimal", "RoundTwoDecimals"}
	rotatorLevels = []string{"ByteComponents", "ShortComponents"}
	quantizations = []struct {
		setting string
		levels  []string
	}{
		{"LocationQuantizationLevel", vectorLevels}, {"VelocityQuantizationLevel", vectorLevels}, {"RotationQuantizationLevel", rotatorLevels},
	}
)

// readDefaults reads the class's default object, and the sub-objects that C++ gave it.
func (p *pkg) readDefaults(k *Class, class ref) error {
	top := p.within(null)
	i := slices.IndexFunc(top, func(e ref) bool { return p.classOf(e) == class && p.object(e).isDefault })
	if i < 0 {
		return nil
	}
	r, ts := p.openTags(top[i])
	k.Defaults = Defaults{Replicates: ts.flag("breplicates"), NetUpdateFrequency: r.floatValue(ts, "netupdatefrequency")}
	r.value(ts, "replicatedmovement", "structproperty", func(v *reader) {
		movement := v.tags()
		k.Defaults.Quantization = map[string]string{}
		for _, q := range quantizations {
			if level := v.enumValue(movement, strings.ToLower(q.setting), q.levels); level != "" {
				k.Defaults.Quantization[q.setting] = level
			}
		}
	})
	for _, sub := range p.within(top[i]) {
		c := r.component(p.nameOf(sub), sub)
		c.Inherited = true
		k.Components = append(k.Components, c)
	}
	return r.err
}

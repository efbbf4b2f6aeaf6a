package cpp

import (
	"slices"
	"strings"
)

// statement notes the statement that starts at i, and reports whether it is one that the import needs.
func (p *parser) statement(i int) bool {
	t := p.ts[i]
	if p.ts.at(i + 1).is("=") {
		p.assignCondition(i)
	}
	p.passCondition(i)
	use := Use{Line: int(t.line), Owner: p.owner, Branch: p.underBranch(i)}
	switch t.text {
	case "FDoRepLifetimeParams", "ELifetimeCondition":
		p.declareCondition(i + 1)
		return true
	case "auto":
		if p.function == "GetLifetimeReplicatedProps" {
			p.declareCondition(i + 1)
		}
		return true
	case "CreateDefaultSubobject", "CreateOptionalDefaultSubobject", "SetDefaultSubobjectClass":
		call, next, _ := p.ts.readType(i, 0)
		list, _, _ := p.ts.group(next)
		args := list.split(false)
		if len(args) > 1 && args[0].at(0).is("this") {
			args = args[1:]
		}
		if len(call.Args) == 0 || len(args) == 0 {
			return true
		}
		// With two template arguments, the second is the class that is made.
		use.Kind, use.Class, use.Expr = Subobject, call.Args[len(call.Args)-1].Name, Expr{slices.Clone(args[0])}
	case "SetDeltaSerializationEnabled":
		if !p.ts.at(i + 2).is("false") {
			return true
		}
		if use.Kind = PlainItems; p.ts.at(i - 1).is(".") {
			use.Name = p.ts.at(i - 2).text
		}
	case "LocationQuantizationLevel", "VelocityQuantizationLevel", "RotationQuantizationLevel":
		end := p.ts.until(i, ";")
		if end < 0 || !p.ts.at(i+1).is("=") {
			return true
		}
		use.Kind, use.Name, use.Value = Quantization, t.text, p.ts[i:end].last(ident)
	case "NetUpdateFrequency", "SetNetUpdateFrequency":
		e, ok := p.frequency(i)
		if !ok {
			return false
		}
		use.Kind, use.Expr = Frequency, e
	case "DISABLE_ALL_CLASS_REPLICATED_PROPERTIES":
		list, _, _ := p.ts.group(i + 1)
		args := list.split(false)
		if len(args) != 2 {
			return false
		}
		use.Kind, use.Class, use.Value = DisableAll, p.className(args[0]), args[1].last(ident)
	case "UE_DEFINE_GAMEPLAY_TAG", "UE_DEFINE_GAMEPLAY_TAG_COMMENT", "UE_DEFINE_GAMEPLAY_TAG_STATIC", "AddNativeGameplayTag":
		args, _, _ := p.ts.group(i + 1)
		if j := slices.IndexFunc(args, func(t token) bool { return t.kind == literal }); j >= 0 {
			p.file.Tags = append(p.file.Tags, args[j].text)
		}
		return true
	default:
		if !p.registration(i, &use) {
			return false
		}
	}
	p.file.Uses = append(p.file.Uses, use)
	return true
}

func (p *parser) registration(i int, use *Use) bool {
	macro := p.ts[i].text
	disables := strings.HasPrefix(macro, "DISABLE_REPLICATED_")
	if !disables && !strings.HasPrefix(macro, "DOREPLIFETIME") && !strings.HasPrefix(macro, "RESET_REPLIFETIME") {
		return false
	}
	// These switch a property that is registered elsewhere on and off.
	if strings.Contains(macro, "_ACTIVE_OVERRIDE") || !isEngineMacro(macro) {
		return false
	}
	list, _, _ := p.ts.group(i + 1)
	args := list.split(false)
	if len(args) < 2 {
		return false
	}
	use.Kind, use.Class, use.Name = Register, p.className(args[0]), args[1].last(ident)
	use.Override = !strings.HasPrefix(macro, "DOREPLIFETIME") || strings.Contains(macro, "_CHANGE_")
	switch {
	case disables:
		use.Value = "COND_Never"
	case len(args) > 2 && !strings.Contains(macro, "_DIFFNAMES"):
		use.Value = p.condition(slices.Concat(args[2:]...))
	default:
		use.Value = noCondition
	}
	return true
}

func (p *parser) className(arg tokens) string {
	if name := arg.last(ident); name != "ThisClass" {
		return name
	}
	return p.owner
}

// isEngineMacro tells the engine's registration macros from a project's own, whose arguments may differ.
func isEngineMacro(macro string) bool {
	for word := range strings.SplitSeq(macro, "_") {
		switch word {
		case "DOREPLIFETIME", "RESET", "REPLIFETIME", "DISABLE", "REPLICATED", "PRIVATE", "PROPERTY", "WITH", "PARAMS",
			"FAST", "STATIC", "ARRAY", "CONDITION", "NOTIFY", "CHANGE", "DIFFNAMES":
		default:
			return false
		}
	}
	return true
}

// frequency reads what a constructor gives its own actor's NetUpdateFrequency.
func (p *parser) frequency(i int) (e Expr, ok bool) {
	own := !p.ts.at(i-1).is(".") && (!p.ts.at(i-1).is("->") || p.ts.at(i-2).is("this"))
	if !own || p.owner == "" || p.function != p.owner || !p.top().code {
		return e, false
	}
	if p.ts[i].is("SetNetUpdateFrequency") {
		args, _, ok := p.ts.group(i + 1)
		return Expr{slices.Clone(args)}, ok
	}
	end := p.ts.until(i, ";")
	if end < 0 || !p.ts[i+1].is("=") {
		return e, false
	}
	return Expr{slices.Clone(p.ts[i+2 : end])}, true
}

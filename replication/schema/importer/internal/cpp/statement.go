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
	use := Use{Line: int(t.line), Owner: p.owner}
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
	use.Kind, use.Class, use.Name = Register, args[0].last(ident), args[1].last(ident)
	use.Override = !strings.HasPrefix(macro, "DOREPLIFETIME") || strings.Contains(macro, "_CHANGE_")
	if use.Class == "ThisClass" {
		use.Class = p.owner
	}
	if disables {
		use.Value = "COND_Never"
	} else if len(args) > 2 {
		use.Value = p.condition(slices.Concat(args[2:]...))
	}
	return true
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

// declareCondition reads the name and any initialiser of a variable that holds a condition.
func (p *parser) declareCondition(i int) {
	for p.ts.at(i).is("const") || p.ts.at(i).is("&") {
		i++
	}
	end := p.ts.until(i, ";")
	if end < 0 || p.ts[i].kind != ident || p.parens > 0 {
		return
	}
	for _, declarator := range p.ts[i:end].split(false) {
		if len(declarator) == 0 {
			continue
		}
		name := declarator[0].text
		if len(p.scopes) > 0 {
			top := &p.scopes[len(p.scopes)-1]
			if top.shadowed == nil {
				top.shadowed = map[string]string{}
			}
			top.shadowed[name] = p.conditions[name]
		}
		p.conditions[name] = p.condition(declarator[1:])
	}
}

// assignCondition follows an assignment to a variable that holds a condition, or to its Condition.
func (p *parser) assignCondition(i int) {
	name := p.ts[i]
	if p.ts.at(i - 1).is(".") {
		if !name.is("Condition") || p.ts.at(i-2).kind != ident {
			return
		}
		name = p.ts[i-2]
	} else if _, declared := p.conditions[name.text]; !declared {
		return
	}
	if end := p.ts.until(i, ";,}"); end > 0 {
		p.conditions[name.text] = p.condition(p.ts[i+2 : end])
	}
}

// condition returns the COND_ name that an expression comes to, or "" if that is chosen at run time.
func (p *parser) condition(ts tokens) string {
	if slices.ContainsFunc(ts, func(t token) bool { return t.is("?") }) {
		return ""
	}
	for _, t := range ts {
		if strings.HasPrefix(t.text, "COND_") {
			return t.text
		}
		if c := p.conditions[t.text]; c != "" {
			return c
		}
	}
	return ""
}

package importer

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repprof/internal/testenv"
	"repprof/replication/schema"
)

// samples are real projects, with the release that each is opened with.
var samples = map[string]string{"channeld-4.27": "4.27", "dungeon-5.5": "5.5", "vr-4.26": "4.26", "vr-5.7": "5.7"}

// expectation is a sample's expected.json, which another reader wrote.
type expectation struct {
	Classes map[string]struct {
		Path, Parent string
		Properties   []expectedMember
		RPCs         []struct {
			Name, Kind string
			Reliable   bool
			Params     []expectedMember
		}
		Components []struct {
			Name, Class string
			Replicates  bool
		}
		Defaults map[string]any
	}
	Structs map[string]struct{ Members []expectedMember }
	Enums   map[string]struct{ Max uint64 }
}

type expectedMember struct{ Name, Type, Condition string }

func expectedMembers(list []expectedMember) (text []string) {
	for _, m := range list {
		text = append(text, strings.TrimSpace(m.Name+" "+m.Type+" "+strings.TrimPrefix(m.Condition, "none")))
	}
	return text
}

func importedMembers(list []*schema.Member) (text []string) {
	for _, m := range list {
		text = append(text, strings.TrimSpace(m.Name+" "+m.Type.Name+" "+m.Condition))
	}
	return text
}

func TestSampleProjects(t *testing.T) {
	for name, release := range samples {
		t.Run(name, func(t *testing.T) {
			dir := testenv.Shared(t, "unreal/blueprints/"+name)
			text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
			if err != nil {
				t.Fatal(err)
			}
			var want expectation
			if err := json.Unmarshal(text, &want); err != nil {
				t.Fatal(err)
			}
			for _, engine := range []string{"", release} {
				r, err := Import(t.Context(), []string{dir}, Options{Engine: engine})
				if err != nil {
					t.Fatal(err)
				}
				for _, w := range r.Warnings {
					// The samples lack their plugins and their .uproject.
					if !strings.Contains(w, "cannot resolve /Script/") && (engine != "" || !strings.Contains(w, "give --engine")) {
						t.Error(w)
					}
				}
				if r.Classes != len(want.Classes) {
					t.Errorf("got %d classes, want %d", r.Classes, len(want.Classes))
				}
				want.compare(t, r)
			}
		})
	}
}

func (want *expectation) compare(t *testing.T, r *Result) {
	equal := func(what string, got, want any) {
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	// The overlay gives a parent to what lacks one, and a use to each enum.
	stock, overlay := compile(t, "version: 1"), map[string]any{}
	var enums []any
	for name := range want.Enums {
		enums = append(enums, map[string]string{"name": name, "type": name})
	}
	overlay["AllEnums"] = map[string]any{"properties": enums}
	for _, k := range want.Classes {
		if stock.Class(k.Parent) == nil && !strings.HasSuffix(k.Parent, "_C") {
			overlay[k.Parent] = map[string]string{"parent": "Actor"}
		}
	}
	text, _ := json.Marshal(map[string]any{"version": 1, "classes": overlay})
	s := compile(t, string(r.YAML), string(text))

	for name, k := range want.Classes {
		got := s.Class(name)
		if got == nil || got.Parent == nil {
			t.Errorf("%s or its parent is missing", name)
			continue
		}
		equal(name+"'s parent", got.Parent.Name+got.Incomplete, k.Parent)
		asset, _, _ := strings.Cut(strings.TrimPrefix(k.Path, "/Game"), ".")
		equal(name+"'s source", strings.TrimSuffix(got.Source, filepath.Ext(got.Source)), "Content"+asset)
		equal(name, importedMembers(got.Properties), expectedMembers(k.Properties))
		var gotRPCs, wantRPCs []string
		for _, rpc := range got.RPCs {
			gotRPCs = append(gotRPCs, fmt.Sprint(rpc.Name, " ", rpc.To, *rpc.Reliable, importedMembers(rpc.Params)))
		}
		for _, rpc := range k.RPCs {
			wantRPCs = append(wantRPCs, fmt.Sprint(rpc.Name, " ", rpc.Kind, " ", rpc.Reliable, expectedMembers(rpc.Params)))
		}
		equal(name+"'s RPCs", gotRPCs, wantRPCs)

		movement := got.Parent.Movement
		for setting, scale := range map[string]*int{"Location": &movement.LocationScale, "Velocity": &movement.VelocityScale} {
			if level, ok := k.Defaults[setting+"QuantizationLevel"].(string); ok {
				*scale = map[string]int{"RoundWholeNumber": 1, "RoundOneDecimal": 10, "RoundTwoDecimals": 100}[level[strings.LastIndex(level, ":")+1:]]
			}
		}
		if level, ok := k.Defaults["RotationQuantizationLevel"].(string); ok {
			movement.ShortRotation = strings.HasSuffix(level, "ShortComponents")
		}
		equal(name+"'s movement", got.Movement, movement)

		for _, c := range k.Components {
			class, own := want.Classes[c.Class]
			found := s.Instance(c.Name)
			for owner := got; owner != nil; owner = owner.Parent {
				if byOwner := s.Instance(owner.Name + "." + c.Name); byOwner != nil {
					found = byOwner
					break
				}
			}
			mustKnow := own && len(class.Properties)+len(class.RPCs) > 0 || c.Replicates && s.Class(c.Class) != nil
			if found == nil && mustKnow || found != nil && found.Name != c.Class {
				t.Errorf("%s.%s is not taken for the %s that it is", name, c.Name, c.Class)
			}
		}
	}
	for name, st := range want.Structs {
		if s.Struct(name) == nil {
			t.Errorf("%s is missing", name)
			continue
		}
		equal(name, importedMembers(s.Struct(name).Members), expectedMembers(st.Members))
	}
	for name, e := range want.Enums {
		all := s.Class("AllEnums").Properties
		equal(name, all[slices.IndexFunc(all, func(m *schema.Member) bool { return m.Name == name })].Type.Max, e.Max)
	}
}

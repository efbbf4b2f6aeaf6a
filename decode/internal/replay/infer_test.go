package replay

import (
	"strings"
	"testing"

	"repprof/internal/wire"
)

func TestInference(t *testing.T) {
	// class exports an actor's group, in which handle 20 has this name.
	class := func(c *recorder, name, property string) {
		c.slot("/Script/Arena."+name, 30, 4, "RemoteRole", "")
		c.slot("/Script/Arena."+name, 30, 20, property, "")
	}
	for name, test := range map[string]struct {
		object string
		before func(c *recorder) // exports, up to the frame of its first use
		after  func(c *recorder)
		want   string
	}{
		"by name":                 {"Lamp_UAID_0A1B_77", func(c *recorder) { class(c, "Gate", "bShut"); class(c, "Lamp_C", "bLit") }, nil, "Lamp_C.bLit~"},
		"by name, without digits": {"Lamp2_5", func(c *recorder) { class(c, "Gate", "bShut"); class(c, "Lamp", "bLit") }, nil, "Lamp.bLit~"},
		"a namesake that lacks the handle": {"Lamp", func(c *recorder) {
			c.slot("/Script/Arena.Lamp", 30, 4, "RemoteRole", "")
			class(c, "Gate", "bShut")
		}, nil, "Lamp.bShut~"},
		"groups that agree":        {"Light_3", func(c *recorder) { class(c, "Torch", "bLit"); class(c, "Lamp", "bLit") }, nil, "Light.bLit~"},
		"not one exported later":   {"Light", func(c *recorder) { class(c, "Lamp", "bLit") }, func(c *recorder) { class(c, "Gate", "bShut") }, "Light.bLit~"},
		"not a sub-object's group": {"Light", func(c *recorder) { c.slot("/Script/Arena.Wick", 30, 20, "Length", ""); class(c, "Lamp", "bLit") }, nil, "Light.bLit~"},
		"a name that holds it":     {"Light", func(c *recorder) { class(c, "Gate", "bShut"); class(c, "SpotLightActor", "bLit") }, nil, "Light.bLit~"},
		"exported just in time":    {"Light", func(c *recorder) { class(c, "Gate", "bShut"); c.endFrame(); class(c, "Lamp", "bLit") }, nil, "Light.bLit~"},
		"a group that nothing else explains": {"Light", func(c *recorder) {
			class(c, "Gate", "bShut")
			class(c, "Lamp", "bLit")
			c.object(3, "/Script/Arena", "Default__Gate")
			c.packet(c.bunch(wire.BunchHeader{Channel: 9, Open: true}, c.spawn(2, 3)))
		}, nil, "Light.bLit~"},
		"undecided": {"Light", func(c *recorder) { class(c, "Gate", "bShut"); class(c, "Lamp", "bLit") }, nil, "Light.unknown property[20] unattributed"},
	} {
		t.Run(name, func(t *testing.T) {
			c := recorderOf(32)
			test.before(c)
			c.object(7, "PersistentLevel", test.object)
			c.packet(c.bunch(wire.BunchHeader{Channel: 4, Open: true}, packed(7), actorBlock(true, checked(prop(4, fixed(1, 2)), prop(20, fixed(1, 1))))))
			if c.endFrame(); test.after != nil {
				test.after(c)
				c.endFrame()
			}
			if got := mustDecode(t, c).String(); !strings.Contains(got, test.want+" ") || !strings.Contains(got, ".RemoteRole~") {
				t.Errorf("got\n%swant %s", got, test.want)
			}
		})
	}
}

func TestNamesakesInTwoLevelsAreInferredApart(t *testing.T) {
	c := recorderOf(32)
	for i, class := range []string{"Gate", "Lamp"} {
		guid, handle := uint64(7+2*i), uint64(20+i)
		c.slot("/Script/Arena."+class, 30, 4, "RemoteRole", "")
		c.slot("/Script/Arena."+class, 30, handle, "b"+class, "")
		c.object(guid, class+"Level", "Prop_1")
		c.packet(c.bunch(wire.BunchHeader{Channel: uint32(guid), Open: true}, packed(guid),
			actorBlock(true, checked(prop(4, fixed(1, 2)), prop(handle, fixed(1, 1))))))
		c.endFrame()
	}
	if got := mustDecode(t, c).String(); !strings.Contains(got, "Prop.bGate~") || !strings.Contains(got, "Prop.bLamp~") {
		t.Errorf("got\n%s", got)
	}
}

func TestFieldsOfAnUnknownClass(t *testing.T) {
	for rival, want := range map[string]string{"Ring": "Bell.Ring~ rpc [1 0]\n", "Toll": "Bell.unknown field unattributed [1 10]\n"} {
		c := recorderOf(32)
		c.slot(c.table("/Script/Arena.Chime"), 4, 3, "Ring", "")
		c.slot(c.table("/Script/Arena.Gong"), 4, 3, rival, "")
		c.slot(c.table("/Script/Arena.Wider"), 64, 3, "Clang", "")
		c.object(7, "PersistentLevel", "Tower")
		c.object(9, "Tower", "Bell")
		c.packet(c.bunch(wire.BunchHeader{Channel: 4, Open: true}, packed(7), stableBlock(9, false, field(3, 4, join()))))
		c.endFrame()
		if got := mustDecode(t, c).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

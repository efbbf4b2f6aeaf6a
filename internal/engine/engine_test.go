package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestVersionsCompareAsNumbers(t *testing.T) {
	if v := Parse("5.10"); !v.AtLeast(UE5_4) || v.String() != "5.10" || UE4_27.AtLeast(UE5_0) {
		t.Errorf("5.10 reads as %s", v)
	}
	for name, want := range map[string]Version{"5.3": UE5_3, "UE 4.27.2": UE4_27, "ue_5.0": UE5_0, "5": 0, "5.100": 0, "{1A2B-5.3}": 0} {
		if got := Parse(name); got != want {
			t.Errorf("%q reads as %d, want %d", name, got, want)
		}
	}
	if _, err := Find("5.10"); err == nil {
		t.Error("5.10 is taken for 5.1")
	}
}

func TestSpeaking(t *testing.T) {
	for netVersion, want := range map[int][]Release{
		17: {{UE4_27, 17}}, 32: {{UE5_2, 32}, {UE5_3, 32}}, 33: {{UE5_4, 33}}, 41: {{UE5_6, 41}}, 44: {{UE5_8, 44}},
	} {
		if got := Speaking(netVersion); !slices.Equal(got, want) {
			t.Errorf("net version %d: got %v, want %v", netVersion, got, want)
		}
	}
}

func TestNetVersion45IsRefusedByName(t *testing.T) {
	if err := CheckNetVersion(45); err == nil || !strings.Contains(err.Error(), "6.0 development branch") {
		t.Errorf("got %v", err)
	}
	if CheckNetVersion(44) != nil || CheckNetVersion(13) == nil || CheckNetVersion(46) == nil {
		t.Error("the range is not 14 to 44")
	}
}

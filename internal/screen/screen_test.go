package screen

import (
	"strings"
	"testing"
)

func table(width int) string {
	s := &Screen{Width: width}
	s.Table([]Column{{Title: "name"}, {Title: "kB/s"}, {Title: "sends", Spare: true}},
		[]Row{{Cells: []string{"BP_HeroWithALongName_C.ReplicatedMovement", "6.00", "400"}}, {Cells: []string{"短い"}}})
	return s.text.String()
}

func TestTableDropsSpareColumnsThenCutsNames(t *testing.T) {
	for width, want := range map[int]string{
		0:  "name                                       kB/s  sends\nBP_HeroWithALongName_C.ReplicatedMovement  6.00    400\n短い\n",
		50: "name                                       kB/s\nBP_HeroWithALongName_C.ReplicatedMovement  6.00\n短い\n",
		40: "name                                kB/s\nBP_HeroWithA..C.ReplicatedMovement  6.00\n短い\n",
	} {
		if got := table(width); got != want {
			t.Errorf("at %d columns:\n%s\nwant:\n%s", width, got, want)
		}
	}
}

func TestAPipeHasNoColour(t *testing.T) {
	var out strings.Builder
	s := For(&out)
	s.Say(Bad, "error")
	if err := s.Flush(&out); err != nil || out.String() != "error\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

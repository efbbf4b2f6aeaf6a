package schema

import (
	"strings"
	"testing"
)

func TestObjects(t *testing.T) {
	s := compile(t, 0, `
objects:
  - {channel: 4, class: Pawn}
  - {channel: 4, connection: c2, class: playercontroller}
  - {guid: 4, class: SceneComponent}
`, "objects: [{channel: 4, class: Character}]")
	for want, got := range map[string]*Class{
		"Character": s.ChannelClass(1, 4), "PlayerController": s.ChannelClass(2, 4), "SceneComponent": s.GUIDClass(4),
	} {
		if got != s.Class(want) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	if s.ChannelClass(2, 5) != nil || s.GUIDClass(0) != nil {
		t.Error("an object that is not given has a class")
	}
}

func TestBadObjects(t *testing.T) {
	for text, want := range map[string]string{
		"{class: Pawn}":                                       "either a channel or a guid",
		"{channel: 3, guid: 8, class: Pawn}":                  "either a channel or a guid",
		"{channel: 3}":                                        "class",
		"{channel: 0, class: Pawn}":                           "from 2",
		"{channel: 3, class: APawn}":                          `did you mean "Pawn"`,
		"{channel: 3, class: SceneComponent}":                 "belongs to an actor",
		"{channel: 3, connection: first, class: Pawn}":        "such as c3",
		"{guid: 8, connection: c1, class: Pawn}":              "same on every connection",
		"{guid: 8, class: Pawn}, {guid: 8, class: Character}": "given twice",
	} {
		_, err := tryCompile(0, "objects: ["+text+"]")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

package comments

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"repprof/decode/span"
)

// commentOf is the comment of frame 3, which sends one property of each class.
func commentOf(t *testing.T, classes ...string) string {
	t.Helper()
	store, err := NewStore(0, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	p := &span.Packet{Conn: new(span.Conn), Dir: span.Down, Frame: 3, Bits: 800}
	for _, class := range classes {
		p.Spans = append(p.Spans, span.Span{Kind: span.Top, Bits: 9, Row: &span.Row{Kind: span.Property, Class: &span.Class{Name: class}, Name: "Ammo"}})
	}
	store.Packet(p)
	if others := store.Comment(2) + store.Comment(4); others != "" || store.Err() != nil {
		t.Errorf("other frames have %q: %v", others, store.Err())
	}
	return store.Comment(3)
}

func TestANameFromTheWireStaysText(t *testing.T) {
	got := commentOf(t, "Gun", "A\n\x00\x1b[2J\xff", "Gun")
	if !strings.HasPrefix(got, `repprof c1 down, 800 bits: Gun.Ammo 18 (2x), A\x0a\x00\x1b[2J`) || !utf8.ValidString(got) {
		t.Errorf("got %q", got)
	}
}

func TestACommentFitsItsOption(t *testing.T) {
	var classes []string
	for i := range 100 {
		classes = append(classes, fmt.Sprint(strings.Repeat("\x01", 1020), i))
	}
	if got := commentOf(t, classes...); len(got) >= 1<<16 || !strings.HasSuffix(got, " more") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-20:])
	}
}

func TestAnEstimateIsMarked(t *testing.T) {
	d := describer{names: map[*span.Row]string{}}
	if got := d.name(&span.Row{Kind: span.Property, Class: &span.Class{Name: "Gun"}, Name: "Ammo", Estimated: true}); got != "Gun.Ammo~" {
		t.Errorf("got %q", got)
	}
}

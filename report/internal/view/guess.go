package view

import (
	"fmt"
	"slices"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

// The two kinds of doubt: about a name, and about a figure.
const (
	TagInferred  = "inferred"
	TagEstimated = "estimated"
)

// A Guess says what was guessed about a name. The zero value is no guess.
type Guess struct {
	Tag  string `json:"tag"`
	Text string `json:"text"`
}

// Mark follows a name in plain text.
func (g Guess) Mark() string {
	if g.Tag == "" {
		return ""
	}
	return " ~"
}

// Guesses finds the guess behind a row, a flattened property or a class by its name,
// which is all that findings, buffers and samples give.
type Guesses map[string]Guess

// Of returns the guess behind a name, if there is one.
func (all Guesses) Of(name string) Guess { return all[name] }

// GuessesOf lists what a profile guessed. It may be nil.
func GuessesOf(p *profile.Profile) Guesses {
	all := Guesses{}
	if p == nil {
		return all
	}
	parents := map[string]string{}
	for _, c := range p.Classes {
		parents[c.Name] = c.Parent
	}
	for _, list := range [][]profile.Cost{p.Costs, p.Properties} {
		for i := range list {
			c := &list[i]
			var g Guess
			if c.Inferred {
				g = Guess{TagInferred, readAs(p, c.Class, parents[c.Class])}
				all[c.Class] = g
			}
			if c.EstimatedBits > 0 {
				share := units.Percent(units.Ratio(c.EstimatedBits, c.Bits))
				g = g.and(Guess{TagEstimated, share + " of its bits were placed by comparing blocks, and not read from a known layout."})
			}
			if g.Tag != "" && all[c.Subject()].Tag == "" {
				all[c.Subject()] = g
			}
		}
	}
	return all
}

func (g Guess) and(other Guess) Guess {
	if g.Tag == "" {
		return other
	}
	return Guess{g.Tag, g.Text + " " + other.Text}
}

func readAs(p *profile.Profile, class, parent string) string {
	switch {
	case IsReplay(p):
		return "The replay gives only the object's name, so " + class + " is the class that fits what it sent."
	case IsIris(p):
		return "The capture lacks the export of its class, and " + class + " is the one known class with the same protocol id."
	case parent == "" && slices.ContainsFunc(p.Classes, func(c profile.Class) bool { return c.InferredObjects && c.Name == class }):
		return "The capture lacks the class of some objects, as when their channels opened before it began. " + class + " is what fits their blocks."
	case parent == "":
		return class + " is read as the known class that fits it best."
	}
	return fmt.Sprintf("%s is not in the schema. It is read as %s, the known class that fits it best.", class, parent)
}

// ActorGuess is the guess behind an actor's class, if the traffic did not name it.
func ActorGuess(a *profile.Actor) Guess {
	if !a.Inferred {
		return Guess{}
	}
	return Guess{TagInferred, "The traffic does not name this actor's class, as when its channel opened before the capture began."}
}

// ChangeGuess is the guess behind a change, on either side.
func ChangeGuess(c profile.Change) Guess {
	switch {
	case c.Inferred:
		return Guess{TagInferred, "In one or both profiles its class is a guess."}
	case c.Estimated:
		return Guess{TagEstimated, "In one or both profiles some of its bits were placed by comparing blocks."}
	}
	return Guess{}
}

// MarkNote explains the mark that Guess.Mark leaves.
func MarkNote(p *profile.Profile) string {
	var notes []string
	if slices.ContainsFunc(p.Costs, func(c profile.Cost) bool { return c.Inferred }) {
		notes = append(notes, InferredNote(p))
	}
	saidAlready := len(notes) > 0 && slices.ContainsFunc(p.Classes, func(c profile.Class) bool { return c.InferredObjects })
	if !saidAlready && slices.ContainsFunc(p.Actors, func(a profile.Actor) bool { return a.Inferred }) {
		notes = append(notes, "inferred, of an actor: the traffic does not name its class.")
	}
	if slices.ContainsFunc(p.Costs, func(c profile.Cost) bool { return c.EstimatedBits > 0 }) {
		notes = append(notes, "estimated: some of the row's bits were placed by comparing blocks.")
	}
	return "~ " + strings.Join(notes, " Or ")
}

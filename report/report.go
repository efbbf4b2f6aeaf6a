// Package report draws a profile, a budget's verdict or a diff: for a terminal,
// a spreadsheet, a CI system, or as one HTML page that works offline.
//
// The views show a profile's Findings as they stand, so set them from
// budget.Findings first. Names stay text in every view, and equal input gives
// equal bytes.
package report

import (
	"io"

	"repprof/budget"
	"repprof/decode/profile"
	"repprof/report/internal/page"
)

// TextOptions adjust a terminal view. The view has colour only if it is written
// to a terminal and NO_COLOR is not set, and then fits that terminal's width.
type TextOptions struct {
	// Top is how many rows a table lists before it sums the rest. 0 lists all.
	Top int
	// Files are the arguments that name the capture in a suggested command. By
	// default they are the names that the profile holds.
	Files []string
	// Flags follow them: whatever else it takes to decode the capture, such as
	// "--schema", "game.yaml".
	Flags []string
	// By and Class make WriteText write tables alone. By is "row", "class", "actor" or
	// "export". Class keeps the classes that match it, in which * stands for any
	// text, and opens them to their parts.
	By, Class string
}

// WriteHTML writes a profile's page.
func WriteHTML(w io.Writer, p *profile.Profile) error {
	return page.Write(w, page.Input{Profile: p})
}

// WriteCheckHTML writes a profile's page, led by a budget's verdict on it. The
// profile is nil if a schema was checked alone.
func WriteCheckHTML(w io.Writer, p *profile.Profile, v *budget.Verdict) error {
	return page.Write(w, page.Input{Profile: p, Verdict: v})
}

// WriteDiffHTML writes the page of the newer profile, led by what changed.
func WriteDiffHTML(w io.Writer, newer *profile.Profile, d *profile.Diff) error {
	return page.Write(w, page.Input{Profile: newer, Diff: d})
}

// Package page writes the HTML report.
package page

import (
	"html/template"
	"io"

	"repprof/decode/profile"
)

// Input is what a page shows.
type Input struct {
	Profile *profile.Profile
	Diff    *profile.Diff
}

var costs = template.Must(template.New("").Parse(`<!doctype html><title>repprof</title>
<table>{{range .Costs}}<tr><td>{{.Subject}}<td>{{.Bits}}{{end}}</table>`))

// Write writes the page.
func Write(w io.Writer, in Input) error { return costs.Execute(w, in.Profile) }

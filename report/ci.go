package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"repprof/budget"
	"repprof/internal/safetext"
	"repprof/internal/units"
	"repprof/report/internal/view"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitCounts
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out"`
}

type junitCase struct {
	Class   string      `xml:"classname,attr"`
	Name    string      `xml:"name,attr"`
	File    string      `xml:"file,attr,omitempty"`
	Line    string      `xml:"line,attr,omitempty"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Skipped *junitFault `xml:"skipped"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each result. A broken limit is a failure,
// and what the gate cannot vouch for is an error. A warning passes, with its
// text as output.
func WriteJUnit(w io.Writer, v *budget.Verdict) error {
	counts := junitCounts{"repprof", len(v.Results), v.Count(budget.Failed), v.Count(budget.Unsure), v.Count(budget.Skipped)}
	suite := junitSuite{junitCounts: counts, Output: safetext.Line("Checked " + view.Checked(v) + ". " + v.Summary)}
	if view.OfReplay(v) {
		suite.Output += " " + view.ReplayNote
	}
	seen := map[[2]string]int{}
	for _, r := range v.Results {
		c := junitCase{Class: safetext.Line(cmp.Or(r.Rule, "budget")), Name: safetext.Line(view.Judged(r) + ": " + r.Check)}
		// CI systems keep only one of the cases that share a name.
		key := [2]string{c.Class, c.Name}
		if seen[key]++; seen[key] > 1 {
			c.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		c.File, c.Line = blamed(v, r)
		fault := &junitFault{safetext.Line(r.Message), explain(v, r)}
		switch r.Status {
		case budget.Failed:
			c.Failure = fault
		case budget.Unsure:
			c.Error = fault
		case budget.Skipped:
			c.Skipped = fault
		case budget.Warned:
			c.Output = "warning: " + fault.Text
		default:
			c.Output = fault.Message
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(junitSuites{junitCounts: counts, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

// What GitHub's workflow commands need escaped, in a message and in a property.
var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// maxAnnotations is how many of each level GitHub shows for one step.
const maxAnnotations = 10

// WriteAnnotations writes a GitHub Actions workflow command for each fault, on
// the line of the game's code that is to blame, or else on the budget's rule.
// GitHub shows only so many, so the worst come first, and a notice counts the rest.
func WriteAnnotations(w io.Writer, v *budget.Verdict) error {
	var text strings.Builder
	faults, _ := view.Results(v)
	order := []budget.Status{budget.Failed, budget.Unsure, budget.Warned}
	slices.SortStableFunc(faults, func(a, b budget.Result) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), cmp.Compare(excess(b), excess(a)))
	})
	counts := map[string]int{}
	for _, r := range faults {
		level := "error"
		if r.Status == budget.Warned {
			level = "warning"
		}
		counts[level]++
		if counts[level] > maxAnnotations {
			continue
		}
		text.WriteString("::" + level + " ")
		if file, line := blamed(v, r); file != "" {
			text.WriteString("file=" + commandProperty.Replace(file) + ",")
			if line != "" {
				text.WriteString("line=" + line + ",")
			}
		}
		title := safetext.Line("repprof " + r.Check)
		message := safetext.Line(view.Judged(r)) + ": " + explain(v, r)
		text.WriteString("title=" + commandProperty.Replace(title) + "::" + commandData.Replace(message) + "\n")
	}
	for _, level := range []string{"error", "warning"} {
		if more := counts[level] - maxAnnotations; more > 0 {
			fmt.Fprintf(&text, "::notice title=repprof::%s, past the %d that GitHub shows. The step's log lists them all.\n", units.Plural(more, "more "+level), maxAnnotations)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// excess is how many times its limit a figure is, or 0 if there is no figure.
func excess(r budget.Result) float64 {
	if r.Value == 0 {
		return 0
	}
	return r.Value / r.Limit // infinite for a limit of 0
}

// blamed is the line to look at for a result.
func blamed(v *budget.Verdict, r budget.Result) (file, line string) {
	file, line = view.SplitSource(safetext.Relative(r.Source))
	if file == "" {
		file, line = safetext.Relative(v.Budget), ""
		if r.Line > 0 {
			line = fmt.Sprint(r.Line)
		}
	}
	return strings.ReplaceAll(safetext.Line(file), `\`, "/"), line
}

// explain gives a result in full, on lines that hold no control characters.
func explain(v *budget.Verdict, r budget.Result) string {
	lines := append([]string{r.Message}, view.Details(v, r)...)
	if blame := view.Blame(r); len(blame) > 0 {
		lines = append(append(lines, blameHeading), blame...)
	}
	if view.OfReplay(v) {
		lines = append(lines, view.ReplayNote)
	}
	for i, line := range lines {
		lines[i] = safetext.Line(line)
	}
	return strings.Join(lines, "\n")
}

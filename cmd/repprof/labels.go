package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"repprof/decode/profile"
)

const (
	maxLabels     = 32
	maxLabelBytes = 256
)

var labelKey = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)

// labels is the flag --label.
type labels map[string]string

func (l *labels) add(cmd *cobra.Command) {
	cmd.Flags().Var(l, "label", "keep this `KEY=VALUE` in the profile, such as build=4711; may be repeated")
}

func (l *labels) String() string { return "" }
func (l *labels) Type() string   { return "label" }

func (l *labels) Set(text string) error {
	key, value, paired := strings.Cut(text, "=")
	had, again := (*l)[key]
	switch {
	case !paired:
		return errors.New("a label is KEY=VALUE, such as build=4711")
	case !labelKey.MatchString(key):
		return errors.New("a key starts with a letter, and has only letters, digits, and _ . -")
	case value == "": // a variable that CI did not set
		return errors.New("its value is empty")
	case !utf8.ValidString(value):
		return errors.New("its value is not UTF-8")
	case max(len(key), len(value)) > maxLabelBytes:
		return fmt.Errorf("a key or a value may have %d bytes at most", maxLabelBytes)
	case again && had != value:
		return fmt.Errorf("%s is %q already", key, had)
	case !again && len(*l) == maxLabels:
		return fmt.Errorf("there may be %d labels at most", maxLabels)
	case *l == nil:
		*l = labels{}
	}
	(*l)[key] = value
	return nil
}

// apply lays the labels over those that p has.
func (l labels) apply(p *profile.Profile) {
	if len(l) > 0 && p.Labels == nil {
		p.Labels = map[string]string{}
	}
	maps.Copy(p.Labels, l)
}

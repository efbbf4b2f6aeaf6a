package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// maxDelay is above what any game survives.
const maxDelay = time.Minute

// networkFlags describe a link that is made worse on purpose.
type networkFlags struct {
	latency, jitter time.Duration
	loss            float64 // from 0 to 1
}

func (n *networkFlags) add(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&n.latency, "latency", 0, "delay each datagram by this much, one way, such as 50ms")
	cmd.Flags().DurationVar(&n.jitter, "jitter", 0, "delay each datagram by up to this much more")
	cmd.Flags().Var((*percentage)(&n.loss), "loss", "lose this share of the datagrams each way, such as 5%")
}

func (n *networkFlags) check() error {
	if min(n.latency, n.jitter) < 0 || max(n.latency, n.jitter) > maxDelay {
		return fmt.Errorf("--latency and --jitter must be from 0 to %v", maxDelay)
	}
	return nil
}

// A percentage is a flag that holds a share of 1. It needs its sign, since a
// bare 0.5 could mean either.
type percentage float64

func (p *percentage) Set(text string) error {
	digits, signed := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || !(v >= 0 && v <= 100) || !signed && v != 0 {
		return errors.New("give a percentage from 0% to 100%, such as 5%")
	}
	*p = percentage(v / 100)
	return nil
}

func (p *percentage) String() string { return strconv.FormatFloat(float64(*p)*100, 'g', 6, 64) }
func (p *percentage) Type() string   { return "percent" }

// Package columns turns a profile into tables in Parquet.
package columns

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"repprof/decode/profile"
	"repprof/decode/profile/runs"
	"repprof/internal/safetext"
)

// A File is one run's part of one table.
type File struct {
	// Path is TABLE/date=YYYY-MM-DD/RUN.parquet.
	Path string
	Data []byte
}

// Files returns a file for each table, even an empty one, so that every query finds
// its columns. That of runs is last: written in this order, a listed run is whole.
// Equal profiles give equal files.
func Files(p *profile.Profile) ([]File, error) {
	t := tables{p, runs.ID(p)}
	date := "unknown"
	if !p.StartedAt.IsZero() {
		date = p.StartedAt.UTC().Format(time.DateOnly)
	}
	var files []File
	for _, table := range []struct {
		name   string
		encode func() ([]byte, error)
	}{
		{"connections", encoder(t.connections)}, {"costs", encoder(t.costs)}, {"actors", encoder(t.actors)},
		{"series", encoder(t.series)}, {"findings", encoder(t.findings)}, {"runs", encoder(t.runs)},
	} {
		data, err := table.encode()
		if err != nil {
			return nil, fmt.Errorf("cannot make the table %s: %w", table.name, err)
		}
		files = append(files, File{filepath.Join(table.name, "date="+date, t.run+".parquet"), data})
	}
	return files, nil
}

func encoder[Row any](rows func() []Row) func() ([]byte, error) {
	return func() ([]byte, error) {
		var file bytes.Buffer
		err := parquet.Write(&file, rows(), parquet.Compression(&parquet.Zstd), parquet.CreatedBy("repprof", "1", ""))
		return file.Bytes(), err
	}
}

// text keeps a name as it is. Readers refuse a whole file over one that is not UTF-8.
func text(s string) string { return strings.ToValidUTF8(s, "\ufffd") }

// tables makes the rows of one profile.
type tables struct {
	*profile.Profile
	run string
}

// rate is null where there is no time after the warm-up to take it over.
func rate(f profile.Figure, steadySeconds float64) *int64 {
	if steadySeconds == 0 {
		return nil
	}
	return &f.Value
}

func (t tables) usage(u *profile.Usage) usage {
	return usage{
		Count: u.Count, Bits: u.Bits, MaxBits: u.MaxBits, P99Bits: u.P99Bits, JoinCount: u.JoinCount, JoinBits: u.JoinBits,
		MeanRate: rate(u.Worst.MeanRate, t.SteadySeconds), PeakRate: rate(u.Worst.PeakRate, t.SteadySeconds), PeakCalls: rate(u.Worst.PeakCalls, t.SteadySeconds),
	}
}

func (t tables) key(k profile.Key) rowKey {
	return rowKey{t.run, k.Kind, text(k.Class), text(k.Name), k.Direction}
}

func (t tables) runs() []runRow {
	totals := &t.Totals
	row := runRow{
		Run: t.run, Labels: t.Labels, Kind: t.Source.Kind, Runs: int64(max(t.Source.Runs, 1)), Release: text(t.Engine.Release),
		DurationSeconds: t.DurationSeconds, WarmupSeconds: t.WarmupSeconds,
		ClientSeconds: t.ClientSeconds, SteadySeconds: t.SteadySeconds, JoinSeconds: t.JoinSeconds,
		Connections: int64(totals.Connections), MostConnections: int64(totals.MostConnections),
		Packets: totals.Packets, Bunches: totals.Bunches, Bits: totals.Bits, TransportBits: totals.TransportBits,
		MissedPackets: t.Gaps.MissedPackets, DroppedPackets: t.Gaps.DroppedPackets,
		Categories: categories(totals.Categories), Down: t.usage(&totals.Down.Usage), Up: t.usage(&totals.Up.Usage),
	}
	if !t.StartedAt.IsZero() {
		row.StartedAt = &t.StartedAt
	}
	for _, file := range t.Source.Files {
		row.Files = append(row.Files, text(safetext.Relative(file)))
	}
	return []runRow{row}
}

func (t tables) connections() (rows []connectionRow) {
	for i := range t.Connections {
		c := &t.Connections[i]
		flowOf := func(f *profile.Flow) flow {
			return flow{
				Packets: f.Packets, Bits: f.Bits, JoinBits: f.JoinBits,
				MeanRate: rate(f.Worst.MeanRate, c.SteadySeconds), PeakRate: rate(f.Worst.PeakRate, c.SteadySeconds),
				LostPackets: f.LostPackets, ResentBunches: f.ResentBunches, ReliablePeak: int64(f.ReliablePeak),
			}
		}
		row := connectionRow{
			Run: t.run, ID: c.ID, Merged: int64(c.Merged), StartSeconds: c.StartSeconds, EndSeconds: c.EndSeconds,
			Seconds: c.Seconds, SteadySeconds: c.SteadySeconds, Late: c.Late, RateLimit: int64(c.RateLimit), Close: c.Close,
			Down: flowOf(&c.Down), Up: flowOf(&c.Up),
		}
		if c.SilentSeconds > 0 {
			row.SilentSeconds = &c.SilentSeconds
		}
		if c.RoundTripMS > 0 {
			row.RoundTripMS = &c.RoundTripMS
		}
		rows = append(rows, row)
	}
	return rows
}

func (t tables) costs() (rows []costRow) {
	for i := range t.Costs {
		c := &t.Costs[i]
		row := costRow{
			rowKey: t.key(c.Key), usage: t.usage(&c.Usage), ValueBits: c.ValueBits, Inferred: c.Inferred,
			EstimatedBits: c.EstimatedBits, Instances: c.Instances, Source: text(safetext.Relative(c.Source)),
		}
		for _, pair := range c.Sizes {
			row.Sizes = append(row.Sizes, size{pair[0], pair[1]})
		}
		rows = append(rows, row)
	}
	return rows
}

func (t tables) actors() (rows []actorRow) {
	for i := range t.Actors {
		a := &t.Actors[i]
		rows = append(rows, actorRow{
			Run: t.run, Class: text(a.Class), Direction: a.Direction, usage: t.usage(&a.Usage),
			Categories: categories(a.Categories), Instances: a.Instances, Opens: a.Opens, Inferred: a.Inferred,
		})
	}
	return rows
}

// series adds up to the total, with the kinds "overhead" and "rest".
func (t tables) series() (rows []seriesRow) {
	timeline := &t.Timeline
	add := func(k profile.Key, s profile.Series) {
		key := t.key(k)
		for i, bits := range s.Values {
			bucket := s.First + i
			if bits > 0 {
				start := timeline.StartSeconds + float64(bucket)*timeline.BucketSeconds
				rows = append(rows, seriesRow{key, start, timeline.BucketSeconds, timeline.ClientMillis.At(bucket), bits})
			}
		}
	}
	for i := range t.Costs {
		add(t.Costs[i].Key, t.Costs[i].Series)
	}
	for _, d := range []profile.Direction{profile.Down, profile.Up} {
		add(profile.Key{Kind: "rest", Direction: d}, timeline.Lane(d).Rest)
		add(profile.Key{Kind: profile.KindOverhead, Direction: d}, timeline.Lane(d).Overhead)
	}
	return rows
}

func (t tables) findings() (rows []findingRow) {
	for _, f := range t.Findings {
		rows = append(rows, findingRow{
			Run: t.run, ID: f.ID, Severity: f.Severity, Subject: text(f.Subject), Direction: f.Direction,
			Connection: f.Connection, Packet: f.Packet, Seconds: f.Seconds, Value: f.Value, Limit: f.Limit, Unit: f.Unit,
			Message: text(f.Message), Source: text(safetext.Relative(f.Source)), SavingBits: f.SavingBits,
		})
	}
	return rows
}

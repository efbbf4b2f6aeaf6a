// Package session runs a live capture: it takes datagrams from a source to a
// file and to a profile, until the source ends.
package session

import (
	"cmp"
	"io"
	"sync"
	"time"

	"repprof/capture"
)

// flushEvery bounds what a file loses if the process is killed.
const flushEvery = 250 * time.Millisecond

// A Session is one run. Set its fields, then call Run or Start once.
type Session struct {
	Source capture.Source
	// Stop makes the Source end.
	Stop func()
	// File is optional. Run closes it. FileName is its base name.
	File     *capture.Writer
	FileName string
	// Add is optional. With a File, it gets each datagram as a reader of that file
	// will, so that frame numbers in findings point into it.
	Add func(*capture.Datagram)

	mu    sync.Mutex
	stats capture.Stats
	stale bool // stats, which only the goroutine that reads may ask for
	taken int64
}

// Run returns when the source has ended and the file is closed.
func (s *Session) Run() error {
	s.stale = true
	done := make(chan struct{})
	var flusher sync.WaitGroup
	flusher.Go(func() { s.keepFresh(done) })
	err := s.copy()
	close(done)
	flusher.Wait()
	s.Stop()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.refresh()
	if s.File != nil {
		err = cmp.Or(err, s.File.Close())
	}
	return err
}

// Start runs the session in the background, and hands back its result. If it fails,
// it calls failed, so that what it was recording need not go on unrecorded.
func (s *Session) Start(failed func()) <-chan error {
	result := make(chan error, 1)
	go func() {
		err := s.Run()
		if err != nil {
			failed()
		}
		result <- err
	}()
	return result
}

func (s *Session) copy() error {
	var d capture.Datagram
	for {
		if err := s.Source.Read(&d); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.take(&d); err != nil {
			return err
		}
	}
}

func (s *Session) take(d *capture.Datagram) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.File != nil {
		if err := s.File.Write(d); err != nil {
			return err
		}
		d.Frame, d.File, d.Transport = s.taken+1, s.FileName, writtenHeaders(d)
	}
	s.taken++
	if s.Add != nil {
		s.Add(d)
	}
	if s.stale {
		s.refresh()
	}
	return nil
}

// writtenHeaders is the size of the plain IP and UDP headers that a file gets.
func writtenHeaders(d *capture.Datagram) int {
	if d.Src.Addr().Is4() && d.Dst.Addr().Is4() {
		return 28
	}
	return 48
}

func (s *Session) refresh() {
	s.stats, s.stale = s.Source.Stats(), false
	if s.File != nil {
		s.File.SetDropped(s.stats.Dropped)
	}
}

func (s *Session) keepFresh(done <-chan struct{}) {
	tick := time.NewTicker(flushEvery)
	defer tick.Stop()
	for {
		if s.flush() != nil {
			s.Stop() // the file keeps the error for Run
		}
		select {
		case <-tick.C:
		case <-done:
			return
		}
	}
}

func (s *Session) flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale = true
	if s.File == nil {
		return nil
	}
	return s.File.Flush()
}

// Look calls look between two datagrams, with the stats that belong to what Add
// has been given. The capture waits, so it must be quick.
func (s *Session) Look(look func(capture.Stats)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	look(s.SoFar())
}

// SoFar returns the stats that Look gives. It is for use within Add.
func (s *Session) SoFar() capture.Stats {
	stats := s.stats
	stats.Datagrams = s.taken
	if s.File != nil && s.taken > 0 {
		stats.Files, stats.Frames, stats.Other, stats.Duplicates = []string{s.FileName}, s.taken, nil, 0
	}
	return stats
}

// Stats returns the source's own stats. They are complete once Run has returned.
func (s *Session) Stats() capture.Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

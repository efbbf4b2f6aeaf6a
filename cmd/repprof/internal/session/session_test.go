package session

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"repprof/capture"
)

// A script is a source of one datagram at each of its times, after which it waits.
type script struct {
	ctx     context.Context
	times   []time.Duration
	dropped int64
}

func (s *script) Read(d *capture.Datagram) error {
	if len(s.times) == 0 {
		<-s.ctx.Done()
		return io.EOF
	}
	addr := netip.MustParseAddrPort("192.0.2.1:7777")
	*d = capture.Datagram{Time: time.Unix(1e9, 0).Add(s.times[0]), Src: addr, Dst: addr, Payload: []byte("game"), Frame: 99, Transport: 60}
	s.times = s.times[1:]
	return nil
}

func (s *script) Stats() capture.Stats { return capture.Stats{Dropped: s.dropped} }
func (s *script) Close() error         { return nil }

func readBack(t *testing.T, file []byte) (last capture.Datagram, stats capture.Stats) {
	t.Helper()
	r, err := capture.NewReader("a.pcapng.zst", bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for r.Read(&last) == nil {
	}
	return last, r.Stats()
}

func TestTheFileIsNeverASecondBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		var file bytes.Buffer
		var added capture.Datagram
		s := Session{Source: &script{ctx, []time.Duration{0, 1, 2}, 7}, Stop: stop, FileName: "a.pcapng.zst",
			File: capture.NewWriter(&file, "a.pcapng.zst"), Add: func(d *capture.Datagram) { added = *d }}
		go s.Run()
		defer stop()
		time.Sleep(time.Second / 2)
		s.Look(func(capture.Stats) {
			last, stats := readBack(t, file.Bytes())
			if stats.Datagrams != 3 || stats.Dropped != 7 || last.Frame != added.Frame || last.File != added.File || last.Transport != added.Transport {
				t.Errorf("the file ends in %+v with %+v, and the profile in %+v", last, stats, added)
			}
		})
	})
}

func TestAFailedFlushEndsAQuietSession(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	full := errors.New("no space left")
	in, out := io.Pipe()
	in.CloseWithError(full)
	s := Session{Source: &script{ctx: ctx}, Stop: stop, File: capture.NewWriter(out, "a.pcap")}
	if err := s.Run(); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestPace(t *testing.T) {
	const s = time.Second
	for pace, want := range map[Pace][4]time.Duration{
		{Speed: 1}:                            {0, 4 * s, 8 * s, 20 * s},
		{Speed: 4}:                            {0, s, 2 * s, 5 * s},
		{Speed: 1, From: 4 * s, Until: 9 * s}: {0, 0, 4 * s, 4 * s},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithTimeout(t.Context(), time.Minute)
			defer stop()
			source := Paced(ctx, &script{times: []time.Duration{0, 4 * s, 8 * s, 20 * s, 20 * s}}, pace)
			var d capture.Datagram
			var got [4]time.Duration
			began := time.Now()
			for i := range got {
				source.Read(&d)
				got[i] = time.Since(began)
			}
			if stop(); got != want || source.Read(&d) != io.EOF {
				t.Errorf("%+v: at %v, want %v and then the end", pace, got, want)
			}
		})
	}
}

func TestAStreamThatStaysOpenCanBeStopped(t *testing.T) {
	var file bytes.Buffer
	w := capture.NewWriter(&file, "a.pcap")
	var d capture.Datagram
	(&script{times: []time.Duration{0}}).Read(&d)
	w.Write(&d)
	w.Write(&d)
	w.Close()
	open, writer := io.Pipe()
	defer writer.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	source, err := OpenStream(ctx, "-", io.MultiReader(bytes.NewReader(file.Bytes()[:file.Len()-3]), open))
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	s := Session{Source: source, Stop: stop, Add: func(*capture.Datagram) { stop() }}
	if err := s.Run(); err != nil || s.Stats().Datagrams != 1 || len(s.Stats().Cut) > 0 {
		t.Errorf("%v with %+v", err, s.Stats())
	}
}

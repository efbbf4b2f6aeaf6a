package main

import (
	"bytes"
	"context"
	"net"
	"runtime"
	"strings"
	"testing"
)

func TestACommandThatOutgrowsItsMemoryIsRefused(t *testing.T) {
	if roomy := limitMemory(t.Context(), 1<<50); context.Cause(roomy) != nil {
		t.Errorf("with room to spare: %v", context.Cause(roomy))
	}
	runtime.GC()
	ctx := limitMemory(t.Context(), 1000)
	<-ctx.Done()
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	// To live, a cancelled context is otherwise the user's wish for a clean finish.
	for _, args := range [][]string{{"analyze", "../../testdata/v1/capture.pcapng.gz"}, {"live", "--listen", "127.0.0.1:0", "--upstream", server.LocalAddr().String()}} {
		var stdout, stderr bytes.Buffer
		if code := run(ctx, args, &app{nil, &stdout, &stderr}); code != exitFailed || !strings.Contains(stderr.String(), "GOMEMLIMIT") {
			t.Errorf("%v: exit %d, %q", args, code, &stderr)
		}
	}
}

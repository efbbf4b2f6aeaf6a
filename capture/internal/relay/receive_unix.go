//go:build unix

package relay

import (
	"net"
	"sync"
	"syscall"
)

var buffers = sync.Pool{New: func() any { return new([maxDatagram]byte) }}

// receiver returns a function that waits for one datagram and hands it on. It
// holds no buffer while it waits, so a client that has left costs little.
func receiver(conn *net.UDPConn, handle func([]byte)) func() error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return func() error { return net.ErrClosed }
	}
	var readErr error
	read := func(fd uintptr) (done bool) {
		buf := buffers.Get().(*[maxDatagram]byte)
		defer buffers.Put(buf)
		var n int
		if n, readErr = syscall.Read(int(fd), buf[:]); readErr == nil {
			handle(buf[:n])
		}
		return readErr != syscall.EAGAIN
	}
	return func() error {
		if err := raw.Read(read); err != nil {
			return err
		}
		return readErr
	}
}

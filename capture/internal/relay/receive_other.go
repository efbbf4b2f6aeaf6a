//go:build !unix

package relay

import "net"

// receiver returns a function that waits for one datagram and hands it on.
func receiver(conn *net.UDPConn, handle func([]byte)) func() error {
	buf := make([]byte, maxDatagram)
	return func() error {
		n, err := conn.Read(buf)
		if err == nil {
			handle(buf[:n])
		}
		return err
	}
}

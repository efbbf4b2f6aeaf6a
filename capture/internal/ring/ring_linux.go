package ring

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// maxPacket is above the largest IP packet, and fits a block.
	maxPacket = 1<<16 + 1<<10
	// The ring is 32 MiB: a quarter of a second at a gigabit.
	blockSize = 128 << 10
	blocks    = 256
	// blockTime is how long the kernel keeps a block that is not full.
	blockTime = 25 * time.Millisecond
	// drainTime bounds the wait for the last block.
	drainTime = 2 * time.Second
)

// A Frame is one IP packet.
type Frame struct {
	// Data starts at the IP header, and lasts until the next frame is read.
	Data      []byte
	Length    int
	Time      int64  // in nanoseconds since 1970
	Protocol  uint16 // the EtherType
	Interface uint32
	Way       byte // the kernel's packet type: in, out, passing by
}

// A Ring is a running capture.
type Ring struct {
	fd     int
	memory []byte
	block  int  // the one being read, or waited for
	held   bool // the kernel has handed it over
	at     int  // the offset of its next frame
	left   uint32

	stopped   chan struct{} // closed once the filter rejects everything
	forget    func() bool   // cancels the stopping
	drainedBy time.Time

	taken, accepted, dropped int64
}

// Open starts to capture UDP on the interface with that index, or on all if it is
// 0, until ctx is done.
func Open(ctx context.Context, index int, port uint16) (*Ring, error) {
	// With protocol 0 nothing arrives before the filter is in place.
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening a packet socket: %w", err)
	}
	r := &Ring{fd: fd, stopped: make(chan struct{})}
	if err := r.start(index, port); err != nil {
		r.release()
		return nil, err
	}
	r.forget = context.AfterFunc(ctx, func() {
		attach(fd, program{reject}) // if this fails, drainTime still ends the capture
		close(r.stopped)
	})
	return r, nil
}

func (r *Ring) start(index int, port uint16) (err error) {
	if err := attach(r.fd, filter(port)); err != nil {
		return fmt.Errorf("setting the filter: %w", err)
	}
	if err := unix.SetsockoptInt(r.fd, unix.SOL_PACKET, unix.PACKET_VERSION, unix.TPACKET_V3); err != nil {
		return fmt.Errorf("choosing TPACKET_V3: %w", err)
	}
	request := unix.TpacketReq3{Block_size: blockSize, Block_nr: blocks, Frame_size: blockSize, Frame_nr: blocks,
		Retire_blk_tov: uint32(blockTime.Milliseconds())}
	if err := unix.SetsockoptTpacketReq3(r.fd, unix.SOL_PACKET, unix.PACKET_RX_RING, &request); err != nil {
		return fmt.Errorf("making the ring: %w", err)
	}
	if r.memory, err = unix.Mmap(r.fd, 0, blockSize*blocks, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED); err != nil {
		return fmt.Errorf("mapping the ring: %w", err)
	}
	if err := unix.Bind(r.fd, &unix.SockaddrLinklayer{Protocol: networkOrder(unix.ETH_P_ALL), Ifindex: index}); err != nil {
		return fmt.Errorf("binding to the interface: %w", err)
	}
	return nil
}

func networkOrder(v uint16) uint16 {
	var b [2]byte
	binary.BigEndian.PutUint16(b[:], v)
	return binary.NativeEndian.Uint16(b[:])
}

// header returns the header of the current block, which follows a version and an offset.
func (r *Ring) header() *unix.TpacketHdrV1 {
	return (*unix.TpacketHdrV1)(unsafe.Pointer(&r.memory[r.block*blockSize+8]))
}

// Next overwrites f with the next frame. It returns io.EOF once the capture has
// stopped and all that the kernel accepted has been read.
func (r *Ring) Next(f *Frame) error {
	if r.fd < 0 {
		return fs.ErrClosed
	}
	for r.left == 0 {
		if err := r.nextBlock(); err != nil {
			return err
		}
	}
	h := (*unix.Tpacket3Hdr)(unsafe.Pointer(&r.memory[r.at]))
	link := (*unix.RawSockaddrLinklayer)(unsafe.Pointer(&r.memory[r.at+unix.SizeofTpacket3Hdr]))
	start := r.at + int(h.Net)
	end := start + int(h.Snaplen)
	*f = Frame{Data: r.memory[start:end:end], Length: int(h.Len), Time: int64(h.Sec)*1e9 + int64(h.Nsec),
		Protocol: networkOrder(link.Protocol), Interface: uint32(link.Ifindex), Way: link.Pkttype}
	r.at += int(h.Next_offset)
	r.left--
	r.taken++
	return nil
}

func (r *Ring) nextBlock() error {
	if r.held {
		atomic.StoreUint32(&r.header().Block_status, unix.TP_STATUS_KERNEL)
		r.block, r.held = (r.block+1)%blocks, false
	}
	h := r.header()
	for atomic.LoadUint32(&h.Block_status)&unix.TP_STATUS_USER == 0 {
		if r.drained() {
			return io.EOF
		}
		if err := r.wait(); err != nil {
			return err
		}
	}
	r.held, r.at, r.left = true, r.block*blockSize+int(h.Offset_to_first_pkt), h.Num_pkts
	return nil
}

// drained reports whether the capture has stopped and nothing more will come.
func (r *Ring) drained() bool {
	select {
	case <-r.stopped:
	default:
		return false
	}
	if r.drainedBy.IsZero() {
		r.drainedBy = time.Now().Add(drainTime)
	}
	r.count()
	if r.taken < r.accepted && time.Now().After(r.drainedBy) {
		r.dropped, r.accepted = r.dropped+r.accepted-r.taken, r.taken
	}
	return r.taken >= r.accepted
}

func (r *Ring) wait() error {
	fds := [1]unix.PollFd{{Fd: int32(r.fd), Events: unix.POLLIN}}
	if _, err := unix.Poll(fds[:], int(4*blockTime.Milliseconds())); err != nil && err != unix.EINTR {
		return err
	}
	if fds[0].Revents&unix.POLLERR == 0 {
		return nil
	}
	code, err := unix.GetsockoptInt(r.fd, unix.SOL_SOCKET, unix.SO_ERROR)
	switch {
	case err != nil || code == 0:
		return err
	case unix.Errno(code) == unix.ENETDOWN:
		return errors.New("the interface went down")
	}
	return unix.Errno(code)
}

// count adds up the kernel's counters, which start again each time they are read.
func (r *Ring) count() {
	if s, err := unix.GetsockoptTpacketStatsV3(r.fd, unix.SOL_PACKET, unix.PACKET_STATISTICS); err == nil {
		r.accepted += int64(s.Packets - s.Drops)
		r.dropped += int64(s.Drops)
	}
}

// Dropped counts the packets that found the ring full.
func (r *Ring) Dropped() int64 {
	r.count()
	return r.dropped
}

// Close frees the ring. It must not be called while Next runs.
func (r *Ring) Close() error {
	if r.fd < 0 {
		return nil
	}
	if !r.forget() {
		<-r.stopped // the descriptor is in use until then
	}
	r.count()
	return r.release()
}

func (r *Ring) release() error {
	var err error
	if r.memory != nil {
		err = unix.Munmap(r.memory)
	}
	err = errors.Join(err, unix.Close(r.fd))
	r.fd, r.memory = -1, nil
	return err
}

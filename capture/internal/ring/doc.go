// Package ring captures IP packets on Linux, through a TPACKET_V3 ring that it
// shares with the kernel. It is empty on other systems.
package ring

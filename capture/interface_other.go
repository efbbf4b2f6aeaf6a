//go:build !linux

package capture

import "context"

// openNative needs a program here, since libpcap and Npcap would need cgo.
func openNative(ctx context.Context, opts InterfaceOptions) (Source, error) {
	return startProgram(ctx, opts)
}

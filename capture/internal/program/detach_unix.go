//go:build unix

package program

import (
	"os"
	"os/exec"
	"syscall"
)

// detach keeps Ctrl-C from reaching the program, which must first hand over what
// it holds, and has it stopped in the way that makes it count its drops.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}

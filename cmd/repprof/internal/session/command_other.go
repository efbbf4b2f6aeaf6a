//go:build !windows

package session

import "os/exec"

// start starts a command. It shares our process group, so Ctrl-C reaches its children.
func start(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }

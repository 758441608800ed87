//go:build unix

package mcptool

import "syscall"

// ownGroup keeps a terminal's Ctrl-C from killing the program in the middle of a write.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

//go:build !unix

package mcptool

import "syscall"

func ownGroup() *syscall.SysProcAttr { return nil }

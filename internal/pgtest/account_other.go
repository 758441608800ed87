//go:build !linux

package pgtest

import "syscall"

func handOver(...string) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{}, nil }

//go:build !unix

package embedded_test

func dropPrivileges() error { return nil }

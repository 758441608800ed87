//go:build unix

package embedded_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// unprivilegedVariable makes a child of root run as nobody, so that permissions bind it.
const unprivilegedVariable = "EMBEDDED_TEST_UNPRIVILEGED"

func dropPrivileges() error {
	const nobody = 65534
	if os.Getenv(unprivilegedVariable) == "" || os.Geteuid() != 0 {
		return nil
	}
	return syscall.Setuid(nobody)
}

func TestOnlyTheOwnerCanReadTheFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	startGreeting(t, dial(t, open(t, dir).Address()), "private", 0)

	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestRefusesAFolderThatIsNotWritable(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	must(t, os.Chmod(dir, 0o555))

	for _, path := range []string{dir, filepath.Join(dir, "new")} {
		refusal := spawn(t, path, unprivilegedVariable+"=1").outcome().Error
		wantMention(t, refusal, path, "permission denied", "make it writable")
	}
}

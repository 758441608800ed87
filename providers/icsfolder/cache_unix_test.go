//go:build unix

package icsfolder_test

import (
	"os"
	"syscall"
	"testing"
	"testing/synctest"
)

// Further writes to a mapped page leave the timestamps alone, as two edits within one tick of the
// file system's clock do. The bubble's clock is in the past, so the file stays freshly changed.
func TestEditsThatShareATimestampAreSeen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, text := open(t, t.TempDir()), fileWith(hours(0, 1))
		file, err := os.OpenFile(write(t, folder, "a.ics", text), os.O_RDWR, 0)
		must(t, err)
		mapped, err := syscall.Mmap(int(file.Fd()), 0, len(text), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
		must(t, err)
		for hour := range 3 {
			copy(mapped, fileWith(hours(hour, hour+1)))
			checkBusy(t, readDay(t, folder), hours(hour, hour+1))
		}
		must(t, syscall.Munmap(mapped))
		must(t, file.Close())
	})
}

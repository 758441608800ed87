package icsfolder

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime moves with every edit, even one that puts the modification time back.
func changeTime(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctimespec.Unix())
	}
	return info.ModTime()
}

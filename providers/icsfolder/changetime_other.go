//go:build !linux && !darwin

package icsfolder

import (
	"io/fs"
	"time"
)

// changeTime is only the modification time here, which a program can put back after an edit.
func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

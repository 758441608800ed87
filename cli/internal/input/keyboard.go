package input

import (
	"bytes"
	"io"
	"time"
)

const ctrlC = 3

// burst is the keys that one read of the terminal gave.
type burst struct {
	keys []byte
	at   time.Time
}

// keyboard takes keys as they are pressed, also while no prompt is showing, and remembers when.
type keyboard struct {
	bursts chan burst
	rest   burst
	// began is when the first key that was read since it was last cleared was pressed.
	began time.Time
}

func listen(terminal io.Reader, interrupt func()) *keyboard {
	k := &keyboard{bursts: make(chan burst, typeAhead)}
	go func() {
		defer close(k.bursts)
		buffer := make([]byte, 4096)
		for {
			n, err := terminal.Read(buffer)
			if err != nil {
				return
			}
			if bytes.IndexByte(buffer[:n], ctrlC) >= 0 {
				interrupt()
			} else {
				k.bursts <- burst{bytes.Clone(buffer[:n]), time.Now()}
			}
		}
	}()
	return k
}

// Read never goes past the end of a line, so that each line is dated by its own keys.
func (k *keyboard) Read(p []byte) (int, error) {
	for len(k.rest.keys) == 0 {
		var open bool
		if k.rest, open = <-k.bursts; !open {
			return 0, io.EOF
		}
	}
	if k.began.IsZero() {
		k.began = k.rest.at
	}
	keys := k.rest.keys
	if end := bytes.IndexAny(keys, "\r\n"); end >= 0 {
		keys = keys[:end+1]
	}
	n := copy(p, keys)
	k.rest.keys = k.rest.keys[n:]
	return n, nil
}

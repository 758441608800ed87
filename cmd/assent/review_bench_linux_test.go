package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkReviewLongExport holds one conversation through the real program, exports it at 500 and
// at 2,000 turns, and times trace and replay on each. Every turn has two model calls and a read,
// except each fifth, which has an approved write.
func BenchmarkReviewLongExport(b *testing.B) {
	u := newBankUser(b).withModel(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch last := body[bytes.LastIndex(body, []byte(`"role":`)):]; {
		case bytes.Contains(body, []byte("Summarise this")) || bytes.HasPrefix(last, []byte(`"role":"tool"`)):
			says(strings.Repeat("That is what I found. ", 5))(w, r)
		case bytes.Contains(last, []byte("Pay the baker")):
			calls("pay", `{"to":"the baker","last_step":true}`)(w, r)
		default:
			calls("echo", `{"to":`+quote(strings.Repeat("an observation ", 20))+`}`)(w, r)
		}
	})
	const fiveTurns = "Look it up.\nLook it up.\nLook it up.\nLook it up.\nPay the baker.\nyes\n"
	held := 0
	for _, turns := range []int{500, 2000} {
		for ; held < turns; held += 50 {
			u.run(strings.Repeat(fiveTurns, 10), "chat", "--json").succeeds()
		}
		file := fmt.Sprint(turns, ".jsonl")
		u.run("", "export", "-o", file).exits(0)
		info, err := os.Stat(u.path(file))
		must(b, err)
		for command, want := range map[string]string{"trace": fmt.Sprintf("Turn %d,", turns), "replay": fmt.Sprint(turns/5, " writes")} {
			b.Run(fmt.Sprint(command, "/", turns), func(b *testing.B) {
				u.t = b
				var processor time.Duration
				var peak float64
				for b.Loop() {
					p := u.command(command, file).launch()
					peak = max(peak, p.peakMegabytes())
					p.wait().succeeds(want)
					processor += p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
				}
				b.ReportMetric(processor.Seconds()/float64(b.N), "cpu-s/op")
				b.ReportMetric(peak, "peak-MB")
				b.ReportMetric(float64(info.Size())/1e6, "file-MB")
			})
			u.t = b
		}
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMegabytes watches a process to its end. The peak that wait4 reports would include the
// memory of this process, from which it was forked.
func (p *process) peakMegabytes() (peak float64) {
	for tick := time.Tick(10 * time.Millisecond); ; {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
		if match := highWaterMark.FindSubmatch(status); match != nil {
			kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
			peak = kibibytes * 1024 / 1e6
		}
		select {
		case <-p.exited:
			return peak
		case <-tick:
		}
	}
}

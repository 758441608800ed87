package openai

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// writtenWait matches Google's retryDelay and OpenAI's advice, which is all that an error inside
// a stream has.
var writtenWait = regexp.MustCompile(`(?:"retryDelay":\s*"|[Tt]ry again in )((?:[\d.]+(?:ms|s|m|h))+)\b`)

// retryAfter returns the wait that a server asked for, or 0.
func retryAfter(header http.Header, text string) time.Duration {
	return min(maxRetryAfter, cmp.Or(
		countedWait(header.Get("Retry-After-Ms"), time.Millisecond),
		countedWait(header.Get("Retry-After"), time.Second),
		datedWait(header),
		waitIn(text),
	))
}

func countedWait(text string, unit time.Duration) time.Duration {
	if count, err := strconv.ParseFloat(text, 64); err == nil && count > 0 {
		return time.Duration(min(count*float64(unit), float64(maxRetryAfter)))
	}
	return 0
}

// datedWait measures by the server's clock where it can, since ours may differ.
func datedWait(header http.Header) time.Duration {
	until, err := http.ParseTime(header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(0, until.Sub(now))
}

func waitIn(text string) time.Duration {
	match := writtenWait.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	wait, _ := time.ParseDuration(match[1]) // An unreadable wait is none.
	return wait
}

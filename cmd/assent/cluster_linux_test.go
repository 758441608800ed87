package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assent/assent/schemas"
)

// untilText reads up to live text that holds those words.
func (s *stream) untilText(words string) {
	s.t.Helper()
	for live := false; s.lines.Scan(); live = s.lines.Text() == "event: text" {
		if strings.HasPrefix(s.lines.Text(), "id: ") {
			s.last++
		}
		if live && strings.Contains(s.lines.Text(), words) {
			return
		}
	}
	s.t.Fatalf("the stream ended before the text %q: %v", words, s.lines.Err())
}

func TestOneServeStreamsWhileTheOtherTakesTheApproval(t *testing.T) {
	t.Parallel()
	seen := make(chan struct{})
	confirms := func(w http.ResponseWriter, r *http.Request) {
		chunk(w, `{"content":"Ada is paid"}`, "null")
		select {
		case <-seen:
			says(".")(w, r)
		case <-t.Context().Done():
		}
	}
	pays := calls("pay", `{"to":"Ada"}`)
	c := startCluster(newBankUser(t).withModel(pays, confirms, pays, says("Paid again.")))
	token := c.token()
	one, other := caller{t, c.serves[0].url(), token}, caller{t, c.serves[1].url(), token}

	pending := other.propose("bill", "Pay Ada.")
	events := one.stream("bill", 0)
	events.until(schemas.EventProposed)
	other.do(http.StatusAccepted, http.MethodPost, "/v1/conversations/bill/proposals/"+pending.ID+"/approve", "")
	events.until(schemas.EventReceipt)
	events.untilText("Ada is paid")
	close(seen)
	events.until(schemas.EventTurnEnded)

	c.nats.killed(func() {
		other.approve("bill", other.propose("bill", "Pay Ada again."))
		events.until(schemas.EventReceipt)
		events.until(schemas.EventTurnEnded)
		c.awaitHealth()
	})

	c.postgres.killed(func() {
		for _, s := range c.programs() {
			if status := s.health(); status != http.StatusServiceUnavailable {
				t.Errorf("with PostgreSQL down, %s answers /healthz with %d", s.address, status)
			}
		}
	})
	c.awaitHealth()
	// Each of Temporal's services reconnects to the database in its own time.
	eventually(t, "a command can connect", func() bool { return c.run("", "list").code == 0 })
	c.run("", "trace", "bill").succeeds("Ada is paid.", "Paid again.")
}

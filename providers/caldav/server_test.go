package caldav_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assent/assent/providers/caldav"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/calendartest"
)

func TestRadicale(t *testing.T) {
	r := startRadicale(t)
	t.Run("Contract", r.keepsTheContract)
	t.Run("Discovery", r.discovery)
	t.Run("MistypedCalendarIsNotReplaced", r.mistypedCalendarIsNotReplaced)
	t.Run("WhatIsBusy", r.whatIsBusy)
	t.Run("LostReplyIsRecovered", r.lostReplyIsRecovered)
	t.Run("LostReplyInAnOutageIsUncertain", r.lostReplyInAnOutageIsUncertain)
	t.Run("ProcessesRacingOneOperationAgree", r.processesRacingOneOperationAgree)
	t.Run("SeparateValuesDoNotDoubleBook", r.separateValuesDoNotDoubleBook)
	t.Run("RenamedEventIsFound", r.renamedEventIsFound)
	t.Run("ForeignResourceIsKept", r.foreignResourceIsKept)
	t.Run("DeletedCalendarIsNotEmpty", r.deletedCalendarIsNotEmpty)
}

func (r radicale) keepsTheContract(t *testing.T) {
	calendartest.Run(t, calendartest.Provider{
		New: func(t *testing.T) calendar.Calendar { return open(t, r.account(t)) },
		NewHolding: func(t *testing.T, text string) calendar.Calendar {
			config := r.account(t)
			asOwner(t, config, http.MethodPut, "existing.ics", text)
			return open(t, config)
		},
		NewUnwritable: func(t *testing.T) calendar.Calendar {
			return open(t, caldav.Config{URL: r.account(t).URL, Username: "guest", Password: password})
		},
		RefusesOverlaps: true,
	})
}

func (r radicale) discovery(t *testing.T) {
	owner := r.account(t)
	asOwner(t, owner, http.MethodPut, "walk.ics", resource("walk", walkTimes))
	from := func(url, name string) *caldav.Calendar {
		return open(t, caldav.Config{URL: url, Name: name, Username: owner.Username, Password: password})
	}
	early := from(string(r), "")
	for _, c := range []*caldav.Calendar{early, from(string(r)+"/"+owner.Username, ""), from(strings.TrimSuffix(owner.URL, "/"), "")} {
		checkBusy(t, c, walk.Interval)
	}
	asOwner(t, owner, "MKCALENDAR", "../second/", `<mkcalendar xmlns="urn:ietf:params:xml:ns:caldav" xmlns:D="DAV:">`+
		`<D:set><D:prop><D:displayname>Work</D:displayname></D:prop></D:set></mkcalendar>`)
	checkBusy(t, early, walk.Interval)
	checkBusy(t, from(string(r), "cal"), walk.Interval)
	checkBusy(t, from(string(r), "work"))
	checkError(t, from(string(r), "").CheckWritable(t.Context()), "has 2 calendars", `"Work"`, owner.URL)
	checkError(t, from(string(r), "Home").CheckWritable(t.Context()), `no calendar is named "Home"`, `"Work"`)
	checkError(t, from(owner.URL, "Work").CheckWritable(t.Context()), `no calendar is named "Work"`)
}

func (r radicale) mistypedCalendarIsNotReplaced(t *testing.T) {
	config := r.account(t)
	config.URL = strings.Replace(config.URL, "/cal/", "/cla/", 1)
	_, err := open(t, config).Busy(t.Context(), hours(0, 24), time.UTC)
	checkError(t, err, "404", "check that the URL")
}

func (r radicale) whatIsBusy(t *testing.T) {
	const weekly = "DTSTART:20271101T090000Z\nDTEND:20271101T100000Z\nRRULE:FREQ=WEEKLY"
	for name, c := range map[string]struct {
		events []string
		window calendar.Interval
		offset int
		busy   bool
	}{
		"after a clock change": {[]string{"DTSTART;TZID=Europe/Berlin:20270707T100000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY"}, hours(9, 10), 0, true},
		"all day, far east":    {[]string{"DTSTART;VALUE=DATE:20271110"}, hours(-14, -13), 14, true},
		"all day, far west":    {[]string{"DTSTART;VALUE=DATE:20271110"}, hours(35, 36), -12, true},
		"floating":             {[]string{"DTSTART:20271110T130000\nDTEND:20271110T140000"}, hours(9, 10), 4, true},
		"under way":            {[]string{"DTSTART:20271001T000000Z\nDTEND:20271201T000000Z"}, hours(9, 10), 0, true},
		"lasting whole days":   {[]string{"DTSTART:20271020T090000Z\nDURATION:P4W"}, hours(9, 10), 0, true},
		"all later ones moved": {[]string{weekly + ";COUNT=2", "RECURRENCE-ID;RANGE=THISANDFUTURE:20271101T090000Z\nDTSTART:20271103T090000Z\nDURATION:PT1H"}, hours(9, 10), 0, true},
		"listed date":          {[]string{"DTSTART:20271001T090000Z\nDURATION:PT1H\nRDATE:20271110T090000Z"}, hours(9, 10), 0, true},
		"moved in":             {[]string{weekly, "RECURRENCE-ID:20271122T090000Z\n" + walkTimes}, hours(9, 10), 0, true},
		"moved out":            {[]string{weekly, "RECURRENCE-ID:20271108T090000Z\n" + walkTimes}, hours(-39, -38), 0, false},
		"tentative":            {[]string{walkTimes + "\nSTATUS:TENTATIVE"}, hours(9, 10), 0, true},
		"cancelled":            {[]string{walkTimes + "\nSTATUS:CANCELLED"}, hours(9, 10), 0, false},
		"declined":             {[]string{walkTimes + "\nATTENDEE;PARTSTAT=DECLINED:mailto:me@example.com"}, hours(9, 10), 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			config := r.account(t)
			config.OwnerAddresses = []string{"me@example.com"}
			asOwner(t, config, http.MethodPut, "event.ics", resource("event", c.events...))
			got, err := open(t, config).Busy(t.Context(), c.window, time.FixedZone("owner", c.offset*3600))
			if taken := len(calendar.Free(c.window, got.Busy)) == 0; err != nil || !got.Complete() || taken != c.busy {
				t.Errorf("Busy = %v, %v; want busy: %t", got, err, c.busy)
			}
		})
	}
}

// through returns the account's calendar behind a proxy of its own, which decides what to forward.
func (r radicale) through(t *testing.T, config caldav.Config, serve func(http.ResponseWriter, *http.Request, http.Handler)) *caldav.Calendar {
	upstream, err := url.Parse(string(r))
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(upstream)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { serve(w, request, forward) }))
	t.Cleanup(proxy.Close)
	config.URL = strings.Replace(config.URL, string(r), proxy.URL, 1)
	return open(t, config)
}

func (r radicale) droppingPutReplies(t *testing.T, config caldav.Config, puts *atomic.Int32, thenDown bool) *caldav.Calendar {
	return r.through(t, config, func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
		if request.Method == http.MethodPut {
			puts.Add(1)
			forward.ServeHTTP(httptest.NewRecorder(), request)
		}
		if request.Method == http.MethodPut || thenDown && puts.Load() > 0 {
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, request)
	})
}

func (r radicale) lostReplyIsRecovered(t *testing.T) {
	var puts atomic.Int32
	c := r.droppingPutReplies(t, r.account(t), &puts, false)
	checkCreated(t, c, walk)
	checkCreated(t, c, walk)
	if puts.Load() != 1 {
		t.Errorf("%d PUTs, want 1", puts.Load())
	}
}

func (r radicale) lostReplyInAnOutageIsUncertain(t *testing.T) {
	config := r.account(t)
	_, err := r.droppingPutReplies(t, config, new(atomic.Int32), true).Create(t.Context(), operation(1), walk)
	if err == nil || isCertain(err) {
		t.Fatalf("Create: %v, want an error that leaves the outcome open", err)
	}
	checkBusy(t, open(t, config), walk.Interval)
	checkCreated(t, open(t, config), calendar.NewEvent{Interval: hours(14, 15), Zone: time.UTC})
	checkBusy(t, open(t, config), walk.Interval)
}

// Each proxy has its own URL and so its own lock, as a process would. All PUTs are held until
// every racer has seen a free calendar.
func (r radicale) processesRacingOneOperationAgree(t *testing.T) {
	config := r.account(t)
	var results [5]calendar.Event
	var arrived, done sync.WaitGroup
	arrived.Add(len(results))
	for i := range results {
		arrive := sync.OnceFunc(arrived.Done)
		c := r.through(t, config, func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
			if request.Method == http.MethodPut {
				arrive()
				arrived.Wait()
			}
			forward.ServeHTTP(w, request)
		})
		done.Go(func() {
			defer arrive()
			var err error
			event := calendar.NewEvent{Interval: hours(time.Duration(i), time.Duration(i+1)), Zone: time.UTC}
			if results[i], err = c.Create(t.Context(), operation(1), event); err != nil {
				t.Errorf("Create: %v", err)
			}
		})
	}
	done.Wait()
	for _, result := range results {
		checkBusy(t, open(t, config), result.Interval)
	}
}

func (r radicale) separateValuesDoNotDoubleBook(t *testing.T) {
	config, start, outcomes := r.account(t), make(chan struct{}), make(chan error, 6)
	for i := range cap(outcomes) {
		config := config
		config.URL = []string{config.URL, string(r)}[i%2]
		c := open(t, config)
		must(t, c.CheckWritable(t.Context())) // Discovery would hold some racers back.
		go func() {
			<-start
			_, err := c.Create(t.Context(), operation(i), walk)
			outcomes <- err
		}()
	}
	close(start)
	added := 0
	for range cap(outcomes) {
		if err := <-outcomes; err == nil {
			added++
		} else if !errors.Is(err, calendar.ErrConflict) {
			t.Errorf("Create: %v, want success or ErrConflict", err)
		}
	}
	if added != 1 {
		t.Errorf("%d events were added, want 1", added)
	}
}

func (r radicale) renamedEventIsFound(t *testing.T) {
	config := r.account(t)
	asOwner(t, config, http.MethodPut, "renamed.ics", resource(operation(1), walkTimes))
	checkCreated(t, open(t, config), calendar.NewEvent{Interval: hours(14, 15), Zone: time.UTC})
	checkBusy(t, open(t, config), walk.Interval)
}

func (r radicale) foreignResourceIsKept(t *testing.T) {
	config := r.account(t)
	asOwner(t, config, http.MethodPut, operation(1)+".ics", resource("other", walkTimes))
	_, err := open(t, config).Create(t.Context(), operation(1), calendar.NewEvent{Interval: hours(14, 15), Zone: time.UTC})
	checkError(t, err, "holds something else")
	checkBusy(t, open(t, config), walk.Interval)
}

func (r radicale) deletedCalendarIsNotEmpty(t *testing.T) {
	config := r.account(t)
	c := open(t, config)
	checkCreated(t, c, walk)
	asOwner(t, config, http.MethodDelete, "", "")
	_, err := c.Busy(t.Context(), hours(0, 24), time.UTC)
	checkError(t, err, "404")
	if _, err := c.Find(t.Context(), operation(1)); err == nil || isCertain(err) {
		t.Errorf("Find: %v, want an error that leaves the outcome open", err)
	}
}

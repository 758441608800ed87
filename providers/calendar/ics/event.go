package ics

import (
	"cmp"
	"slices"
	"strings"

	"github.com/emersion/go-ical"
)

// event is one VEVENT.
type event struct {
	line int
	free bool
	slot
	rules    []*rule
	added    []slot
	excluded []moment
	// replaces is the RECURRENCE-ID, and andFuture its RANGE=THISANDFUTURE.
	replaces  *moment
	andFuture bool
	// doubt is a fault that matters only where the event occurs. With zoneUnknown, its times are
	// read as UTC and may be wrong by maxOffset.
	doubt       *fault
	zoneUnknown bool
}

// slot is a start, with an end or a duration if one is written.
type slot struct {
	start    moment
	end      *moment
	duration *length
}

func (s slot) hasLength() bool { return s.end != nil || s.duration != nil }

// lengthIn takes the longer if both an end and a duration are written.
func (s slot) lengthIn(floating zone) length {
	var l length
	if s.end != nil {
		l = lengthBetween(s.start, *s.end, floating)
	}
	if s.duration != nil && (s.end == nil || s.duration.approximate() > l.approximate()) {
		l = *s.duration
	}
	if s.start.isDate && l == (length{}) {
		l.days = 1
	}
	return l
}

// parsedEvent is an event with what only parsing needs.
type parsedEvent struct {
	*event
	uid        string
	zones      *zoneSet
	lines      []line
	blindSpots []blindSpot
}

// usable reports whether the event can join its series. Cancelling an instance needs no times.
func (p *parsedEvent) usable() bool { return len(p.blindSpots) == 0 || p.free && p.replaces != nil }

func parseEvent(c *component, zones *zoneSet, options Options) *parsedEvent {
	p := &parsedEvent{event: &event{line: c.number}, zones: zones, lines: c.lines}
	if uids := p.named(ical.PropUID); len(uids) == 1 {
		p.uid = strings.Clone(uids[0].value())
	}
	p.free = p.says(ical.PropStatus, "CANCELLED") || p.says(ical.PropTransparency, "TRANSPARENT") ||
		declined(p.named(ical.PropAttendee), options.OwnerAddresses)
	const notProperty = "this line is not a property; repair or remove it"
	if c.stray != 0 {
		p.suspect(c.stray, notProperty)
	}
	if c.garbled != 0 {
		p.lose(c.garbled, notProperty, always)
	}
	p.readRecurrenceID()
	if p.readSlot() && p.recurs() {
		p.readRules()
		p.readDateLists()
	}
	return p
}

func (p *parsedEvent) named(name string) []line {
	var found []line
	for _, l := range p.lines {
		if l.name == name {
			found = append(found, l)
		}
	}
	return found
}

func (p *parsedEvent) has(names ...string) bool {
	return slices.ContainsFunc(p.lines, func(l line) bool { return slices.Contains(names, l.name) })
}

// says reports whether the property is present and has no value but the given one.
func (p *parsedEvent) says(name, value string) bool {
	differs := func(l line) bool { return l.name == name && !strings.EqualFold(l.value(), value) }
	return p.has(name) && !slices.ContainsFunc(p.lines, differs)
}

// recurs is false for a single changed instance, to which some programs copy the series' rule.
func (p *parsedEvent) recurs() bool { return p.replaces == nil || p.andFuture }

func (p *parsedEvent) suspect(number int, reason string) {
	p.doubt = cmp.Or(p.doubt, &fault{number, reason})
}

// lose records that the event may take any time within reach.
func (p *parsedEvent) lose(number int, reason string, reach span) {
	if p.andFuture {
		reach = always
	}
	p.blindSpots = append(p.blindSpots, blindSpot{(&fault{number, reason}).Error(), reach.widened(maxOffset)})
}

func (p *parsedEvent) readRecurrenceID() {
	for _, l := range p.named(ical.PropRecurrenceID) {
		const reason = "RECURRENCE-ID cannot be understood; change that occurrence again"
		ranged := strings.Contains(token(l.text), ";RANGE=")
		p.andFuture = ranged && strings.Contains(token(l.text), "THISANDFUTURE")
		id, ok := p.moment(l)
		switch {
		case ok && !p.zoneUnknown && p.replaces == nil && ranged == p.andFuture:
			p.replaces = &id
		case ranged:
			p.lose(l.number, reason, always)
		default:
			p.suspect(l.number, reason)
		}
	}
}

// readSlot reports whether the start and the length are both known.
func (p *parsedEvent) readSlot() bool {
	starts := p.named(ical.PropDateTimeStart)
	if len(starts) != 1 {
		p.lose(p.line, "the event needs exactly one DTSTART; set its time again", always)
		return false
	}
	start, startOK := p.moment(starts[0])
	p.start = start
	badEnd := p.readEnd()
	reach := always
	switch {
	case !startOK:
		if p.end != nil && !p.has(ical.PropDuration, ical.PropRecurrenceRule, ical.PropRecurrenceDates) {
			reach.to = int64(p.end.wall)
		}
		p.lose(starts[0].number, "DTSTART is not a valid time; set the event's start again", reach)
	case badEnd != nil:
		if !p.has(ical.PropRecurrenceDates) {
			reach.from = int64(start.wall)
		}
		p.lose(badEnd.number, badEnd.name+" is not valid or is given twice; set the event's end again", reach)
	}
	return startOK && badEnd == nil
}

// readEnd returns the line that it cannot understand, if there is one.
func (p *parsedEvent) readEnd() *line {
	for _, l := range p.named(ical.PropDateTimeEnd) {
		end, ok := p.moment(l)
		if !ok || p.end != nil {
			p.end = nil
			return &l
		}
		p.end = &end
	}
	for _, l := range p.named(ical.PropDuration) {
		duration, ok := parseLength(token(l.value()))
		if !ok || p.duration != nil {
			return &l
		}
		p.duration = &duration
	}
	return nil
}

func (p *parsedEvent) readRules() {
	for _, l := range p.named(ical.PropRecurrenceRule) {
		text := token(l.value())
		if text == "" && strings.EqualFold(l.text, ical.PropRecurrenceRule+":") {
			continue
		}
		r, err := parseRule(text, p.start.wall)
		if err != nil {
			p.lose(l.number, err.Error(), p.reachOf(r))
			continue
		}
		p.rules = append(p.rules, r)
	}
	for _, l := range p.named(propExceptionRule) {
		p.suspect(l.number, "EXRULE is not supported; delete those occurrences one by one")
	}
}

// reachOf bounds an event whose rule is broken.
func (p *parsedEvent) reachOf(r *rule) span {
	if p.has(ical.PropRecurrenceDates) || len(p.named(ical.PropRecurrenceRule)) > 1 {
		return always
	}
	lasts := p.lengthIn(utc).approximate()
	reach := span{int64(p.start.wall) + min(lasts, 0), always.to}
	if r.until != nil {
		reach.to = int64(max(r.until.wall+day, p.start.wall)) + max(lasts, 0)
	}
	return reach
}

func (p *parsedEvent) readDateLists() {
	for _, l := range p.named(ical.PropRecurrenceDates) {
		slots, ok := p.slots(l)
		if !ok {
			p.lose(l.number, "RDATE is not a valid list of times; repair or remove it", always)
		}
		p.added = append(p.added, slots...)
	}
	for _, l := range p.named(ical.PropExceptionDates) {
		slots, ok := p.slots(l)
		if !ok {
			p.suspect(l.number, "EXDATE is not a valid list of times; repair or remove it")
		}
		for _, s := range slots {
			p.excluded = append(p.excluded, s.start)
		}
	}
	if p.zoneUnknown {
		p.excluded = nil // Which occurrences they name is a guess.
	}
}

func (p *parsedEvent) moment(l line) (moment, bool) {
	slots, ok := p.slots(l)
	if !ok || len(slots) != 1 || slots[0].hasLength() {
		return moment{}, false
	}
	return slots[0].start, true
}

// slots reads a list of dates, date-times or periods.
func (p *parsedEvent) slots(l line) ([]slot, bool) {
	prop := l.decode()
	if prop == nil {
		return nil, false
	}
	var slots []slot
	for value := range strings.FieldsFuncSeq(token(prop.Value), func(c rune) bool { return c == ',' }) {
		s, ok := parseSlot(value)
		if !ok {
			return nil, false
		}
		if s.start.zone == nil && !s.start.isDate {
			s.start.zone = p.zoneOf(prop, l.number)
		}
		slots = append(slots, s)
	}
	return slots, true
}

func parseSlot(value string) (slot, bool) {
	first, second, isPeriod := strings.Cut(value, "/")
	start, ok := parseMoment(first)
	if !ok || !isPeriod {
		return slot{start: start}, ok
	}
	if end, ok := parseMoment(second); ok {
		return slot{start: start, end: &end}, true
	}
	duration, ok := parseLength(second)
	return slot{start: start, duration: &duration}, ok
}

// zoneOf returns nil for a floating time.
func (p *parsedEvent) zoneOf(prop *ical.Prop, number int) zone {
	// Outlook leaves names with commas unquoted, and they arrive as several values.
	name := strings.TrimSpace(strings.Join(prop.Params.Values(ical.ParamTimezoneID), ","))
	if name == "" {
		return nil
	}
	if z := p.zones.find(name); z != nil {
		return z
	}
	p.zoneUnknown = true
	p.suspect(number, "the time zone is unknown and has no valid VTIMEZONE; use an IANA name such as Europe/Paris")
	return utc
}

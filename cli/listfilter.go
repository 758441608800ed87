package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// listFilter holds the flags that choose conversations.
type listFilter struct {
	status, agent, since, until, tag string
	escalated, allUsers              bool
}

// register must come before the command's other flags. A filter is never a setting, which would
// hide conversations unasked.
func (f *listFilter) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.status, "status", "", "only those with this `STATUS`: idle, working, awaiting_approval, needs_operator or closed")
	flags.StringVar(&f.agent, "agent", "", "only those with the agent of this `NAME`")
	flags.StringVar(&f.since, "since", "", "only those last active from this `TIME` on: 2027-01-31, 2027-01-31T16:00, or 7d for that long ago")
	flags.StringVar(&f.until, "until", "", "only those last active up to this `TIME`; a date includes its whole day")
	flags.StringVar(&f.tag, "tag", "", "only those that a tool tagged `NAME=VALUE`, such as order=ORD-78234")
	flags.BoolVar(&f.escalated, "escalated", false, "only those that await a second approver")
	flags.BoolVar(&f.allUsers, "all-users", false, "list those of every user in the tenant")
	keepToCommandLine(flags)
}

func (f listFilter) narrows() bool { return f != listFilter{allUsers: f.allUsers} }

func (f listFilter) resolve(s *settings) (filter starter.Filter, err error) {
	owner := s.owner()
	filter = starter.Filter{
		Tenant: owner.Tenant, Owner: owner.ID, Agent: f.agent, Tag: f.tag, Escalated: f.escalated,
		Status: schemas.Status(strings.ToLower(strings.NewReplacer("-", "_", " ", "_").Replace(f.status))),
	}
	if f.allUsers {
		if s.onCommandLine("user") {
			return filter, errors.New("--user and --all-users both say whose to list: give one")
		}
		filter.Owner = ""
	}
	if filter.Since, _, err = parseTime(f.since, s.displayZone()); err != nil {
		return filter, s.invalid(err, "since")
	}
	if _, filter.Until, err = parseTime(f.until, s.displayZone()); err != nil {
		return filter, s.invalid(err, "until")
	}
	if f.until != "" && filter.Until.Before(filter.Since) {
		return filter, errors.New("--until is before --since: swap them")
	}
	return filter, nil
}

// parseTime returns the first and last instant of a day, a minute, a second or a time ago.
func parseTime(text string, zone *time.Location) (first, last time.Time, err error) {
	if text == "" {
		return first, last, nil
	}
	typed := strings.ToUpper(strings.Join(strings.Fields(text), "T"))
	if date, err := time.ParseInLocation(time.DateOnly, typed, zone); err == nil {
		return date, date.AddDate(0, 0, 1).Add(-1), nil
	}
	for layout, length := range map[string]time.Duration{
		"2006-01-02T15:04": time.Minute, "2006-01-02T15:04Z07:00": time.Minute, "2006-01-02T15:04:05": time.Second, time.RFC3339: time.Second,
	} {
		if start, err := time.ParseInLocation(layout, typed, zone); err == nil {
			return start, start.Add(length - 1), nil
		}
	}
	ago := period{allowMinutes: true}
	if ago.Set(text) != nil {
		return first, last, fmt.Errorf("%q is not a time: give a date such as 2027-01-31, a time such as 2027-01-31T16:00, or how long ago, such as 30m, 12h or 7d", text)
	}
	then := time.Now().Add(-ago.duration)
	return then, then, nil
}

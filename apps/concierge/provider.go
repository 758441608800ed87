package concierge

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/internal/jsonfile"
)

// Service is a kind of appointment.
type Service string

// The services.
const (
	Haircut        Service = "haircut"
	Massage        Service = "massage"
	DentalCleaning Service = "dental_cleaning"
	AutoRepair     Service = "auto_repair"
	Consultation   Service = "consultation"
)

var services = []Service{Haircut, Massage, DentalCleaning, AutoRepair, Consultation}

// InWords returns the service's name as it stands in a sentence.
func (s Service) InWords() string { return strings.ReplaceAll(string(s), "_", " ") }

// Provider is a business that takes one appointment at a time.
type Provider struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Timezone string `json:"timezone"`
	// Minutes gives the length of each service that it offers.
	Minutes map[Service]int `json:"minutes"`
	// Hours are on its own clock, such as "mon-fri 09:00-12:30" and "sat 10:00-14:00".
	// An appointment must fit within one of them.
	Hours []string `json:"hours"`
	// Closed lists dates, such as 2026-12-25, on which the hours do not apply.
	Closed []string `json:"closed,omitempty"`
}

// ReadProviders decodes a JSON file of up to 1 MiB: {"providers": [...]}.
func ReadProviders(file io.Reader) ([]Provider, error) {
	read, err := jsonfile.Read[struct {
		Providers []Provider `json:"providers"`
	}](file, 1<<20)
	return read.Providers, err
}

// provider is a checked Provider.
type provider struct {
	Provider
	zone *time.Location
	// open holds each weekday's hours, as times on the first day of year 0.
	open [7][]span
}

type span struct{ from, until time.Time }

const weekdays = "sun|mon|tue|wed|thu|fri|sat"

var (
	providerID   = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)
	providerName = regexp.MustCompile(`^\PC{1,100}$`)
	openingHours = regexp.MustCompile(`^(` + weekdays + `)(?:-(` + weekdays + `))? (\d?\d:\d\d)-(\d?\d:\d\d)$`)
)

func (p Provider) check() (checked provider, err error) {
	switch checked.Provider = p; {
	case !providerID.MatchString(p.ID):
		return checked, errors.New(`its id must be 1 to 40 lower-case letters, digits, "_" or "-"`)
	case !providerName.MatchString(p.Name):
		return checked, errors.New("its name must be one line of 1 to 100 characters")
	case len(p.Minutes) == 0 || len(p.Hours) == 0 || len(p.Hours) > 28:
		return checked, errors.New("give it the minutes of at least one service, and 1 to 28 lines of hours")
	}
	for service, minutes := range p.Minutes {
		if !slices.Contains(services, service) || minutes < 1 || minutes >= 24*60 {
			return checked, fmt.Errorf("it offers %q for %d minutes: give one of %v, and a length within a day", service, minutes, services)
		}
	}
	for _, date := range p.Closed {
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			return checked, fmt.Errorf("it is closed on %q: give a date such as 2026-12-25", date)
		}
	}
	for _, hours := range p.Hours {
		if !checked.addHours(strings.ToLower(strings.Join(strings.Fields(hours), " "))) {
			return checked, fmt.Errorf(`it has the hours %q: write them as "mon-fri 09:00-17:30", ending by 23:59`, hours)
		}
	}
	checked.zone, err = agent.LoadZone(p.Timezone)
	return checked, err
}

func (p *provider) addHours(hours string) (valid bool) {
	found := openingHours.FindStringSubmatch(hours)
	if found == nil {
		return false
	}
	from, fromErr := time.Parse("15:04", found[3])
	until, untilErr := time.Parse("15:04", found[4])
	names := strings.Split(weekdays, "|")
	for day := slices.Index(names, found[1]); ; day = (day + 1) % len(names) {
		p.open[day] = append(p.open[day], span{from, until})
		if found[2] == "" || found[2] == names[day] {
			return fromErr == nil && untilErr == nil && until.After(from)
		}
	}
}

// hoursOn returns when the provider is open on the date that day shows.
func (p provider) hoursOn(day time.Time) (open []span) {
	if slices.Contains(p.Closed, day.Format(time.DateOnly)) {
		return nil
	}
	at := func(clock time.Time) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), 0, 0, p.zone)
	}
	for _, hours := range p.open[day.Weekday()] {
		open = append(open, span{at(hours.from), at(hours.until)})
	}
	return open
}

func (p provider) isOpen(slot span) bool {
	return slices.ContainsFunc(p.hoursOn(slot.from.In(p.zone)), func(open span) bool {
		return !slot.from.Before(open.from) && !slot.until.After(open.until)
	})
}

func (p provider) slot(service Service, start time.Time) span {
	return span{start.In(p.zone), start.In(p.zone).Add(time.Duration(p.Minutes[service]) * time.Minute)}
}

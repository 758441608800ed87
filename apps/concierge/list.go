package concierge

import (
	"context"
	"slices"
	"time"

	"github.com/assent/assent/agent"
)

// step is the time between the starts on offer.
const step = 30 * time.Minute

// ListArguments are those of list_appointments.
type ListArguments struct {
	Service Service `json:"service_type,omitempty" jsonschema:"The service to find open times for. Leave it out to list only providers and bookings" enum:"haircut,massage,dental_cleaning,auto_repair,consultation"`
	Date    string  `json:"date,omitempty" jsonschema:"The day to find open times on, as YYYY-MM-DD on the provider's clock. The default is today" format:"date"`
}

// Listing is the result of list_appointments.
type Listing struct {
	OK        bool       `json:"ok"`
	Providers []Openings `json:"providers"`
	// Bookings are the user's own, still to come.
	Bookings []Booking `json:"bookings"`
}

// Openings is a provider, with the times at which the service asked for can start.
type Openings struct {
	Provider
	OpenTimes []time.Time `json:"open_times,omitzero"`
}

func (c concierge) listTool() agent.Tool {
	return agent.Read(ListTool,
		"Call before booking, rescheduling or cancelling, and when the user asks what is booked or available. Returns the providers with "+
			"their ids and hours, the user's upcoming bookings and, for a service, the open start times on one day in RFC 3339.",
		c.list)
}

func (c concierge) list(ctx context.Context, user agent.User, arguments ListArguments) (Listing, error) {
	return inDiary(ctx, c.Diary, user, func(p page) (listing Listing, err error) {
		listing = Listing{OK: true, Providers: []Openings{}}
		for _, provider := range c.Diary.providers {
			openings := Openings{Provider: provider.Provider}
			if arguments.Service != "" && provider.Minutes[arguments.Service] == 0 {
				continue
			} else if arguments.Service != "" {
				if openings.OpenTimes, err = c.openTimes(ctx, p, provider, arguments); err != nil {
					return listing, err
				}
			}
			listing.Providers = append(listing.Providers, openings)
		}
		listing.Bookings, err = p.upcoming(ctx, c.Now())
		return listing, err
	})
}

func (c concierge) openTimes(ctx context.Context, p page, provider provider, arguments ListArguments) ([]time.Time, error) {
	day, err := time.Parse(time.DateOnly, arguments.Date)
	if err != nil { // The schema lets through only a date, or none.
		day = c.Now().In(provider.zone)
	}
	times := []time.Time{}
	for _, open := range provider.hoursOn(day) {
		taken, err := p.inTheWay(ctx, provider.ID, open)
		if err != nil {
			return nil, err
		}
		for start := open.from; start.Before(open.until); start = start.Add(step) {
			if c.checkSlot(provider, provider.slot(arguments.Service, start), taken) == nil {
				times = append(times, start)
			}
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return slices.CompactFunc(times, time.Time.Equal), nil
}

// Package conciergescript is the stand-in model's script for the concierge.
//
// It finds a request in a message by its key words, and takes every fact of its answer from
// the tools' results. When it finds none, it says so.
package conciergescript

import (
	"cmp"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/concierge"
	"github.com/assent/assent/internal/demo/script"
	"github.com/assent/assent/schemas"
)

const abilities = `I can check the weather, and book, move, cancel or list appointments. Give a day as "tomorrow", a weekday or 2026-07-19, and a time as "3 pm" or "15:00".`

// Script returns the concierge's script.
func Script() script.Script {
	return script.Script{
		Tools: []string{concierge.WeatherTool, concierge.ListTool, concierge.BookTool},
		Answer: func(request agent.Request) agent.Response {
			return script.Replay(request, &conversation{}, script.Say(abilities))
		},
	}
}

// conversation is what the script has gathered from the messages so far.
type conversation struct {
	// wish is the request in hand, which a further message can complete or amend.
	wish wish
	zone *time.Location
	// listing is the latest.
	listing concierge.Listing
}

// Hear implements [script.Player].
func (c *conversation) Hear(said script.Said) script.Step {
	if step := script.SmallTalk(said.Text); step != nil {
		c.wish = wish{}
		return step
	}
	if weather, asked := weatherAskedIn(said.Text); asked {
		return script.Ask(concierge.WeatherTool, weather)
	}
	heard, understood := understand(said, c.wish)
	if !understood {
		return script.NotUnderstood(abilities)
	}
	c.wish, c.zone = heard, said.At.Location()
	return script.Ask(concierge.ListTool, concierge.ListArguments{Service: heard.service, Date: heard.date})
}

// Result implements [script.Player].
func (c *conversation) Result(message schemas.Message) script.Step {
	switch message.Tool {
	case concierge.WeatherTool:
		return script.Then(message, tellWeather)
	case concierge.ListTool:
		return script.Then(message, c.afterListing)
	}
	outcome, failure := script.ReadResult[concierge.Outcome](message)
	switch {
	case failure == nil:
		c.wish = wish{}
		return script.Say("That is " + string(outcome.Status) + ": " + describeBooking(outcome.Booking) + ".")
	case (failure.Code == concierge.CodeNotOpen || failure.Code == concierge.CodeSlotTaken) && c.wish.date != "" && c.wish.service != "":
		return script.Say(failure.Message, c.offerTimes())
	default:
		return script.Explain(failure)
	}
}

func (c *conversation) afterListing(listing concierge.Listing) script.Step {
	c.listing = listing
	switch w := c.wish; {
	case w.action == concierge.Cancel || w.action == concierge.Reschedule:
		return c.change()
	case w.action == list:
		return script.Say(listBookings(listing.Bookings))
	case len(listing.Providers) == 0:
		return script.Say("No provider offers that.")
	case w.service == "":
		return script.Say("Which service?\n", listProviders(listing.Providers))
	case w.date == "":
		return script.Say("Which day?\n", listProviders(listing.Providers))
	case w.clock == "":
		return script.Say(c.offerTimes())
	}
	start := c.at(c.wish.date, c.wish.clock)
	free := slices.IndexFunc(listing.Providers, func(p concierge.Openings) bool { return slices.ContainsFunc(p.OpenTimes, start.Equal) })
	return script.Propose("", concierge.BookTool, concierge.BookArguments{
		Action: concierge.Book, Service: c.wish.service, ProviderID: listing.Providers[max(0, free)].ID, Time: start, Notes: c.wish.notes,
	})
}

func (c *conversation) at(date, clock string) time.Time {
	start, _ := time.ParseInLocation(time.DateOnly+" 15:04", date+" "+clock, c.zone) // Both have been checked.
	return start
}

// change cancels or moves the one booking that fits. A move keeps the day or the time that is not given.
func (c *conversation) change() script.Step {
	w := c.wish
	fitting := slices.DeleteFunc(slices.Clone(c.listing.Bookings), func(b concierge.Booking) bool {
		date, clock := c.localStart(b)
		elsewhen := w.action == concierge.Cancel && (cmp.Or(w.date, date) != date || cmp.Or(w.clock, clock) != clock)
		return cmp.Or(w.service, b.Service) != b.Service || cmp.Or(w.confirmation, b.Confirmation) != b.Confirmation || elsewhen
	})
	if len(fitting) == 0 {
		return script.Say("None of your bookings fits that.", listBookings(c.listing.Bookings))
	} else if len(fitting) > 1 {
		return script.Say("Which one? Give its confirmation number.", listBookings(fitting))
	}
	booking := fitting[0]
	arguments := concierge.BookArguments{Action: w.action, Service: booking.Service, ProviderID: booking.ProviderID, Confirmation: booking.Confirmation, Notes: w.notes}
	if w.action == concierge.Reschedule {
		if w.date == "" && w.clock == "" {
			return script.Say("To which day and time?")
		}
		date, clock := c.localStart(booking)
		arguments.Time = c.at(cmp.Or(w.date, date), cmp.Or(w.clock, clock))
	}
	return script.Propose("", concierge.BookTool, arguments)
}

func (c *conversation) localStart(booking concierge.Booking) (date, clock string) {
	start := booking.StartsAt.In(c.zone)
	return start.Format(time.DateOnly), start.Format("15:04")
}

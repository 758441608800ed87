package conciergescript

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/assent/assent/apps/concierge"
	"github.com/assent/assent/internal/demo/script"
)

// list is the action of a user who only wants to see their bookings.
const list concierge.Action = "list"

// wish is what the user has asked for. A field that they have not given is empty.
type wish struct {
	action  concierge.Action
	service concierge.Service
	// date and clock are written as 2026-07-19 and 15:00.
	date, clock         string
	confirmation, notes string
}

var (
	actions = []script.Phrase[concierge.Action]{
		script.Means(concierge.Cancel, `cancel`),
		script.Means(concierge.Reschedule, `reschedule|move|postpone`),
		script.Means(list, `my (bookings|appointments)|(have i|i have) booked|when is my`),
		script.Means(concierge.Book, `book|schedule|providers|services|available|open times`),
	}
	services = []script.Phrase[concierge.Service]{
		script.Means(concierge.Haircut, `hair ?cuts?|barber`),
		script.Means(concierge.Massage, `massages?`),
		script.Means(concierge.DentalCleaning, `dental|dentist|teeth`),
		script.Means(concierge.AutoRepair, `car|auto|garage|mechanic`),
		script.Means(concierge.Consultation, `consultations?`),
	}

	notes        = regexp.MustCompile(`(?is)\bnotes?:(.*)`)
	confirmation = regexp.MustCompile(`\bapt-[0-9a-f]{12}\b`)
	dayPhrase    = regexp.MustCompile(`\b(?:\d{4}-\d\d-\d\d|today|(?:day after )?tomorrow|(?:next )?(?:sun|mon|tues|wednes|thurs|fri|satur)day)\b`)
	clockPhrase  = regexp.MustCompile(`\b(?:(\d\d?)(:\d\d)? ?([ap])\.?m\b|(\d\d?:\d\d)\b|noon\b)`)
	// unread finds what would make the day or the time other than the one that was read.
	unread = regexp.MustCompile(`\d|\b(week|month|after|before|between|not|except|every|yesterday)\b`)

	aboutWeather = regexp.MustCompile(`(?i)\b(weather|forecast|temperature|rain|raining|humid|humidity|windy?|how (hot|cold|warm))\b`)
	aboutLater   = regexp.MustCompile(`(?i)\b(forecast|tomorrow|week|weekend|days|(sun|mon|tues|wednes|thurs|fri|satur)day)\b`)
	imperial     = regexp.MustCompile(`(?i)\b(fahrenheit|imperial|mph)\b`)
	notAPlace    = regexp.MustCompile(`(?i)\b((in|for|on|over|with) )?((the|this|next|a) )*(fahrenheit|celsius|imperial|metric|units|mph|today|tomorrow|tonight|` +
		`(right )?now|weekend|week|morning|afternoon|evening|(five|5)[ -]days?|forecast|(sun|mon|tues|wednes|thurs|fri|satur)day|please|like|here|my (location|area))\b`)
	placePhrase = regexp.MustCompile(`(?i)\b(?:in|for|at) +([^?!]+)`)
)

func weatherAskedIn(text string) (arguments concierge.WeatherArguments, asked bool) {
	arguments = concierge.WeatherArguments{Units: "metric", IncludeForecast: aboutLater.MatchString(text)}
	if imperial.MatchString(text) {
		arguments.Units = "imperial"
	}
	if found := placePhrase.FindStringSubmatch(notAPlace.ReplaceAllString(text, "")); found != nil {
		arguments.Location = strings.Trim(found[1], " ,.")
	}
	return arguments, aboutWeather.MatchString(text) && script.Meaning(strings.ToLower(text), actions) == ""
}

// understand reads a message, which may start a request or add to the one in hand.
func understand(said script.Said, inHand wish) (w wish, understood bool) {
	if found := notes.FindStringSubmatch(said.Text); found != nil {
		w.notes = strings.TrimSpace(found[1])
	}
	text := strings.ToLower(strings.Join(strings.Fields(notes.ReplaceAllString(said.Text, "")), " "))
	w.action, w.service = script.Meaning(text, actions), script.Meaning(text, services)
	take := func(phrase *regexp.Regexp) []string {
		found := phrase.FindStringSubmatch(text)
		if found != nil {
			text = strings.Replace(text, found[0], "", 1)
		}
		return found
	}
	if found := take(confirmation); found != nil {
		w.confirmation = strings.ToUpper(found[0])
	}
	var dateErr, clockErr error
	if found := take(dayPhrase); found != nil {
		w.date, dateErr = dateOf(found[0], said.At)
	}
	if found := take(clockPhrase); found != nil {
		w.clock, clockErr = clockOf(found)
	}
	leftOver := unread.MatchString(text) || dayPhrase.MatchString(text) || aboutWeather.MatchString(text)
	if w == (wish{}) || dateErr != nil || clockErr != nil || leftOver {
		return w, false
	}
	return w.after(inHand), true
}

// after fills in a message with no verb from the request in hand.
func (w wish) after(earlier wish) wish {
	if w.action != "" {
		return w
	} else if earlier.action == list {
		earlier = wish{}
	}
	return wish{
		cmp.Or(earlier.action, concierge.Book), cmp.Or(w.service, earlier.service), cmp.Or(w.date, earlier.date),
		cmp.Or(w.clock, earlier.clock), cmp.Or(w.confirmation, earlier.confirmation), cmp.Or(w.notes, earlier.notes),
	}
}

// dateOf takes a weekday for the first such day after today.
func dateOf(phrase string, now time.Time) (string, error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	for ahead, name := range []string{"today", "tomorrow", "day after tomorrow", "", "", "", "", ""} {
		day := today.AddDate(0, 0, ahead)
		if phrase == name || ahead > 0 && strings.EqualFold(strings.TrimPrefix(phrase, "next "), day.Weekday().String()) {
			return day.Format(time.DateOnly), nil
		}
	}
	_, err := time.Parse(time.DateOnly, phrase)
	return phrase, err
}

func clockOf(found []string) (string, error) {
	layout, text := "15:04", cmp.Or(found[4], "12:00")
	if found[1] != "" {
		layout, text = "3:04pm", fmt.Sprintf("%s%s%sm", found[1], cmp.Or(found[2], ":00"), found[3])
	}
	clock, err := time.Parse(layout, text)
	return clock.Format("15:04"), err
}

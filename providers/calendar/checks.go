package calendar

import (
	"errors"
	"fmt"
	"time"
)

// Windows and events lie between the start of FirstYear and the end of LastYear.
const (
	FirstYear = 1900
	LastYear  = 2199
)

// CheckWindow says what is wrong with the arguments of [Calendar.Busy], if anything.
func CheckWindow(window Interval, zone *time.Location) error {
	switch {
	case zone == nil:
		return errors.New("no time zone was given; pass the calendar owner's zone")
	case window.empty():
		return errors.New("the window is empty; give it an end after its start")
	case window.Start.Year() < FirstYear || window.End.Year() > LastYear:
		return fmt.Errorf("the window is out of range; keep it within the years %d to %d", FirstYear, LastYear)
	}
	return nil
}

// CheckTimes says why no calendar can hold the event, if none can. Calendars keep whole seconds.
func (e NewEvent) CheckTimes() error {
	switch {
	case e.Start.Unix() >= e.End.Unix():
		return errors.New("the event takes no time; give it an end after its start")
	case e.Start.UTC().Year() < FirstYear || e.End.UTC().Year() > LastYear:
		return fmt.Errorf("the event is out of range; keep it within the years %d to %d", FirstYear, LastYear)
	}
	return nil
}

package caldav

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/assent/assent/providers/internal/booking"
)

// statusError never quotes the server, whose text may echo an event or a credential.
type statusError struct {
	method string
	status int
}

func (e *statusError) Error() string {
	return fmt.Sprintf("the calendar server answered %s with %d %s; %s", e.method, e.status, http.StatusText(e.status), e.advice())
}

func (e *statusError) advice() string {
	switch e.status {
	case http.StatusUnauthorized:
		return "check the user name and password (iCloud and Fastmail need an app password)"
	case http.StatusForbidden:
		return "check this user's rights to the calendar"
	case http.StatusNotFound, http.StatusGone, http.StatusMethodNotAllowed:
		return "check that the URL is that of a CalDAV server or calendar"
	case http.StatusInsufficientStorage:
		return "free some space in the account"
	}
	return "try again, and see the server's log if it lasts"
}

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, failure.status)
}

// configError is a fault that only a change to the config or the account cures.
type configError struct{ error }

func misconfigured(format string, a ...any) error { return configError{fmt.Errorf(format, a...)} }

// refusalIfLasting is for a failure that came before anything was written.
func refusalIfLasting(err error) error {
	if _, lasting := errors.AsType[configError](err); lasting ||
		hasStatus(err, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone) {
		return booking.Refusal(err)
	}
	return err
}

package googlecalendar

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"

	"github.com/assent/assent/providers/internal/booking"
)

// ErrSignIn means that there is no grant, or that it has expired, was revoked or allows too
// little. Its text is fixed, so anyone may see it.
var ErrSignIn = errors.New("Google needs you to sign in; run `assent login google`")

// lastingError is a request that Google turned down, and would turn down again.
type lastingError struct{ error }

func refusalIfLasting(err error) error {
	if _, lasting := errors.AsType[lastingError](err); lasting || errors.Is(err, ErrSignIn) {
		return booking.Refusal(err)
	}
	return err
}

var codePattern = regexp.MustCompile(`^[A-Za-z_]{1,40}$`)

// code lets through a reason such as notFound, and nothing that could be a token or a title.
func code(reason string) string {
	if codePattern.MatchString(reason) {
		return reason
	}
	return "no reason given"
}

// tokenFailure drops the error's own words, which may quote a reply that holds tokens.
func tokenFailure(err error) error {
	if errors.Is(err, ErrSignIn) {
		return ErrSignIn
	}
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("no answer from Google's token service; check the network: %w", unreachable.Err)
	}
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return fmt.Errorf("the token source failed with a %T, whose text is withheld; try again, or sign in again", err)
	case slices.Contains(deadGrantCodes, refused.ErrorCode):
		return fmt.Errorf("the grant is expired, revoked or no longer allowed (%s): %w", refused.ErrorCode, ErrSignIn)
	}
	return fmt.Errorf("Google's token service gave no token (%s); try again", code(refused.ErrorCode))
}

var deadGrantCodes = []string{
	"invalid_grant", "invalid_client", "unauthorized_client", "deleted_client", "disabled_client",
	"invalid_scope", "access_denied", "admin_policy_enforced",
}

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*googleapi.Error](err)
	return ok && slices.Contains(statuses, failure.Code)
}

// explain replaces an error of the API, which quotes the reply, with its cause and the fix.
func (c *Calendar) explain(err error) error {
	if _, oversized := errors.AsType[*http.MaxBytesError](err); oversized {
		return fmt.Errorf("Google's reply is larger than %d MiB; read a shorter window or fewer calendars", MaxReplyBytes>>20)
	}
	failure, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return err
	}
	var reason string
	if len(failure.Errors) > 0 {
		reason = failure.Errors[0].Reason
	}
	answered := fmt.Sprintf("Google answered %d (%s)", failure.Code, code(reason))
	switch {
	case reason == "accessNotConfigured":
		return lastingError{fmt.Errorf("%s; enable the Google Calendar API in the OAuth client's project", answered)}
	case throttled(failure, reason):
		return fmt.Errorf("%s: it is limiting requests; try again later", answered)
	case failure.Code == http.StatusUnauthorized || reason == "insufficientPermissions":
		return fmt.Errorf("%s: %w", answered, ErrSignIn)
	case failure.Code == http.StatusForbidden || failure.Code == http.StatusNotFound:
		return c.noAccess(answered)
	case failure.Code == http.StatusBadRequest:
		return lastingError{fmt.Errorf("%s; check the calendar's id and the event", answered)}
	}
	return fmt.Errorf("%s; try again", answered)
}

// throttled also goes by the domain, which the client does not decode, since Google adds reasons.
func throttled(failure *googleapi.Error, reason string) bool {
	return failure.Code == http.StatusTooManyRequests || strings.Contains(failure.Body, `"usageLimits"`) ||
		strings.HasSuffix(reason, "LimitExceeded") || reason == "quotaExceeded"
}

func (c *Calendar) noAccess(evidence string) error {
	return lastingError{fmt.Errorf("%s for the calendar %s; check its id and this account's access, or run `assent login google` as its owner", evidence, c.id)}
}

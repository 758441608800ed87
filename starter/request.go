package starter

import (
	"encoding/json"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Request is anything that can be sent to a conversation.
type Request struct {
	Kind schemas.InputKind
	// ID makes it safe to send the request again: a conversation applies each id once. It knows
	// its last 512 ids; an older one is refused if it is a version 7 UUID, and otherwise counts as
	// new. The default is a new UUID.
	ID string
	// Text is a message, or the reason of a second approver or for a resolution.
	Text string
	// ProposalID names the proposal to decide or resolve. With a message, it names the proposal
	// that the user was shown, which the message approves if it is wholly a yes.
	ProposalID string
	// Interrupt makes a message cancel the turn under way, in place of waiting for it.
	Interrupt bool
	// Happened is the finding of a resolution.
	Happened bool
}

// input checks a request and turns it into a signal, not yet signed.
func (c *Chat) input(request Request) (schemas.Input, error) {
	if request.ID == "" {
		request.ID = uuid.Must(uuid.NewV7()).String()
	}
	if err := c.check(request); err != nil {
		return schemas.Input{}, err
	}
	input := schemas.Input{
		ID: request.ID, Kind: request.Kind, By: c.by, Via: c.via, Role: c.role, SentAt: time.Now().UTC().Truncate(time.Millisecond),
		Text: request.Text, ProposalID: request.ProposalID, Happened: request.Happened,
	}
	input.IDTime = timeIn(request.ID, input.SentAt)
	switch {
	case request.Kind != schemas.InputMessage:
	case request.ProposalID != "" && schemas.IsYes(request.Text):
		input.Kind = schemas.InputApprove
	default:
		input.Profile, input.Interrupt, input.ProposalID = c.profile, request.Interrupt, ""
	}
	return input, nil
}

// timeIn returns when a version 7 UUID was made, or else zero. One in 16 random strings of hex
// digits would parse as such a UUID, so it must be in the usual form and not from the far future.
func timeIn(id string, now time.Time) time.Time {
	parsed, err := uuid.Parse(id)
	if err != nil || !strings.EqualFold(parsed.String(), id) || parsed.Version() != 7 || parsed.Variant() != uuid.RFC4122 {
		return time.Time{}
	}
	if made := time.Unix(parsed.Time().UnixTime()).UTC(); made.Before(now.AddDate(1, 0, 0)) {
		return made
	}
	return time.Time{}
}

func (c *Chat) check(request Request) error {
	if err := c.checkNames(request); err != nil {
		return err
	}
	blank := strings.TrimSpace(request.Text) == ""
	switch request.Kind {
	case schemas.InputMessage:
		if blank {
			return schemas.Errorf(schemas.CodeInvalidInput, "The message is empty.")
		}
	case schemas.InputApprove, schemas.InputReject, schemas.InputResolve:
		if request.ProposalID == "" {
			return schemas.Errorf(schemas.CodeInvalidInput, "There is no proposal to %s.", request.Kind)
		}
		if request.Kind == schemas.InputResolve && blank {
			return schemas.Errorf(schemas.CodeInvalidInput, "A resolution needs a reason: say how you know what happened.")
		}
	case schemas.InputCancel, schemas.InputClose:
	default:
		return schemas.Errorf(schemas.CodeInvalidInput, "%q is not a kind of request.", request.Kind)
	}
	if err := checkText(request.Text); err != nil {
		return err
	}
	return checkProfile(c.profile)
}

func (c *Chat) checkNames(request Request) error {
	names := []struct {
		what, value string
		optional    bool
	}{
		{"user id", c.identity.Owner, false}, {"operator id", c.by, false}, {"conversation key", c.identity.Key, false},
		{"tenant", c.identity.Tenant, true}, {"service id", c.via, true}, {"role", c.role, true}, {"agent name", c.identity.Agent, true},
		{"request id", request.ID, false}, {"proposal id", request.ProposalID, true},
	}
	for _, name := range names {
		switch {
		case name.value == "" && !name.optional:
			return schemas.Errorf(schemas.CodeInvalidInput, "The %s is empty.", name.what)
		case len(name.value) > schemas.MaxNameBytes:
			return schemas.Errorf(schemas.CodeTooLarge, "The %s is %d bytes; the limit is %d.", name.what, len(name.value), schemas.MaxNameBytes)
		case !utf8.ValidString(name.value) || strings.ContainsFunc(name.value, unicode.IsControl):
			return schemas.Errorf(schemas.CodeInvalidInput, "The %s %q must be UTF-8 text with no control characters.", name.what, name.value)
		}
	}
	return nil
}

func checkText(text string) error {
	if len(text) > schemas.MaxMessageBytes {
		return schemas.Errorf(schemas.CodeTooLarge, "The message is %d bytes; the limit is %d. Shorten it, or send it in parts.", len(text), schemas.MaxMessageBytes)
	}
	if !utf8.ValidString(text) {
		return schemas.Errorf(schemas.CodeInvalidInput, "The message is not UTF-8 text. Save it as UTF-8 and send it again.")
	}
	return nil
}

func checkProfile(profile schemas.Profile) error {
	if encoded, _ := json.Marshal(profile); len(encoded) > schemas.MaxProfileBytes { // A map of strings always marshals.
		return schemas.Errorf(schemas.CodeTooLarge, "The profile is %d bytes; the limit is %d.", len(encoded), schemas.MaxProfileBytes)
	}
	if name := profile[schemas.ProfileTimezone]; name != "" {
		if _, err := agent.LoadZone(name); err != nil {
			return schemas.Errorf(schemas.CodeInvalidInput, "%v.", err)
		}
	}
	return nil
}

package ics

import (
	"slices"
	"strings"

	"github.com/emersion/go-ical"
)

// declined reports whether the owner was invited, and declined under every address invited.
func declined(attendees []line, ownerAddresses []string) bool {
	invited := false
	for _, l := range attendees {
		lower := strings.ToLower(l.text)
		mentions := func(address string) bool { return strings.Contains(lower, bareAddress(address)) }
		if !slices.ContainsFunc(ownerAddresses, mentions) {
			continue
		}
		attendee := l.decode()
		if attendee == nil {
			return false
		}
		if isOwner(attendee, ownerAddresses) {
			if token(attendee.Params.Get(ical.ParamParticipationStatus)) != "DECLINED" {
				return false
			}
			invited = true
		}
	}
	return invited
}

// isOwner also looks at the EMAIL parameter, where Apple puts the address.
func isOwner(attendee *ical.Prop, ownerAddresses []string) bool {
	return slices.ContainsFunc(ownerAddresses, func(address string) bool {
		own := bareAddress(address)
		return own != "" && (own == bareAddress(attendee.Value) || own == bareAddress(attendee.Params.Get("EMAIL")))
	})
}

func bareAddress(address string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(address)), "mailto:")
}

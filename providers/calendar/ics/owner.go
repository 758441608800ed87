package ics

import (
	"fmt"
	"net/mail"
)

// OptionsFor returns the options for an owner with the given e-mail addresses, which it checks.
func OptionsFor(ownerAddresses []string) (Options, error) {
	var options Options
	for _, given := range ownerAddresses {
		parsed, err := mail.ParseAddress(given)
		if err != nil {
			return Options{}, fmt.Errorf("the owner's address %q is not an e-mail address; write it as name@example.com", given)
		}
		options.OwnerAddresses = append(options.OwnerAddresses, parsed.Address)
	}
	return options, nil
}

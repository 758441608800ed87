package googlecalendar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
	api "google.golang.org/api/calendar/v3"
)

// DefaultLoginTimeout is how long [Login] waits for the user, unless told otherwise.
const DefaultLoginTimeout = 5 * time.Minute

// LoginConfig configures [Login]. ClientFile and ShowURL are required.
type LoginConfig struct {
	// ClientFile is the path of the JSON that Google's console gives for an OAuth client of type
	// Desktop app. It names the endpoints.
	ClientFile string
	// ShowURL tells the user to open the URL in a browser on this machine.
	ShowURL func(url string)
	// Shared also asks to add events to calendars that others own and have shared with the user.
	Shared bool
	// Timeout bounds the whole sign-in. The default is [DefaultLoginTimeout].
	Timeout time.Duration
	// HTTPClient exchanges the code for the grant. It may be nil.
	HTTPClient *http.Client
}

// Scopes returns the narrowest OAuth scopes that a [Calendar] works with: busy times, and the
// events of the user's own calendars or, if shared, of all that they may edit.
func Scopes(shared bool) []string {
	if shared {
		return []string{api.CalendarEventsFreebusyScope, api.CalendarEventsScope}
	}
	return []string{api.CalendarEventsFreebusyScope, api.CalendarEventsOwnedScope}
}

// Login has the user sign in with their browser, which hands the result to a listener on
// 127.0.0.1. It asks for the [Scopes] and for the account's address.
func Login(ctx context.Context, config LoginConfig) (Grant, error) {
	if config.ShowURL == nil || config.Timeout < 0 {
		return Grant{}, errors.New("set ShowURL, and a Timeout that is not negative")
	}
	client, err := readClientFile(config.ClientFile)
	if err != nil {
		return Grant{}, err
	}
	client.Scopes = append(Scopes(config.Shared), "openid", "email")
	timeout := cmp.Or(config.Timeout, DefaultLoginTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("the sign-in was not finished within %s; start it again, and open the link in a browser on this machine", timeout))
	defer cancel()
	token, err := authorize(withClient(ctx, config.HTTPClient), client, config.ShowURL)
	if err != nil {
		return Grant{}, err
	}
	return grantFrom(token, client, Scopes(config.Shared))
}

func authorize(ctx context.Context, client *oauth2.Config, showURL func(string)) (*oauth2.Token, error) {
	back, err := listenForCallback(ctx)
	if err != nil {
		return nil, err
	}
	defer back.close()
	client.RedirectURL = back.url
	verifier := oauth2.GenerateVerifier()
	// Without the prompt for consent, a second sign-in may bring no refresh token.
	showURL(client.AuthCodeURL(back.state, oauth2.AccessTypeOffline, oauth2.ApprovalForce, oauth2.S256ChallengeOption(verifier)))
	authorization, err := back.awaitCode(ctx)
	if err != nil {
		return nil, err
	}
	token, err := client.Exchange(ctx, authorization, oauth2.VerifierOption(verifier))
	if err != nil {
		return nil, fmt.Errorf("finish the sign-in: %w", tokenFailure(err))
	}
	return token, nil
}

func grantFrom(token *oauth2.Token, client *oauth2.Config, needed []string) (Grant, error) {
	// A reply leaves out the scopes only if all were granted.
	granted, listed := token.Extra("scope").(string)
	withheld := func(scope string) bool { return listed && !slices.Contains(strings.Fields(granted), scope) }
	account := accountOf(token)
	switch {
	case slices.ContainsFunc(needed, withheld):
		return Grant{}, errors.New("not all calendar permissions were granted; sign in again and tick every box")
	case token.RefreshToken == "":
		return Grant{}, errors.New("Google gave no lasting grant; remove the app's access in your Google account and sign in again")
	case !calendarIDPattern.MatchString(account):
		return Grant{}, errors.New("Google did not say which account signed in; sign in again and allow access to the e-mail address")
	}
	return Grant{&grantRecord{
		Account: account, ClientID: client.ClientID, ClientSecret: client.ClientSecret,
		TokenURL: client.Endpoint.TokenURL, RefreshToken: token.RefreshToken,
	}}, nil
}

// accountOf needs no check of the ID token's signature: it came straight from the token endpoint.
func accountOf(token *oauth2.Token) string {
	var claims struct {
		jwt.RegisteredClaims
		Email string `json:"email"`
	}
	identity, _ := token.Extra("id_token").(string)
	if _, _, err := jwt.NewParser().ParseUnverified(identity, &claims); err != nil {
		return ""
	}
	return claims.Email
}

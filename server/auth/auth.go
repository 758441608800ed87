// Package auth says who is calling the HTTP API, and what they may do.
package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/assent/assent/schemas"
)

// Role is what a caller is within their tenant. No role reaches another tenant.
type Role string

// The roles.
const (
	// User has their own conversations. Others' look absent.
	User Role = "user"
	// Supervisor is a user who can also read others' conversations, and be their second approver.
	Supervisor Role = "supervisor"
	// Reviewer reads every conversation, and changes none.
	Reviewer Role = "reviewer"
	// Operator is a supervisor who can also cancel, resolve, close and delete others' conversations.
	Operator Role = "operator"
	// Service is a backend that acts for a user whom it names, and supplies their profile.
	Service Role = "service"
)

// Action is something done to a conversation.
type Action string

// The actions.
const (
	Read Action = "read"
	// Review is reading what is kept for staff: traces, prompts, faults and tags.
	Review Action = "review"
	// Speak is sending a message, and approving or rejecting as the owner.
	Speak Action = "speak"
	// Countersign is approving or rejecting after the owner. A proposal names the role that may.
	Countersign Action = "countersign"
	// Manage is cancelling, closing and deleting.
	Manage  Action = "manage"
	Resolve Action = "resolve"
)

var rights = map[Role]struct{ own, others []Action }{
	User:       {own: []Action{Read, Speak, Manage}},
	Supervisor: {own: []Action{Read, Review, Speak, Manage}, others: []Action{Read, Review, Countersign}},
	Reviewer:   {own: []Action{Read, Review}, others: []Action{Read, Review}},
	Operator:   {own: []Action{Read, Review, Speak, Manage, Resolve}, others: []Action{Read, Review, Countersign, Manage, Resolve}},
	Service:    {others: []Action{Read, Speak, Manage}},
}

// Principal is an authenticated caller.
type Principal struct {
	Tenant, ID string
	Role       Role
	// ExpiresAt is when the credential ends, and with it any stream.
	ExpiresAt time.Time
}

// May reports whether the caller may do that to the conversations of an owner in their tenant.
// An empty owner stands for all owners.
func (p Principal) May(action Action, owner string) bool {
	if owner == p.ID && p.Role != Service {
		return slices.Contains(rights[p.Role].own, action)
	}
	return slices.Contains(rights[p.Role].others, action)
}

// IsStaff reports whether the caller may [Review] their tenant's conversations.
func (p Principal) IsStaff() bool { return p.May(Review, "") }

func (p Principal) check() error {
	if _, known := rights[p.Role]; !known {
		return fmt.Errorf("%q is not a role: use user, supervisor, reviewer, operator or service", p.Role)
	}
	names := p.Tenant + p.ID
	if p.ID == "" || max(len(p.ID), len(p.Tenant)) > schemas.MaxNameBytes || !utf8.ValidString(names) || strings.ContainsFunc(names, unicode.IsControl) {
		return fmt.Errorf("the user id must be set, and it and the tenant must be text of at most %d bytes", schemas.MaxNameBytes)
	}
	return nil
}

// Authenticator checks credentials.
type Authenticator interface {
	// Authenticate returns the holder of a token. Its error is shown to the caller, so it must
	// not quote the token.
	Authenticate(ctx context.Context, token string) (Principal, error)
}

// Any accepts a token that any of its authenticators accepts.
type Any []Authenticator

// Authenticate implements [Authenticator].
func (a Any) Authenticate(ctx context.Context, token string) (Principal, error) {
	var reasons []string
	for _, authenticator := range a {
		principal, err := authenticator.Authenticate(ctx, token)
		if err == nil {
			return principal, nil
		}
		reasons = append(reasons, err.Error())
	}
	return Principal{}, errors.New(strings.Join(reasons, "; "))
}

// CookieName is the cookie in which a browser keeps its token.
const CookieName = "assent_session"

// maxTokenBytes is above what identity providers issue.
const maxTokenBytes = 16 << 10

// FromRequest authenticates a request by its bearer token or, without one, its cookie.
func FromRequest(authenticator Authenticator, r *http.Request) (Principal, error) {
	var token string
	if header := r.Header.Get("Authorization"); header != "" {
		if scheme, rest, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
			token = strings.TrimSpace(rest)
		}
	} else if cookie, err := r.Cookie(CookieName); err == nil {
		token = cookie.Value
	}
	if token == "" || len(token) > maxTokenBytes {
		return Principal{}, errors.New("send the header `Authorization: Bearer TOKEN`; `assent token --user ID` prints a token")
	}
	return authenticator.Authenticate(r.Context(), token)
}

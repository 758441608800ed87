// Package token signs and verifies confirmations.
package token

import (
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/schemas"
)

// Lifetime is how long a confirmation may take to reach its first attempt.
const Lifetime = 10 * time.Minute

// Subject is what a confirmation is for.
type Subject struct {
	User string
	// Role is set for a second approver.
	Role string
	// Conversation is the workflow id, which covers the tenant.
	Conversation string
	Proposal     schemas.Proposal
}

// Confirmation is an authentic token for its subject. The caller judges its run and expiry.
type Confirmation struct {
	ID, Run   string
	ExpiresAt time.Time
}

type claims struct {
	jwt.RegisteredClaims
	Role        string `json:"role,omitempty"`
	Run         string `json:"run"`
	Proposal    string `json:"pid"`
	Fingerprint string `json:"fp"`
}

// Sign returns a token that confirms the subject in one run.
func Sign(ring keys.Ring, subject Subject, run string, now time.Time) (string, error) {
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		RegisteredClaims: jwt.RegisteredClaims{
			ID: uuid.NewString(), Subject: subject.User, Audience: jwt.ClaimStrings{subject.Conversation},
			ExpiresAt: jwt.NewNumericDate(now.Add(Lifetime)),
		},
		Role: subject.Role, Run: run, Proposal: subject.Proposal.ID, Fingerprint: subject.Proposal.Fingerprint(),
	})
	token.Header["kid"] = ring[0].ID
	return token.SignedString(ring[0].Confirmation)
}

// Verify checks that the token is authentic and confirms exactly the subject.
func Verify(ring keys.Ring, text string, subject Subject) (Confirmation, error) {
	var got claims
	_, err := jwt.ParseWithClaims(text, &got, func(token *jwt.Token) (any, error) {
		id, _ := token.Header["kid"].(string)
		i, err := ring.Index(id)
		return ring[i].Confirmation, err
	}, jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithoutClaimsValidation())
	switch {
	case err != nil:
		return Confirmation{}, fmt.Errorf("it is not authentic (%w)", err)
	case got.Subject != subject.User:
		return Confirmation{}, errors.New("it is another user's")
	case got.Role != subject.Role:
		return Confirmation{}, errors.New("it was given in another role")
	case len(got.Audience) != 1 || got.Audience[0] != subject.Conversation:
		return Confirmation{}, errors.New("it is for another conversation")
	case got.Proposal != subject.Proposal.ID:
		return Confirmation{}, errors.New("it is for another proposal")
	case got.Fingerprint != subject.Proposal.Fingerprint():
		return Confirmation{}, errors.New("it is for other arguments")
	case got.ExpiresAt == nil:
		return Confirmation{}, errors.New("it has no expiry")
	}
	return Confirmation{ID: got.ID, Run: got.Run, ExpiresAt: got.ExpiresAt.Time}, nil
}

package auth

import (
	"context"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/assent/assent/internal/keys"
)

// Tokens issues and checks assent's own API tokens. They are signed with the conversations' keys,
// so they need no store and cannot be revoked singly.
type Tokens struct{ ring keys.Ring }

// NewTokens takes the keys of starter.Config.
func NewTokens(secrets []string) (*Tokens, error) {
	ring, err := keys.Parse(secrets)
	if err != nil {
		return nil, err
	}
	return &Tokens{ring}, nil
}

type claims struct {
	jwt.RegisteredClaims
	Tenant string `json:"tenant,omitempty"`
	Role   Role   `json:"role"`
}

// Issue returns a token for the principal, good until its ExpiresAt.
func (t *Tokens) Issue(p Principal) (string, error) {
	if err := p.check(); err != nil {
		return "", err
	}
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		RegisteredClaims: jwt.RegisteredClaims{Subject: p.ID, ExpiresAt: jwt.NewNumericDate(p.ExpiresAt), IssuedAt: jwt.NewNumericDate(time.Now())},
		Tenant:           p.Tenant, Role: p.Role,
	})
	return token.SignedString(t.ring[0].Access)
}

// Authenticate implements [Authenticator]. Only the first key counts, so putting a new key first
// revokes every token and leaves history readable.
func (t *Tokens) Authenticate(_ context.Context, token string) (Principal, error) {
	var got claims
	_, err := jwt.ParseWithClaims(token, &got, func(*jwt.Token) (any, error) { return t.ring[0].Access, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired())
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return Principal{}, errors.New("the token has expired: get another")
	case err != nil:
		return Principal{}, errors.New("the token was not issued with this server's key: run `assent token` with the same --data and --demo")
	}
	principal := Principal{Tenant: got.Tenant, ID: got.Subject, Role: got.Role, ExpiresAt: got.ExpiresAt.Time}
	return principal, principal.check()
}

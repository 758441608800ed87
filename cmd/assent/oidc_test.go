package main

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func TestServeAcceptsAnIssuersTokens(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/keys" {
			fmt.Fprintf(w, `{"keys":[{"kty":"RSA","e":"AQAB","n":%q}]}`, base64.RawURLEncoding.EncodeToString(key.N.Bytes()))
			return
		}
		fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"http://%[1]s/keys"}`, r.Host)
	}))
	defer issuer.Close()
	issued := func(audience, role string) string {
		token, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{
			"iss": issuer.URL, "aud": audience, "sub": "someone", "exp": time.Now().Add(time.Hour).Unix(), "job": role, "org": "acme",
		}).SignedString(key)
		must(t, err)
		return token
	}
	u := newBankUser(t).withModel(says("Hello."))
	_, api := u.serve("--oidc-issuer", issuer.URL, "--oidc-audience", "bank", "--oidc-role-claim", "job", "--oidc-tenant-claim", "org")
	api.as(issued("bank", "user")).await("a/messages", message("hello"))
	api.as(issued("bank", "reviewer")).do(http.StatusForbidden, http.MethodPost, "/v1/conversations/a/messages", message("hello"))
	api.as(issued("another", "user")).do(http.StatusUnauthorized, http.MethodGet, "/v1/conversations/a", "")
	api.as(u.token("--user", "someone", "--tenant", "acme")).do(http.StatusOK, http.MethodGet, "/v1/conversations/a", "")
}

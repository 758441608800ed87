package auth_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/server/auth"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTokens(t *testing.T) {
	secrets := []string{keys.NewSecret(), keys.NewSecret()}
	ring, tokens := must(keys.Parse(secrets)), must(auth.NewTokens(secrets))
	hour := time.Now().Add(time.Hour).Unix()
	good := jwt.MapClaims{"sub": "ann", "tenant": "shop", "role": "user", "exp": hour}
	for name, c := range map[string]struct {
		method jwt.SigningMethod
		key    []byte
		claims jwt.MapClaims
		want   string
	}{
		"good":              {jwt.SigningMethodHS256, ring[0].Access, good, "shop/ann/user"},
		"a replaced key":    {jwt.SigningMethodHS256, ring[1].Access, good, "not issued with this server's key"},
		"another algorithm": {jwt.SigningMethodHS512, ring[0].Access, good, "not issued with this server's key"},
		"no expiry":         {jwt.SigningMethodHS256, ring[0].Access, jwt.MapClaims{"sub": "ann", "role": "user"}, "not issued with this server's key"},
		"expired":           {jwt.SigningMethodHS256, ring[0].Access, jwt.MapClaims{"sub": "ann", "role": "user", "exp": 1}, "has expired"},
		"an unknown role":   {jwt.SigningMethodHS256, ring[0].Access, jwt.MapClaims{"sub": "ann", "role": "admin", "exp": hour}, "is not a role"},
		"no subject":        {jwt.SigningMethodHS256, ring[0].Access, jwt.MapClaims{"role": "user", "exp": hour}, "user id must be set"},
	} {
		principal, err := tokens.Authenticate(t.Context(), must(jwt.NewWithClaims(c.method, c.claims).SignedString(c.key)))
		got := principal.Tenant + "/" + principal.ID + "/" + string(principal.Role)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// anyone takes the token for the id.
type anyone struct{}

func (anyone) Authenticate(_ context.Context, token string) (auth.Principal, error) {
	return auth.Principal{ID: token}, nil
}

func TestAHeaderThatIsRefusedDoesNotFallBackToTheCookie(t *testing.T) {
	for header, want := range map[string]string{"": "cookie", "bearer header": "header", "Basic header": "", "Bearer " + strings.Repeat("x", 17<<10): ""} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		request.AddCookie(&http.Cookie{Name: auth.CookieName, Value: "cookie"})
		request.Header.Set("Authorization", header)
		if got, err := auth.FromRequest(anyone{}, request); got.ID != want || (err == nil) != (want != "") {
			t.Errorf("the header %.20q gave %.20q and %v, want %q", header, got.ID, err, want)
		}
	}
}

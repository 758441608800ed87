package auth_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/assent/assent/server/auth"
)

func TestOIDC(t *testing.T) {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	otherKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	issuer := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "1", Algorithm: oidc.RS256}}}
	running := httptest.NewServer(issuer)
	defer running.Close()
	issuer.SetIssuer(running.URL)
	authenticator, err := auth.NewOIDC(t.Context(), auth.OIDCConfig{Issuer: running.URL, Audience: "assent", TenantClaim: "org"})
	if err != nil {
		t.Fatal(err)
	}
	type claims = map[string]any
	for name, c := range map[string]struct {
		key     *rsa.PrivateKey
		changes claims
		want    string
	}{
		"a user":              {key, nil, "shop/u1/user"},
		"an operator":         {key, claims{"assent_role": "operator"}, "shop/u1/operator"},
		"an unknown role":     {key, claims{"assent_role": "admin"}, "is not a role"},
		"a list of roles":     {key, claims{"assent_role": []string{"user"}}, "must be one role"},
		"no tenant":           {key, claims{"org": nil}, "must name the tenant"},
		"no subject":          {key, claims{"sub": ""}, "user id must be set"},
		"another application": {key, claims{"aud": "payroll"}, "expected audience"},
		"another issuer":      {key, claims{"iss": "https://issuer.invalid"}, "different provider"},
		"expired":             {key, claims{"exp": 1}, "expired"},
		"forged":              {otherKey, nil, "signature"},
	} {
		t.Run(name, func(t *testing.T) {
			all := claims{"iss": running.URL, "aud": "assent", "sub": "u1", "org": "shop", "exp": time.Now().Add(time.Hour).Unix()}
			maps.Copy(all, c.changes)
			encoded, _ := json.Marshal(all)
			principal, err := authenticator.Authenticate(t.Context(), oidctest.SignIDToken(c.key, "1", oidc.RS256, string(encoded)))
			got := principal.Tenant + "/" + principal.ID + "/" + string(principal.Role)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
	if _, err := auth.NewOIDC(t.Context(), auth.OIDCConfig{Issuer: running.URL}); err == nil {
		t.Error("an issuer was accepted with no audience")
	}
}

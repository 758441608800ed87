package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/assent/assent/internal/remote"
)

// OIDCConfig names an OpenID Connect issuer whose JWTs are accepted. The subject is the user's id.
type OIDCConfig struct {
	Issuer string
	// Audience is required, so that a token for another application is not accepted.
	Audience string
	// RoleClaim names a string claim that holds the role. The default is "assent_role". Without
	// the claim, the role is [User].
	RoleClaim string
	// TenantClaim, if set, names a string claim that every token must have.
	TenantClaim string
}

// OIDC checks JWTs against an issuer's published keys.
type OIDC struct {
	config   OIDCConfig
	verifier *oidc.IDTokenVerifier
}

// NewOIDC fetches the issuer's configuration.
func NewOIDC(ctx context.Context, config OIDCConfig) (*OIDC, error) {
	if config.Audience == "" {
		return nil, errors.New("an OIDC issuer needs an audience: the id under which it knows this server")
	}
	if _, err := remote.ParseURL(config.Issuer); err != nil {
		return nil, fmt.Errorf("the OIDC issuer's URL cannot be used: %w", err)
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second}), config.Issuer)
	if err != nil {
		return nil, fmt.Errorf("read the configuration of the OIDC issuer %s: %w", config.Issuer, err)
	}
	config.RoleClaim = cmp.Or(config.RoleClaim, "assent_role")
	return &OIDC{config: config, verifier: provider.Verifier(&oidc.Config{ClientID: config.Audience})}, nil
}

// Authenticate implements [Authenticator].
func (o *OIDC) Authenticate(ctx context.Context, token string) (Principal, error) {
	verified, err := o.verifier.Verify(ctx, token)
	if err != nil {
		return Principal{}, fmt.Errorf("the token is not a valid one from %s: %w", o.config.Issuer, err)
	}
	var all map[string]json.RawMessage
	if err := verified.Claims(&all); err != nil {
		return Principal{}, err
	}
	principal := Principal{ID: verified.Subject, Role: User, ExpiresAt: verified.Expiry}
	if role, ok := all[o.config.RoleClaim]; ok && json.Unmarshal(role, &principal.Role) != nil {
		return Principal{}, fmt.Errorf("the token's claim %q must be one role, as a string", o.config.RoleClaim)
	}
	if name := o.config.TenantClaim; name != "" && (json.Unmarshal(all[name], &principal.Tenant) != nil || principal.Tenant == "") {
		return Principal{}, fmt.Errorf("the token's claim %q must name the tenant, as a string", name)
	}
	return principal, principal.check()
}

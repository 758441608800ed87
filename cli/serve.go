package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/server"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/server/web"
)

const defaultRateLimit = 600

type serveOptions struct {
	endpoint
	noWorker  bool
	rateLimit count
	oidc      auth.OIDCConfig
	codec     codecOptions
}

func (p *program) serveCommand() *cobra.Command {
	options := serveOptions{endpoint: endpoint{address: "127.0.0.1:8080"}, rateLimit: defaultRateLimit}
	cmd := p.workingCommand(&cobra.Command{
		Use:   "serve",
		Short: "Serve the HTTP API and the web pages, and run the agents",
		Args:  cobra.ExactArgs(0),
	}, func(ctx context.Context, _ []string) error { return p.serve(ctx, options) })
	flags := cmd.Flags()
	options.register(flags, "serve plain HTTP at this `ADDRESS`; port 0 takes a free one")
	options.codec.register(flags)
	p.settings.telemetry.register(flags)
	flags.BoolVar(&options.noWorker, "no-worker", false, noWorkerUsage)
	flags.Var(&options.rateLimit, "rate-limit", "allow each caller `N` requests a minute")
	flags.StringVar(&options.oidc.Issuer, "oidc-issuer", "", "also accept the JWTs of the issuer at this `URL`")
	flags.StringVar(&options.oidc.Audience, "oidc-audience", "", "the `ID` that those JWTs must name as their audience")
	flags.StringVar(&options.oidc.RoleClaim, "oidc-role-claim", "", "the `NAME` of the claim that holds the role (default assent_role)")
	flags.StringVar(&options.oidc.TenantClaim, "oidc-tenant-claim", "", "the `NAME` of a claim that must hold the tenant")
	return cmd
}

func (p *program) serve(ctx context.Context, options serveOptions) error {
	issuers, err := p.issuers(ctx, options.oidc)
	if err != nil {
		return err
	}
	codec, err := options.codec.config(&p.settings)
	if err != nil {
		return err
	}
	listener, err := options.listen(ctx, &p.settings)
	if err != nil {
		return err
	}
	defer listener.Close()
	address := reachableURL(listener)
	p.settings.publicURL = cmp.Or(p.settings.publicURL, publicURL(address))
	return p.inService(ctx, !options.noWorker, func(ctx context.Context, s *session) error {
		tokens, err := p.tokens()
		if err != nil {
			return err
		}
		handler, err := p.site(s, append(auth.Any{tokens}, issuers...), int(options.rateLimit), codec)
		if err != nil {
			return err
		}
		if err := p.announce(address, tokens); err != nil {
			return err
		}
		return options.serve(ctx, listener, handler)
	})
}

// issuers returns the authenticator of the --oidc flags, if they are given.
func (p *program) issuers(ctx context.Context, config auth.OIDCConfig) (auth.Any, error) {
	if config == (auth.OIDCConfig{}) {
		return nil, nil
	}
	if config.Issuer == "" || config.Audience == "" {
		return nil, errors.New("signing in with OIDC needs both --oidc-issuer URL and --oidc-audience ID")
	}
	issuer, err := auth.NewOIDC(ctx, config)
	if err != nil {
		return nil, p.settings.invalid(err, "oidc-issuer")
	}
	return auth.Any{issuer}, nil
}

// site returns the API, with the pages beside it.
func (p *program) site(s *session, authenticator auth.Authenticator, rateLimit int, codec *server.Codec) (http.Handler, error) {
	api := server.Config{Client: s.client, Auth: authenticator, Profile: p.settings.givenProfile, RequestsPerMinute: rateLimit, Codec: codec}
	pages := web.Config{Client: s.client, Auth: authenticator, Demo: p.settings.demo}
	for _, compiled := range s.agents.all {
		app, err := p.app(compiled.Name)
		if err != nil {
			return nil, err
		}
		api.Agents = append(api.Agents, app.Name)
		pages.Agents = append(pages.Agents, web.Agent{Name: app.Name, Suggestion: s.agents.intro(app).Suggestion, Views: app.Views})
	}
	rendered, err := web.New(pages)
	if err != nil {
		return nil, err
	}
	api.Pages = withFiles(rendered, p.apps, s.agents.env, authenticator)
	return server.New(api)
}

// givenProfile returns --timezone and --location for the users of --tenant, and nothing for others.
func (s *settings) givenProfile(of auth.Principal) agent.Profile {
	if owner := s.owner(); owner.Tenant == of.Tenant {
		return owner.Profile
	}
	return nil
}

// announce writes to standard output, since the log must hold no token.
func (p *program) announce(address string, tokens *auth.Tokens) error {
	out := screen.New(p.stdout)
	out.Say(screen.Strong, "", "Listening on "+address)
	if !p.settings.demo {
		out.Say(screen.Plain, "", "To sign in there, or to call the API, get a token:")
		out.Command(p.folderCommand("token"))
		return out.Err()
	}
	token, err := p.issue(tokens, auth.User, time.Now().Add(defaultTokenLife))
	if err != nil {
		return err
	}
	out.Say(screen.Plain, "", fmt.Sprintf("This is the demo: its model is a scripted stand-in. To sign in as %s, open:", p.settings.user))
	out.Command(address + "/signin#" + token)
	return out.Err()
}

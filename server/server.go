// Package server is the HTTP API. It works through a starter.Client, and knows no domain.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
)

// Config configures the API. Client, Auth and Agents are required.
type Config struct {
	Client *starter.Client
	Auth   auth.Authenticator
	// Agents names the agents that a conversation may start with.
	Agents []string
	// Pages, if set, serves every path that is not the API's.
	Pages http.Handler
	// Profile, if set, returns the profile to send with a user's messages. Its argument is
	// the conversation's owner. Values that a service supplies take precedence.
	Profile func(auth.Principal) agent.Profile
	// RequestsPerMinute limits each caller, and a service for each of its users. A minute's worth
	// may come at once. The default is 600.
	RequestsPerMinute int
	// OpenRequests limits a caller's open streams and waits, in the same way. The default is 256.
	OpenRequests int
	// Codec, if set, lets Temporal's own tools read payloads, at /codec.
	Codec *Codec
	// Logger receives the faults that callers are not shown. The default is slog.Default.
	Logger *slog.Logger
}

type server struct {
	Config
	limits *limits
}

// New returns the handler. Streams end only with their request's context, so cancel
// http.Server.BaseContext to shut down.
func New(config Config) (http.Handler, error) {
	switch {
	case config.Client == nil || config.Auth == nil || len(config.Agents) == 0:
		return nil, errors.New("server.Config needs a Client, an Auth and Agents")
	case config.RequestsPerMinute < 0 || config.OpenRequests < 0:
		return nil, errors.New("server.Config: RequestsPerMinute and OpenRequests must not be negative; zero takes the default")
	}
	config.Logger = cmp.Or(config.Logger, slog.Default())
	s := &server{Config: config, limits: newLimits(cmp.Or(config.RequestsPerMinute, 600), cmp.Or(config.OpenRequests, 256))}

	mux := http.NewServeMux()
	s.register(humago.New(mux, apiConfig()))
	mux.HandleFunc("/v1/", noSuchPath)
	if config.Pages != nil {
		mux.Handle("/", config.Pages)
	} else {
		mux.HandleFunc("/", noSuchPath)
	}
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(newProblem(http.StatusForbidden, codeCrossOrigin, "A browser may not send this request from another site."))
	site := protection.Handler(s.admit(s.traced(mux)))
	if config.Codec != nil {
		return s.withCodec(site)
	}
	return site, nil
}

// traced gives a span to each request of a known caller, except for reads of the pages.
func (s *server) traced(mux *http.ServeMux) http.Handler {
	hooks := &s.Client.Link().Telemetry
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hooks.Tracer == nil || principalOf(r.Context()).ID == "" || r.Method == http.MethodGet && !isAPI(r) {
			mux.ServeHTTP(w, r)
			return
		}
		hooks.Serve(mux, w, r)
	})
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/v1/") }

func apiConfig() huma.Config {
	config := huma.DefaultConfig("assent", "1")
	// The documentation page would load from a CDN.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.RejectUnknownQueryParameters = true // A misspelt ?user= must not act on the caller's own conversation.
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"bearer": {Type: "http", Scheme: "bearer", BearerFormat: "JWT"}}
	return config
}

func noSuchPath(w http.ResponseWriter, r *http.Request) {
	newProblem(http.StatusNotFound, codeNoSuchPath, "The API has no such method and path. See /openapi.json.").ServeHTTP(w, r)
}

type principalKey struct{}

// admit authenticates every API request, and applies the caller's limits to pages too.
func (s *server) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		principal, err := auth.FromRequest(s.Auth, r)
		switch {
		case err != nil && isAPI(r):
			unauthenticated(w, err).ServeHTTP(w, r)
			return
		case err != nil:
			next.ServeHTTP(w, r)
			return
		}
		leave, refused := s.limits.enter(principal, r.URL.Query().Get("user"))
		if refused != nil {
			refused.ServeHTTP(w, r)
			return
		}
		defer leave()
		if isAPI(r) {
			w.Header().Set("Cache-Control", "no-store")
			r.Header.Set("Content-Type", "application/json") // Every body is, whatever `curl -d` says.
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), principalKey{}, principal)))
	})
}

func unauthenticated(w http.ResponseWriter, reason error) *Problem {
	w.Header().Set("WWW-Authenticate", "Bearer")
	return newProblem(http.StatusUnauthorized, codeUnauthenticated, "Not authenticated: "+reason.Error()+".")
}

// principalOf returns the caller. The zero Principal may do nothing.
func principalOf(ctx context.Context) auth.Principal {
	principal, _ := ctx.Value(principalKey{}).(auth.Principal)
	return principal
}

type healthOutput struct {
	Body struct {
		Status string `json:"status"`
	}
}

func (s *server) health(ctx context.Context, _ *struct{}) (*healthOutput, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if err := s.Client.Ping(ctx); err != nil {
		return nil, err
	}
	var healthy healthOutput
	healthy.Body.Status = "ok"
	return &healthy, nil
}

package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
)

const (
	// maxCookieBytes is the most that browsers keep of a cookie's name and value.
	maxCookieBytes = 4096
	maxSignInBytes = 64 << 10
)

var errService = errors.New("a service's token is for the API: sign in with one from `assent token --user ID`")

// viewer is the person who is signed in.
type viewer struct{ auth.Principal }

// CanSpeak reports whether they may send messages and decide proposals.
func (v viewer) CanSpeak() bool { return v.May(auth.Speak, v.ID) }

// CanManage reports whether they may stop, close and delete.
func (v viewer) CanManage() bool { return v.May(auth.Manage, v.ID) }

// Handle tells one person's drafts from another's in the same browser.
func (v viewer) Handle() string { return schemas.OwnerPrefix(v.Tenant, v.ID) }

func (v viewer) is(other viewer) bool { return v.Handle() == other.Handle() && v.Role == other.Role }

func (v viewer) description() string {
	if v.Tenant == "" {
		return fmt.Sprintf("%+q (%s)", v.ID, v.Role)
	}
	return fmt.Sprintf("%+q (%s in %+q)", v.ID, v.Role, v.Tenant)
}

func admit(principal auth.Principal, err error) (viewer, error) {
	if err == nil && principal.Role == auth.Service {
		return viewer{}, errService
	}
	return viewer{principal}, err
}

// private serves a handler to someone who is signed in, and the sign-in form to anyone else.
func (s *site) private(handle func(http.ResponseWriter, *http.Request, viewer) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, err := admit(auth.FromRequest(s.Auth, r))
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.showSignIn(w, r, http.StatusUnauthorized)
		} else if err := handle(w, r, who); err != nil {
			s.fail(w, r, err)
		}
	})
}

// forStaff is [site.private] for those who may review their tenant's conversations.
func (s *site) forStaff(handle func(http.ResponseWriter, *http.Request, viewer) error) http.Handler {
	return s.private(func(w http.ResponseWriter, r *http.Request, who viewer) error {
		if !who.IsStaff() {
			return schemas.Errorf(schemas.CodeForbidden, "Sign in as a reviewer, a supervisor or an operator: `assent token --user ID --role reviewer` prints a token.")
		}
		return handle(w, r, who)
	})
}

func (s *site) signInPage(w http.ResponseWriter, r *http.Request) { s.showSignIn(w, r, http.StatusOK) }

func (s *site) showSignIn(w http.ResponseWriter, r *http.Request, status int) {
	if err := respond(w, status, "signin-page", s.frame("Sign in")); err != nil {
		s.fail(w, r, err)
	}
}

// signIn puts a token in the cookie. It replaces someone else's only if told to.
func (s *site) signIn(w http.ResponseWriter, r *http.Request) {
	var form struct {
		Token   string `json:"token"`
		Replace bool   `json:"replace"`
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxSignInBytes)).Decode(&form); err != nil {
		refuse(w, http.StatusBadRequest, `Send a JSON object with a "token".`)
		return
	}
	cookie := sessionCookie(r, strings.TrimSpace(form.Token))
	next, err := admit(s.Auth.Authenticate(r.Context(), cookie.Value))
	current, signedOut := admit(auth.FromRequest(s.Auth, r))
	switch {
	case err != nil:
		refuse(w, http.StatusUnauthorized, "Could not sign in: "+err.Error()+".")
	case cookie.Valid() != nil || len(cookie.Name+cookie.Value) > maxCookieBytes:
		refuse(w, http.StatusBadRequest, fmt.Sprintf("The token does not fit in a cookie. Use one of plain ASCII, at most %d bytes long.", maxCookieBytes-len(cookie.Name)))
	case signedOut == nil && !current.is(next) && !form.Replace:
		refuse(w, http.StatusConflict, fmt.Sprintf("You are signed in as %s. This token is for %s.", current.description(), next.description()))
	default:
		cookie.Expires = next.ExpiresAt
		http.SetCookie(w, cookie)
		w.WriteHeader(http.StatusNoContent)
	}
}

func signOut(w http.ResponseWriter, r *http.Request) {
	cookie := sessionCookie(r, "")
	cookie.MaxAge = -1
	http.SetCookie(w, cookie)
	w.WriteHeader(http.StatusNoContent)
}

// confirmSession lets a script ask whether the cookie, which it cannot read, is good.
func confirmSession(w http.ResponseWriter, _ *http.Request, _ viewer) error {
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func sessionCookie(r *http.Request, token string) *http.Cookie {
	outermost, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ",")
	return &http.Cookie{
		Name: auth.CookieName, Value: token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || strings.EqualFold(strings.TrimSpace(outermost), "https"),
	}
}

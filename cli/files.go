package cli

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/assent/assent/server/auth"
)

// publicURL is the address at which users reach serve, with no slash at its end.
type publicURL string

func (u *publicURL) Set(text string) error {
	link, err := url.Parse(text)
	if err != nil || link.Scheme != "https" && link.Scheme != "http" || link.Host == "" || strings.ContainsAny(text, "@?# ") {
		return errors.New("give an http or https address with no password or query, such as https://agents.example")
	}
	*u = publicURL(strings.TrimRight(text, "/"))
	return nil
}

func (u *publicURL) String() string { return string(*u) }
func (*publicURL) Type() string     { return "url" }

func filesPath(app string) string { return "/files/" + app }

// FilesURL is where serve offers the [App.Files] of the app with that name. Outside serve it is
// empty, unless --public-url is given.
func (e Env) FilesURL(app string) string {
	if e.settings.publicURL == "" {
		return ""
	}
	return string(e.settings.publicURL) + filesPath(app)
}

// withFiles serves each app's files beside the pages. It lists no folder.
func withFiles(pages http.Handler, apps []App, env Env, authenticator auth.Authenticator) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", pages)
	for _, app := range apps {
		if app.Files == nil {
			continue
		}
		mux.HandleFunc("GET "+filesPath(app.Name)+"/{name}", func(w http.ResponseWriter, r *http.Request) {
			if _, err := auth.FromRequest(authenticator, r); err != nil {
				http.Error(w, "Sign in first, and then open this link again.", http.StatusUnauthorized)
				return
			}
			serveFile(w, r, app.Files(env), r.PathValue("name"))
		})
	}
	return mux
}

func serveFile(w http.ResponseWriter, r *http.Request, folder, name string) {
	file, err := os.OpenInRoot(folder, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	http.ServeContent(w, r, name, info.ModTime(), file)
}

package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// allowOrigins answers the CORS requests of those origins, and refuses every other page.
func allowOrigins(origins []string, next http.Handler) (http.Handler, error) {
	allowed := map[string]bool{}
	for _, text := range origins {
		origin, err := ParseOrigin(text)
		if err != nil {
			return nil, err
		}
		allowed[origin] = true
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, origin := w.Header(), r.Header.Get("Origin")
		header.Set("Vary", "Origin")
		if origin != "" && !allowed[origin] {
			newProblem(http.StatusForbidden, codeCrossOrigin, "This page may not call the codec endpoint. Name its origin with --codec-origin.").ServeHTTP(w, r)
			return
		}
		if origin != "" {
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Allow-Credentials", "true")
		}
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
			return
		}
		header.Set("Access-Control-Allow-Methods", http.MethodPost)
		header.Set("Access-Control-Allow-Headers", "Authorization, Authorization-Extras, Content-Type, X-Namespace")
		header.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
	}), nil
}

// ParseOrigin returns the origin of a page's address, as a browser writes it.
func ParseOrigin(address string) (string, error) {
	page, err := url.Parse(strings.TrimSpace(address))
	if err != nil || page.Hostname() == "" || strings.Contains(page.Host, "*") || page.Scheme != "http" && page.Scheme != "https" {
		return "", fmt.Errorf("%q is not an origin: give the address of Temporal's UI, such as http://localhost:8233, with no wildcard", address)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[page.Scheme]
	return page.Scheme + "://" + strings.TrimSuffix(strings.ToLower(page.Host), usualPort), nil
}

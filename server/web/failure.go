package web

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/assent/assent/schemas"
)

// frame is what every page's layout shows.
type frame struct {
	Title string
	Demo  bool
}

func (s *site) frame(title string) frame { return frame{Title: title, Demo: s.Demo} }

type failurePage struct {
	frame
	Detail string
}

// fail explains a bad request. Any other cause goes to the log alone.
func (s *site) fail(w http.ResponseWriter, r *http.Request, err error) {
	switch {
	case errors.Is(err, schemas.CodeInvalidInput):
		s.showFailure(w, http.StatusBadRequest, "That address is not right", err.Error())
	case errors.Is(err, schemas.CodeForbidden):
		s.showFailure(w, http.StatusForbidden, "This page is for staff", err.Error())
	case errors.Is(err, schemas.CodeNotFound):
		s.showFailure(w, http.StatusNotFound, "There is nothing here", err.Error())
	default:
		s.logFailure(r, err)
		s.showFailure(w, http.StatusServiceUnavailable, "This page could not be loaded", "Try again in a moment. If it goes on, the server's log has the cause.")
	}
}

func (s *site) logFailure(r *http.Request, err error) {
	if r.Context().Err() == nil {
		s.Logger.ErrorContext(r.Context(), "a page failed", "route", r.Pattern, "error", err)
	}
}

func (s *site) notFound(w http.ResponseWriter, _ *http.Request) {
	s.showFailure(w, http.StatusNotFound, "There is no such page", "Check the address, or go back to your conversations.")
}

func (s *site) showFailure(w http.ResponseWriter, status int, title, detail string) {
	if err := respond(w, status, "failure-page", failurePage{s.frame(title), detail}); err != nil {
		http.Error(w, detail, status)
	}
}

// refuse answers a script in the API's format, so that it reads both the same way.
func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct {
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{status, detail})
}

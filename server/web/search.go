package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/internal/search"
	"github.com/assent/assent/starter"
)

const resultsPerPage = 25

var searchableStatuses = []schemas.Status{
	schemas.StatusAwaitingApproval, statusEscalated, schemas.StatusNeedsOperator, schemas.StatusWorking, schemas.StatusIdle, schemas.StatusClosed,
}

type searchPage struct {
	staffFrame
	Query    url.Values
	Statuses []schemas.Status
	Agents   []Agent
	Results  results
	// Problem says what is wrong with the filters.
	Problem string
}

// results is one page of the tenant's conversations. More, if set, is the address of the next.
type results struct {
	Records []record
	More    string
}

func (s *site) searchPage(w http.ResponseWriter, r *http.Request, who viewer) (err error) {
	page := searchPage{staffFrame: s.staffFrame(who, "All conversations", "search"), Query: r.URL.Query(), Statuses: searchableStatuses, Agents: s.Agents}
	status := http.StatusOK
	if page.Results, err = s.search(r, who); errors.Is(err, schemas.CodeInvalidInput) {
		status, page.Problem = http.StatusBadRequest, err.Error()
	} else if err != nil {
		return err
	}
	return respond(w, status, "search-page", page)
}

func (s *site) moreResults(w http.ResponseWriter, r *http.Request, who viewer) error {
	found, err := s.search(r, who)
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, "results", found)
}

func (s *site) search(r *http.Request, who viewer) (results, error) {
	query := r.URL.Query()
	filter, err := filterOf(who, query)
	if err != nil {
		return results{}, err
	}
	page, err := search.Page(r.Context(), s.Client, filter, query.Get("cursor"), resultsPerPage)
	found := results{More: pageAt(resultsPath, query, page.Next)}
	for _, conversation := range page.Conversations {
		found.Records = append(found.Records, recordOf(conversation))
	}
	return found, err
}

// filterOf reads the form. Its days are whole ones, in the browser's zone.
func filterOf(who viewer, form url.Values) (filter starter.Filter, err error) {
	filter = starter.Filter{
		Tenant: who.Tenant, Owner: strings.TrimSpace(form.Get("user")), Agent: form.Get("agent"),
		Status: schemas.Status(form.Get("status")), Tag: strings.TrimSpace(form.Get("tag")),
	}
	if filter.Status == statusEscalated {
		filter.Status, filter.Escalated = "", true
	}
	if filter.Since, err = startOfDay(form.Get("since"), form.Get("zone")); err != nil {
		return filter, err
	}
	if filter.Until, err = startOfDay(form.Get("until"), form.Get("zone")); !filter.Until.IsZero() {
		filter.Until = filter.Until.AddDate(0, 0, 1).Add(-time.Nanosecond)
	}
	return filter, err
}

// startOfDay gives the zero time for no date.
func startOfDay(date, zoneName string) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	zone, err := agent.LoadZone(cmp.Or(zoneName, "UTC"))
	if err != nil {
		return time.Time{}, schemas.Errorf(schemas.CodeInvalidInput, "%v.", err)
	}
	start, err := time.ParseInLocation(time.DateOnly, date, zone)
	if err != nil {
		return time.Time{}, schemas.Errorf(schemas.CodeInvalidInput, "%q is not a date: write it as 2026-07-18.", date)
	}
	return start, nil
}

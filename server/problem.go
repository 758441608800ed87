package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assent/assent/schemas"
)

const problemType = "application/problem+json"

// Codes that only the API gives.
const (
	codeUnauthenticated schemas.Code = "unauthenticated"
	codeCrossOrigin     schemas.Code = "cross_origin"
	codeNoSuchPath      schemas.Code = "no_such_path"
	codeRateLimited     schemas.Code = "rate_limited"
	codeUnavailable     schemas.Code = "unavailable"
)

// Problem is an error in the form of RFC 9457.
type Problem struct {
	huma.ErrorModel
	Code schemas.Code `json:"code,omitempty" doc:"For programs. Absent when the request does not fit its schema."`

	retryAfter int
}

func newProblem(status int, code schemas.Code, detail string) *Problem {
	problem := &Problem{ErrorModel: huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}, Code: code}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		problem.retryAfter = 1
	}
	return problem
}

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	if p.retryAfter == 0 {
		return http.Header{}
	}
	return http.Header{"Retry-After": {strconv.Itoa(p.retryAfter)}}
}

// ServeHTTP answers with the problem.
func (p *Problem) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	for name, values := range p.GetHeaders() {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // The caller has gone.
}

var statuses = map[schemas.Code]int{
	schemas.CodeInvalidInput: http.StatusUnprocessableEntity,
	schemas.CodeUnknownAgent: http.StatusUnprocessableEntity,
	schemas.CodeTooLarge:     http.StatusRequestEntityTooLarge,
	schemas.CodeNotFound:     http.StatusNotFound,
	schemas.CodeForbidden:    http.StatusForbidden,
	schemas.CodeInboxFull:    http.StatusTooManyRequests,
}

// problemOf passes a refusal on, as a conflict unless it has a status of its own. Any other error
// is logged, since it may name hosts or keys.
func (s *server) problemOf(ctx context.Context, err error) *Problem {
	if refusal, ok := errors.AsType[*schemas.Error](err); ok {
		status, known := statuses[refusal.Code]
		if !known {
			status = http.StatusConflict
		}
		return newProblem(status, refusal.Code, refusal.Message)
	}
	if ctx.Err() == nil {
		s.Logger.ErrorContext(ctx, "a request failed", "error", err)
	}
	return newProblem(http.StatusServiceUnavailable, codeUnavailable, "The conversations could not be reached; the server's log says why. The request may have been stored, so send it again with the same id.")
}

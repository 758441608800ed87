package httptool

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/toolspec"
)

// Lookup is a request that finds a write by {@operation} or {@pending}. A 404 means that
// the server has no trace of it.
type Lookup struct {
	Request
	// Found is the path of the write's record in the reply, or "." for all of it. A search must
	// set it, since it answers 200 also when it finds nothing. From a list, the item that holds
	// the id is taken.
	Found string
}

func isID(name string) bool { return name == operationID || name == pendingID }

func (w *writer) compileLookup() (err error) {
	if w.Lookup == nil {
		return nil
	}
	w.lookup, err = w.companion(w.Lookup.Request, w.parameters.Names.With(operationID, pendingID))
	switch {
	case err != nil:
	case !slices.ContainsFunc(w.lookup.used, isID):
		err = fmt.Errorf("it could take another write for this one: put {%s} in it", operationID)
	case slices.Contains(w.lookup.used, pendingID) && w.PendingID == "":
		err = fmt.Errorf("{%s} has no source: set the tool's pending-id to the field of the reply that holds it", pendingID)
	case w.Lookup.Found == "" && !slices.ContainsFunc(w.lookup.address.path.Paths, isID):
		err = errors.New(`a search answers 200 also when it finds nothing: set found to the field that holds its matches, or to "." for the whole reply`)
	}
	return toolspec.At(err, "lookup")
}

// lookUp refuses only under FailedWhen: a refusal here says that the write failed for good.
func (w *writer) lookUp(ctx context.Context, operation agent.Operation, arguments toolspec.Values) (any, error) {
	id := operation.ID
	if slices.Contains(w.lookup.used, pendingID) {
		if id = operation.ProviderID; id == "" {
			return nil, errors.New("the lookup needs the server's own id, and the server gave none")
		}
	}
	request, err := w.lookup.fill(ctx, arguments.With(operationID, operation.ID).With(pendingID, id))
	if err != nil {
		return nil, err
	}
	r, err := w.send(w.client, request)
	switch {
	case err != nil:
		return nil, err
	case r.status == http.StatusNotFound, r.status == http.StatusNoContent:
		return nil, agent.ErrAbsent
	case r.unread != nil:
		return nil, r.fault()
	case r.succeeded() && r.status != http.StatusAccepted && request.Method != http.MethodHead:
		if r.body, err = w.record(r, id); err != nil {
			return nil, err
		}
	}
	return w.outcome(r, operation)
}

// record returns the object that stands for the write in a lookup's reply.
func (w *writer) record(r reply, id string) (any, error) {
	switch found := toolspec.Dig(r.body, w.Lookup.Found).(type) {
	case nil:
		return nil, agent.ErrAbsent
	case map[string]any:
		if isBlank(found) {
			return nil, agent.ErrAbsent
		}
		return found, nil
	case []any:
		if len(found) == 0 {
			return nil, agent.ErrAbsent
		}
		// A server that does not know the filter lists everything.
		if i := slices.IndexFunc(found, func(item any) bool { return holds(item, id) }); i >= 0 {
			return found[i], nil
		}
	}
	return nil, fmt.Errorf("the lookup shows no record of this write: %s", r)
}

// isBlank recognises a record that says nothing, such as {"found": false, "data": []}.
func isBlank(record map[string]any) bool {
	for _, value := range record {
		if !slices.Contains([]string{"", "null", "false", "0", "[]", "{}"}, toolspec.Text(value)) {
			return false
		}
	}
	return true
}

// holds reports whether the id is one of the values inside an item.
func holds(item any, id string) bool {
	switch item := item.(type) {
	case map[string]any:
		return holds(slices.Collect(maps.Values(item)), id)
	case []any:
		return slices.ContainsFunc(item, func(inner any) bool { return holds(inner, id) })
	}
	return toolspec.Text(item) == id
}

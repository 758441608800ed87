package httptool

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/toolspec"
	"github.com/assent/assent/schemas"
)

const (
	// MaxReplyBytes limits the body of a reply, after decompression.
	MaxReplyBytes = schemas.MaxResultBytes
	// maxExcerptBytes limits how much of it an error quotes.
	maxExcerptBytes = 1 << 10

	// CodeDeclined is the code of a request that the server turned down.
	CodeDeclined schemas.Code = "declined"
)

var errTooLarge = fmt.Errorf("the reply is over the limit of %d bytes", MaxReplyBytes)

// reply holds no secret.
type reply struct {
	host   string
	status int
	// body is decoded JSON, other text as a string, or nil.
	body any
	// page means that the body is HTML.
	page bool
	// unread says why there is no body, if there should be one.
	unread error
}

func (c *compiled) send(client *http.Client, request *http.Request) (reply, error) {
	r := reply{host: c.secrets.Hide(request.URL.Host)}
	response, err := client.Do(request)
	if err != nil {
		return r, c.secrets.HideError(fmt.Errorf("no answer from %s: %w", r.host, withoutURL(err)))
	}
	defer response.Body.Close()
	r.status = response.StatusCode
	content, err := io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	switch text := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff")); {
	case err != nil:
		r.unread = c.secrets.HideError(fmt.Errorf("the reply of %s broke off: %w", r.host, err))
	case len(content) > MaxReplyBytes:
		r.unread = errTooLarge
	case json.Valid([]byte(text)):
		r.body, r.unread = toolspec.Decode([]byte(text))
	case strings.ContainsRune(text, 0):
		r.unread = errors.New("the reply is not text")
	case text != "":
		r.body, r.page = strings.ToValidUTF8(text, "\uFFFD"), strings.HasPrefix(http.DetectContentType(content), "text/html")
	}
	r.body = c.secrets.HideIn(r.body)
	return r, nil
}

func (r reply) succeeded() bool { return r.status/100 == 2 }

// declinedStatuses say that the request was not carried out. Of the other 4xx, 408 and 499 come
// from proxies that gave up waiting, and 424 follows work that was partly done.
var declinedStatuses = []int{400, 401, 402, 403, 404, 405, 406, 407, 409, 410, 411, 412, 413, 414, 415, 416, 417, 421, 422, 423, 425, 426, 428, 429, 431, 451}

func (r reply) declined() bool { return slices.Contains(declinedStatuses, r.status) }

// result is the body, or the status if there is none.
func (r reply) result() any {
	if r.body == nil {
		return map[string]any{"status": r.status}
	}
	return r.body
}

func (r reply) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", r.host, r.status, http.StatusText(r.status)))
	switch {
	case r.status/100 == 3:
		return text + ", and redirects are not followed"
	case r.unread != nil:
		return text + ", but " + r.unread.Error()
	case r.page:
		return text + " with a web page"
	case r.body != nil:
		return text + ": " + schemas.Clip(toolspec.Text(r.body), maxExcerptBytes)
	}
	return text
}

func (r reply) refusal() error { return agent.Refuse(CodeDeclined, "%s", r) }

func (r reply) fault() error { return errors.New(r.String()) }

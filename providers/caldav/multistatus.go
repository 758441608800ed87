package caldav

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	davSpace    = "DAV:"
	caldavSpace = "urn:ietf:params:xml:ns:caldav"
	namespaces  = `xmlns:D="` + davSpace + `" xmlns:C="` + caldavSpace + `"`
)

var errNotDAV = errors.New("the server's reply is cut short or is not CalDAV; check the calendar's URL and try again")

// multistatus is the body of a 207 reply. go-webdav's own is internal, and its client hides the
// statuses of the entries, and the host of a URL that discovery finds.
type multistatus struct {
	XMLName xml.Name  `xml:"DAV: multistatus"`
	Entries []entry   `xml:"response"`
	Error   *struct{} `xml:"error"`
	// base is what the entries' URLs are relative to.
	base *url.URL
}

type entry struct {
	Href   string     `xml:"href"`
	Status string     `xml:"status"`
	Error  *struct{}  `xml:"error"`
	Groups []propstat `xml:"propstat"`
}

// propstat is the properties of an entry that share a status.
type propstat struct {
	Status string     `xml:"status"`
	Prop   properties `xml:"prop"`
}

type properties struct {
	Kinds      *children `xml:"resourcetype"`
	Name       string    `xml:"displayname"`
	Principal  string    `xml:"current-user-principal>href"`
	Homes      []string  `xml:"calendar-home-set>href"`
	Components []struct {
		Name string `xml:"name,attr"`
	} `xml:"supported-calendar-component-set>comp"`
	Rights *struct {
		Granted []children `xml:"privilege"`
	} `xml:"current-user-privilege-set"`
	Data string `xml:"calendar-data"`
}

// children is an element whose meaning is in the names of the elements within it.
type children struct {
	Elements []struct{ XMLName xml.Name } `xml:",any"`
}

func (c *children) has(space, name string) bool {
	return c != nil && slices.Contains(c.Elements, struct{ XMLName xml.Name }{xml.Name{Space: space, Local: name}})
}

func isSuccess(statusLine string) bool {
	words := strings.Fields(statusLine)
	return len(words) > 1 && strings.HasPrefix(words[1], "2")
}

func (e entry) failed() bool { return e.Error != nil || e.Status != "" && !isSuccess(e.Status) }

// found returns the properties that the server could give, from however many groups.
func (e entry) found() properties {
	var all properties
	for _, group := range e.Groups {
		if p := group.Prop; isSuccess(group.Status) {
			all = properties{
				Kinds: cmp.Or(all.Kinds, p.Kinds), Name: cmp.Or(all.Name, p.Name), Principal: cmp.Or(all.Principal, p.Principal),
				Homes: append(all.Homes, p.Homes...), Components: append(all.Components, p.Components...),
				Rights: cmp.Or(all.Rights, p.Rights), Data: cmp.Or(all.Data, p.Data),
			}
		}
	}
	return all
}

func (m multistatus) resolve(href string) (*url.URL, error) {
	resolved, err := m.base.Parse(strings.TrimSpace(href))
	if err != nil || strings.TrimSpace(href) == "" {
		return nil, errNotDAV
	}
	return withoutUser(resolved), nil
}

// isItself reports whether the entry stands for the collection that was asked.
func (m multistatus) isItself(e entry) bool {
	named, err := m.resolve(e.Href)
	return err == nil && strings.TrimSuffix(named.Path, "/") == strings.TrimSuffix(m.base.Path, "/")
}

func xmlRequest(method string, at *url.URL, depth, body string) request {
	header := http.Header{"Depth": {depth}, "Content-Type": {"application/xml; charset=utf-8"}}
	return request{method: method, url: at, header: header, body: []byte(xml.Header + body)}
}

func propfind(at *url.URL, depth, wanted string) request {
	return xmlRequest("PROPFIND", at, depth, `<D:propfind `+namespaces+`><D:prop>`+wanted+`</D:prop></D:propfind>`)
}

// ask sends a request whose answer is a multistatus.
func (c *Calendar) ask(ctx context.Context, r request) (multistatus, error) {
	answer, err := c.send(ctx, r)
	if err != nil {
		return multistatus{}, err
	}
	return answer.multistatus()
}

func (r reply) multistatus() (multistatus, error) {
	parsed := multistatus{base: r.url}
	if r.status != http.StatusMultiStatus || xml.Unmarshal(r.body, &parsed) != nil {
		return multistatus{}, errNotDAV
	}
	return parsed, nil
}

// mentions reports whether an error's body names the precondition or holds the words.
func (r reply) mentions(words string) bool {
	return bytes.Contains(bytes.ToLower(r.body), []byte(words))
}

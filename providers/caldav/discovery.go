package caldav

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const discoveryProperties = `<D:resourcetype/><D:displayname/><D:current-user-principal/>` +
	`<C:calendar-home-set/><C:supported-calendar-component-set/>`

// locate returns the calendar's own URL. Only a success is remembered, and the first one stands.
func (c *Calendar) locate(ctx context.Context) (*url.URL, error) {
	if known := c.discovered.Load(); known != nil {
		return known, nil
	}
	offered, err := c.discover(ctx)
	if err != nil {
		return nil, fmt.Errorf("find the calendar at %s: %w", c.start, err)
	}
	chosen, err := choose(offered, c.name)
	if err != nil {
		return nil, err
	}
	c.discovered.CompareAndSwap(nil, chosen)
	return c.discovered.Load(), nil
}

// discover tries the well-known URL only for a bare server. For a path that leads nowhere, it
// would put some other calendar in the place of a mistyped one.
func (c *Calendar) discover(ctx context.Context) ([]collection, error) {
	if strings.Trim(c.start.Path, "/") != "" {
		return c.discoverFrom(ctx, c.start)
	}
	offered, err := c.discoverFrom(ctx, c.start.ResolveReference(&url.URL{Path: "/.well-known/caldav"}))
	if _, refused := errors.AsType[*statusError](err); refused && !hasStatus(err, http.StatusUnauthorized) || errors.Is(err, errNotDAV) {
		return c.discoverFrom(ctx, c.start)
	}
	return offered, err
}

func (c *Calendar) discoverFrom(ctx context.Context, start *url.URL) ([]collection, error) {
	listing, self, err := c.describe(ctx, start)
	switch {
	case err != nil:
		return nil, err
	case self.Kinds.has(caldavSpace, "calendar"):
		return eventCollections(listing.base, self), nil
	case len(self.Homes) > 0:
		return c.listHomes(ctx, listing, self.Homes)
	case self.Principal == "":
		return nil, misconfigured("the server names no account there; check the user name and password, or use the calendar's own URL")
	}
	principal, err := listing.resolve(self.Principal)
	if err != nil {
		return nil, err
	}
	if listing, self, err = c.describe(ctx, principal); err != nil {
		return nil, err
	}
	return c.listHomes(ctx, listing, self.Homes)
}

func (c *Calendar) explore(ctx context.Context, at *url.URL, depth string) (multistatus, error) {
	r := propfind(at, depth, discoveryProperties)
	r.discovering = true
	return c.ask(ctx, r)
}

func (c *Calendar) describe(ctx context.Context, at *url.URL) (multistatus, properties, error) {
	listing, err := c.explore(ctx, at, "0")
	switch {
	case err != nil:
		return listing, properties{}, err
	case len(listing.Entries) == 0 || listing.Entries[0].failed():
		return listing, properties{}, errNotDAV
	}
	return listing, listing.Entries[0].found(), nil
}

func (c *Calendar) listHomes(ctx context.Context, principal multistatus, homes []string) ([]collection, error) {
	if len(homes) > maxHomes {
		return nil, misconfigured("the account keeps calendars in more than %d places; use the calendar's own URL", maxHomes)
	}
	var offered []collection
	for _, href := range homes {
		home, err := principal.resolve(href)
		if err != nil {
			return nil, err
		}
		found, err := c.listHome(ctx, home)
		if err != nil {
			return nil, err
		}
		offered = append(offered, found...)
	}
	return offered, nil
}

// listHome fails on a partial list, in which one calendar of several could pass for the only one.
func (c *Calendar) listHome(ctx context.Context, home *url.URL) ([]collection, error) {
	listing, err := c.explore(ctx, home, "1")
	if err != nil {
		return nil, err
	}
	var offered []collection
	for _, e := range listing.Entries {
		at, err := listing.resolve(e.Href)
		switch {
		case err != nil || e.failed() || e.found().Kinds == nil && !listing.isItself(e):
			return nil, errors.New("the server listed only some of the account's calendars; try again, or use the calendar's own URL")
		case !c.mayDiscover(at):
			return nil, untrusted(at)
		}
		offered = append(offered, eventCollections(at, e.found())...)
	}
	return offered, nil
}

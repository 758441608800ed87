package openmeteo

import (
	"context"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

const (
	cachedPlaces = 512
	// rememberFailureFor keeps a crowd from queueing at a service that is down or has said "too many".
	rememberFailureFor = 30 * time.Second
)

// cache holds each place's whole forecast, so that every question about a place shares one request.
type cache struct {
	fetch   func(context.Context, Place) (table, error)
	keepFor time.Duration
	now     func() time.Time
	entries *lru.Cache[Place, entry]
	flights singleflight.Group
}

type entry struct {
	rows    table
	err     error
	expires time.Time
}

func newCache(fetch func(context.Context, Place) (table, error), keepFor time.Duration, now func() time.Time) (*cache, error) {
	entries, err := lru.New[Place, entry](cachedPlaces)
	return &cache{fetch: fetch, keepFor: keepFor, now: now, entries: entries}, err
}

// get returns a table that is shared and must not be changed. A caller that gives up leaves
// the request running for the others.
func (c *cache) get(ctx context.Context, place Place) (table, error) {
	if cached, ok := c.fresh(place); ok {
		return cached.rows, cached.err
	}
	flight := c.flights.DoChan(fmt.Sprint(place), func() (any, error) {
		return c.refresh(context.WithoutCancel(ctx), place)
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case landed := <-flight:
		rows, _ := landed.Val.(table)
		return rows, landed.Err
	}
}

func (c *cache) fresh(place Place) (entry, bool) {
	cached, ok := c.entries.Get(place)
	return cached, ok && c.now().Before(cached.expires)
}

func (c *cache) refresh(ctx context.Context, place Place) (table, error) {
	// Another flight may have landed since the caller looked.
	if cached, ok := c.fresh(place); ok {
		return cached.rows, cached.err
	}
	rows, err := c.fetch(ctx, place)
	keepFor := c.keepFor
	if err != nil {
		keepFor = min(keepFor, rememberFailureFor)
	}
	c.entries.Add(place, entry{rows: rows, err: err, expires: c.now().Add(keepFor)})
	return rows, err
}

package server

import (
	"fmt"
	"math"
	"net/http"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
)

// trackedCallers bounds the memory of the rate limit. A forgotten caller starts afresh.
const trackedCallers = 100_000

type caller struct{ tenant, id, actingFor string }

// limits keeps one caller from crowding out the others, within this process.
type limits struct {
	perMinute, mostOpen int

	mu    sync.Mutex
	rates *simplelru.LRU[caller, *rate.Limiter]
	open  map[caller]int
}

func newLimits(perMinute, mostOpen int) *limits {
	rates, _ := simplelru.NewLRU[caller, *rate.Limiter](trackedCallers, nil) // Only a size below 1 fails.
	return &limits{perMinute: perMinute, mostOpen: mostOpen, rates: rates, open: map[caller]int{}}
}

// enter counts a request until leave is called, or refuses it.
func (l *limits) enter(principal auth.Principal, named string) (leave func(), refused *Problem) {
	who := caller{tenant: principal.Tenant, id: principal.ID}
	if principal.Role == auth.Service {
		who.actingFor = schemas.Digest(named)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	limiter, ok := l.rates.Get(who)
	if !ok {
		limiter = rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)
		l.rates.Add(who, limiter)
	}
	if l.open[who] >= l.mostOpen {
		return nil, newProblem(http.StatusTooManyRequests, codeRateLimited, fmt.Sprintf("You have %d requests or streams open, which is the limit. Close some.", l.mostOpen))
	}
	if !limiter.Allow() {
		refused = newProblem(http.StatusTooManyRequests, codeRateLimited, fmt.Sprintf("The limit is %d requests a minute. Wait, and send it again.", l.perMinute))
		refused.retryAfter = int(math.Ceil(60 / float64(l.perMinute)))
		return nil, refused
	}
	l.open[who]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.open[who]--; l.open[who] == 0 {
			delete(l.open, who)
		}
	}, nil
}

package icsfolder

import (
	"context"
	"runtime"
	"sync"
)

// itemsPerWorker keeps a small folder from paying for goroutines that it does not need.
const itemsPerWorker = 64

// mapInParallel returns do's result for each item, in order. A finished context leaves the rest zero.
func mapInParallel[Item, Result any](ctx context.Context, items []Item, do func(Item) Result) []Result {
	results := make([]Result, len(items))
	work := func(from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			results[i] = do(items[i])
		}
	}
	share := max(len(items)/runtime.GOMAXPROCS(0)+1, itemsPerWorker)
	var workers sync.WaitGroup
	for from := share; from < len(items); from += share {
		workers.Go(func() { work(from, min(from+share, len(items))) })
	}
	work(0, min(share, len(items)))
	workers.Wait()
	return results
}

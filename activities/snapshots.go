package activities

import (
	"context"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/assent/assent/schemas"
)

// cachedSnapshots bounds the snapshots that wait for their model call. Each shares its memory
// with the cached workflow.
const cachedSnapshots = 2048

type snapshotCache = lru.Cache[schemas.TranscriptRef, schemas.Snapshot]

func newSnapshotCache() *snapshotCache {
	cache, _ := lru.New[schemas.TranscriptRef, schemas.Snapshot](cachedSnapshots) // Only a size below 1 fails.
	return cache
}

// Share keeps a snapshot for the model call that is about to ask for it.
func (a *Activities) Share(snapshot schemas.Snapshot) { a.snapshots.Add(snapshot.Ref(), snapshot) }

// snapshot takes the transcript from the cache, or else folds it from this run's history.
func (a *Activities) snapshot(ctx context.Context, ref schemas.TranscriptRef) (schemas.Snapshot, error) {
	if snapshot, ok := a.snapshots.Peek(ref); ok {
		a.snapshots.Remove(ref)
		return snapshot, nil
	}
	run, err := a.link.History.Run(ctx, conversationID(ctx), runID(ctx))
	if err != nil {
		return schemas.Snapshot{}, err
	}
	snapshot := run.At(ref.Seq)
	if snapshot.Ref() != ref {
		return schemas.Snapshot{}, fmt.Errorf("history folds to transcript %v, and the workflow asked for %v", snapshot.Ref(), ref)
	}
	return snapshot, nil
}

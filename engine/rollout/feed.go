package rollout

import (
	"context"
	"slices"
	"sync"

	"hearth/engine/tree"
)

// Snapshot is a tree as it was committed. It never changes.
type Snapshot struct {
	Tree *tree.Tree
	// Version grows by one with each commit.
	Version uint64
}

// A watcher can be told what changed in so many of the last commits, up to so many places.
const commitsRemembered, placesRemembered = 64, 4096

// feed publishes snapshots. It knows nothing of its watchers, so none can slow the owner.
type feed struct {
	mu      sync.Mutex
	newest  Snapshot
	changed chan struct{}
	places  [][]tree.Place // of the last commits, oldest first
}

func (f *feed) start(t *tree.Tree) { f.newest, f.changed = Snapshot{t, 1}, make(chan struct{}) }

func (f *feed) publish(t *tree.Tree, places []tree.Place) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.newest = Snapshot{t, f.newest.Version + 1}
	recent, count := append(slices.Clip(f.places), places), 0
	f.places = nil
	for i, changed := range slices.Backward(recent) {
		if count += len(changed); count > placesRemembered || len(recent)-i > commitsRemembered {
			break
		}
		f.places = recent[i:]
	}
	close(f.changed)
	f.changed = make(chan struct{})
}

// Snapshot gives the tree as it was last committed.
func (o *Owner) Snapshot() Snapshot {
	snapshot, _ := o.feed.current()
	return snapshot
}

func (f *feed) current() (Snapshot, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.newest, f.changed
}

// Watch waits for a snapshot past a version, and tells the places that changed since.
// If that was too long ago to tell, known is false.
func (o *Owner) Watch(ctx context.Context, after uint64) (newest Snapshot, places []tree.Place, known bool, err error) {
	f := &o.feed
	if newest, changed := f.current(); newest.Version == after {
		select {
		case <-changed:
		case <-ctx.Done():
			return newest, nil, false, ctx.Err()
		case <-o.closing.Done():
			return newest, nil, false, context.Cause(o.closing)
		}
	}
	f.mu.Lock()
	newest, recent := f.newest, f.places
	f.mu.Unlock()
	if behind := newest.Version - after; behind <= uint64(len(recent)) {
		return newest, slices.Concat(recent[uint64(len(recent))-behind:]...), true, nil
	}
	return newest, nil, false, nil
}

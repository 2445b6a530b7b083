package rollout

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"hearth/engine/hot"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// host is the engine as one resource's steps see it.
type host struct {
	l *life
	r *tree.Resource
	// inline is true for steps that run in the owner's turn. They read its tree, and others read snapshots.
	inline bool
	secret []byte
}

func (l *life) instance(r *tree.Resource) *resource.Instance {
	return l.instanceFor(r, !l.tree.Kind(r).Outside)
}

func (l *life) instanceFor(r *tree.Resource, inline bool) *resource.Instance {
	in := l.tree.Instance(r)
	in.Host = &host{l, r, inline, l.tree.Root().Root.Secret}
	return in
}

func (h *host) tree() *tree.Tree {
	if h.inline {
		return h.l.tree
	}
	return h.l.Snapshot().Tree
}

func (h *host) Save(in *resource.Instance) error {
	if h.inline {
		return nil // the handle is stored when the step returns, in the same turn
	}
	h.l.mu.Lock()
	defer h.l.mu.Unlock()
	if h.l.tree.Latest(h.r) == nil {
		return errors.New("the resource has been deleted")
	}
	j := job{life: h.l, ctx: h.l.alive}
	j.put(j.handled(h.r, in))
	return j.commit()
}

func (h *host) Find(reference string) (resource.View, bool) {
	t := h.tree()
	return t.Views(t.Stack(h.r.Stack))(reference)
}

func (h *host) Changed() <-chan struct{} {
	_, changed := h.l.feed.current()
	return changed
}

func (h *host) find(reference string) (*tree.Tree, *tree.Resource, error) {
	t := h.tree()
	r := t.Finder(t.Stack(h.r.Stack))(reference)
	if r == nil {
		return nil, nil, errors.New("the reference names no resource of this stack")
	}
	return t, r, nil
}

func (h *host) Signal(ctx context.Context, reference string, body any) error {
	_, r, err := h.find(reference)
	if err == nil {
		_, err = h.l.Signal(ctx, r.Place(), h.r.Name, body)
	}
	return err
}

func (h *host) Usage(ctx context.Context, group string) (map[string]resource.Usage, error) {
	t, r, err := h.find(group)
	if err != nil {
		return nil, err
	}
	if s := t.Stack(r.Nested); s == nil || s.Group == nil {
		return nil, fmt.Errorf("%s is not a group", r.Name)
	}
	usages := map[string]resource.Usage{}
	for member := range t.Resources(r.Nested) {
		if member = t.Serving(member); member.Running() {
			if usage, counted := Usage(ctx, t, member); counted {
				usages[member.ID] = usage
			}
		}
	}
	return usages, nil
}

// Usage sums the counters of a resource and of all that is nested in it. Those that cannot be read count as none.
func Usage(ctx context.Context, t *tree.Tree, r *tree.Resource) (total resource.Usage, counted bool) {
	for part := range t.Within(r) {
		if part = t.Serving(part); t.Kind(part).Usage != nil && part.Running() {
			if usage, err := t.Kind(part).Usage(ctx, t.Instance(part)); err == nil {
				total, counted = total.Plus(usage), true
			}
		}
	}
	return total, counted
}

// SignedURL names the resource's place and signs its token, so the URL dies with the resource.
func (h *host) SignedURL() any {
	place := base64.RawURLEncoding.EncodeToString([]byte(h.r.Stack + "/" + h.r.Name))
	return hot.Secret{Value: h.l.config.SignalURL + place + "." + signature(h.secret, h.r)}
}

func signature(secret []byte, r *tree.Resource) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("signal " + r.Token))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// SignedPlace reads the place that a signed URL's key names. Verify tells whether the key is genuine.
func SignedPlace(key string) tree.Place {
	encoded, _, _ := strings.Cut(key, ".")
	text, _ := base64.RawURLEncoding.DecodeString(encoded) // what does not decode names no stack
	stack, name, _ := strings.Cut(string(text), "/")
	return tree.Place{Stack: stack, Name: name}
}

// Verify reports whether a key was signed for a resource that the tree still has.
func Verify(t *tree.Tree, key string) bool {
	place := SignedPlace(key)
	_, given, _ := strings.Cut(key, ".")
	for _, r := range t.Copies(place.Stack, place.Name) {
		if hmac.Equal([]byte(given), []byte(signature(t.Root().Root.Secret, r))) {
			return true
		}
	}
	return false
}

package keeper

import (
	"context"
	"path/filepath"

	"hearth/engine/resource"
)

// Step is a resource.Step that works in its resource's folder.
type Step func(ctx context.Context, in *resource.Instance, folder Folder) error

// Of gives a resource's folder. It is named by the id, which is the token unless the resource was adopted.
func (r Root) Of(in *resource.Instance) Folder {
	if folder, err := r.Folder(in.ID); err == nil {
		return folder
	}
	return Folder(filepath.Join(string(r), in.Token))
}

// Step hands a step its folder.
func (r Root) Step(step Step) resource.Step {
	return func(ctx context.Context, in *resource.Instance) error { return step(ctx, in, r.Of(in)) }
}

// Log is the Log of a type that runs under a keeper.
func (r Root) Log(in *resource.Instance, limit int) (string, error) { return r.Of(in).Log(limit) }

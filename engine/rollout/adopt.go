package rollout

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"uuid"

	"hearth/engine/hot"
	"hearth/engine/plan"
	"hearth/engine/resource"
	"hearth/engine/tree"
)

// handleKey is the entry of resource_data in which hearth keeps what it needs to find a resource again.
const handleKey = "hearth"

type exported struct {
	resource.Handle

	Token string `json:"token"`
}

// Export describes a stack in Heat's format for export, abandon and adopt. Secrets keep their marks.
func Export(t *tree.Tree, s *tree.Stack) *hot.Map {
	resources := hot.NewMap()
	for _, r := range t.Listing(s) {
		if nested := t.Stack(r.Nested); nested != nil {
			resources.Set(r.Name, Export(t, nested))
		} else {
			resources.Set(r.Name, exportResource(t, r))
		}
	}
	revision := t.Revision(s.Revision)
	files := hot.NewMap()
	if s.Parent == "" {
		for name, text := range revision.Source.Files {
			files.Set(name, hot.Secret{Value: text})
		}
	}
	var template, tags any = hot.NewMap(), nil
	if s.Group == nil {
		if scope, err := t.Scope(s); err == nil {
			template = scope.Template.Raw
		}
	}
	if len(revision.Options.Tags) > 0 {
		tags = hot.ValueOf(revision.Options.Tags)
	}
	project := t.Root().Root.Project
	return hot.NewMap(
		"name", s.Name, "id", s.ID, "action", string(s.Action), "status", string(s.State), "template", template,
		"environment", hot.Secret{Value: t.Env(s).Value()}, "files", files, "resources", resources,
		"project_id", project, "stack_user_project_id", project, "tags", tags,
	)
}

func exportResource(t *tree.Tree, r *tree.Resource) *hot.Map {
	data := hot.NewMap()
	if r.Token != "" {
		handle, _ := json.Marshal(exported{r.Handle, r.Token}) // it has been stored in this form
		data.Set(handleKey, hot.Secret{Value: string(handle)})
	}
	var id any
	if r.ID != "" {
		id = r.ID
	}
	metadata := t.Metadata(r)
	if metadata == nil {
		metadata = hot.NewMap()
	}
	return hot.NewMap(
		"name", r.Name, "type", r.Type, "action", string(r.Action), "status", string(r.State),
		"resource_id", id, "resource_data", data, "metadata", metadata,
	)
}

// adoptees gives the resources of a stack's description. It is never nil.
func adoptees(stack *hot.Map) *hot.Map {
	if resources, _ := stack.Get("resources").(*hot.Map); resources != nil {
		return resources
	}
	return hot.NewMap()
}

// Tokens lists the tokens that a description would take over, at any depth.
func Tokens(stack *hot.Map) (tokens []string, err error) {
	for name, value := range adoptees(stack).All() {
		entry, _ := value.(*hot.Map)
		handle, err := readHandle(entry)
		if err != nil {
			return nil, fmt.Errorf("resource %s: %w", name, err)
		}
		inside, err := Tokens(entry)
		if err != nil {
			return nil, err
		}
		if tokens = append(tokens, inside...); handle != nil {
			tokens = append(tokens, handle.Token)
		}
	}
	return tokens, nil
}

// readHandle gives nil for a resource that another program exported.
func readHandle(entry *hot.Map) (handle *exported, err error) {
	text, ours := hot.Select(entry, []any{"resource_data", handleKey}).(string)
	if !ours {
		return handle, nil
	}
	if json.Unmarshal([]byte(text), &handle) == nil && handle != nil {
		if id, err := uuid.Parse(handle.Token); err == nil && id.String() == handle.Token {
			return handle, nil
		}
	}
	return nil, errors.New("its resource_data is not as hearth exported it")
}

// takeOver fills a new record from the description of an existing resource, and gives the step that finds it.
func (j job) takeOver(r *tree.Resource, kind *resource.Type) (resource.Step, error) {
	entry, described := j.adopt.Get(r.Name).(*hot.Map)
	if !described {
		return nil, errors.New("the adopt data does not describe it")
	}
	handle, err := readHandle(entry)
	if handle != nil {
		r.Handle, r.Token = handle.Handle, handle.Token
		return kind.Restore, nil
	}
	r.ID, _ = entry.Get("resource_id").(string)
	data, _ := entry.Get("resource_data").(*hot.Map)
	r.Data = data.With(resource.FromHeat, entry.Get("metadata"))
	if err == nil && r.ID == "" && kind.Outside && !kind.NoID {
		err = errors.New("the adopt data gives it no resource_id")
	}
	if kind.Adopt == nil && !kind.Outside {
		return kind.Create, err // it lives in the store alone, so there is nothing to find
	}
	return kind.Adopt, err
}

// adoptMembers gives a group the size and the names of the one described, and the batch that takes them over.
func adoptMembers(g *tree.Group, members *hot.Map) []tree.Batch {
	batch := plan.NewBatch()
	batch.Create = slices.Clone(members.Keys())
	g.Size, batch.Peak = len(batch.Create), len(batch.Create)
	g.Seed = uuid.New().String() // the names taken over may have come from the seed that this group would have
	if g.Spec.Indexed {
		for index, held := 0, 0; held < g.Size && index < 2*g.Size+1000; index++ {
			if name := strconv.Itoa(index); members.Has(name) {
				held++
			} else if !slices.Contains(g.Removed, name) {
				g.ByHand = append(g.ByHand, name)
			}
		}
	}
	if g.Size == 0 {
		return nil
	}
	return []tree.Batch{batch}
}

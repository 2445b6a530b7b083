package ui

import (
	"cmp"
	"context"
	"slices"

	"hearth/engine"
	"hearth/engine/access"
	"hearth/engine/hot"
	"hearth/engine/tree"
	"hearth/views"
	"hearth/views/diff"
	"hearth/views/picture"
)

const (
	operationsListed = 100
	// groupsDrawn bounds the pictures of one plan or operation.
	groupsDrawn = 12
)

func (u *UI) operations(ctx context.Context, s engine.Stack) ([]tree.Operation, error) {
	records, err := u.engine.Operations(ctx, s, operationsListed, false)
	operations := make([]tree.Operation, len(records))
	for i, record := range records {
		operations[i] = record.Operation
	}
	return operations, err
}

func (u *UI) history(ctx context.Context, v stackVisit) (part section, err error) {
	h := views.History{Operation: v.number("operation")}
	if h.Operations, err = u.operations(ctx, v.root); err != nil {
		return part, err
	}
	if h.Revisions, err = u.engine.Revisions(ctx, v.root); err != nil {
		return part, err
	}
	if h.Operation != 0 {
		h.Carried, err = u.carried(ctx, v.root, h.Operations, h.Operation)
	} else if len(h.Revisions) > 1 {
		h.From, h.To = cmp.Or(v.number("from"), h.Revisions[1].Number), cmp.Or(v.number("to"), h.Revisions[0].Number)
		h.Comparison, err = u.compareRevisions(ctx, v, h.From, h.To)
	}
	return section{tab: "history", title: "History", body: views.HistoryPage(v.view, h)}, err
}

func (u *UI) carried(ctx context.Context, s engine.Stack, listed []tree.Operation, number int) ([]views.Carried, error) {
	at := slices.IndexFunc(listed, func(op tree.Operation) bool { return op.Number == number })
	if at < 0 {
		return nil, nil
	}
	records, err := u.engine.Operations(ctx, s, at+1, true)
	var drawn []views.Carried
	for _, record := range records {
		for _, group := range record.Groups {
			if record.Number == number && len(group.Batches) > 0 && len(drawn) < groupsDrawn {
				drawn = append(drawn, views.Carried{Path: group.Path, Picture: picture.Draw(group.Batches, nil, 0)})
			}
		}
	}
	return drawn, err
}

func (u *UI) compareRevisions(ctx context.Context, v stackVisit, from, to int) (*views.Comparison, error) {
	before, err := u.engine.Revision(ctx, v.root, from)
	if err != nil {
		return nil, err
	}
	after, err := u.engine.Revision(ctx, v.root, to)
	if err != nil {
		return nil, err
	}
	c := compare(versionOf(before), versionOf(after))
	if c.Closed = !v.who.Can(access.Admin); c.Closed {
		for i := range c.Files {
			c.Files[i].Lines = nil
		}
	}
	return &c, nil
}

// A version is all that a user gives for a stack: a revision, or a draft that may become one.
type version struct {
	hot.Source
	tree.Options
}

func versionOf(r *tree.Revision) version { return version{engine.Given(r), r.Options} }

func compare(before, after version) views.Comparison {
	oldTexts, oldSettings := before.outline()
	texts, settings := after.outline()
	return views.Comparison{Files: diff.Files(oldTexts, texts), Settings: diff.Values("", oldSettings, settings)}
}

// outline gives a version's files as the editor shows them, and the rest as one value with its secrets marked.
func (v version) outline() (map[string]string, *hot.Map) {
	files := filesOf(v.Source)
	texts, parameters := map[string]string{}, hot.NewMap()
	var environments []any
	for _, f := range files {
		if texts[files.label(f.Name)] = f.Text; f.Role == roleEnvironmentFile {
			environments = append(environments, files.label(f.Name))
		}
	}
	hidden := hiddenIn(v.Source)
	for name, value := range v.Parameters.All() {
		if value = parameterText(value); hidden(name) {
			value = hot.Secret{Value: value}
		}
		parameters.Set(name, value)
	}
	return texts, hot.NewMap(
		"parameters", parameters, "environments", append([]any{}, environments...), "roll back on failure", v.Rollback,
		"timeout in minutes", int64(v.Timeout().Minutes()), "tags", hot.ValueOf(v.Tags),
	)
}

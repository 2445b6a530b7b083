package heatapi

import (
	"cmp"
	"encoding/json/jsontext"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"hearth/engine"
	"hearth/engine/hot"
	"hearth/engine/tree"
)

// requestKeys are the keys of a create's or an update's body.
var requestKeys = strings.Fields(`stack_name template template_url parameters environment environment_files files
	files_container timeout_mins disable_rollback tags adopt_stack_data clear_parameters converge
	template_name rehearsal revision restart force`)

// request reads what every create, update and validate has. old holds the options that stay unless given.
func (c *call) request(b *body, old tree.Options) (engine.Request, error) {
	// Clients send keys that Heat ignores, so only a likely slip is refused: a misspelt "rehearsal" must not make real servers.
	for _, key := range b.keys() {
		if hint := hot.DidYouMean(key, requestKeys); hint != "" && !slices.Contains(requestKeys, key) {
			b.fail("unknown key %q%s", key, hint)
		}
	}
	if b.text("files_container") != "" {
		return engine.Request{}, notSupported("files_container is not supported; send the files in the request")
	}
	if b.flag("converge", false) {
		return engine.Request{}, notSupported("converge is not supported; run a check, and then an update replaces what has failed")
	}
	r := engine.Request{
		Project: c.who.Project, Actor: c.who.Name, Plan: c.query.Get("plan"),
		Source: b.source(), Options: b.options(old), Force: b.flag("force", false), Rehearsal: b.rehearsal(),
	}
	if c.query.Has("plan") && r.Plan == "" {
		b.fail("plan is empty; give the id from a preview, or leave it out")
	}
	address := b.text("template_url")
	if b.err != nil || address == "" || b.has("template") {
		return r, b.err
	}
	var err error
	r.Source.Name = address
	r.Source.Template, err = c.engine.Fetch(c.Request().Context(), address)
	return r, err
}

func (b *body) source() hot.Source {
	source := hot.Source{
		Name: b.text("template_name"), Template: b.document("template", b.fields["template"]),
		Environment: b.document("environment", b.fields["environment"]), EnvironmentFiles: b.list("environment_files"),
		Parameters: b.values("parameters"), Files: map[string]string{},
	}
	if source.Environment == "{}" {
		source.Environment = ""
	}
	if b.has("files") {
		for name, value := range b.object("files", b.fields["files"], maxFiles) {
			source.Files[name] = b.document("the file "+name, value)
		}
	}
	size := 0
	for _, name := range source.EnvironmentFiles {
		size += len(source.Files[name])
	}
	if size > hot.MaxFileSize || len(source.EnvironmentFiles) > maxEnvironments {
		b.exceed("environment_files passes the limit of %d files, or of %d MiB in all", maxEnvironments, hot.MaxFileSize>>20)
	}
	return source
}

func (b *body) options(old tree.Options) tree.Options {
	const maxTagLength = 80
	options := tree.Options{
		TimeoutMinutes: cmp.Or(b.count("timeout_mins", 0), old.TimeoutMinutes),
		Rollback:       !b.flag("disable_rollback", !old.Rollback), Tags: old.Tags,
	}
	if b.fields["tags"].Kind() == '"' {
		options.Tags = splitTags(b.text("tags"))
	} else if b.has("tags") {
		options.Tags = b.list("tags")
	}
	if len(options.Tags) > maxTags {
		b.exceed("a stack has at most %d tags", maxTags)
	}
	for _, tag := range options.Tags {
		if utf8.RuneCountInString(tag) > maxTagLength || strings.Contains(tag, ",") {
			b.fail("a tag has at most %d characters, and no comma", maxTagLength)
		}
	}
	return options
}

func splitTags(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

func (b *body) rehearsal() *tree.Rehearsal {
	const shape = "true, or an object with any of seconds, fail and max_pause"
	var settings tree.Rehearsal
	if b.fields["rehearsal"].Kind() == '{' {
		if b.decode("rehearsal", shape, &settings); settings.Of != nil {
			b.fail("rehearsal must be %s", shape)
		}
	} else if !b.flag("rehearsal", false) {
		return nil
	}
	return &settings
}

// createRequest reads the body of a create, an adopt or their preview.
func (c *call) createRequest() (r engine.Request, err error) {
	b, err := c.body()
	if err != nil {
		return r, err
	}
	for _, key := range []string{"revision", "restart"} {
		if b.has(key) {
			b.fail("%s is for updates only", key)
		}
	}
	name, adopt := b.text("stack_name"), b.document("adopt_stack_data", b.fields["adopt_stack_data"])
	if name == "" {
		b.fail("stack_name is required")
	}
	if r, err = c.request(b, tree.Options{}); err != nil {
		return r, err
	}
	r.Name = name
	if adopt != "" {
		return adoption(r, adopt)
	}
	return r, needTemplate(r)
}

func needTemplate(r engine.Request) error {
	if r.Source.Template == "" {
		return badRequest("template or template_url is required")
	}
	return nil
}

// adoption takes the template from exported data, and lays the rest of the request over the data's own.
func adoption(r engine.Request, text string) (engine.Request, error) {
	value, problems := hot.ParseYAML("adopt_stack_data", text)
	err := problems.Err()
	if err != nil {
		return r, err
	}
	r.Adopt, _ = value.(*hot.Map)
	if r.Adopt.Get("template") == nil {
		return r, badRequest("adopt_stack_data must be what an export or an abandon gave, with its template")
	}
	environment, _ := r.Adopt.Get("environment").(*hot.Map)
	parameters, _ := environment.Get("parameters").(*hot.Map)
	data := &body{fields: map[string]jsontext.Value{
		"template": plain(r.Adopt.Get("template")), "files": plain(r.Adopt.Get("files")),
		"environment": plain(environment.Without("parameters")), "parameters": plain(parameters),
	}}
	r.Source.Template = ""
	r.Source, err = patched(data.source(), r.Source, nil)
	return r, cmp.Or(data.err, err)
}

// updateRequest makes an update of the path's stack from a body. A PUT gives everything anew; a PATCH,
// and anything that names a revision or a restart, gives what differs.
func (c *call) updateRequest(b *body) (r engine.Request, err error) {
	if err := c.needLiveRoot(); err != nil {
		return r, err
	}
	current := c.stack.Tree.Current().Revision
	start, options := current, current.Options
	if b.has("revision") {
		if start, err = c.engine.Revision(c.Request().Context(), c.stack, b.count("revision", 0)); err != nil {
			return r, cmp.Or(b.err, err)
		}
	}
	whole := c.Request().Method == http.MethodPut && !b.has("revision") && !b.has("restart")
	if whole {
		options.Tags = nil
	}
	cleared, renew := b.list("clear_parameters"), b.renew()
	if r, err = c.request(b, options); err != nil {
		return r, err
	}
	r.Stack, r.Name, r.Renew = c.stack.ID, c.stack.Name, renew
	if whole {
		return r, needTemplate(r)
	}
	r.Base = current.Number
	r.Source, err = patched(engine.Given(start), r.Source, cleared)
	return r, err
}

func (b *body) renew() *tree.Renew {
	if !b.has("restart") {
		return nil
	}
	var restart struct {
		Group   string   `json:"group"`
		Members []string `json:"members"`
	}
	b.decode("restart", `an object with a group's path in "group", and optionally "members"`, &restart)
	return &tree.Renew{Group: restart.Group, Members: restart.Members}
}

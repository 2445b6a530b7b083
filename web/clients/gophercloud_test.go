package clients

import (
	"net/http"
	"slices"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/apiversions"
	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/buildinfo"
	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/resourcetypes"
	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/stackevents"
	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/stackresources"
	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/stacks"
	"github.com/gophercloud/gophercloud/v2/openstack/orchestration/v1/stacktemplates"

	"hearth/engine/hot"
	"hearth/web/webtest"
)

func startGophercloud(t *testing.T) (*webtest.Server, *gophercloud.ServiceClient) {
	t.Helper()
	t.Parallel()
	s := webtest.Start(t)
	return s, &gophercloud.ServiceClient{ProviderClient: &gophercloud.ProviderClient{TokenID: webtest.Token}, Endpoint: s.Endpoint + "/"}
}

// fromDisk has gophercloud read the template and the file that it names.
func fromDisk() *stacks.Template { return &stacks.Template{URL: "testdata/stack.yaml"} }

func TestGophercloudDescribesTheServer(t *testing.T) {
	_, client := startGophercloud(t)
	ctx := t.Context()
	versions := must(apiversions.ExtractAPIVersions(must(apiversions.ListVersions(client).AllPages(ctx))(t)))(t)
	equal(t, "version", versions[0].ID, "v1.0")
	contains(t, must(buildinfo.Get(ctx, client).Extract())(t).Engine.Revision, "hearth")

	types := must(resourcetypes.List(ctx, client, resourcetypes.ListOpts{NameRegex: "OS::Heat::Value", WithDescription: true}).Extract())(t)
	equal(t, "types", len(types), 1)
	names := must(stackresources.ExtractResourceTypes(must(stackresources.ListTypes(client).AllPages(ctx))(t)))(t)
	equal(t, "has groups", slices.Contains(names, "OS::Heat::ResourceGroup"), true)
	for _, name := range names {
		equal(t, "schema", must(resourcetypes.GetSchema(ctx, client, name).Extract())(t).ResourceType, name)
		equal(t, "schema", must(stackresources.Schema(ctx, client, name).Extract())(t).ResourceType, name)
		contains(t, string(must(stackresources.Template(ctx, client, name).Extract())(t)), name)
	}
	template := must(resourcetypes.GenerateTemplate(ctx, client, "OS::Heat::RandomString", resourcetypes.GenerateTemplateOpts{}).Extract())(t)
	validated := must(stacktemplates.Validate(ctx, client, stacktemplates.ValidateOpts{Template: string(hot.JSON(hot.ValueOf(template)))}).Extract())(t)
	equal(t, "has length", validated.Parameters["length"] != nil, true)
}

func TestGophercloudRunsAStack(t *testing.T) {
	s, client := startGophercloud(t)
	ctx := t.Context()
	equal(t, "previewed", len(must(stacks.Preview(ctx, client, stacks.PreviewOpts{Name: "shop", Timeout: 5, TemplateOpts: fromDisk()}).Extract())(t).Resources), 4)
	id := must(stacks.Create(ctx, client, stacks.CreateOpts{
		Name: "shop", TemplateOpts: fromDisk(), EnvironmentOpts: &stacks.Environment{URL: "testdata/environment.yaml"}, Tags: []string{"blue"}, Timeout: 5,
	}).Extract())(t).ID
	path := "/stacks/shop/" + id
	s.Await(path, "CREATE_COMPLETE")
	listed := must(stacks.ExtractStacks(must(stacks.List(client, stacks.ListOpts{Tags: "blue", SortKey: stacks.SortName}).AllPages(ctx))(t)))(t)
	equal(t, "listed", listed[0].ID, id)
	equal(t, "hidden", must(stacks.Find(ctx, client, "shop").Extract())(t).Parameters["password"], hot.Masked)
	contains(t, string(must(stacktemplates.Get(ctx, client, "shop", id).Extract())(t)), "rolling_update")
	readResourcesAndEvents(t, client, id)

	must(0, stacks.Update(ctx, client, "shop", id, stacks.UpdateOpts{TemplateOpts: fromDisk(), Parameters: map[string]any{"release": "v2"}}).ExtractErr())(t)
	s.Await(path, "UPDATE_COMPLETE")
	must(0, stackresources.MarkUnhealthy(ctx, client, "shop", id, "single", stackresources.MarkUnhealthyOpts{MarkUnhealthy: true}).ExtractErr())(t)
	must(0, stacks.UpdatePatch(ctx, client, "shop", id, stacks.UpdateOpts{Parameters: map[string]any{"zones": []string{"c"}}}).ExtractErr())(t)
	s.Await(path, "UPDATE_COMPLETE")
	shown := must(stacks.Get(ctx, client, "shop", id).Extract())(t)
	equal(t, "after a PATCH", shown.Parameters["release"]+" "+shown.Parameters["zones"], "v2 c")
	equal(t, "timeout", shown.Timeout, 5)

	abandoned := stacks.Abandon(ctx, client, "shop", id)
	equal(t, "abandoned", len(must(abandoned.Extract())(t).Resources), 4)
	s.Await(path, "DELETE_COMPLETE")
	id = must(stacks.Adopt(ctx, client, stacks.AdoptOpts{Name: "again", TemplateOpts: fromDisk(), AdoptStackData: string(hot.JSON(hot.ValueOf(abandoned.Body)))}).Extract())(t).ID
	s.Await("/stacks/again/"+id, "ADOPT_COMPLETE")
	equal(t, "adopted", hot.Text(s.Output("/stacks/again/"+id, "releases")), "['v2', 'v2']")
	must(0, stacks.Delete(ctx, client, "again", id).ExtractErr())(t)
	s.Await("/stacks/again/"+id, "DELETE_COMPLETE")
	equal(t, "gone", gophercloud.ResponseCodeIs(stacks.Find(ctx, client, "again").Err, http.StatusNotFound), true)
}

func readResourcesAndEvents(t *testing.T, client *gophercloud.ServiceClient, id string) {
	t.Helper()
	ctx := t.Context()
	equal(t, "found", len(must(stackresources.Find(ctx, client, "shop").Extract())(t)), 4)
	pages := must(stackresources.List(client, "shop", id, stackresources.ListOpts{Depth: 2}).AllPages(ctx))(t)
	equal(t, "nested resources", len(must(stackresources.ExtractResources(pages))(t)), 4+3+2)
	equal[any](t, "attribute", must(stackresources.Get(ctx, client, "shop", id, "single").Extract())(t).Attributes["output"], "v1")
	equal(t, "metadata", must(stackresources.Metadata(ctx, client, "shop", id, "single").Extract())(t)["role"], "primary")

	all := must(stackevents.Find(ctx, client, "shop").Extract())(t)
	pages = must(stackevents.List(client, "shop", id, stackevents.ListOpts{Limit: 3}).AllPages(ctx))(t)
	equal(t, "events, three at a time", len(must(stackevents.ExtractEvents(pages))(t)), len(all))
	pages = must(stackevents.ListResourceEvents(client, "shop", id, "single", nil).AllPages(ctx))(t)
	last := must(stackevents.ExtractResourceEvents(pages))(t)[0]
	event := must(stackevents.Get(ctx, client, "shop", id, "single", last.ID).Extract())(t)
	equal(t, "event", event.ResourceStatus, "CREATE_COMPLETE")
	equal[any](t, "its properties", event.ResourceProperties["value"], "v1")
}

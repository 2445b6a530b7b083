package browser_test

import (
	"net/http"

	"hearth/web/webtest"
)

// pool is a group of stand-ins, for tests that need no real process.
const pool = `heat_template_version: 2021-04-16
parameters:
  version: {type: string, default: v1}
  size: {type: number, default: 4}
  fail: {type: boolean, default: false}
  approve: {type: string, default: none}
resources:
  pool:
    type: OS::Heat::ResourceGroup
    metadata:
      hearth: {approve: {get_param: approve}}
    update_policy:
      rolling_update: {max_batch_size: 2, min_in_service: 2, pause_time: 0}  # keep half
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Heat::TestResource
        properties:
          value: {get_param: version}
          fail: {get_param: fail}
outputs:
  values: {value: {get_attr: [pool, output]}}
`

// patch starts an update that changes only parameters, as someone at a shell would.
func patch(server *webtest.Server, stack string, parameters webtest.Body) {
	server.Must(http.MethodPatch, stack, webtest.Body{"parameters": parameters})
}

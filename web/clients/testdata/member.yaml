heat_template_version: 2018-08-31
description: One member
parameters:
  release: {type: string}
resources:
  server:
    type: OS::Heat::TestResource
    properties: {value: {get_param: release}, update_replace: true}
outputs:
  release: {value: {get_attr: [server, output]}}

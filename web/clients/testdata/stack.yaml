heat_template_version: 2018-08-31
description: Groups and nested templates
parameter_groups:
  - {label: Release, parameters: [release]}
parameters:
  release:
    type: string
    default: v1
    label: Release
    description: What the members hold.
    tags: [rolling]
    constraints:
      - {length: {min: 1, max: 8}, description: Keep it short.}
      - allowed_pattern: "[a-z0-9]+"
  password: {type: string, hidden: true, default: unset}
  delay: {type: number, default: 0, constraints: [{range: {min: -1, max: 9}}]}
  fail: {type: boolean, default: false}
  zones: {type: comma_delimited_list, default: [a, b]}
  limits: {type: json, default: {cpu: [1, true]}}
resources:
  pair:
    type: OS::Heat::ResourceGroup
    update_policy: {rolling_update: {max_batch_size: 1, min_in_service: 1}}
    properties:
      count: 2
      resource_def: {type: member.yaml, properties: {release: {get_param: release}}}
  pool:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 4
      resource: {type: OS::Heat::TestResource, properties: {value: {get_param: release}}}
  grow:
    type: OS::Heat::ScalingPolicy
    properties: {auto_scaling_group_id: {get_resource: pool}, adjustment_type: change_in_capacity, scaling_adjustment: 1}
  single:
    type: OS::Heat::TestResource
    depends_on: pair
    metadata: {role: primary}
    properties:
      value: {get_param: release}
      fail: {get_param: fail}
      action_wait_secs: {update: {get_param: delay}}
outputs:
  releases: {description: Each member's release., value: {get_attr: [pair, release]}}
  size: {value: {get_attr: [pool, current_size]}}

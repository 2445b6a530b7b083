heat_template_version: 2021-04-16

description: |
  Numbered members
  A ResourceGroup whose members are a nested template and know their index.
  They are created two at a time, each after a short random delay.

parameters:
  version:
    type: string
    default: v1
  count:
    type: number
    default: 4
  remove:
    type: comma_delimited_list
    description: Indices to remove. They are never used again.
    default: ""

resources:
  lb:
    type: Hearth::LoadBalancer

  shards:
    type: OS::Heat::ResourceGroup
    update_policy:
      batch_create: {max_batch_size: 2}
      rolling_update: {max_batch_size: 2, min_in_service: 3, pause_time: 1}
    properties:
      count: {get_param: count}
      removal_policies:
        - resource_list: {get_param: remove}
      resource_def:
        type: shard.yaml
        properties:
          index: "%index%"
          version: {get_param: version}
          balancer: {get_resource: lb}

outputs:
  url:
    value: {get_attr: [lb, url]}
  addresses:
    description: Each member's address, by index.
    value: {get_attr: [shards, attributes, address]}

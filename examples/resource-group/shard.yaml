heat_template_version: 2021-04-16

description: One member of the group.

parameters:
  index: {type: string}
  version: {type: string}
  balancer: {type: string}

resources:
  stagger:
    type: OS::Heat::Delay
    properties: {max_jitter: 0.5}

  server:
    type: Hearth::Process
    depends_on: stagger
    properties:
      command: ["${HEARTH}", demo]
      env:
        SHARD: {get_param: index}
        VERSION: {get_param: version}
      health_check: {path: /healthz}
      load_balancer: {get_param: balancer}

outputs:
  address:
    value: {get_attr: [server, address]}

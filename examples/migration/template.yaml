heat_template_version: 2021-04-16

description: |
  Migration before a roll
  A command runs once for each version, and the servers roll only if it
  succeeds. Try the version "broken".

parameters:
  version:
    type: string
    default: v1

resources:
  lb:
    type: Hearth::LoadBalancer

  migrate:
    type: Hearth::Command
    properties:
      command: [sh, -c, {get_file: migrate.sh}]
      env:
        VERSION: {get_param: version}
      timeout: 60

  web:
    type: OS::Heat::AutoScalingGroup
    depends_on: migrate
    properties:
      min_size: 2
      max_size: 6
      rolling_updates: {max_batch_size: 1, min_in_service: 2}
      resource:
        type: Hearth::Process
        properties:
          command: ["${HEARTH}", demo]
          env:
            VERSION: {get_param: version}
          health_check: {path: /healthz}
          load_balancer: {get_resource: lb}

outputs:
  url:
    value: {get_attr: [lb, url]}
  migration:
    description: What the last migration printed.
    value: {get_attr: [migrate, output]}

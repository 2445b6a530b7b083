heat_template_version: 2021-04-16

description: |
  Scaling on a schedule
  Four servers in even minutes and one in odd minutes, so that you can watch
  it happen. Office hours would be "0 8 * * MON-FRI" and "0 19 * * *".

parameters:
  opens:
    type: string
    default: "0-58/2 * * * *"
  closes:
    type: string
    default: "1-59/2 * * * *"
  timezone:
    type: string
    default: Europe/Berlin

resources:
  lb:
    type: Hearth::LoadBalancer

  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 6
      rolling_updates: {max_batch_size: 1, min_in_service: 1}
      resource:
        type: Hearth::Process
        properties:
          command: ["${HEARTH}", demo]
          health_check: {path: /healthz}
          load_balancer: {get_resource: lb}

  day_size:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: exact_capacity
      scaling_adjustment: 4

  night_size:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: exact_capacity
      scaling_adjustment: 1

  morning:
    type: Hearth::Schedule
    properties:
      cron: {get_param: opens}
      timezone: {get_param: timezone}
      policy: {get_resource: day_size}

  evening:
    type: Hearth::Schedule
    properties:
      cron: {get_param: closes}
      timezone: {get_param: timezone}
      policy: {get_resource: night_size}

outputs:
  url:
    value: {get_attr: [lb, url]}

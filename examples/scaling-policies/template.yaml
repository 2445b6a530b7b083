heat_template_version: 2021-04-16

description: |
  Scaling policies and votes
  A policy of each kind, with cooldowns and signed URLs for your monitoring.
  Set busy to true, and the members vote against being scaled in.

parameters:
  busy:
    type: boolean
    default: false

resources:
  lb:
    type: Hearth::LoadBalancer

  web:
    type: OS::Heat::AutoScalingGroup
    metadata:
      hearth: {scale_in: newest}
    properties:
      min_size: 1
      desired_capacity: 2
      max_size: 10
      rolling_updates: {max_batch_size: 2, min_in_service: 1}
      resource:
        type: Hearth::Process
        properties:
          command:
            - "${HEARTH}"
            - demo
            - str_replace: {template: --busy=BUSY, params: {BUSY: {get_param: busy}}}
          health_check: {path: /healthz}
          vote: {path: /vote, timeout: 2}
          load_balancer: {get_resource: lb}

  grow_by_half:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: percent_change_in_capacity
      scaling_adjustment: 50
      min_adjustment_step: 2
      cooldown: 10

  remove_one:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: -1

  back_to_two:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: exact_capacity
      scaling_adjustment: 2

outputs:
  url:
    value: {get_attr: [lb, url]}
  size:
    value: {get_attr: [web, current_size]}
  grow_url:
    description: A POST to this URL signals grow_by_half. It needs no token.
    value: {get_attr: [grow_by_half, alarm_url]}

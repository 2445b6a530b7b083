heat_template_version: 2021-04-16

description: |
  Autoscaling
  A group that follows its traffic. Raise the clients parameter to send it
  load and watch it grow; set it back to 0 and the group shrinks.

parameters:
  clients:
    type: number
    description: Simulated clients, each sending 40 requests a second.
    default: 0
    constraints:
      - range: {min: 0, max: 10}
  period:
    type: number
    description: Seconds that each of the alarms' measurements covers.
    default: 2

resources:
  lb:
    type: Hearth::LoadBalancer

  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      max_size: 5
      rolling_updates: {max_batch_size: 1, min_in_service: 1}
      resource:
        type: Hearth::Process
        properties:
          command: ["${HEARTH}", demo]
          health_check: {path: /healthz}
          load_balancer: {get_resource: lb}

  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1

  shrink:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: -1

  # The thresholds are requests a second for each member. Keep them well
  # apart, or the member that one alarm adds sets off the other.
  busy:
    type: Hearth::Alarm
    properties:
      group: {get_resource: web}
      metric: requests
      comparison: above
      threshold: 20
      period: {get_param: period}
      periods: 2
      policy: {get_resource: grow}

  idle:
    type: Hearth::Alarm
    properties:
      group: {get_resource: web}
      metric: requests
      comparison: below
      threshold: 5
      period: {get_param: period}
      periods: 3
      policy: {get_resource: shrink}

  load:
    type: OS::Heat::ResourceGroup
    depends_on: web
    properties:
      count: {get_param: clients}
      resource_def:
        type: Hearth::Process
        properties:
          command: ["${HEARTH}", demo, --visit, {get_attr: [lb, url]}, --rate, 40]

outputs:
  url:
    description: Any load on this URL counts, such as that of wrk.
    value: {get_attr: [lb, url]}

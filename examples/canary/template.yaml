heat_template_version: 2021-04-16

description: |
  Canary with a guard
  A roll that waits for your approval after its first member. Set error_rate
  to 0.5 and the guard rolls the bad version back by itself.

parameters:
  version:
    type: string
    default: v1
  error_rate:
    type: number
    description: The share of requests that this version answers with 500. It still passes its health check.
    default: 0
    constraints:
      - range: {min: 0, max: 1}

resources:
  lb:
    type: Hearth::LoadBalancer

  web:
    type: OS::Heat::AutoScalingGroup
    metadata:
      hearth:
        approve: first
        guard: {max_error_rate: 0.05, watch: 3}
    properties:
      min_size: 3
      max_size: 8
      rolling_updates: {max_batch_size: 1, min_in_service: 3}
      resource:
        type: Hearth::Process
        properties:
          command: ["${HEARTH}", demo, --error-rate, {get_param: error_rate}]
          env:
            VERSION: {get_param: version}
          health_check: {path: /healthz}
          load_balancer: {get_resource: lb}

  # The guard judges by real traffic, so this stands in for your users.
  visitor:
    type: Hearth::Process
    depends_on: web
    properties:
      command: ["${HEARTH}", demo, --visit, {get_attr: [lb, url]}, --rate, 50]

outputs:
  url:
    value: {get_attr: [lb, url]}

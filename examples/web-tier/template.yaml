heat_template_version: 2021-04-16

description: |
  Web tier
  Four web servers behind a load balancer. Change the version, preview the
  batches, and watch them roll without a dropped request.

parameters:
  version:
    type: string
    description: What the servers say they are. Change it to roll them.
    default: v1

resources:
  lb:
    type: Hearth::LoadBalancer
    properties:
      listen: "127.0.0.1:0"  # 0 picks a free port

  web:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 2
      desired_capacity: 4
      max_size: 12
      rolling_updates:
        max_batch_size: 2
        min_in_service: 2
        pause_time: 2
      resource:
        type: Hearth::Process
        properties:
          # A small web server that is built into hearth. Put your own here.
          command: ["${HEARTH}", demo]
          env:
            VERSION: {get_param: version}
          health_check: {path: /healthz}
          load_balancer: {get_resource: lb}

outputs:
  url:
    description: Open this to see which server answers.
    value: {get_attr: [lb, url]}

heat_template_version: 2021-04-16

parameters:
  version: {type: string, default: v1}
  size: {type: number, default: 4}
  floor: {type: number, default: 3}
  pause: {type: number, default: 0}
  command: {type: json, default: ["${HEARTH}", demo]}
  health: {type: string, default: /healthz}
  settings: {type: json, default: {}}
  runs: {type: string}

resources:
  lb:
    type: Hearth::LoadBalancer

  web:
    type: OS::Heat::AutoScalingGroup
    metadata:
      hearth: {get_param: settings}
    properties:
      min_size: 3
      desired_capacity: {get_param: size}
      max_size: 12
      rolling_updates:
        max_batch_size: 2
        min_in_service: {get_param: floor}
        pause_time: {get_param: pause}
      resource:
        type: Hearth::Process
        properties:
          command: {get_param: command}
          env: {VERSION: {get_param: version}}
          health_check: {path: {get_param: health}}
          load_balancer: {get_resource: lb}

  # Notes each of its runs. It fails for the version "rejected", after the group has rolled.
  accept:
    type: Hearth::Command
    depends_on: web
    properties:
      command: [sh, -c, 'echo $HEARTH_ID >> "$RUNS"; sleep 0.02; test $VERSION != rejected']
      env: {VERSION: {get_param: version}, RUNS: {get_param: runs}}

outputs:
  url: {value: {get_attr: [lb, url]}}

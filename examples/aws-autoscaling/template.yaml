heat_template_version: 2021-04-16

description: |
  AWS-style autoscaling
  An AutoScalingGroup with its launch configuration, policies and elastic
  load balancer. The environment maps each instance to a local process.

parameters:
  version:
    type: string
    description: The instances' image. Change it to roll them.
    default: v1
  port:
    type: number
    description: The balancer's port.
    default: 8090

resources:
  lb:
    type: AWS::ElasticLoadBalancing::LoadBalancer
    properties:
      AvailabilityZones: [local]
      Listeners:
        - {LoadBalancerPort: {get_param: port}, InstancePort: 80, Protocol: HTTP}
      HealthCheck:
        Target: HTTP:80/healthz
        Interval: 5
        Timeout: 3
        HealthyThreshold: 2
        UnhealthyThreshold: 2

  config:
    type: AWS::AutoScaling::LaunchConfiguration
    properties:
      ImageId: {get_param: version}
      InstanceType: small

  web:
    type: AWS::AutoScaling::AutoScalingGroup
    update_policy:
      AutoScalingRollingUpdate: {MinInstancesInService: 2, MaxBatchSize: 2, PauseTime: PT1S}
    properties:
      AvailabilityZones: [local]
      LaunchConfigurationName: {get_resource: config}
      MinSize: 2
      DesiredCapacity: 3
      MaxSize: 6
      LoadBalancerNames: [{get_resource: lb}]

  grow:
    type: AWS::AutoScaling::ScalingPolicy
    properties:
      AutoScalingGroupName: {get_resource: web}
      AdjustmentType: ChangeInCapacity
      ScalingAdjustment: 1
      Cooldown: 5

  shrink:
    type: AWS::AutoScaling::ScalingPolicy
    properties:
      AutoScalingGroupName: {get_resource: web}
      AdjustmentType: ChangeInCapacity
      ScalingAdjustment: -1
      Cooldown: 5

outputs:
  url:
    value:
      str_replace:
        template: http://HOST:PORT
        params: {HOST: {get_attr: [lb, DNSName]}, PORT: {get_param: port}}
  grow_url:
    description: A POST to this URL adds an instance. It needs no token.
    value: {get_attr: [grow, AlarmUrl]}

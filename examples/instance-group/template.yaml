heat_template_version: 2021-04-16

description: |
  Instance group
  Heat's fixed-size group of EC2-style instances, behind a balancer. The
  environment maps each instance to a local process.

parameters:
  version:
    type: string
    description: The instances' image. Change it to roll them.
    default: v1
  size:
    type: number
    default: 3
  port:
    type: number
    description: The balancer's port.
    default: 8091

resources:
  lb:
    type: AWS::ElasticLoadBalancing::LoadBalancer
    properties:
      AvailabilityZones: [local]
      Listeners:
        - {LoadBalancerPort: {get_param: port}, InstancePort: 80, Protocol: HTTP}

  config:
    type: AWS::AutoScaling::LaunchConfiguration
    properties:
      ImageId: {get_param: version}
      InstanceType: small

  web:
    type: OS::Heat::InstanceGroup
    update_policy:
      RollingUpdate: {MinInstancesInService: 2, MaxBatchSize: 1, PauseTime: PT1S}
    properties:
      AvailabilityZones: [local]
      LaunchConfigurationName: {get_resource: config}
      Size: {get_param: size}
      LoadBalancerNames: [{get_resource: lb}]

outputs:
  url:
    value:
      str_replace:
        template: http://HOST:PORT
        params: {HOST: {get_attr: [lb, DNSName]}, PORT: {get_param: port}}

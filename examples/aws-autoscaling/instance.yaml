heat_template_version: 2021-04-16

description: Stands in for AWS::EC2::Instance with a local process.

parameters:
  ImageId: {type: string}
  InstanceType: {type: string}
  Tags: {type: comma_delimited_list, default: []}

resources:
  server:
    type: Hearth::Process
    properties:
      command: ["${HEARTH}", demo]
      env:
        VERSION: {get_param: ImageId}
      health_check: {path: /healthz}

outputs:
  # With the process as the instance's id, its traffic is counted for it.
  OS::stack_id: {value: {get_resource: server}}
  # The balancer uses this port in place of the listener's InstancePort.
  port: {value: {get_attr: [server, port]}}
  PrivateIp: {value: 127.0.0.1}
  PublicIp: {value: 127.0.0.1}
  PrivateDnsName: {value: localhost}
  PublicDnsName: {value: localhost}
  AvailabilityZone: {value: local}

heat_template_version: 2021-04-16

description: |
  OpenStack servers
  A group of Nova servers, each with a port that keeps its address when the
  server is replaced. Start hearth with --os-cloud, or create it as a rehearsal.

parameters:
  image:
    type: string
    description: An image of your cloud. A change replaces the servers in batches.
    default: cirros
  flavor:
    type: string
    description: A flavor of your cloud. A change replaces the servers in batches.
    default: m1.tiny
  size:
    type: number
    description: How many servers to run.
    default: 4
  batch_size:
    type: number
    description: How many servers change at once.
    default: 2

resources:
  network:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: 192.168.80.0/24

  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 80, port_range_max: 80}

  servers:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 1
      desired_capacity: {get_param: size}
      max_size: 50
      rolling_updates:
        max_batch_size: {get_param: batch_size}
        min_in_service: 1
      resource:
        type: member.yaml
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          network: {get_resource: network}
          subnet: {get_resource: subnet}
          security_group: {get_resource: firewall}

outputs:
  addresses:
    description: The servers' addresses.
    value: {get_attr: [servers, outputs_list, address]}

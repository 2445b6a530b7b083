heat_template_version: 2021-04-16

description: One server and its port.

parameters:
  image: {type: string}
  flavor: {type: string}
  network: {type: string}
  subnet: {type: string}
  security_group: {type: string}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      fixed_ips:
        - subnet: {get_param: subnet}
      security_groups:
        - {get_param: security_group}

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      # Without these two, a server is rebuilt or resized in place.
      image_update_policy: REPLACE
      flavor_update_policy: REPLACE
      networks:
        - port: {get_resource: port}

outputs:
  address:
    value: {get_attr: [port, fixed_ips, 0, ip_address]}

resource_registry:
  AWS::EC2::Instance: instance.yaml

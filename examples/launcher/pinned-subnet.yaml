# Every node lands in one subnet, in an account with two VPCs:
#
#   vpc-0aaaaaaaaaaaaaaa1   sg-0aaaaaaaaaaaaaaa1   subnet-0aaaaaaaaaaaaaaa1 (us-west-2a)
#                                                  subnet-0aaaaaaaaaaaaaaa2 (us-west-2b)
#   vpc-0bbbbbbbbbbbbbbb1   sg-0bbbbbbbbbbbbbbb1   subnet-0bbbbbbbbbbbbbbb1 (us-west-2a)  <- this one
#                                                  subnet-0bbbbbbbbbbbbbbb2 (us-west-2b)
cluster_name: analytics
max_workers: 4
provider:
  type: aws
  region: us-west-2
  availability_zone: us-west-2a # the subnet's zone
  use_internal_ips: false # true if the subnet hands out no public IPs
head_node_type: head
available_node_types:
  head:
    resources: {CPU: 2}
    node_config:
      InstanceType: m5.large
      SubnetIds: [subnet-0bbbbbbbbbbbbbbb1] # a list; Ray overwrites SubnetId
      SecurityGroupIds: [sg-0bbbbbbbbbbbbbbb1] # the group of that subnet's VPC
  worker:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 4}
    node_config:
      InstanceType: m5.xlarge
      SubnetIds: [subnet-0bbbbbbbbbbbbbbb1]
      SecurityGroupIds: [sg-0bbbbbbbbbbbbbbb1]

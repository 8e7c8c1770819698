# `ray up` overwrites `SubnetId`. To pin a subnet, write `SubnetIds` with a list.
cluster_name: research
max_workers: 4
provider:
  type: aws
  region: us-west-2
auth:
  ssh_user: ubuntu
head_node_type: head
available_node_types:
  head:
    resources: {CPU: 2}
    node_config:
      InstanceType: m5.large
      SubnetId: subnet-0123456789abcdef0
  worker:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 4}
    node_config:
      InstanceType: m5.xlarge
      SubnetIds: [subnet-0123456789abcdef0]

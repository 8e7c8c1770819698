cluster_name: demo
max_workers: 4
provider:
  type: aws
  region: us-west-2
head_node_type: head
available_node_types:
  head:
    resources: {}
    node_config:
      InstanceType: m5.large
  worker:
    min_workers: 0
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: m5.xlarge

# VM cluster files, with what Ray 2.61.0's launcher did with each.
# `cargo xtask conformance launcher --record` writes the verdicts; `account` means that the file does not settle it.
# A heading is: name | the field that is tested for having no effect | verdict.
--- # clean-empty-legacy-fields | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
head_node: {}
worker_nodes: {}
--- # clean-group-without-subnets | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
--- # clean-instance-profiles | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, IamInstanceProfile: {Name: ray-head}}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, IamInstanceProfile: {Arn: 'arn:aws:iam::123456789012:instance-profile/ray-worker'}}}
--- # clean-labels-and-resources | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {CPU: 3, licence: 2}, node_config: {InstanceType: g4dn.xlarge, ImageId: ami-0123456789abcdef0, InstanceMarketOptions: {MarketType: spot}, BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200, VolumeType: gp3}}]}, labels: {market: spot, ray.io/accelerator-type: T4}}
--- # clean-minimal | - | accepted
cluster_name: research
provider: {type: aws, region: us-west-2}
--- # clean-network-interfaces | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, NetworkInterfaces: [{DeviceIndex: 0, SubnetId: subnet-0aaaaaaaaaaaaaaa1, Groups: [sg-0aaaaaaaaaaaaaaa1]}]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, NetworkInterfaces: [{DeviceIndex: 0, SubnetId: subnet-0aaaaaaaaaaaaaaa1, Groups: [sg-0aaaaaaaaaaaaaaa1]}]}}
--- # clean-private-subnet-internal-ips | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, use_internal_ips: true}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa3]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa3]}}
--- # clean-resources-left-out | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {node_config: {InstanceType: m5.large}}
  worker: {min_workers: 0, max_workers: 4, node_config: {InstanceType: m5.xlarge}}
--- # clean-subnet-ids-without-group | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa2]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa2]}}
--- # clean-tags | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: team, Value: search}]}, {ResourceType: volume, Tags: [{Key: team, Value: search}]}]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: team, Value: search}]}, {ResourceType: volume, Tags: [{Key: team, Value: search}]}]}}
--- # clean-two-node-types | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # clean-user-data-with-generated-key | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, UserData: '#!/bin/bash

      mkdir -p /scratch

      '}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, UserData: '#!/bin/bash

      mkdir -p /scratch

      '}}
--- # clean-user-data-without-key-name | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu, ssh_private_key: ~/.ssh/team-key.pem}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, UserData: "#cloud-config\nssh_authorized_keys:\n  - ssh-ed25519 PLACEHOLDER team\n"}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, UserData: "#cloud-config\nssh_authorized_keys:\n  - ssh-ed25519 PLACEHOLDER team\n"}}
--- # docker-without-container-name | docker.container_name | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
docker: {image: 'rayproject/ray:2.61.0'}
--- # head-node-type-left-out | head_node_type | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # head-node-type-unknown | head_node_type | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head-node
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # head-type-docker | available_node_types.head.docker | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}, docker: {worker_image: 'rayproject/ray:2.61.0-gpu'}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
docker: {image: 'rayproject/ray:2.61.0', container_name: ray}
--- # head-type-worker-setup-commands | available_node_types.head.worker_setup_commands | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}, worker_setup_commands: [pip install jupyter]}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # instance-profile-as-string | available_node_types.head.node_config.IamInstanceProfile | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, IamInstanceProfile: ray-head}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # interfaces-with-security-group-ids | available_node_types.worker.node_config.SecurityGroupIds | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, NetworkInterfaces: [{DeviceIndex: 0, SubnetId: subnet-0aaaaaaaaaaaaaaa1, Groups: [sg-0aaaaaaaaaaaaaaa1]}], SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
--- # interfaces-with-subnet-id | available_node_types.worker.node_config.SubnetId | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, NetworkInterfaces: [{DeviceIndex: 0, SubnetId: subnet-0aaaaaaaaaaaaaaa1, Groups: [sg-0aaaaaaaaaaaaaaa1]}], SubnetId: subnet-0aaaaaaaaaaaaaaa1}}
--- # interfaces-with-subnet-ids | available_node_types.worker.node_config.SubnetIds | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, NetworkInterfaces: [{DeviceIndex: 0, SubnetId: subnet-0aaaaaaaaaaaaaaa1, Groups: [sg-0aaaaaaaaaaaaaaa1]}], SubnetIds: [subnet-0aaaaaaaaaaaaaaa1]}}
--- # internal-ips-misspelt-key | provider.use_internal_ip | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, use_internal_ip: true}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # key-name-without-private-key | available_node_types.worker.node_config.KeyName | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, KeyName: team-key}}
--- # key-pair-with-private-key | provider.key_pair | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, key_pair: {key_name: other-key}}
auth: {ssh_user: ubuntu, ssh_private_key: ~/.ssh/team-key.pem}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, KeyName: team-key}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, KeyName: team-key}}
--- # labels-bad-syntax | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}, labels: {gpu model: A100 80GB}}
--- # labels-not-a-string | available_node_types.worker.labels.spot | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}, labels: {spot: true}}
--- # legacy-head-node-alone | head_node | rejected
cluster_name: research
provider: {type: aws, region: us-west-2}
head_node: {InstanceType: m5.large}
--- # legacy-head-node-and-worker-nodes | head_node | rejected
cluster_name: default
min_workers: 0
max_workers: 2
docker: {image: 'rayproject/ray:latest-gpu', container_name: ray_container, pull_before_run: true, run_options: []}
provider: {type: aws, region: eu-west-1, availability_zone: 'eu-west-1a,eu-west-1b', cache_stopped_nodes: false}
auth: {ssh_user: ubuntu}
head_node: {SubnetId: subnet-0aaaaaaaaaaaaaaa1, InstanceType: m5a.large, ImageId: ami-0123456789abcdef0, BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 100}}]}
worker_nodes: {SubnetId: subnet-0aaaaaaaaaaaaaaa1, InstanceType: m5a.large, ImageId: ami-0123456789abcdef0}
--- # legacy-initial-workers | initial_workers | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
initial_workers: 2
--- # legacy-min-workers | min_workers | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
min_workers: 3
--- # min-count | available_node_types.worker.node_config.MinCount | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, MinCount: 3}}
--- # min-workers-above-cluster-max | max_workers | rejected
cluster_name: research
max_workers: 3
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 4, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # min-workers-above-type-max | available_node_types.worker.min_workers | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 5, max_workers: 3, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # min-workers-negative | available_node_types.worker.min_workers | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: -1, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # misspelt-key-on-head | available_node_types.head.node_config.BlockDeviceMapping | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, BlockDeviceMapping: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # misspelt-key-on-worker | available_node_types.worker.node_config.SubnetID | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetID: subnet-0aaaaaaaaaaaaaaa1}}
--- # misspelt-nested-key | available_node_types.worker.node_config.InstanceMarketOptions.Markettype | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, InstanceMarketOptions: {Markettype: spot}}}
--- # provider-security-group-unused | provider.security_group | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, security_group: {GroupName: ray-research, IpPermissions: [{IpProtocol: tcp, FromPort: 8265, ToPort: 8265, IpRanges: [{CidrIp: 10.0.0.0/8}]}]}}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
--- # region-left-out | provider.region | rejected
cluster_name: research
max_workers: 8
provider: {type: aws}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # resources-fraction | available_node_types.worker.resources.CPU | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {CPU: 0.5}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # resources-memory-with-unit | available_node_types.worker.resources.memory | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {memory: 8Gi}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # security-group-ids-in-two-vpcs | available_node_types.worker.node_config.SecurityGroupIds | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0bbbbbbbbbbbbbbb1]}}
--- # security-group-ids-on-head-only | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # security-group-ids-unknown | available_node_types.worker.node_config.SecurityGroupIds | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0ccccccccccccccc1]}}
--- # security-groups-by-name | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroups: [research]}}
--- # setup-commands-replaced-by-node-type | setup_commands | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}, worker_setup_commands: [pip install torch]}
setup_commands: [pip install pandas]
--- # subnet-id-and-subnet-ids | available_node_types.worker.node_config.SubnetId | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa1]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa1], SubnetId: subnet-0aaaaaaaaaaaaaaa2}}
--- # subnet-id-on-head | available_node_types.head.node_config.SubnetId | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SubnetId: subnet-0aaaaaaaaaaaaaaa2}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # subnet-id-under-provider | provider.subnet_id | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, subnet_id: subnet-0aaaaaaaaaaaaaaa2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # subnet-id-with-security-group | available_node_types.worker.node_config.SubnetId | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1], SubnetId: subnet-0aaaaaaaaaaaaaaa1}}
--- # subnet-id | available_node_types.worker.node_config.SubnetId | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetId: subnet-0aaaaaaaaaaaaaaa2}}
--- # subnet-ids-and-group-in-different-vpcs | available_node_types.worker.node_config.SubnetIds | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa1], SecurityGroupIds: [sg-0bbbbbbbbbbbbbbb1]}}
--- # subnet-ids-as-string | available_node_types.worker.node_config.SubnetIds | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: subnet-0aaaaaaaaaaaaaaa1}}
--- # subnet-ids-empty | available_node_types.worker.node_config.SubnetIds | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: []}}
--- # subnet-ids-in-two-vpcs | available_node_types.worker.node_config.SubnetIds | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa1, subnet-0bbbbbbbbbbbbbbb1]}}
--- # subnet-ids-outside-node-config | available_node_types.worker.SubnetIds | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}, SubnetIds: [subnet-0aaaaaaaaaaaaaaa1]}
--- # subnet-ids-private-without-internal-ips | available_node_types.worker.node_config.SubnetIds | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa3]}}
--- # subnet-ids-under-provider | provider.SubnetIds | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, SubnetIds: [subnet-0aaaaaaaaaaaaaaa2]}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # subnet-ids-unknown | available_node_types.worker.node_config.SubnetIds | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0ccccccccccccccc1]}}
--- # tags-name-on-head | available_node_types.head.node_config.TagSpecifications | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: Name, Value: research-node}]}]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # tags-override-cluster-name-on-workers | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: ray-cluster-name, Value: billing}]}]}}
--- # tags-repeated-key | available_node_types.worker.node_config.TagSpecifications | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: team, Value: search}]}, {ResourceType: instance, Tags: [{Key: team, Value: ads}]}]}}
--- # tags-under-provider | provider.tags | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, tags: {team: search}}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # template-supplies-instance-type | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {ImageId: ami-0123456789abcdef0, LaunchTemplate: {LaunchTemplateName: ray-plain}}}
--- # template-supplies-key-name | - | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu, ssh_private_key: ~/.ssh/team-key.pem}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, LaunchTemplate: {LaunchTemplateName: ray-with-key}}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, LaunchTemplate: {LaunchTemplateName: ray-with-key}}}
--- # template-unknown | available_node_types.worker.node_config.LaunchTemplate | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, LaunchTemplate: {LaunchTemplateName: ray-missing}}}
--- # type-max-above-default-cluster-max | - | accepted
cluster_name: research
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 20, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # unknown-top-level-key | idle_timeout_minute | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
idle_timeout_minute: 10
--- # vpc-id-in-node-config | available_node_types.head.node_config.VpcId | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, VpcId: vpc-0aaaaaaaaaaaaaaa1}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # wrong-type-in-node-config | available_node_types.worker.node_config.EbsOptimized | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, EbsOptimized: 'true'}}
--- # zone-excludes-subnet | available_node_types.worker.node_config.SubnetIds | account
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, availability_zone: us-west-2a}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: [subnet-0aaaaaaaaaaaaaaa1, subnet-0aaaaaaaaaaaaaaa2]}}
--- # zone-in-another-region | provider.availability_zone | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, availability_zone: us-east-1a}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # zone-placement-disagrees | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, availability_zone: us-west-2a}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, Placement: {AvailabilityZone: us-west-2b}}}
--- # exponent-memory | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {memory: 1e9}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # resources-whole-float | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {CPU: 2.0}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # volume-size-float | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 100.0}}]}}
--- # template-version-number | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, LaunchTemplate: {LaunchTemplateName: ray-plain, Version: 1}}}
--- # label-y | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}, labels: {spot: y}}
--- # tag-value-number | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: cost, Value: 12}]}]}}
--- # tag-without-resource-type | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{Tags: [{Key: a, Value: b}]}]}}
--- # tag-spec-without-tags | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance}]}}
--- # tag-name-on-worker | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: Name, Value: b}]}]}}
--- # tag-name-of-ray-on-head | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: Name, Value: ray-research-head}]}]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # tag-node-type-on-head | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: [{Key: ray-node-type, Value: main}]}]}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # monitoring-empty | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, Monitoring: {}}}
--- # profile-empty-on-head | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, IamInstanceProfile: {}}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # setup-commands-null | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
setup_commands: null
--- # setup-commands-string | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
setup_commands: echo hi
--- # date-in-metadata | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
metadata: {since: 2024-01-01}
--- # auth-without-user | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # docker-split-images | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
docker: {container_name: ray, head_image: a, worker_image: b}
--- # docker-name-alone | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
docker: {container_name: ray}
--- # docker-empty-name | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
docker: {image: a, container_name: ''}
--- # docker-empty-image | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
docker: {image: '', container_name: ray}
--- # docker-both-empty | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
docker: {image: '', container_name: ''}
--- # docker-on-type-alone | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}, docker: {worker_image: b}}
--- # head-minimum-one | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}, min_workers: 1}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # head-minimum-two | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}, min_workers: 2}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # max-workers-negative | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: -1, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # max-count | - | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, MaxCount: many}}
--- # zone-list | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, availability_zone: [us-west-2a, us-west-2b]}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # zone-is-region | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, availability_zone: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # zone-partly-outside | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, availability_zone: 'us-west-2a, us-east-1a'}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # provider-type-upper-case | - | rejected
cluster_name: research
max_workers: 8
provider: {type: AWS, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # region-without-image | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: eu-north-1}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: latest_dlami}}
--- # private-key-without-key-name | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu, ssh_private_key: ~/.ssh/team-key.pem}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # interface-without-groups | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, NetworkInterfaces: [{DeviceIndex: 0, SubnetId: subnet-0aaaaaaaaaaaaaaa1}]}}
--- # interfaces-empty | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, NetworkInterfaces: []}}
--- # labels-inside-node-config | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, labels: {team: a}}}
--- # region-at-top | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
region: us-west-2
--- # subnet-id-list | - | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetId: [subnet-0aaaaaaaaaaaaaaa2]}}
--- # cluster-name-left-out | - | rejected
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # no-resources-no-instance-type | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, node_config: {ImageId: ami-0123456789abcdef0, LaunchTemplate: {LaunchTemplateName: ray-plain}}}
--- # head-no-instance-type-worker-no-resources | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {ImageId: ami-0123456789abcdef0, LaunchTemplate: {LaunchTemplateName: ray-plain}}}
  worker: {min_workers: 0, max_workers: 4, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # worker-no-instance-type-head-no-resources | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {ImageId: ami-0123456789abcdef0, LaunchTemplate: {LaunchTemplateName: ray-plain}}}
--- # legacy-beside-node-types | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {min_workers: 0, max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
head_node: {InstanceType: m5.large}
--- # legacy-both-empty | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node: {}
worker_nodes: {}
--- # legacy-one-empty | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node: {}
--- # legacy-with-resources | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node: {InstanceType: m5.large}
worker_nodes: {InstanceType: m5.large, resources: {licence: 1}}
min_workers: 1
initial_workers: 1
--- # subnet-id-on-both | - | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SubnetId: subnet-0aaaaaaaaaaaaaaa1}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetId: subnet-0aaaaaaaaaaaaaaa1}}
--- # subnet-id-with-zone | - | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, availability_zone: us-west-2a}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetId: subnet-0aaaaaaaaaaaaaaa1}}
--- # subnet-id-in-lower-case | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, subnet_id: subnet-0aaaaaaaaaaaaaaa1}}
--- # subnet-id-on-node-type | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}, SubnetId: subnet-0aaaaaaaaaaaaaaa1}
--- # subnet-ids-with-commas | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SubnetIds: "subnet-0aaaaaaaaaaaaaaa1,subnet-0aaaaaaaaaaaaaaa2"}}
--- # security-group-ids-as-string | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SecurityGroupIds: sg-0aaaaaaaaaaaaaaa1}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroupIds: sg-0aaaaaaaaaaaaaaa1}}
--- # security-group-id-singular | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SecurityGroupId: [sg-0aaaaaaaaaaaaaaa1]}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroupIds: [sg-0aaaaaaaaaaaaaaa1]}}
--- # security-group-ids-empty | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, SecurityGroupIds: []}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, SecurityGroupIds: []}}
--- # security-group-ids-under-provider | provider.security_group_ids | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, security_group_ids: [sg-0aaaaaaaaaaaaaaa1]}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # security-group-unknown-key | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, security_group: {GroupId: research}}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # vpc-id-under-provider | provider.vpc_id | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, vpc_id: vpc-0aaaaaaaaaaaaaaa1}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # cache-stopped-nodes-misspelt | provider.cache_stoped_nodes | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, cache_stoped_nodes: false}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # key-pair-misspelt-key | provider.key_pair.KeyName | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2, key_pair: {KeyName: team-key}}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # auth-unknown-key | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu, ssh_key: ~/.ssh/team-key.pem}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # key-name-on-head-only | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu, ssh_private_key: ~/.ssh/team-key.pem}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0, KeyName: team-key}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # instance-profile-as-string-on-worker | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, IamInstanceProfile: ray-worker}}
--- # tags-in-node-config | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, Tags: [{Key: team, Value: search}]}}
--- # tags-as-map | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: instance, Tags: {team: search}}]}}
--- # clean-volume-tags | - | accepted
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, TagSpecifications: [{ResourceType: volume, Tags: [{Key: Name, Value: scratch}]}]}}
--- # spot-price-as-number | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, InstanceMarketOptions: {MarketType: spot, SpotOptions: {MaxPrice: 0.1}}}}
--- # volume-size-as-string | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: "100"}}]}}
--- # interface-without-subnet | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0, NetworkInterfaces: [{DeviceIndex: 0, Groups: [sg-0aaaaaaaaaaaaaaa1]}]}}
--- # head-type-initialization-commands | available_node_types.head.initialization_commands | ignored
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {initialization_commands: [echo], resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # node-type-setup-commands | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}, setup_commands: [echo]}
--- # docker-unknown-key | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
docker: {image: rayproject/ray, container_name: ray, run_option: [--rm]}
--- # resources-negative | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {CPU: -1}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # resources-as-string | - | rejected
cluster_name: research
max_workers: 8
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {CPU: "4"}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}
--- # placeholder-for-number | - | rejected
cluster_name: research
max_workers: ${WORKERS}
provider: {type: aws, region: us-west-2}
auth: {ssh_user: ubuntu}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.large, ImageId: ami-0123456789abcdef0}}
  worker: {max_workers: 4, resources: {}, node_config: {InstanceType: m5.xlarge, ImageId: ami-0123456789abcdef0}}

//! Typed views over a VM cluster file.

use rayward_base::tree::Field;
use rayward_kuberay::model::{View, views};

views! {
    /// A whole file.
    Config {
        name: "cluster_name",
        provider: "provider" => Provider,
        auth: "auth" => Auth,
        docker: "docker" => Docker,
        min_workers: "min_workers",
        max_workers: "max_workers",
        head_type: "head_node_type",
        available_node_types: "available_node_types",
        setup_commands: "setup_commands",
        initialization_commands: "initialization_commands",
        head_setup_commands: "head_setup_commands",
        worker_setup_commands: "worker_setup_commands",
        head_start_commands: "head_start_ray_commands",
        worker_start_commands: "worker_start_ray_commands",
        file_mounts: "file_mounts",
    }

    /// `provider`. Each cloud has a few of these fields.
    Provider {
        kind: "type",
        region: "region",
        zones: "availability_zone",
        internal_ips: "use_internal_ips",
        external_head_ip: "use_external_head_ip",
        security_group: "security_group" => GeneratedGroup,
        key_pair: "key_pair" => KeyPair,
        project: "project_id",
        location: "location",
        resource_group: "resource_group",
        head_ip: "head_ip",
        worker_ips: "worker_ips",
        coordinator: "coordinator_address",
        no_updaters: "disable_node_updaters",
        credentials: "aws_credentials",
        cloudwatch: "cloudwatch",
    }

    /// The security group that Ray makes on AWS.
    GeneratedGroup { name: "GroupName" }

    /// The key pair that Ray makes on AWS.
    KeyPair { name: "key_name" }

    /// `auth`.
    Auth {
        user: "ssh_user",
        private_key: "ssh_private_key",
        public_key: "ssh_public_key",
        proxy_command: "ssh_proxy_command",
        proxy_uses_node_id: "ssh_proxy_use_node_id",
    }

    /// `docker`, of the cluster or of a node type.
    Docker { image: "image", head_image: "head_image", worker_image: "worker_image", container_name: "container_name" }

    /// An entry of `available_node_types`.
    NodeSpec {
        config: "node_config",
        min_workers: "min_workers",
        max_workers: "max_workers",
        priority: "priority",
        resources: "resources",
        labels: "labels",
        docker: "docker" => Docker,
        initialization_commands: "initialization_commands",
        setup_commands: "worker_setup_commands",
    }

    /// A `node_config` on AWS.
    Ec2 {
        instance_type: "InstanceType",
        image: "ImageId",
        key_name: "KeyName",
        user_data: "UserData",
        subnet: "SubnetId",
        subnets: "SubnetIds",
        group_ids: "SecurityGroupIds",
        group_names: "SecurityGroups",
        interfaces: "NetworkInterfaces" => [Interface],
        placement: "Placement" => Placement,
        template: "LaunchTemplate",
        profile: "IamInstanceProfile" => InstanceProfile,
        tags: "TagSpecifications" => [TagSpec],
    }

    /// A network interface.
    Interface { subnet: "SubnetId", groups: "Groups" }

    /// Where an instance is placed.
    Placement { zone: "AvailabilityZone" }

    /// An IAM instance profile.
    InstanceProfile { arn: "Arn", name: "Name" }

    /// The tags of one type of resource.
    TagSpec { resource: "ResourceType", tags: "Tags" => [Tag] }

    /// A tag.
    Tag { key: "Key", value: "Value" }

    /// A `node_config` on GCP.
    Gce {
        machine_type: "machineType",
        accelerator_type: "acceleratorType",
        accelerator: "acceleratorConfig" => Accelerator,
        interfaces: "networkInterfaces",
        network: "networkConfig",
        labels: "labels",
        accounts: "serviceAccounts",
        gpus: "guestAccelerators",
        scheduling: "scheduling",
        template: "sourceInstanceTemplate",
    }

    /// A TPU by generation and topology.
    Accelerator { kind: "type", topology: "topology" }

    /// A `node_config` on Azure.
    AzureNode { parameters: "azure_arm_parameters" => ArmParameters, tags: "tags" }

    /// The parameters of Ray's deployment template.
    ArmParameters { size: "vmSize" }
}

/// The clouds whose launch is known in detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cloud {
    Aws,
    Gcp,
    Azure,
}

/// A node type, with its place in the cluster.
#[derive(Clone, Copy)]
pub(super) struct VmNodeType<'a> {
    pub name: &'a str,
    pub spec: NodeSpec<'a>,
    pub is_head: bool,
    cluster_max: Field<'a>,
    workers_doubt: Option<&'static str>,
}

impl<'a> Config<'a> {
    pub(super) fn cloud(self) -> Option<Cloud> {
        match self.provider().kind().text() {
            "aws" => Some(Cloud::Aws),
            "gcp" => Some(Cloud::Gcp),
            "azure" => Some(Cloud::Azure),
            _ => None,
        }
    }

    pub(super) fn node_types(self) -> impl Iterator<Item = VmNodeType<'a>> + Clone {
        let head = self.head_type().str();
        let cluster_max = self.max_workers();
        let workers_doubt = self.workers_doubt();
        let entries = self.available_node_types().entries();
        entries.map(move |(name, spec)| VmNodeType {
            name,
            spec: NodeSpec::over(spec),
            is_head: head == Some(name),
            cluster_max,
            workers_doubt,
        })
    }

    /// Whether the cluster is one of local machines, which Ray does not launch.
    pub(super) fn is_local(self) -> bool {
        self.provider().kind().text() == "local"
    }

    /// The types of which workers may be launched. The head's type can be one of them.
    pub(super) fn launched_types(self) -> impl Iterator<Item = VmNodeType<'a>> + Clone {
        let has_workers = whole(self.max_workers()) != Some(0);
        self.node_types()
            .filter(move |node_type| has_workers && node_type.max() != Some(0))
    }

    /// The sum of every node type's `min_workers`.
    pub(super) fn total_min_workers(self) -> i64 {
        self.node_types()
            .filter_map(VmNodeType::min)
            .fold(0, i64::saturating_add)
    }

    /// The types that are known not to be the head's.
    pub(super) fn worker_types(self) -> impl Iterator<Item = VmNodeType<'a>> + Clone {
        let has_head = self.node_types().any(|node_type| node_type.is_head);
        self.node_types()
            .filter(move |node_type| has_head && !node_type.is_head)
    }
}

impl<'a> VmNodeType<'a> {
    /// Its `node_config`, as one cloud's.
    pub fn config<T: View<'a>>(self) -> T {
        T::over(self.spec.config())
    }

    /// The fewest workers of this type, unless the value is faulty.
    pub fn min(self) -> Option<i64> {
        if self.spec.min_workers().is_absent() {
            Some(0)
        } else {
            whole(self.spec.min_workers())
        }
    }

    /// The most workers of this type, which defaults to the cluster's limit, or to none for the
    /// head's type.
    pub fn max(self) -> Option<i64> {
        let own = self.spec.max_workers();
        if !own.is_absent() {
            whole(own)
        } else if self.is_head {
            Some(0)
        } else {
            whole(self.cluster_max)
        }
    }

    /// The most nodes of this type, as the autoscaler counts them: the head is one of its type.
    pub fn max_nodes(self) -> Option<i64> {
        Some(self.max()?.saturating_add(self.is_head.into()))
    }

    /// What comes of a fault in the request for such a node.
    pub fn outcome(self) -> &'static str {
        if self.is_head {
            super::schema::STOPS
        } else {
            "`ray up` will succeed, but no such worker will start"
        }
    }

    /// The condition under which that request is made, if it may never be. A fault in it is then
    /// only a warning.
    pub fn doubt(self) -> Option<&'static str> {
        if self.is_head {
            return None;
        }
        if self.max() == Some(0) {
            Some("once its `max_workers` is above 0")
        } else {
            self.workers_doubt
        }
    }
}

/// A whole number, which may be written `2.0`.
pub(super) fn whole(field: Field) -> Option<i64> {
    field.int().or(field.number().map(|number| number as i64))
}

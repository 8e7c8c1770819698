//! Metadata, Pods, and where Pods may run.

use super::{Container, Resources, SecurityContext, Volume, views};

views! {
    /// Any Kubernetes object.
    Object { api_version: "apiVersion", kind: "kind", metadata: "metadata" => Metadata }

    /// An object's `metadata`.
    Metadata {
        name: "name",
        generate_name: "generateName",
        namespace: "namespace",
        labels: "labels",
        annotations: "annotations",
        finalizers: "finalizers",
        deletion_timestamp: "deletionTimestamp",
    }

    /// A Pod, or the template of one.
    Pod { metadata: "metadata" => Metadata, spec: "spec" => PodSpec }

    /// The spec of a Pod.
    PodSpec {
        containers: "containers" => [Container],
        init_containers: "initContainers" => [Container],
        volumes: "volumes" => [Volume],
        resources: "resources" => Resources,
        overhead: "overhead",
        restart_policy: "restartPolicy",
        service_account_name: "serviceAccountName",
        automount_token: "automountServiceAccountToken",
        image_pull_secrets: "imagePullSecrets",
        security_context: "securityContext" => SecurityContext,
        host_network: "hostNetwork",
        dns_policy: "dnsPolicy",
        scheduler_name: "schedulerName",
        priority_class_name: "priorityClassName",
        node_name: "nodeName",
        node_selector: "nodeSelector",
        affinity: "affinity" => Affinity,
        tolerations: "tolerations" => [Toleration],
        spread: "topologySpreadConstraints" => [Spread],
        ephemeral_containers: "ephemeralContainers",
        resource_claims: "resourceClaims" => [ResourceClaim],
        service_account_alias: "serviceAccount",
        runtime_class_name: "runtimeClassName",
        preemption_policy: "preemptionPolicy",
        active_deadline: "activeDeadlineSeconds",
        grace_period: "terminationGracePeriodSeconds",
        readiness_gates: "readinessGates" => [PodGate],
        scheduling_gates: "schedulingGates" => [PodGate],
        os: "os" => Os,
        host_pid: "hostPID",
        host_ipc: "hostIPC",
        host_users: "hostUsers",
        share_process_namespace: "shareProcessNamespace",
        hostname: "hostname",
        hostname_override: "hostnameOverride",
        hostname_as_fqdn: "setHostnameAsFQDN",
        subdomain: "subdomain",
        host_aliases: "hostAliases" => [HostAlias],
        dns_config: "dnsConfig" => DnsConfig,
    }

    /// A claim on devices that the Pod's containers may use.
    ResourceClaim {
        name: "name",
        claim_name: "resourceClaimName",
        template_name: "resourceClaimTemplateName",
    }

    /// A scheduling gate, which has a name, or a readiness gate, which has a condition.
    PodGate { name: "name", condition: "conditionType" }

    /// A Pod's operating system.
    Os { name: "name" }

    /// A line of the Pod's hosts file.
    HostAlias { ip: "ip", hostnames: "hostnames" }

    /// `dnsConfig`.
    DnsConfig {
        nameservers: "nameservers",
        searches: "searches",
        options: "options" => [DnsOption],
    }

    /// An option of the resolver.
    DnsOption { name: "name" }

    /// An item of YuniKorn's `task-groups` annotation.
    TaskGroup { name: "name", min_member: "minMember", min_resource: "minResource" }

    /// A toleration.
    Toleration {
        key: "key",
        operator: "operator",
        value: "value",
        effect: "effect",
        seconds: "tolerationSeconds",
    }

    /// A topology spread constraint.
    Spread {
        max_skew: "maxSkew",
        topology_key: "topologyKey",
        when_unsatisfiable: "whenUnsatisfiable",
        selector: "labelSelector" => LabelSelector,
        min_domains: "minDomains",
        node_affinity_policy: "nodeAffinityPolicy",
        node_taints_policy: "nodeTaintsPolicy",
        match_label_keys: "matchLabelKeys",
    }

    /// A label selector.
    LabelSelector { labels: "matchLabels", expressions: "matchExpressions" => [Requirement] }

    /// One expression of a label or node selector.
    Requirement { key: "key", operator: "operator", values: "values" }

    /// `affinity`.
    Affinity {
        node: "nodeAffinity" => NodeAffinity,
        pod: "podAffinity" => PodAffinity,
        pod_anti: "podAntiAffinity" => PodAffinity,
    }

    /// `nodeAffinity`.
    NodeAffinity {
        required: "requiredDuringSchedulingIgnoredDuringExecution" => NodeSelector,
        preferred: "preferredDuringSchedulingIgnoredDuringExecution" => [Preference],
    }

    /// Alternative terms that a node may meet.
    NodeSelector { terms: "nodeSelectorTerms" => [NodeTerm] }

    /// Requirements that a node must all meet.
    NodeTerm {
        expressions: "matchExpressions" => [Requirement],
        fields: "matchFields" => [Requirement],
    }

    /// `podAffinity` or `podAntiAffinity`.
    PodAffinity {
        required: "requiredDuringSchedulingIgnoredDuringExecution" => [PodTerm],
        preferred: "preferredDuringSchedulingIgnoredDuringExecution" => [Preference],
    }

    /// The Pods to be near to, or far from.
    PodTerm {
        topology_key: "topologyKey",
        selector: "labelSelector" => LabelSelector,
        namespaces: "namespaces",
        namespace_selector: "namespaceSelector" => LabelSelector,
        match_label_keys: "matchLabelKeys",
        mismatch_label_keys: "mismatchLabelKeys",
    }

    /// A weighted node or Pod term.
    Preference {
        weight: "weight",
        node_term: "preference" => NodeTerm,
        pod_term: "podAffinityTerm" => PodTerm,
    }
}

impl<'a> Object<'a> {
    /// The kind and name of the Ray resource that made it, if one did.
    pub fn ray_owner(self) -> Option<(&'a str, &'a str)> {
        let mut owners = self.metadata().get("ownerReferences").items();
        let owner = owners.find(|owner| owner.get("apiVersion").text().starts_with("ray.io/"))?;
        Some((owner.get("kind").text(), owner.get("name").text()))
    }

    /// `Kind/name`, if it has both.
    pub fn title(self) -> Option<String> {
        let metadata = self.metadata();
        let name = metadata.name().str().or(metadata.generate_name().str())?;
        Some(format!("{}/{name}", self.kind().str()?))
    }
}

impl<'a> Pod<'a> {
    /// The first container, where KubeRay starts Ray or submits a job.
    pub fn ray_container(self) -> Container<'a> {
        self.spec().containers().first()
    }
}

impl<'a> PodSpec<'a> {
    /// The init containers, then the others.
    pub fn all_containers(self) -> impl Iterator<Item = Container<'a>> + Clone {
        self.init_containers()
            .iter()
            .chain(self.containers().iter())
    }
}

impl LabelSelector<'_> {
    /// Whether it selects an object whose labels `label` looks up. An absent selector selects
    /// nothing.
    pub fn matches<'l>(self, label: impl Fn(&str) -> Option<&'l str>) -> bool {
        if !self.is_set() {
            return false;
        }
        let has_labels = self
            .labels()
            .entries()
            .all(|(key, value)| label(key) == Some(value.text()));
        let holds = |expression: Requirement<'_>| expression.holds(label(expression.key().text()));
        has_labels && self.expressions().iter().all(holds)
    }
}

impl Requirement<'_> {
    /// Whether it holds for a label with this value, or for a missing one.
    pub fn holds(self, label: Option<&str>) -> bool {
        let listed = || self.values().items().any(|value| value.str() == label);
        // `Gt` and `Lt` hold only between whole numbers.
        let compare = || {
            let value: i64 = label?.parse().ok()?;
            let bound: i64 = self.values().item(0).str()?.parse().ok()?;
            Some(value.cmp(&bound))
        };
        match self.operator().text() {
            "In" => label.is_some() && listed(),
            "NotIn" => label.is_none() || !listed(),
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            "Gt" => compare().is_some_and(|order| order.is_gt()),
            "Lt" => compare().is_some_and(|order| order.is_lt()),
            _ => false,
        }
    }
}

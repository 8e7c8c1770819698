//! The faults that a side input can have.

use rayward_base::finding::rules;

rules! {
    /// The Nodes given to `plan --nodes` or `--cluster` are not as kubectl prints them.
    ///
    /// No placement is planned from them. Save the output of `kubectl get nodes -o yaml`. A file
    /// written by hand needs each Node's `metadata.name` and `status.allocatable`.
    INVALID_NODES = "invalid-nodes", Scheduler, Error {
        mirrors: "Kubernetes validation.ValidateNode",
        scope: Nodes,
        bad: r"kind: Node
metadata: {name: node-a}
status:
  allocatable: {cpu: 8, memory: 32GB, pods: 110}",
        good: r"kind: Node
metadata: {name: node-a}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}",
    }

    /// The Pods given to `plan --pods` or `--cluster` are not as kubectl prints them.
    ///
    /// No placement is planned from them. Save the output of `kubectl get pods -A -o yaml`.
    INVALID_PODS = "invalid-pods", Scheduler, Error {
        mirrors: "Kubernetes validation.ValidatePodSpec",
        scope: Pods,
        bad: "kind: Deployment\nmetadata: {name: web}",
        good: r"kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  containers: [{name: web}]",
    }

    /// A ResourceQuota or LimitRange given to `plan --cluster` is not one that the API server takes.
    ///
    /// No Pod is held against the quotas. Each bound is a quantity, such as `8`, `500m` or `32Gi`.
    INVALID_QUOTAS = "invalid-quotas", Pod, Error {
        mirrors: "Kubernetes validation.ValidateResourceQuota",
        scope: Dump,
        bad: r"kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {requests.memory: 64GB}",
        good: r"kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {requests.memory: 64Gi}",
    }

    /// One of Kueue's objects given to `plan --cluster` is not one that the API server takes.
    ///
    /// No workload is held against Kueue's queues. Each resource of a flavor needs a `name` and a
    /// `nominalQuota`, which is a quantity such as `8`, `500m` or `32Gi`.
    INVALID_KUEUE_OBJECTS = "invalid-kueue-objects", Scheduler, Error {
        mirrors: "Kueue webhooks.ValidateClusterQueue",
        scope: Dump,
        bad: r"kind: ClusterQueue
metadata: {name: team}
spec:
  resourceGroups:
    - coveredResources: [memory]
      flavors:
        - name: plain
          resources: [{name: memory, nominalQuota: 64GB}]",
        good: r"kind: ClusterQueue
metadata: {name: team}
spec:
  resourceGroups:
    - coveredResources: [memory]
      flavors:
        - name: plain
          resources: [{name: memory, nominalQuota: 64Gi}]",
    }

    /// YuniKorn would refuse the configuration given to `plan --queues` or `--cluster`.
    ///
    /// No gang is planned from it. YuniKorn refuses the whole file for one unknown field, an amount
    /// with a fraction, a limit on `root`, or a queue that may hold more than its parent.
    INVALID_QUEUES = "invalid-queues", Scheduler, Error {
        mirrors: "YuniKorn configs.Validate",
        scope: Queues,
        bad: r"partitions:
  - name: default
    queues:
      - name: ml
        resources:
          max: {vcore: 1.5}",
        good: r"partitions:
  - name: default
    queues:
      - name: ml
        resources:
          max: {vcore: 1500m}",
    }

    /// A queue's `max` does not limit what it seems to.
    ///
    /// YuniKorn counts CPUs as `vcore`, so a `cpu` entry limits nothing. A `max` that holds only
    /// zeros is dropped, which leaves the queue open rather than closed.
    QUEUE_LIMIT_IGNORED = "queue-limit-ignored", Scheduler, Warning {
        mirrors: "YuniKorn objects.Queue.setResourcesFromConf",
        scope: Queues,
        bad: r"partitions:
  - name: default
    queues:
      - name: ml
        resources:
          max: {cpu: 16}",
        good: r"partitions:
  - name: default
    queues:
      - name: ml
        resources:
          max: {vcore: 16}",
    }

    /// The file given to `plan --demands` is not a list of demands that Ray would take.
    ///
    /// The autoscaler is not played. A demand has `name`, `count`, `resources`, `labelSelector` and
    /// `fallback`. A selector's value is `v`, `!v`, `in(a,b)` or `!in(a,b)`.
    INVALID_DEMANDS = "invalid-demands", Ray, Error {
        mirrors: "Ray label_utils.validate_label_selector",
        scope: Demands,
        bad: r"demands:
  - resources: {CPU: 1}
    labelSelector:
      market: spot,reserved",
        good: r"demands:
  - resources: {CPU: 1}
    labelSelector:
      market: in(spot,reserved)",
    }

    /// A demand's selector holds a value that no label can have.
    ///
    /// Ray accepts a blank after a comma and parentheses without `in`, but keeps both as part of
    /// the value. So `in(a, b)` never matches `b`, and `!in(a, b)` does not keep work away from it.
    SELECTOR_VALUE_NEVER_MATCHES = "selector-value-never-matches", Ray, Warning {
        mirrors: "Ray LabelSelector::ParseLabelSelectorValue",
        scope: Demands,
        bad: r"demands:
  - resources: {CPU: 1}
    labelSelector:
      market: in(spot, reserved)",
        good: r"demands:
  - resources: {CPU: 1}
    labelSelector:
      market: in(spot,reserved)",
    }

    /// A node pool given to `plan --cluster` cannot be read.
    ///
    /// No placement is planned. A NodePool must be as Karpenter takes it. An entry in a list of
    /// pools has `name`, `labels`, `taints`, `allocatable` and `maxNodes`.
    INVALID_POOLS = "invalid-pools", Scheduler, Error {
        mirrors: "Karpenter v1.ValidateRequirement",
        scope: Dump,
        bad: r"apiVersion: rayward.io/v1
kind: NodePools
metadata: {name: production}
pools:
  - name: general
    maxSize: 10",
        good: r"apiVersion: rayward.io/v1
kind: NodePools
metadata: {name: production}
pools:
  - name: general
    maxNodes: 10",
    }

    /// The file given to `--prices` is not a price list.
    ///
    /// No cost is given. `perHour` has a number for each resource: the price of one CPU, of one GiB
    /// or of one device. A list may also have `currency` and `overrides`.
    INVALID_PRICES = "invalid-prices", Scheduler, Error {
        mirrors: "rayward's own format",
        scope: Prices,
        bad: "perHour: {cpu: $0.04, memory: 0.005}",
        good: "perHour: {cpu: 0.04, memory: 0.005}",
    }
}

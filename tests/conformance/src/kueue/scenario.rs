//! A few random Ray workloads, and the random queues that they go to.

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::scenarios::{Dice, pod_spec};

/// The API version that Kueue stores.
pub(super) const V1BETA2: &str = "kueue.x-k8s.io/v1beta2";
const V1BETA1: &str = "kueue.x-k8s.io/v1beta1";
pub(super) const QUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";
const GPU: &str = "nvidia.com/gpu";
/// A resource that [`configuration`] counts as half a CPU.
const SLICE: &str = "example.com/slice";
const POOL: &str = "example.com/pool";
const POOLS: [&str; 3] = ["spot", "fixed", "reserved"];
const MODELS: [&str; 2] = ["l4", "a100"];

/// One question to Kueue.
#[derive(Clone, Serialize)]
pub struct Scenario {
    /// Its namespace. Each object outside of it has a name that starts with this and a dash.
    pub name: String,
    /// What it was made from.
    pub seed: u64,
    /// What is there before the workloads.
    pub objects: Vec<Json>,
    /// The Ray resources, in the order in which they arrive.
    pub workloads: Vec<Json>,
    /// Whether it makes use of [`configuration`]. The others are planned without it.
    pub is_configured: bool,
}

/// The settings in which the Kueue under test differs from the one that is shipped.
pub(super) fn configuration() -> Json {
    json!({
        "apiVersion": "config.kueue.x-k8s.io/v1beta2",
        "kind": "Configuration",
        "featureGates": {"ElasticJobsViaWorkloadSlices": true, "VisibilityOnDemand": false},
        "integrations": {"frameworks": ["ray.io/raycluster", "ray.io/rayjob", "ray.io/rayservice"]},
        "resources": {
            "excludeResourcePrefixes": ["ephemeral-"],
            "transformations": [
                {"input": SLICE, "strategy": "Replace", "outputs": {"cpu": "500m"}},
            ],
        },
    })
}

/// Makes the parts of one scenario.
struct Maker {
    dice: Dice,
    name: String,
    is_configured: bool,
    pools: &'static [&'static str],
    models: &'static [&'static str],
    objects: Vec<Json>,
}

impl Scenario {
    /// The scenario of a seed.
    pub fn new(seed: u64) -> Self {
        Self::named(seed, format!("s{seed}"))
    }

    /// The same queues under other names, with just one of the workloads.
    pub(super) fn alone(&self, position: usize) -> Self {
        let mut twin = Self::named(self.seed, format!("{}w{position}", self.name));
        twin.workloads = vec![twin.workloads.remove(position)];
        twin
    }

    fn named(seed: u64, name: String) -> Self {
        let mut dice = Dice::new(seed);
        let mut maker = Maker {
            pools: &POOLS[..dice.pick(&[1, 2, 2, 3])],
            models: &MODELS[..dice.pick(&[0, 0, 1, 2])],
            dice,
            name,
            is_configured: seed % 2 == 1,
            objects: Vec::new(),
        };
        maker.add_surroundings();
        maker.add_flavors();
        let cohorts = maker.add_cohorts();
        let mut queues = Vec::new();
        for index in 0..cohorts.len().max(1) {
            queues.push(maker.add_queue(index, cohorts.get(index)));
        }
        let workloads = (0..maker.dice.0.usize(3..=6))
            .map(|index| maker.workload(index, &queues))
            .collect();
        Self {
            name: maker.name,
            seed,
            objects: maker.objects,
            workloads,
            is_configured: maker.is_configured,
        }
    }
}

impl Maker {
    /// The name of an object that is in no namespace.
    fn global(&self, name: &str) -> String {
        format!("{}-{name}", self.name)
    }

    /// Adds an object that is in no namespace, with `fields` beside its metadata.
    fn add_global(&mut self, version: &str, kind: &str, name: &str, mut fields: Json) {
        fields["apiVersion"] = json!(version);
        fields["kind"] = json!(kind);
        fields["metadata"] = json!({"name": self.global(name)});
        self.objects.push(fields);
    }

    fn add_local(&mut self, version: &str, kind: &str, name: &str, spec: Json) {
        let metadata = json!({"name": name, "namespace": self.name});
        self.objects
            .push(json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}));
    }

    fn add_surroundings(&mut self) {
        let metadata = json!({"name": self.name, "labels": {"team": "ml"}});
        self.objects
            .push(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}));
        let value = |value: i32| json!({"value": value});
        self.add_global(V1BETA2, "WorkloadPriorityClass", "urgent", value(100));
        self.add_global("scheduling.k8s.io/v1", "PriorityClass", "high", value(50));
        if self.dice.chance(20) {
            let limit = self.dice.pick(&[
                json!({"type": "Container", "defaultRequest": {"cpu": "250m", "memory": "256Mi"}}),
                json!({"type": "Container", "default": {"cpu": "2", "memory": "2Gi"}}),
                json!({"type": "Container", "max": {"cpu": "1500m"}}),
                json!({"type": "Container", "min": {"memory": "512Mi"}}),
                json!({"type": "Pod", "max": {"cpu": "2"}}),
            ]);
            self.add_local("v1", "LimitRange", "limits", json!({"limits": [limit]}));
        }
    }

    fn add_flavors(&mut self) {
        for pool in self.pools {
            let mut spec = json!({});
            if self.dice.chance(80) {
                spec["nodeLabels"] = json!({POOL: pool});
            }
            if self.pools.len() > 1 && self.dice.chance(25) {
                let effect = self
                    .dice
                    .pick(&["NoSchedule", "NoExecute", "PreferNoSchedule"]);
                spec["nodeTaints"] = json!([{"key": POOL, "value": pool, "effect": effect}]);
                self.dice
                    .maybe_set(30, &mut spec, "tolerations", &tolerations());
            }
            self.add_global(V1BETA2, "ResourceFlavor", pool, json!({"spec": spec}));
        }
        for model in self.models {
            let spec = json!({"nodeLabels": {"example.com/gpu": model}});
            self.add_global(V1BETA2, "ResourceFlavor", model, json!({"spec": spec}));
        }
    }

    /// Returns the cohort of each queue. There is none if the one queue is on its own.
    fn add_cohorts(&mut self) -> Vec<String> {
        let names: &[&str] = self.dice.pick(&[
            &[][..],
            &["all", "all"],
            &["all", "all", "all"],
            &["left", "right", "left"],
        ]);
        if names.contains(&"left") {
            let own = json!({"resourceGroups": [self.main_group(false)]});
            let spec = self.dice.pick(&[json!({}), own]);
            self.add_global(V1BETA2, "Cohort", "all", json!({"spec": spec}));
            for child in ["left", "right"] {
                let mut spec = json!({"parentName": self.global("all")});
                if self.dice.chance(60) {
                    spec["resourceGroups"] = json!([self.main_group(true)]);
                }
                self.add_global(V1BETA2, "Cohort", child, json!({"spec": spec}));
            }
        }
        names.iter().map(|name| self.global(name)).collect()
    }

    /// Adds a ClusterQueue and its LocalQueue, and returns the name of the latter.
    fn add_queue(&mut self, index: usize, cohort: Option<&String>) -> String {
        let (version, cohort_key) = if self.dice.chance(25) {
            (V1BETA1, "cohort")
        } else {
            (V1BETA2, "cohortName")
        };
        let mut groups = vec![self.main_group(cohort.is_some())];
        if !self.models.is_empty() {
            let mut flavors = Vec::new();
            for model in self.models {
                let quota = self.quota(GPU, &[0, 2, 4], "", cohort.is_some());
                flavors.push(json!({"name": self.global(model), "resources": [quota]}));
            }
            groups.push(json!({"coveredResources": [GPU], "flavors": flavors}));
        }
        let mut spec = json!({"namespaceSelector": {}, "resourceGroups": groups});
        if let Some(cohort) = cohort {
            spec[cohort_key] = json!(cohort);
        }
        let teams = ["ml", "ml", "ml", "web"].map(|team| json!({"matchLabels": {"team": team}}));
        let next_flavor = json!({"whenCanBorrow": "TryNextFlavor"});
        let preemption = [
            json!({"withinClusterQueue": "LowerPriority"}),
            json!({"reclaimWithinCohort": "Any"}),
        ];
        let dice = &mut self.dice;
        dice.maybe_set(12, &mut spec, "namespaceSelector", &teams);
        dice.maybe_set(35, &mut spec, "queueingStrategy", &[json!("StrictFIFO")]);
        dice.maybe_set(30, &mut spec, "flavorFungibility", &[next_flavor]);
        dice.maybe_set(8, &mut spec, "preemption", &preemption);
        dice.maybe_set(3, &mut spec, "stopPolicy", &[json!("Hold")]);

        let name = format!("q{index}");
        self.add_global(version, "ClusterQueue", &name, json!({"spec": spec}));
        let spec = json!({"clusterQueue": self.global(&name)});
        let is_default = index == 0 && self.dice.chance(20);
        let local = if is_default { "default" } else { &name };
        self.add_local(version, "LocalQueue", local, spec);
        local.to_owned()
    }

    /// The resource group of CPU and memory, with its flavors in any order.
    fn main_group(&mut self, has_parent: bool) -> Json {
        let mut covered = vec!["cpu", "memory"];
        let covers_pods = self.dice.chance(15);
        if covers_pods {
            covered.push("pods");
        }
        let mut flavors = Vec::new();
        for pool in self.pools {
            let mut resources = vec![
                self.quota("cpu", &[0, 2, 3, 4, 6, 8], "", has_parent),
                self.quota("memory", &[8, 32, 64], "Gi", has_parent),
            ];
            if covers_pods {
                resources.push(self.quota("pods", &[4, 8], "", has_parent));
            }
            flavors.push(json!({"name": self.global(pool), "resources": resources}));
        }
        self.dice.0.shuffle(&mut flavors);
        json!({"coveredResources": covered, "flavors": flavors})
    }

    fn quota(&mut self, resource: &str, amounts: &[u32], unit: &str, has_parent: bool) -> Json {
        let mut nominal = self.dice.pick(amounts);
        // With nobody to borrow from, few workloads would start.
        if !has_parent {
            nominal += 4;
        }
        let amount = |number: u32| json!(format!("{number}{unit}"));
        let mut quota = json!({"name": resource, "nominalQuota": amount(nominal)});
        if has_parent {
            let halves = [amount(0), amount(nominal / 2)];
            self.dice.maybe_set(25, &mut quota, "lendingLimit", &halves);
            let limits = [0, 2, 4].map(amount);
            self.dice
                .maybe_set(25, &mut quota, "borrowingLimit", &limits);
        }
        quota
    }

    fn workload(&mut self, index: usize, queues: &[String]) -> Json {
        let mut metadata = json!({"name": format!("w{index}"), "namespace": self.name});
        if self.dice.chance(95) {
            metadata["labels"][QUEUE_LABEL] = json!(self.dice.pick(queues));
        }
        if self.dice.chance(20) {
            metadata["labels"]["kueue.x-k8s.io/priority-class"] = json!(self.global("urgent"));
        }
        let groups: Vec<_> = (0..self.dice.pick(&[0, 1, 1, 1, 2, 3]))
            .map(|index| self.group(index))
            .collect();
        let mut cluster = json!({
            "rayVersion": "2.52.0",
            "headGroupSpec": {"rayStartParams": {}, "template": self.template(false)},
            "workerGroupSpecs": groups,
        });
        let redis = json!({"redisAddress": "redis:6379"});
        self.dice
            .maybe_set(8, &mut cluster, "gcsFaultToleranceOptions", &[redis]);
        if self.is_configured && self.dice.chance(15) {
            cluster["enableInTreeAutoscaling"] = json!(true);
            metadata["annotations"]["kueue.x-k8s.io/elastic-job"] = json!("true");
        }
        if self.dice.chance(8) {
            self.spoil(&mut metadata, &mut cluster);
        }
        let kind = self
            .dice
            .pick(&["RayCluster", "RayCluster", "RayJob", "RayJob", "RayService"]);
        let spec = match kind {
            "RayJob" => self.job(cluster),
            "RayService" => json!({"rayClusterConfig": cluster}),
            _ => cluster,
        };
        json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": metadata, "spec": spec})
    }

    /// Adds something that Kueue refuses, or never admits.
    fn spoil(&mut self, metadata: &mut Json, cluster: &mut Json) {
        match self.dice.0.u8(..7) {
            0 => cluster["enableInTreeAutoscaling"] = json!(true),
            1 => metadata["labels"][QUEUE_LABEL] = json!(self.dice.pick(&["other", "Other", ""])),
            2 => metadata["labels"]["kueue.x-k8s.io/max-exec-time-seconds"] = json!("1h"),
            3 => cluster["headGroupSpec"] = json!({"template": self.template(false)}),
            4 => {
                cluster["headGroupSpec"]["template"]["metadata"]["annotations"] =
                    json!({"kueue.x-k8s.io/podset-required-topology": "example.com/rack"});
            }
            _ => {
                let mut group = self.group(0);
                group["groupName"] = json!(self.dice.pick(&["head", "Head", "a.b", "submitter"]));
                cluster["workerGroupSpecs"] = json!([group]);
            }
        }
    }

    fn job(&mut self, cluster: Json) -> Json {
        let mode = self
            .dice
            .pick(&["K8sJobMode", "K8sJobMode", "HTTPMode", "SidecarMode"]);
        let mut spec = json!({
            "entrypoint": "python train.py",
            "submissionMode": mode,
            "shutdownAfterJobFinishes": self.dice.chance(95),
            "rayClusterSpec": cluster,
        });
        if mode == "K8sJobMode" && self.dice.chance(30) {
            spec["submitterPodTemplate"] = self.template(false);
            spec["submitterPodTemplate"]["spec"]["restartPolicy"] = json!("Never");
        }
        spec
    }

    fn group(&mut self, index: usize) -> Json {
        let mut group = json!({
            "groupName": format!("g{index}"),
            "minReplicas": self.dice.pick(&[0, 0, 1]),
            "maxReplicas": 4,
            "rayStartParams": {},
            "template": self.template(true),
        });
        let replicas = [0, 1, 1, 2, 3].map(|number| json!(number));
        self.dice.maybe_set(90, &mut group, "replicas", &replicas);
        self.dice
            .maybe_set(10, &mut group, "numOfHosts", &[json!(2)]);
        group
    }

    fn template(&mut self, is_worker: bool) -> Json {
        let mut size = json!({
            "cpu": self.dice.pick(&["100m", "500m", "1", "1", "1", "2"]),
            "memory": self.dice.pick(&["1Gi", "1Gi", "2Gi"]),
        });
        if self.is_configured {
            self.dice
                .maybe_set(10, &mut size, "ephemeral-storage", &[json!("1Gi")]);
        }
        let mut resources = self.dice.pick(&[
            json!({"requests": size, "limits": size}),
            json!({"requests": size, "limits": size}),
            json!({"limits": size}),
            json!({"requests": size}),
        ]);
        if is_worker
            && self
                .dice
                .chance(if self.models.is_empty() { 3 } else { 50 })
        {
            resources["limits"][GPU] = json!(self.dice.pick(&[0, 1, 1, 2]));
        }
        if is_worker && self.is_configured && self.dice.chance(10) {
            resources["limits"][SLICE] = json!(1);
        }
        let mut spec = pod_spec(resources);
        let pool = self.dice.pick(self.pools);
        let operator = self.dice.pick(&["In", "NotIn"]);
        let expression = json!({"key": POOL, "operator": operator, "values": [pool]});
        let terms = json!({"nodeSelectorTerms": [{"matchExpressions": [expression]}]});
        let required = json!({"requiredDuringSchedulingIgnoredDuringExecution": terms});
        let setup =
            json!({"name": "setup", "image": "busybox", "resources": {"limits": {"cpu": "1"}}});
        let mut sidecar = setup.clone();
        sidecar["restartPolicy"] = json!("Always");
        let class = json!(self.global("high"));

        let dice = &mut self.dice;
        dice.maybe_set(12, &mut spec, "nodeSelector", &[json!({POOL: pool})]);
        dice.maybe_set(
            6,
            &mut spec,
            "affinity",
            &[json!({"nodeAffinity": required})],
        );
        dice.maybe_set(35, &mut spec, "tolerations", &tolerations());
        dice.maybe_set(
            8,
            &mut spec,
            "initContainers",
            &[json!([setup]), json!([sidecar])],
        );
        dice.maybe_set(8, &mut spec, "priorityClassName", &[class]);
        json!({"spec": spec})
    }
}

fn tolerations() -> [Json; 2] {
    [
        json!([{"key": POOL, "operator": "Exists"}]),
        json!([{"key": POOL, "operator": "Equal", "value": "spot", "effect": "NoSchedule"}]),
    ]
}

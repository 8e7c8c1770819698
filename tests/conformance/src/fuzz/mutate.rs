//! Turning an accepted manifest into a new one.

use rayward_core::Settings;
use rayward_core::schema::{Form, Property};
use rayward_core::settings::{Gate, Operator, Scheduler};
use serde_json::{Map, Value, json};

use super::corpus::Sample;
use super::site::{self, Site};
use super::values::Maker;

/// The fields that say what the object is, and those that only the API server writes.
const LEFT_ALONE: [&str; 9] = [
    "apiVersion",
    "kind",
    "managedFields",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "creationTimestamp",
    "resourceVersion",
    "selfLink",
    "uid",
];

impl Maker<'_> {
    /// A seed of a random kind, maybe with another seed's cluster, under other settings, after one
    /// to four edits.
    pub fn sample(&mut self) -> Sample {
        let kinds: Vec<_> = self
            .corpus
            .seeds
            .iter()
            .flat_map(|(kind, seeds)| vec![seeds; weight(kind)])
            .collect();
        let seeds = *self.pick(&kinds);
        let mut sample = self.pick(seeds).clone();
        if self.chance(40) {
            self.swap_cluster(&mut sample);
        }
        self.vary_settings(&mut sample);
        // KubeRay does not start with a scheduler that it lacks, or that a gate rules out.
        if sample
            .case()
            .settings(self.corpus.release)
            .validate_operator()
            .is_err()
        {
            sample.settings.scheduler = None;
        }
        for _ in 0..*self.pick(&[1, 1, 2, 2, 3, 4]) {
            self.edit(&mut sample.manifest);
        }
        sample
    }

    /// Gives a job or service the spec of one of the RayClusters, which are the most varied.
    fn swap_cluster(&mut self, sample: &mut Sample) {
        let donor = self.pick(&self.corpus.seeds["RayCluster"]);
        let sites = site::all(&sample.manifest, self.corpus.release);
        let site = sites
            .iter()
            .find(|site| site.record == "RayClusterSpec" && site.pointer != "/spec");
        if let Some(spec) = site.and_then(|site| sample.manifest.pointer_mut(&site.pointer)) {
            *spec = donor.manifest["spec"].clone();
            sample
                .settings
                .feature_gates
                .get_or_insert_default()
                .extend(donor.settings.feature_gates.iter().flatten());
        }
    }

    fn vary_settings(&mut self, Sample { manifest, settings }: &mut Sample) {
        if self.chance(25) {
            settings.scheduler = Some(*self.pick(Scheduler::ALL));
            if self.chance(70) {
                merge(
                    manifest,
                    json!({"metadata": {"labels": {"ray.io/gang-scheduling-enabled": "true"}}}),
                );
            }
        }
        if self.chance(40) {
            // Without the first nothing reads a RayCronJob; with the others, KubeRay starts only on
            // some versions of Kubernetes.
            let fixed = [
                Gate::CronJob,
                Gate::KubernetesWas,
                Gate::SidecarSubmitterRestart,
            ];
            for &gate in Gate::ALL.iter().filter(|gate| !fixed.contains(gate)) {
                if self.chance(60) {
                    settings
                        .feature_gates
                        .get_or_insert_default()
                        .insert(gate, self.chance(85));
                }
            }
        }
        while self.chance(20) {
            self.vary_operator(settings);
        }
    }

    fn vary_operator(
        &mut self,
        Settings {
            operator,
            namespace,
            ..
        }: &mut Settings,
    ) {
        let Operator {
            default_pod_labels: labels,
            default_pod_annotations: annotations,
            ..
        } = operator;
        let sidecar =
            json!({"name": "sidecar", "image": "busybox", "resources": {"limits": {"cpu": "1"}}});
        let env =
            json!({"name": self.pick(&["MODE", "RAY_ADDRESS", "RAY_AUTH_MODE"]), "value": "1"});
        match self.rng.u8(..15) {
            0 => operator.init_container_injection = false,
            1 => operator.probes_injection = false,
            2 => operator.head_cluster_ip_service = true,
            3 => operator.login_shell = true,
            4 => operator.deterministic_head_pod_name = true,
            5 => operator.cluster_domain = "corp.example".into(),
            6 => (operator.open_shift, operator.ingress_on_open_shift) = (true, self.chance(30)),
            7 => (operator.webhooks, operator.allowed_node_labels) = (true, vec!["zone".into()]),
            8 => operator.collector_image = Some("collector:1".into()),
            9 => operator.head_sidecar_containers = vec![sidecar],
            10 => operator.worker_sidecar_containers = vec![sidecar],
            11 => operator.default_container_envs = vec![env],
            12 => labels.extend([(
                self.pick(&["team", "ray.io/group"]).to_string(),
                "platform".into(),
            )]),
            13 => annotations.extend([("note".into(), "from the operator".into())]),
            _ => *namespace = Some("research".into()),
        }
    }

    /// Edits one map. Each struct is as likely as any other, however often it occurs.
    fn edit(&mut self, manifest: &mut Value) {
        let sites = site::all(manifest, self.corpus.release);
        let mut records: Vec<_> = sites
            .iter()
            .skip(1)
            .flat_map(|site| vec![site.record; weight(site.record)])
            .collect();
        records.sort_unstable();
        let Some(&record) = self.rng.choice(&records) else {
            return;
        };
        let site = *self.pick(
            &sites
                .iter()
                .filter(|site| site.record == record)
                .collect::<Vec<_>>(),
        );
        let Some(Value::Object(map)) = manifest.pointer_mut(&site.pointer) else {
            return;
        };
        let fields = site
            .schema
            .fields()
            .filter(|field| !LEFT_ALONE.contains(&field.name()));
        let present: Vec<_> = fields
            .clone()
            .filter(|field| map.contains_key(field.name()))
            .collect();
        if present.is_empty() || self.chance(70) {
            let property = *self.pick(&fields.collect::<Vec<_>>());
            self.set(map, site, property);
        } else {
            let property = *self.pick(&present);
            self.spoil(map, site, property);
        }
    }

    /// Gives a field a new value, or adds to the one that it has.
    fn set(&mut self, map: &mut Map<String, Value>, site: &Site, property: &Property) {
        let new = self.field(site.record, site.schema, property);
        let old = map.entry(property.name()).or_insert(Value::Null);
        match (old, new) {
            (Value::Array(items), Value::Array(more)) if self.chance(70) => items.extend(more),
            (old, new) if self.chance(70) => merge(old, new),
            (old, new) => *old = new,
        }
    }

    /// Bends, repeats, removes, mistypes or misspells a field that is there.
    fn spoil(&mut self, map: &mut Map<String, Value>, site: &Site, property: &Property) {
        let (name, schema) = (property.name(), site.schema.below(property));
        match (self.rng.u8(..20), &mut map[name]) {
            (0..4, _) => drop(map.shift_remove(name)),
            (4, value) => {
                *value = self
                    .pick(&[
                        json!(null),
                        json!({}),
                        json!([]),
                        json!(1.5),
                        json!("1"),
                        json!(true),
                    ])
                    .clone()
            }
            (5, value) => {
                let value = value.take();
                map.insert(self.bend_text(name, &[]), value);
            }
            (6..11, Value::Array(items)) if !items.is_empty() => {
                let mut copy = self.pick(items).clone();
                for key in ["name", "groupName"] {
                    if let Some(Value::String(text)) = copy.get_mut(key).filter(|_| self.chance(70))
                    {
                        text.push('2');
                    }
                }
                items.insert(self.rng.usize(..=items.len()), copy);
            }
            (6..11, Value::Object(entries))
                if matches!(schema.form(), Form::Map(_)) && !entries.is_empty() =>
            {
                let (key, value) = self.rng.choice(entries.clone()).unwrap_or_default();
                entries.insert(self.bend_text(&key, &[]), value);
            }
            (_, value) => self.bend(name, value, schema.constraints()),
        }
    }
}

/// How often a kind or struct is chosen. KubeRay's own specs occur once, but have the most rules.
fn weight(name: &str) -> usize {
    match name {
        "RayCluster" | "RayJobSpec" | "RayServiceSpec" => 5,
        "RayJob" | "RayClusterSpec" | "RayCronJobSpec" => 3,
        "RayService" | "HeadGroupSpec" | "WorkerGroupSpec" | "ObjectMeta" => 2,
        _ => 1,
    }
}

fn merge(old: &mut Value, new: Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.into_iter()
                .for_each(|(key, value)| merge(old.entry(key).or_insert(Value::Null), value));
        }
        (old, new) => *old = new,
    }
}

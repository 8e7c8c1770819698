//! Plays all scenarios side by side on one Kueue: first the first workload of each, then the
//! second, and so on. Each scenario has its own namespace, queues and cohorts.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use serde_json::{Value as Json, json};

use super::controller::{self, create};
use super::scenario::{QUEUE_LABEL, V1BETA2};
use super::{Answer, Answers, Scenario};
use crate::control_plane::{ControlPlane, wait_until};
use crate::scenarios::{cluster, pod_spec};

const RAY_KINDS: &str = "rayclusters,rayjobs,rayservices";
const QUEUE_KINDS: &str = "clusterqueues,localqueues";
const OTHER_KINDS: &str =
    "cohorts,resourceflavors,workloadpriorityclasses,priorityclasses,namespaces,limitranges";
/// Kueue has come to rest once it has admitted so many markers in a row, and done nothing else.
const QUIET_ROUNDS: usize = 3;

/// The answers by namespace and name. A resource that was refused has none.
type State = BTreeMap<(String, String), Answer>;

pub(super) struct Oracle {
    plane: ControlPlane,
    markers: usize,
}

impl Oracle {
    pub fn start() -> Result<Self> {
        let plane = controller::start()?;
        // Kueue admits nothing to a queue without flavors, not even what needs no quota.
        let flavor = json!({"name": "markers", "resources": [{"name": "cpu", "nominalQuota": 0}]});
        let group = json!({"coveredResources": ["cpu"], "flavors": [flavor]});
        let objects = [
            json!({
                "apiVersion": V1BETA2, "kind": "ResourceFlavor", "metadata": {"name": "markers"},
            }),
            json!({
                "apiVersion": V1BETA2, "kind": "ClusterQueue", "metadata": {"name": "markers"},
                "spec": {"namespaceSelector": {}, "resourceGroups": [group]},
            }),
            json!({
                "apiVersion": V1BETA2, "kind": "LocalQueue",
                "metadata": {"name": "markers", "namespace": "default"},
                "spec": {"clusterQueue": "markers"},
            }),
        ];
        let refusals = create(&plane, &objects)?;
        ensure!(refusals.is_empty(), "{refusals}");
        Ok(Self { plane, markers: 0 })
    }

    /// What becomes of each workload. One that stays suspended is tried again on its own, to tell
    /// whether it waits or never starts.
    pub fn ask(&mut self, scenarios: &[Scenario]) -> Result<Vec<Answers>> {
        let mut all = self.play(scenarios)?;
        let mut twins = Vec::new();
        let mut waiting = Vec::new();
        for (scenario, answers) in scenarios.iter().zip(&mut all) {
            for (position, answer) in answers.iter_mut().enumerate() {
                if answer.verdict == "waits" {
                    twins.push(scenario.alone(position));
                    waiting.push(answer);
                }
            }
        }
        for (answer, alone) in waiting.into_iter().zip(self.play(&twins)?) {
            if alone[0].verdict != "starts" {
                answer.verdict = "rejected".into();
            }
        }
        Ok(all)
    }

    /// All that a user would save for `--cluster`.
    pub fn dump(&self) -> Result<Vec<Json>> {
        self.get(&format!("{QUEUE_KINDS},{OTHER_KINDS},workloads"))
    }

    fn play(&mut self, scenarios: &[Scenario]) -> Result<Vec<Answers>> {
        if scenarios.is_empty() {
            return Ok(Vec::new());
        }
        let objects = scenarios.iter().flat_map(|scenario| &scenario.objects);
        let refusals = create(&self.plane, objects)?;
        ensure!(refusals.is_empty(), "{refusals}");
        wait_until("each queue has a status", || {
            let has_status = |queue: &Json| queue["status"]["conditions"].is_array();
            self.get(QUEUE_KINDS)
                .is_ok_and(|queues| queues.iter().all(has_status))
        })?;
        let mut state = self.settle()?;
        let rounds = scenarios.iter().map(|scenario| scenario.workloads.len());
        for position in 0..rounds.max().unwrap_or(0) {
            eprintln!("workload {} of {} scenarios", position + 1, scenarios.len());
            let arriving = scenarios
                .iter()
                .filter_map(|one| one.workloads.get(position));
            create(&self.plane, arriving)?;
            state = self.settle()?;
        }
        let mut answer = |workload: &Json| state.remove(&key(workload)).unwrap_or_else(refused);
        Ok(scenarios
            .iter()
            .map(|scenario| scenario.workloads.iter().map(&mut answer).collect())
            .collect())
    }

    fn settle(&mut self) -> Result<State> {
        let (mut last, mut quiet) = (State::new(), 0);
        while quiet < QUIET_ROUNDS {
            self.pass_markers()?;
            let state = self.state()?;
            quiet = if state == last { quiet + 1 } else { 0 };
            last = state;
        }
        Ok(last)
    }

    /// Sends a resource of each kind that needs no quota through Kueue. Its controllers work in
    /// order, so by then they have seen all that came before.
    fn pass_markers(&mut self) -> Result<()> {
        self.markers += 1;
        let name = format!("marker-{}", self.markers);
        let head = json!({"rayStartParams": {}, "template": {"spec": pod_spec(json!({}))}});
        let mut marker = cluster(&name, false, head, Vec::new());
        marker["metadata"]["labels"] = json!({QUEUE_LABEL: "markers", "marker": name});
        let (mut job, mut service) = (marker.clone(), marker.clone());
        job["kind"] = json!("RayJob");
        job["spec"] = json!({
            "rayClusterSpec": marker["spec"],
            "submissionMode": "HTTPMode",
            "shutdownAfterJobFinishes": true,
        });
        service["kind"] = json!("RayService");
        service["spec"] = json!({"rayClusterConfig": marker["spec"]});
        let refusals = create(&self.plane, [&marker, &job, &service])?;
        ensure!(refusals.is_empty(), "{refusals}");
        let selector = format!("--selector=marker={name}");
        wait_until("Kueue has admitted the markers", || {
            let markers = self.list(&[RAY_KINDS, "--namespace=default", &selector]);
            markers.is_ok_and(|markers| !markers.iter().any(is_suspended))
        })
    }

    fn state(&self) -> Result<State> {
        let objects = self.get(&format!("{RAY_KINDS},workloads,localqueues"))?;
        let mut admissions = HashMap::new();
        let mut queues = HashMap::new();
        let mut resources = Vec::new();
        for object in &objects {
            let metadata = &object["metadata"];
            if object["kind"] == "Workload" {
                let owner = text(&metadata["labels"]["kueue.x-k8s.io/job-uid"]);
                admissions.insert(owner, &object["status"]["admission"]);
            } else if object["kind"] == "LocalQueue" {
                queues.insert(key(object), text(&object["spec"]["clusterQueue"]));
            } else if metadata["namespace"] != "default" {
                resources.push(object);
            }
        }
        let mut state = State::new();
        for resource in resources {
            let metadata = &resource["metadata"];
            let local = (
                text(&metadata["namespace"]),
                text(&metadata["labels"][QUEUE_LABEL]),
            );
            let mut answer = Answer {
                queue: queues.get(&local).cloned(),
                verdict: if is_suspended(resource) {
                    "waits"
                } else {
                    "starts"
                }
                .into(),
                ..Answer::default()
            };
            if let Some(admission) = admissions.get(&text(&metadata["uid"])) {
                add_admission(&mut answer, admission);
            }
            state.insert(key(resource), answer);
        }
        Ok(state)
    }

    fn get(&self, kinds: &str) -> Result<Vec<Json>> {
        self.list(&[kinds, "--all-namespaces"])
    }

    fn list(&self, args: &[&str]) -> Result<Vec<Json>> {
        let list = self
            .plane
            .kubectl(&["get", "-o", "json"])
            .args(args)
            .read()?;
        let mut list: Json = serde_json::from_str(&list)?;
        Ok(serde_json::from_value(list["items"].take())?)
    }
}

fn add_admission(answer: &mut Answer, admission: &Json) {
    for pod_set in admission["podSetAssignments"]
        .as_array()
        .into_iter()
        .flatten()
    {
        let group = match text(&pod_set["name"]) {
            name if name == "head" => "headgroup".to_owned(),
            name => name,
        };
        let map = |key: &str| serde_json::from_value(pod_set[key].clone()).unwrap_or_default();
        answer.flavors.insert(group.clone(), map("flavors"));
        answer.reserved.insert(group, map("resourceUsage"));
    }
}

fn refused() -> Answer {
    Answer {
        verdict: "rejected".into(),
        ..Answer::default()
    }
}

fn is_suspended(resource: &Json) -> bool {
    let spec = &resource["spec"];
    spec["suspend"] == true || spec["rayClusterConfig"]["suspend"] == true
}

fn key(object: &Json) -> (String, String) {
    let metadata = &object["metadata"];
    (text(&metadata["namespace"]), text(&metadata["name"]))
}

fn text(value: &Json) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

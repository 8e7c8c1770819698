//! Kueue in `plan` and `check`. The recording of the conformance suite covers flavors, cohorts and
//! order; these are the parts that it does not reach.

use rayward_core::plan::{At, Gang, Input, Inputs, KueueAnswer, Plan, Verdict, plan};
use rayward_core::{Settings, analyze};

use super::{assert_mentions, plan_with};

const KUEUE: &str = "apiVersion: kueue.x-k8s.io/v1beta2";
const ELASTIC_GATE: &str = "---\napiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n\
                            featureGates: {ElasticJobsViaWorkloadSlices: true}\n";
const RESERVED_THREE: &str =
    "status: {flavorsReservation: [{name: spot, resources: [{name: cpu, total: 3}]}]}";

/// A queued RayCluster `demo` of a head and two workers with one CPU each.
fn demo() -> String {
    let pod = "rayStartParams: {}, template: {spec: {containers: \
               [{name: ray, image: rayproject/ray:2.52.0, resources: {limits: {cpu: 1}}}]}}";
    format!(
        "apiVersion: ray.io/v1\nkind: RayCluster\n\
         metadata: {{name: demo, namespace: ml, labels: {{kueue.x-k8s.io/queue-name: main}}}}\n\
         spec: {{headGroupSpec: {{{pod}}}, \
         workerGroupSpecs: [{{groupName: w, replicas: 2, maxReplicas: 9, {pod}}}]}}\n"
    )
}

fn demo_with(fields: &str) -> String {
    demo().replace("spec: {head", &format!("spec: {{{fields}, head"))
}

fn elastic_demo() -> String {
    let annotations = "annotations: {kueue.x-k8s.io/elastic-job: 'true'}, labels:";
    demo_with("enableInTreeAutoscaling: true").replace("labels:", annotations)
}

/// The flavor `spot`, the LocalQueue `main`, and last the ClusterQueue `team` with more of a spec.
fn queues(cpus: u32, spec: &str) -> String {
    format!(
        "---\n{KUEUE}\nkind: ResourceFlavor\nmetadata: {{name: spot}}\n\
         spec: {{nodeLabels: {{pool: spot}}, tolerations: [{{key: spot, operator: Exists}}]}}\n\
         ---\n{KUEUE}\nkind: LocalQueue\nmetadata: {{name: main, namespace: ml}}\n\
         spec: {{clusterQueue: team}}\n\
         ---\n{KUEUE}\nkind: ClusterQueue\nmetadata: {{name: team}}\n\
         spec: {{namespaceSelector: {{}}, resourceGroups: [{{coveredResources: [cpu], flavors: \
         [{{name: spot, resources: [{{name: cpu, nominalQuota: {cpus}}}]}}]}}], {spec}}}\n"
    )
}

/// A node with room for everything, and a tainted one of the flavor with room for two Pods.
fn nodes() -> &'static str {
    "---\nkind: Node\nmetadata: {name: big}\nstatus: {allocatable: {cpu: 64, memory: 64Gi}}\n\
     ---\nkind: Node\nmetadata: {name: small, labels: {pool: spot}}\n\
     spec: {taints: [{key: spot, effect: NoSchedule}]}\n\
     status: {allocatable: {cpu: 2, memory: 64Gi}}\n"
}

fn planned(manifest: &str, objects: &str) -> Plan {
    plan_with(manifest, &[("cluster", objects)], "{}")
}

fn answer(plan: Plan) -> (Gang, KueueAnswer) {
    let mut gang = plan.gangs.expect("queues are given").remove(0);
    let answer = gang.kueue.take().expect("the answer is Kueue's");
    (gang, answer)
}

/// The verdict, and whether it is certain.
fn verdict(manifest: &str, objects: &str) -> (Verdict, bool) {
    let (gang, answer) = answer(planned(manifest, objects));
    (gang.verdict, answer.certain)
}

/// The Pods that run, and those that are pending.
fn placed(manifest: &str, objects: &str) -> (i64, i64) {
    let placement = planned(manifest, &format!("{objects}{}", nodes())).placement;
    let groups = placement.iter().flatten().flat_map(|it| &it.groups);
    groups.fold((0, 0), |sum, it| (sum.0 + it.running, sum.1 + it.pending))
}

fn warnings(text: &str) -> Vec<String> {
    let analysis = analyze(text, &Settings::default());
    let findings = analysis
        .findings()
        .filter(|it| it.rule.name.contains("kueue"));
    findings.map(|it| it.message.to_string()).collect()
}

#[test]
fn admitted_pods_go_only_to_the_nodes_of_their_flavor() {
    assert_eq!(placed(&demo(), &queues(3, "")), (2, 1));
    assert_eq!(placed(&demo_with("suspend: true"), &queues(3, "")), (2, 1));
}

#[test]
fn pods_that_are_not_admitted_reach_no_node() {
    assert_eq!(placed(&demo(), &queues(2, "")), (0, 0));
    assert!(!planned(&demo(), &queues(2, "")).fits());
}

#[test]
fn what_nothing_resumes_does_not_run() {
    let suspended = demo_with("suspend: true");
    let unqueued = suspended.replace("kueue.x-k8s.io/queue-name", "team");
    assert_eq!(placed(&unqueued, &queues(3, "")), (0, 0));
    assert_eq!(
        verdict(&unqueued, &queues(3, "")),
        (Verdict::Rejected, true)
    );
    let default = queues(3, "").replace("name: main", "name: default");
    assert_eq!(placed(&unqueued, &default), (2, 1));

    assert_eq!(placed(&suspended, ""), (3, 0));
    assert_eq!(
        placed(&suspended.replace("groupName: w", "groupName: Head"), ""),
        (0, 0)
    );
}

#[test]
fn a_status_counts_less_the_share_of_the_workload_itself() {
    let held = format!("{}{RESERVED_THREE}\n", queues(4, ""));
    let workload = |owner: &str| {
        let set = |name: &str, count: u32| {
            format!(
                "{{name: {name}, count: {count}, flavors: {{cpu: spot}}, \
                 resourceUsage: {{cpu: {count}}}}}"
            )
        };
        format!(
            "{held}---\n{KUEUE}\nkind: Workload\nmetadata: {{name: x, namespace: ml, \
             ownerReferences: [{{kind: RayCluster, name: {owner}}}]}}\n\
             status: {{admission: {{clusterQueue: team, podSetAssignments: [{}, {}]}}}}\n",
            set("head", 1),
            set("w", 2)
        )
    };
    assert_eq!(verdict(&demo(), &workload("other")), (Verdict::Waits, true));
    assert_eq!(verdict(&demo(), &workload("demo")), (Verdict::Starts, true));
    let larger = demo().replace("replicas: 2", "replicas: 3");
    assert_eq!(verdict(&larger, &workload("demo")), (Verdict::Starts, true));

    // Without Workloads, only a resource from a dump is known to run.
    assert_eq!(verdict(&demo(), &held), (Verdict::Waits, false));
    let stored = demo().replace("name: demo", "name: demo, uid: a1");
    assert_eq!(verdict(&stored, &held), (Verdict::Starts, true));
}

#[test]
fn a_queue_that_is_applied_anew_keeps_its_status() {
    let held = format!("{}{RESERVED_THREE}\n", queues(4, ""));
    let with_quota = |cpus| verdict(&(demo() + &queues(cpus, "")), &held).0;
    assert_eq!(
        (with_quota(5), with_quota(6)),
        (Verdict::Waits, Verdict::Starts)
    );
}

#[test]
fn what_is_not_modelled_makes_an_answer_uncertain() {
    let checked = queues(
        3,
        "admissionChecksStrategy: {admissionChecks: [{name: nodes}]}",
    );
    assert_eq!(verdict(&demo(), &checked), (Verdict::Starts, false));
    let elsewhere = checked.replace("{name: nodes}", "{name: nodes, onFlavors: [gpu]}");
    assert_eq!(verdict(&demo(), &elsewhere), (Verdict::Starts, true));

    let with_topology =
        |cpus| queues(cpus, "").replace("nodeLabels", "topologyName: t, nodeLabels");
    assert_eq!(
        verdict(&demo(), &with_topology(3)),
        (Verdict::Starts, false)
    );
    assert_eq!(
        verdict(&demo(), &with_topology(2)),
        (Verdict::Rejected, true)
    );

    let two = format!(
        "{}---\n{}",
        demo(),
        demo().replace("name: demo", "name: late")
    );
    let urgent = two.replace(
        "late, namespace: ml, labels: {",
        "late, namespace: ml, labels: {kueue.x-k8s.io/priority-class: urgent, ",
    );
    let preempting = queues(3, "preemption: {withinClusterQueue: LowerPriority}")
        + &format!(
            "---\n{KUEUE}\nkind: WorkloadPriorityClass\nmetadata: {{name: urgent}}\nvalue: 9\n"
        );
    assert_eq!(verdict(&two, &preempting), (Verdict::Starts, true));
    assert_eq!(verdict(&urgent, &preempting), (Verdict::Starts, false));

    let three = format!("{two}---\n{}", demo().replace("name: demo", "name: last"));
    let strict = queues(3, "queueingStrategy: StrictFIFO");
    let fair = format!("{strict}{ELASTIC_GATE}fairSharing: {{preemptionStrategies: []}}\n");
    assert!(verdict(&three, &strict).1);
    assert!(!verdict(&three, &fair).1);
}

#[test]
fn the_gate_for_elastic_workloads_is_read_from_a_config_map() {
    assert_eq!(
        verdict(&elastic_demo(), &queues(3, "")),
        (Verdict::Rejected, false)
    );
    let config_map = |is_on: bool| {
        let config = ELASTIC_GATE.replace("true", &is_on.to_string());
        format!(
            "{}---\napiVersion: v1\nkind: ConfigMap\n\
             metadata: {{name: kueue-manager-config, namespace: kueue-system}}\n\
             data: {{controller_manager_config.yaml: {config:?}}}\n",
            queues(3, "")
        )
    };
    assert_eq!(
        verdict(&elastic_demo(), &config_map(true)),
        (Verdict::Starts, true)
    );
    assert_eq!(
        verdict(&elastic_demo(), &config_map(false)),
        (Verdict::Rejected, true)
    );

    assert_eq!(warnings(&(elastic_demo() + &queues(3, ""))), [""; 0]);
    assert_mentions(&warnings(&(elastic_demo() + &config_map(false))), "gate");
}

#[test]
fn the_answer_tells_where_kueue_counts_less_than_kuberay_creates() {
    let (gang, sizes) = answer(planned(&elastic_demo(), &(queues(3, "") + ELASTIC_GATE)));
    let head = &sizes.pod_sets[0];
    assert_eq!(head.reserved.resources.to_string(), "1 cpu");
    assert_eq!(head.created.resources.to_string(), "1.5 cpu, 512Mi memory");
    assert_mentions(&gang.reasons, "Kueue counts 1 cpu for a Pod of the head");

    let below_min = demo().replace("replicas: 2", "replicas: 2, minReplicas: 5");
    let (gang, _) = answer(planned(&below_min, &queues(3, "")));
    assert_mentions(
        &gang.reasons,
        "counts 2 Pods for group `w`, and KubeRay creates 5",
    );
}

#[test]
fn at_its_maximum_an_elastic_cluster_starts_and_grows_as_far_as_it_can() {
    let (settings, text) = (Settings::default(), queues(6, "") + ELASTIC_GATE);
    let inputs = Inputs {
        cluster: &[Input {
            name: "cluster",
            text: &text,
        }],
        at: At::Max,
        ..Inputs::default()
    };
    let at_max = |manifest: &str| plan([&analyze(manifest, &settings)], &inputs, &settings);
    assert!(!at_max(&elastic_demo()).fits());
    let (gang, sizes) = answer(at_max(&elastic_demo()));
    assert_eq!(
        (gang.verdict, sizes.pod_sets[1].gated),
        (Verdict::Starts, 4)
    );
    assert_eq!(answer(at_max(&demo())).0.verdict, Verdict::Rejected);
}

#[test]
fn a_cluster_that_passes_kueue_and_yunikorn_has_one_answer() {
    let yunikorn = "partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: \
                    [{name: default}]}]}]";
    let sides = [("cluster", &*queues(3, "")), ("queues", yunikorn)];
    let gangs = plan_with(&demo(), &sides, "{}")
        .gangs
        .expect("queues are given");
    assert_eq!(gangs.len(), 1);
    assert_mentions(&gangs[0].reasons, "Kueue admits it to `team` first");
}

#[test]
fn faulty_objects_give_no_false_answer() {
    let plan = planned(
        &demo(),
        &queues(3, "").replace("nominalQuota: 3", "nominalQuota: many"),
    );
    assert!(plan.gangs.is_none() && plan.has_errors());

    let cohort = |name: &str, parent: &str| {
        format!(
            "---\n{KUEUE}\nkind: Cohort\nmetadata: {{name: {name}}}\n\
             spec: {{parentName: {parent}}}\n"
        )
    };
    let circle = queues(3, "cohortName: a") + &cohort("a", "b") + &cohort("b", "a");
    assert_eq!(verdict(&demo(), &circle), (Verdict::Rejected, true));
}

#[test]
fn check_warns_only_of_what_the_objects_prove() {
    let found = |objects: &str| warnings(&(demo() + objects)).len();
    assert_eq!((found(&queues(2, "")), found(&queues(3, ""))), (1, 0));
    // What others hold now may be free tomorrow.
    assert_eq!(found(&format!("{}{RESERVED_THREE}\n", queues(3, ""))), 0);

    // A queue, a flavor or a member of the cohort may be in the cluster only.
    let without = |kind: &str, cpus| queues(cpus, "").replace(kind, "kind: Other");
    assert_eq!(found(&without("kind: LocalQueue", 2)), 0);
    assert_eq!(found(&without("kind: ClusterQueue", 2)), 0);
    assert_eq!(found(&without("kind: ResourceFlavor", 3)), 0);
    assert_eq!(found(&without("kind: ResourceFlavor", 2)), 1);
    let in_cohort = queues(2, "cohortName: all");
    assert_eq!(found(&in_cohort), 0);
    assert_eq!(
        found(&in_cohort.replace("Quota: 2", "Quota: 2, borrowingLimit: 0")),
        1
    );
    let selective = queues(3, "").replace("Selector: {}", "Selector: {matchLabels: {a: b}}");
    assert_eq!(found(&selective), 0);
}

#[test]
fn check_leaves_out_the_resources_that_kueue_does() {
    let manifest = demo().replace("cpu: 1", "cpu: 1, ephemeral-storage: 1Gi") + &queues(3, "");
    assert_mentions(&warnings(&manifest), "does not cover");
    let config = format!("{ELASTIC_GATE}resources: {{excludeResourcePrefixes: [ephemeral]}}\n");
    assert_eq!(warnings(&(manifest + &config)), [""; 0]);
}

#[test]
fn a_default_queue_brings_the_webhook_to_workloads_without_a_label() {
    let manifest =
        demo_with("enableInTreeAutoscaling: true").replace("kueue.x-k8s.io/queue-name", "team");
    assert_eq!(warnings(&format!("{manifest}{}", queues(3, ""))), [""; 0]);
    let default = queues(3, "").replace("name: main", "name: default");
    assert_mentions(&warnings(&(manifest + &default)), "unless it is elastic");
}

#[test]
fn a_missing_ray_start_params_is_refused_unless_the_resource_is_suspended() {
    let bare = |manifest: String| warnings(&manifest.replace("rayStartParams: {}, ", ""));
    assert_mentions(&bare(demo()), "`rayStartParams` into `null`");
    assert_eq!(bare(demo_with("suspend: true")), [""; 0]);
}

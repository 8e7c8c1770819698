//! CPU time and peak memory at 1, 10, 100 and 1000 times the usual size: `cargo xtask bench scale`.
//!
//! Each figure is for reading, checking and showing a text. Linear work grows at most tenfold from
//! column to column. A second table has `plan` and `--fix` at a large size, and at ten times that.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;
use rayward_core::plan::{Input, Inputs, plan};
use rayward_core::report::{Fixes, diagnostics, snippet};
use rayward_core::{Settings, analyze, fix, yaml};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const FACTORS: [usize; 4] = [1, 10, 100, 1000];
/// A text is checked again and again until this much time is spent, and the quickest run counts.
const EFFORT: Duration = Duration::from_millis(100);
const CLUSTER: &str = include_str!("../../../tests/fixtures/sound-cluster.yaml");
const GANG: &str = "  labels: {ray.io/gang-scheduling-enabled: 'true', \
                    yunikorn.apache.org/app-id: a, yunikorn.apache.org/queue: root.a}\nspec:";

/// What grows, how many of it are usual, and the text with a given number.
type Shape = (&'static str, usize, fn(usize) -> String);

const SHAPES: &[Shape] = &[
    ("groups", 4, groups),
    ("groups, autoscaled", 4, |n| {
        groups(n).replacen("spec:", "spec:\n  enableInTreeAutoscaling: true", 1)
    }),
    ("groups in a gang", 4, |n| {
        groups(n).replacen("spec:", GANG, 1)
    }),
    ("groups with anti-affinity", 4, |n| {
        groups_that_avoid(n, "ray.io/group: group-%").concat()
    }),
    ("groups on the host's network", 4, |n| {
        repeat_group(
            &(CLUSTER.to_owned() + &indented(10, "hostNetwork: true")),
            n,
        )
    }),
    ("groups in one line of JSON", 4, |n| {
        yaml::read(&groups(n))[0].root.to_json()
    }),
    ("labels", 10, |n| {
        in_group(&format!("labels:\n{}", each(n, "  key-%: value")))
    }),
    ("Pod labels", 10, |n| {
        in_pod(&format!(
            "metadata:\n  labels:\n{}",
            each(n, "    key-%: value")
        ))
    }),
    ("env entries", 20, |n| {
        in_container(&format!(
            "env:\n{}",
            each(n, "- name: VAR_%\n  value: a-$(VAR_0)")
        ))
    }),
    ("resource limits and requests", 4, |n| {
        let amounts = each(n, "    example.com/r%: 1");
        in_container(&format!("{amounts}  requests:\n{amounts}"))
    }),
    ("volumes", 4, volumes),
    ("containers", 2, |n| {
        CLUSTER.to_owned() + &indented(12, &each(n, "- {name: side-%, image: a:1}"))
    }),
    ("documents", 10, |n| {
        each(n, &format!("{}---", CLUSTER.replace("sound", "sound-%")))
    }),
    ("findings: unknown fields", 10, |n| {
        in_container(&each(n, "bogus-%: 1"))
    }),
    ("findings: bad labels", 10, |n| {
        in_group(&format!("labels:\n{}", each(n, "  key-%: “a b”")))
    }),
    ("findings: with fixes", 10, unquoted_values),
    ("findings: one per group", 4, |n| {
        groups(n).replace("maxReplicas: 4", "maxReplicas: 1")
    }),
    ("findings: ignored", 10, |n| {
        in_container(&each(n, "bogus-%: 1 # rayward: ignore[unknown-field]"))
    }),
    ("bytes in one line: value", 1000, |n| {
        in_container(&format!("workingDir: /{}", "é".repeat(n / 2)))
    }),
    ("bytes in one line: command", 1000, |n| {
        in_container(&format!("args: ['{}']", "echo $A; ".repeat(n / 9)))
    }),
];

/// What grows, how many of it are large, the manifests with a given number, and the nodes for each.
type PlanShape = (&'static str, usize, fn(usize) -> Vec<String>, usize);

const PLAN_SHAPES: &[PlanShape] = &[
    (
        "plan: groups that avoid their own pods, with 10 nodes each",
        500,
        |n| groups_that_avoid(n, "ray.io/group: group-%"),
        10,
    ),
    (
        "plan: groups that avoid all workers, with 10 nodes each",
        500,
        |n| groups_that_avoid(n, "ray.io/node-type: worker"),
        10,
    ),
    ("plan: clusters, with 1 node each", 5000, clusters, 1),
];

/// How the fixes are spread, and the text with a given number of them.
type FixShape = (&'static str, fn(usize) -> String);

const MANY_FIXES: usize = 10_000;
const FIX_SHAPES: &[FixShape] = &[
    ("fixes in one object", unquoted_values),
    ("fixes, 20 in each document", |n| {
        let document = unquoted_values(20).replace("sound", "sound-%");
        each(n / 20, &format!("{document}\n---"))
    }),
];

/// No text has more nodes than this, so that none is too large to be read.
const NODES_PER_TEXT: usize = 500;
const NODE: &str = "---
kind: Node
metadata: {name: node-#-%, labels: {kubernetes.io/hostname: node-#-%}}
status: {allocatable: {cpu: 16, memory: 64Gi, pods: 110}}";

fn main() {
    let wanted = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .unwrap_or_default();
    let heads = FACTORS.map(|factor| format!("{factor}×")).join(" | ");
    println!(
        "| What grows (usual number) | {heads} | Last step |\n|---|{}",
        "---:|".repeat(FACTORS.len() + 1)
    );
    for (name, usual, text) in SHAPES.iter().filter(|(name, ..)| name.contains(&wanted)) {
        let costs = FACTORS.map(|factor| {
            let text = text(usual * factor);
            cost(|| check(&text))
        });
        print_row(name, *usual, &costs);
    }
    print_large_work(&wanted);
}

fn print_large_work(wanted: &str) {
    println!("\n| What grows (large number) | 1× | 10× | Step |\n|---|---:|---:|---:|");
    let shapes = PLAN_SHAPES
        .iter()
        .filter(|(name, ..)| name.contains(wanted));
    for (name, large, manifests, nodes_for_each) in shapes {
        let costs = [*large, large * 10].map(|number| {
            let manifests = manifests(number);
            let nodes = nodes(number * nodes_for_each);
            cost(|| place(&manifests, &nodes))
        });
        print_row(name, *large, &costs);
    }
    for (name, text) in FIX_SHAPES.iter().filter(|(name, _)| name.contains(wanted)) {
        let costs = [MANY_FIXES, MANY_FIXES * 10].map(|number| {
            let text = text(number);
            cost(|| {
                assert_eq!(
                    fix(&text, &Settings::default(), Fixes::Safe).applied,
                    number
                )
            })
        });
        print_row(name, MANY_FIXES, &costs);
    }
}

fn print_row(name: &str, number: usize, costs: &[(Duration, usize)]) {
    let [.., (time, bytes), (last_time, last_bytes)] = *costs else {
        return;
    };
    let cells: Vec<_> = costs
        .iter()
        .map(|(time, bytes)| format!("{time:.1?}, {:.2} MB", *bytes as f64 / 1e6))
        .collect();
    let cells = cells.join(" | ");
    let slower = last_time.div_duration_f64(time);
    let larger = last_bytes as f64 / bytes as f64;
    println!("| {name} ({number}) | {cells} | {slower:.0}×, {larger:.0}× |");
}

fn cost(work: impl Fn()) -> (Duration, usize) {
    let (start, before, mut best) = (ThreadTime::now(), HEAP.current_usage(), Duration::MAX);
    HEAP.reset_peak_usage();
    while start.elapsed() < EFFORT {
        let run = ThreadTime::now();
        work();
        best = best.min(run.elapsed());
    }
    (best, HEAP.peak_usage() - before)
}

/// What `rayward check` asks of the core.
fn check(text: &str) {
    let findings = diagnostics(&analyze(text, &Settings::default()), text, "file");
    findings
        .iter()
        .for_each(|finding| drop(black_box(snippet(finding, text, false))));
}

/// What `rayward plan` asks of the core.
fn place(manifests: &[String], nodes: &[String]) {
    let settings = Settings::default();
    let analyses: Vec<_> = manifests.iter().map(|it| analyze(it, &settings)).collect();
    let name = "nodes";
    let cluster: Vec<_> = nodes.iter().map(|text| Input { name, text }).collect();
    let inputs = Inputs {
        cluster: &cluster,
        ..Inputs::default()
    };
    let plan = plan(&analyses, &inputs, &settings);
    assert!(plan.placement.is_some() && plan.fits(), "every pod runs");
}

fn nodes(count: usize) -> Vec<String> {
    let text = |number: usize| each(NODES_PER_TEXT, &NODE.replace('#', &number.to_string()));
    (0..count / NODES_PER_TEXT).map(text).collect()
}

fn unquoted_values(count: usize) -> String {
    in_container(&format!(
        "env:\n{}",
        each(count, "- name: VAR_%\n  value: %")
    ))
}

fn clusters(count: usize) -> Vec<String> {
    let cluster = |number| CLUSTER.replace("sound", &format!("sound-{number}"));
    (0..count).map(cluster).collect()
}

/// One cluster whose groups of ten pods each keep off the hosts of pods with a label.
fn groups_that_avoid(count: usize, label: &str) -> Vec<String> {
    let term = format!(
        "{{topologyKey: kubernetes.io/hostname, labelSelector: {{matchLabels: {{{label}}}}}}}"
    );
    let affinity = format!(
        "affinity: {{podAntiAffinity: \
         {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}"
    );
    let cluster = CLUSTER
        .replace("eplicas: 2", "eplicas: 10")
        .replace("maxReplicas: 4", "maxReplicas: 10");
    vec![repeat_group(&(cluster + &indented(10, &affinity)), count)]
}

/// Lines repeated, with their number in place of `%`.
fn each(count: usize, lines: &str) -> String {
    (0..count)
        .map(|number| lines.replace('%', &number.to_string()) + "\n")
        .collect()
}

fn indented(columns: usize, lines: &str) -> String {
    lines
        .lines()
        .map(|line| format!("{:columns$}{line}\n", ""))
        .collect()
}

fn groups(count: usize) -> String {
    repeat_group(CLUSTER, count)
}

fn repeat_group(cluster: &str, count: usize) -> String {
    let (head, group) = cluster.split_at(cluster.find("    - groupName").expect("it has a group"));
    head.to_owned() + &each(count, &group.trim_end().replace("workers", "group-%"))
}

fn volumes(count: usize) -> String {
    let mounts = in_container(&format!(
        "volumeMounts:\n{}",
        each(count, "- {name: v%, mountPath: /mnt/%}")
    ));
    mounts
        + &indented(
            10,
            &format!("volumes:\n{}", each(count, "- {name: v%, emptyDir: {}}")),
        )
}

fn in_group(lines: &str) -> String {
    CLUSTER.to_owned() + &indented(6, lines)
}

fn in_pod(lines: &str) -> String {
    CLUSTER.to_owned() + &indented(8, lines)
}

fn in_container(lines: &str) -> String {
    CLUSTER.to_owned() + &indented(14, lines)
}

//! `plan` and its side inputs. The documents of a text are the manifest, the nodes, the pods, the
//! queues and the demands.
#![no_main]

use std::fs;

use rayward_core::plan::{Input, Inputs, plan};
use rayward_core::{analyze, yaml};
use rayward_fuzz::{path, promises, samples, target};

fn seeds() -> Vec<String> {
    let read = |file: &str| fs::read_to_string(path(file)).unwrap();
    let example =
        |name: &str| yaml::write(&yaml::read(&read(&format!("examples/{name}.yaml")))[0].root);
    let sides = [
        "plan/nodes/nodes",
        "plan/nodes/pods",
        "plan/queues/queues",
        "plan/demands/demands",
    ]
    .map(example);
    let manifests = [
        "plan/nodes/cluster",
        "plan/queues/cluster",
        "plan/demands/cluster",
        "launcher/pinned-subnet",
    ];
    let mut seeds = manifests
        .map(|manifest| format!("{}---\n{}", example(manifest), sides.join("---\n")))
        .to_vec();
    for (slot, recording) in [(1, "placement"), (3, "gangs"), (4, "autoscale")] {
        for case in read(&format!(
            "policy/core/tests/suite/recorded/{recording}.jsonl"
        ))
        .lines()
        {
            let case: serde_json::Value = serde_json::from_str(case).unwrap();
            let mut documents = [&serde_json::Value::Null; 5];
            let list =
                serde_json::json!({"apiVersion": "v1", "kind": "List", "items": case["manifests"]});
            (documents[0], documents[slot]) = (&list, &case["input"]);
            seeds.push(
                documents
                    .map(|document| yaml::write(&document.into()))
                    .join("---\n"),
            );
        }
    }
    seeds
}

target!(seeds: seeds(), |text| {
    let mut texts = text.split("\n---\n").map(|text| Some(text).filter(|text| text.trim() != "null"));
    let (settings, manifest) = (samples::settings(text), texts.next().flatten().unwrap_or_default());
    let sides = ["nodes", "pods", "queues", "demands"].map(|name| Some(Input { name, text: texts.next()?? }));
    let [nodes, pods, queues, demands] = sides;
    let plan = plan([&analyze(manifest, &settings)], &Inputs { nodes, pods, queues, demands, ..Inputs::default() }, &settings);
    for finding in &plan.findings {
        let side = sides.iter().flatten().find(|side| side.name == finding.file).unwrap();
        promises::assert_shown(side.text, finding);
    }
    serde_json::to_writer(std::io::sink(), &plan).unwrap();
});

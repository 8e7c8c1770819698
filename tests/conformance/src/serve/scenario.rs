//! A random RayService that Serve accepts, on a cluster that may be too small for it.

use serde_json::{Value as Json, json};

use crate::scenarios::{Dice, cluster, pod_spec};

const STRATEGIES: [&str; 4] = ["PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD"];
/// Values of GKE's node label, each with Ray's name for that GPU.
const GPUS: [(&str, &str); 2] = [("nvidia-l4", "L4"), ("nvidia-h100-80gb", "H100")];

/// The service of a seed. Every field that the autoscaler reads is written out.
pub fn service(seed: u64) -> Json {
    let dice = &mut Dice::new(seed);
    let head = json!({
        "rayStartParams": dice.pick(&[json!({"num-cpus": "0"}), json!({})]),
        "template": {"spec": pod_spec(json!({"limits": {"cpu": 2, "memory": "8Gi"}}))},
    });
    let groups = (0..dice.pick(&[1, 2, 2, 3]))
        .map(|index| group(dice, index))
        .collect();
    let cluster = cluster("scenario", dice.chance(70), head, groups);

    let applications = (0..dice.pick(&[1, 1, 2])).map(|index| application(dice, index));
    let mut config = json!({"applications": applications.collect::<Vec<_>>()});
    dice.maybe_set(
        12,
        &mut config,
        "target_capacity",
        &[json!(25), json!(50), json!(100)],
    );
    json!({
        "apiVersion": "ray.io/v1",
        "kind": "RayService",
        "metadata": cluster["metadata"],
        "spec": {"serveConfigV2": config.to_string(), "rayClusterConfig": cluster["spec"]},
    })
}

fn group(dice: &mut Dice, index: usize) -> Json {
    let replicas = dice.pick(&[0, 1, 2, 4]);
    let mut limits = json!({"cpu": dice.pick(&[4, 8, 16]), "memory": "64Gi"});
    let has_gpus = index == 0 || dice.chance(50);
    if has_gpus {
        limits["nvidia.com/gpu"] = json!(dice.pick(&[1, 2, 4, 8]));
    }
    let mut group = json!({
        "groupName": format!("group-{index}"),
        "replicas": replicas,
        "minReplicas": 0,
        "maxReplicas": replicas + dice.pick(&[1, 2, 6]),
        "numOfHosts": 1,
        "labels": {"market": dice.pick(&["spot", "reserved"])},
        "template": {"spec": pod_spec(json!({"limits": limits}))},
    });
    if has_gpus {
        let (label, name) = dice.pick(&[GPUS[0], GPUS[0], GPUS[1]]);
        group["template"]["spec"]["nodeSelector"] =
            json!({"cloud.google.com/gke-accelerator": label});
        if dice.chance(50) {
            group["resources"] = json!({format!("accelerator_type:{name}"): "1"});
        }
    }
    group
}

fn application(dice: &mut Dice, index: usize) -> Json {
    let mut application = match dice.0.u8(..10) {
        0..4 => openai(dice),
        4 => {
            let args = json!({"llm_config": data_parallel_model(dice)});
            json!({"import_path": "ray.serve.llm:build_dp_openai_app", "args": args})
        }
        5 => {
            let mut args = json!({});
            for key in ["prefill_config", "decode_config"] {
                args[key] = data_parallel_model(dice);
                args[key]["engine_kwargs"]["kv_transfer_config"] =
                    json!({"kv_connector": "NixlConnector", "kv_role": "kv_both"});
            }
            json!({"import_path": "ray.serve.llm:build_pd_openai_app", "args": args})
        }
        _ => {
            let deployments = (0..dice.pick(&[1, 2, 3])).map(|index| own_deployment(dice, index));
            json!({"import_path": "main:app", "deployments": deployments.collect::<Vec<_>>()})
        }
    };
    application["name"] = json!(format!("app-{index}"));
    application["route_prefix"] = json!(format!("/app-{index}"));
    application
}

fn openai(dice: &mut Dice) -> Json {
    let ids = &["org/chat-1.5b", "embed"][..dice.pick(&[1, 1, 2])];
    let models: Vec<_> = ids.iter().map(|id| model(dice, id)).collect();
    let mut args = json!({"llm_configs": models});
    if dice.chance(25) {
        let mut ingress = bounds(dice);
        dice.maybe_set(
            50,
            &mut ingress,
            "ray_actor_options",
            &[json!({"num_cpus": 0.5})],
        );
        args["ingress_deployment_config"] = ingress;
    }
    let mut application = json!({"import_path": "ray.serve.llm:build_openai_app", "args": args});
    if dice.chance(30) {
        let mut entry = bounds(dice);
        entry["name"] = json!(dice.pick(&["LLMServer:org--chat-1_5b", "OpenAiIngress"]));
        application["deployments"] = json!([entry]);
    }
    application
}

fn data_parallel_model(dice: &mut Dice) -> Json {
    let mut model = model(dice, "chat");
    model["engine_kwargs"]["data_parallel_size"] = json!(dice.pick(&[1, 2, 4]));
    dice.maybe_set(
        30,
        &mut model["deployment_config"],
        "name",
        &[json!("main")],
    );
    model
}

fn model(dice: &mut Dice, id: &str) -> Json {
    let tensor: usize = dice.pick(&[1, 1, 2, 4]);
    let pipeline: usize = dice.pick(&[1, 1, 1, 2]);
    let mut model = json!({
        "model_loading_config": {"model_id": id},
        "engine_kwargs": {"tensor_parallel_size": tensor, "pipeline_parallel_size": pipeline},
        "deployment_config": bounds(dice),
    });
    let actors = [
        json!({"num_cpus": 2}),
        json!({"num_cpus": 0, "memory": 1_i64 << 33}),
    ];
    dice.maybe_set(
        25,
        &mut model["deployment_config"],
        "ray_actor_options",
        &actors,
    );
    if dice.chance(8) {
        model["accelerator_config"] = json!({"kind": "cpu"});
        return model;
    }
    dice.maybe_set(30, &mut model, "accelerator_type", &[json!("L4")]);
    if dice.chance(35) {
        let bundle = dice.pick(&[
            json!({"GPU": 1}),
            json!({"CPU": 2, "GPU": 1}),
            json!({"GPU": 0.5}),
        ]);
        let mut placement = if dice.chance(50) {
            json!({"bundle_per_worker": bundle})
        } else {
            json!({"bundles": vec![bundle; tensor * pipeline]})
        };
        dice.maybe_set(70, &mut placement, "strategy", &STRATEGIES.map(Json::from));
        model["placement_group_config"] = placement;
    }
    model
}

/// The keys of a deployment that set its number of replicas.
fn bounds(dice: &mut Dice) -> Json {
    let min = dice.pick(&[0, 1, 1, 2]);
    let scaling = json!({"min_replicas": min, "max_replicas": min + dice.pick(&[1, 3, 7])});
    match dice.0.u8(..20) {
        0..4 => json!({}),
        4..10 => json!({"num_replicas": dice.pick(&[1, 2, 3])}),
        10..16 => json!({"autoscaling_config": scaling}),
        16 => json!({"autoscaling_config": {"min_replicas": 0}}),
        17 => json!({"num_replicas": "auto"}),
        _ => json!({"num_replicas": "auto", "autoscaling_config": scaling}),
    }
}

fn own_deployment(dice: &mut Dice, index: usize) -> Json {
    let mut deployment = bounds(dice);
    deployment["name"] = json!(format!("Stage{index}"));
    let selectors = [
        json!({"market": "spot"}),
        json!({"market": "!spot"}),
        json!({"market": "in(spot,reserved)"}),
        json!({"ray.io/accelerator-type": "L4"}),
        json!({"ray.io/node-group": "group-0"}),
    ];
    if dice.chance(35) {
        let mut bundles = vec![json!({"CPU": dice.pick(&[1, 3])})];
        let worker = dice.pick(&[
            json!({"GPU": 1}),
            json!({"CPU": 2}),
            json!({"CPU": 1, "GPU": 2}),
        ]);
        bundles.extend(vec![worker; dice.pick(&[1, 2, 3])]);
        deployment["placement_group_bundles"] = json!(bundles);
        let strategies = STRATEGIES.map(Json::from);
        dice.maybe_set(70, &mut deployment, "placement_group_strategy", &strategies);
        let lists = selectors.map(|selector| json!([selector]));
        dice.maybe_set(
            25,
            &mut deployment,
            "placement_group_bundle_label_selector",
            &lists,
        );
        return deployment;
    }
    let mut actor = json!({"num_cpus": dice.pick(&[0.5, 1.0, 3.0])});
    if dice.chance(50) {
        actor["num_gpus"] = json!(dice.pick(&[0.25, 1.0, 2.0]));
        dice.maybe_set(30, &mut actor, "accelerator_type", &[json!("L4")]);
    }
    if dice.chance(30) {
        actor["label_selector"] = dice.pick(&selectors);
        let fallback = json!([{"label_selector": {"market": "reserved"}}]);
        dice.maybe_set(40, &mut actor, "fallback_strategy", &[fallback]);
    }
    deployment["ray_actor_options"] = actor;
    dice.maybe_set(
        25,
        &mut deployment,
        "max_replicas_per_node",
        &[json!(1), json!(2)],
    );
    deployment
}

//! The commands of VM cluster files, and the rights that they run with.

use rayward_core::report::Fixes;
use rayward_core::{Settings, analyze, fix};

const AWS: &str = "cluster_name: demo
provider: {type: aws, region: us-west-2}
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {InstanceType: m5.xlarge}}
  worker: {resources: {licence: 1}, node_config: {InstanceType: g5.xlarge}}
";
const GCP: &str = "cluster_name: demo
provider: {type: gcp, region: us-west1, availability_zone: us-west1-a, project_id: demo}
head_node_type: head
available_node_types:
  head: {resources: {CPU: 2}, node_config: {machineType: n1-standard-2}}
  worker: {resources: {CPU: 2}, node_config: CONFIG}
";
const HEAD: &str = "ray start --head --autoscaling-config=~/ray_bootstrap_config.yaml";
const WORKER: &str = "ray start --address=$RAY_HEAD_IP:6379";

fn brief(text: &str) -> String {
    let analysis = analyze(text, &Settings::default());
    let findings = analysis.findings();
    let lines = findings.map(|found| format!("{} {}", found.severity.name(), found.rule.name));
    lines.collect::<Vec<_>>().join(", ")
}

fn with(list: &str, items: &[&str]) -> String {
    format!("{AWS}{list}: {}\n", serde_json::json!(items))
}

#[test]
fn a_change_to_the_shell_is_lost_at_the_end_of_its_item() {
    for item in [
        "source ~/env/bin/activate",
        ". .venv/bin/activate",
        "conda activate ml",
        "python3 -m venv env && source env/bin/activate",
        "export HF_HOME=/data",
        "CUDA_HOME=/usr/local/cuda",
        "git clone repo && cd repo",
        "ulimit -n 65536",
    ] {
        let text = with("setup_commands", &[item, "pip install ."]);
        assert_eq!(brief(&text), "warning lost-shell-state", "{item}");
    }
    for item in [
        "source ~/env/bin/activate && pip install ray",
        "echo 'conda activate ml' >> ~/.bashrc",
        "source ~/.bashrc",
        "source ./install.sh",
        "cd repo && make && cd ..",
        "DEBIAN_FRONTEND=noninteractive apt-get update",
        "ulimit -n",
    ] {
        let text = with("setup_commands", &[item, "pip install ."]);
        assert_eq!(brief(&text), "", "{item}");
    }
    let kept = ["export A=1", "echo 'export A=1' >> ~/.bashrc", "make"];
    let text = with("setup_commands", &kept);
    assert_eq!(brief(&text), "info lost-shell-state");
}

#[test]
fn the_fixes_carry_the_activation_over_and_add_the_config() {
    let lists =
        "head_start_ray_commands:\n  - conda activate ml\n  - ray stop\n  - ray start --head\n";
    let fixed = fix(&format!("{AWS}{lists}"), &Settings::default(), Fixes::All).text;
    let wanted = format!(
        "{AWS}head_start_ray_commands:\n  - conda activate ml && ray stop\n  - conda activate ml && {HEAD}\n"
    );
    assert_eq!(fixed, wanted);
}

#[test]
fn the_head_needs_the_config_only_if_there_can_be_workers() {
    let head = |command| with("head_start_ray_commands", &[command]);
    for command in [
        "ray start --head",
        "ulimit -n 65536; ~/env/bin/ray start --head --port 6379",
        "ray start --head --autoscaling-config cluster.yaml",
    ] {
        let wanted = "warning head-without-autoscaling-config";
        assert_eq!(brief(&head(command)), wanted, "{command}");
    }
    for command in [HEAD, "ray start --head $FLAGS", "./start.sh"] {
        assert_eq!(brief(&head(command)), "", "{command}");
    }
    assert_eq!(brief(&(head("ray start --head") + "max_workers: 0\n")), "");
}

#[test]
fn a_start_must_suit_its_node() {
    let worker = |command| brief(&with("worker_start_ray_commands", &[command]));
    let blocking = format!("{WORKER} --block");
    for command in ["ray start", "ray start --head", &blocking] {
        assert_eq!(worker(command), "warning unfit-launcher-start", "{command}");
    }
    let detached = format!("{blocking} &");
    for command in [WORKER, "ray start --address $RAY_HEAD_IP:6379", &detached] {
        assert_eq!(worker(command), "", "{command}");
    }
}

#[test]
fn counts_lose_to_the_node_type() {
    let (warning, info) = (
        "warning overridden-start-count",
        "info overridden-start-count",
    );
    for (flags, wanted) in [
        ("--num-cpus=0", warning),
        ("--num-cpus 16", warning),
        ("--num-cpus=4", info),
        ("--num-gpus=2", warning),
        ("--num-gpus=1", info),
        ("--memory=1000000000", warning),
        (r#"--resources='{"licence": 2}'"#, warning),
        (r#"--resources='{"licence": 1, "other": 2}'"#, ""),
        ("--object-store-memory=1000000000", ""),
    ] {
        let text = with("worker_start_ray_commands", &[&format!("{WORKER} {flags}")]);
        assert_eq!(brief(&text), wanted, "{flags}");
    }
    let no_gpu = with(
        "head_start_ray_commands",
        &[&format!("{HEAD} --num-gpus=0")],
    );
    assert_eq!(brief(&no_gpu), "");
}

#[test]
fn a_worker_needs_credentials_to_call_aws() {
    let login = "aws ecr get-login-password | docker login --password-stdin registry";
    let copy = "sudo /usr/local/bin/aws s3 sync s3://data ~/data";
    for (list, item) in [("initialization_commands", login), ("setup_commands", copy)] {
        let text = with(list, &[item]);
        assert_eq!(brief(&text), "warning worker-without-credentials", "{item}");
        assert_eq!(brief(&(text + "file_mounts: {~/.aws: ~/.aws}\n")), "");
    }
    for item in ["aws s3 ls --no-sign-request s3://open", "pip install aws"] {
        assert_eq!(brief(&with("setup_commands", &[item])), "", "{item}");
    }
}

#[test]
fn a_gpu_machine_must_not_migrate() {
    let worker = |config: &str| GCP.replace("CONFIG", &format!("{{{config}}}"));
    let attached = "machineType: n1-standard-4, guestAccelerators: [{acceleratorType: t4}]";
    for rest in [
        "",
        ", scheduling: {onHostMaintenance: MIGRATE}",
        ", scheduling: [{preemptible: false}]",
    ] {
        let text = worker(&format!("{attached}{rest}"));
        assert_eq!(brief(&text), "warning gpu-with-live-migration", "{rest}");
        let fixed = fix(&text, &Settings::default(), Fixes::All).text;
        assert_eq!(brief(&fixed), "", "{fixed}");
    }
    for scheduling in [
        "[{preemptible: true}]",
        "[{automaticRestart: true}, {onHostMaintenance: TERMINATE}]",
        "{provisioningModel: SPOT}",
    ] {
        let text = worker(&format!("{attached}, scheduling: {scheduling}"));
        assert_eq!(brief(&text), "", "{scheduling}");
    }
}

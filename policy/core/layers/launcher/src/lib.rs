//! Plays `ray up` on a VM cluster file: its schema, its defaults, and what it sends to the cloud.
//!
//! The steps follow Ray 2.61. What depends on the cloud account is never an error.

mod aws;
mod azure;
mod cluster;
mod commands;
mod defaults;
mod gcp;
mod head;
mod ignored;
mod legacy;
mod provider;
mod python;
mod repair;
mod request;
mod resources;
mod schema;
mod setup;
mod shape;
mod signs;
mod views;
mod workers;

pub use cluster::VmCluster;
use rayward_base::finding::{Finding, Report, Rules};
use rayward_base::tree::Node;
use rayward_kuberay::model::View;
pub use request::{Launch, Sent, Source};
pub use signs::{has_signs, recognise, telling_keys};

use self::request::Request;
use self::schema::{STOPS, ShapeCheck};
use self::views::{Cloud, Config};

/// Checks the document `root` of `text`, in which the reader has found `findings`.
pub fn run(text: &str, root: &Node, findings: Vec<Finding>) -> (VmCluster, Vec<Finding>) {
    let mut tree = root.clone();
    let mut report = Report::default();
    let mut findings = python::reread(text, &mut tree, findings, &mut report);
    normalize(&mut tree, &mut report);
    let config = Config::of(&tree);
    let launches = launches(config);
    check(config, &mut report);
    ignored::check(config, &launches, &mut report);
    findings.extend(report.finish());
    (VmCluster::new(tree, launches), findings)
}

/// Brings the file into today's layout, poisons what has the wrong shape, and fills in the
/// defaults.
fn normalize(tree: &mut Node, report: &mut Report) {
    legacy::convert(tree, report);
    provider::drop_replaced(tree);
    ShapeCheck {
        owner: "Ray",
        outcome: STOPS,
        report,
    }
    .check(tree, &shape::CLUSTER, None);
    defaults::fill(tree, None);
    if Config::of(tree).cloud() == Some(Cloud::Aws) {
        aws::check_arguments(tree, report);
    }
}

fn launches(config: Config) -> Vec<Launch> {
    let adds_network = gcp::adds_network(config);
    let launches = config.node_types().map(|node_type| match config.cloud() {
        Some(Cloud::Aws) => aws::launch(node_type, config),
        Some(Cloud::Gcp) => gcp::launch(node_type, config, adds_network),
        Some(Cloud::Azure) => azure::launch(node_type, config),
        None => {
            Request::new(node_type, node_type.spec.config()).finish("the provider's create_node")
        }
    });
    launches.collect()
}

fn check(config: Config, report: &mut Report) {
    provider::check(config, report);
    workers::check(config, report);
    resources::check(config, report);
    setup::check(config, report);
    commands::check(config, report);
    match config.cloud() {
        Some(Cloud::Aws) => aws::check(config, report),
        Some(Cloud::Gcp) => gcp::check(config, report),
        Some(Cloud::Azure) => azure::check(config, report),
        None => {}
    }
}

/// The rules of this stage.
pub const RULES: Rules = Rules::Folder(&[
    schema::RULES,
    legacy::RULES,
    workers::RULES,
    resources::RULES,
    ignored::RULES,
    commands::ALL_RULES,
    aws::ALL_RULES,
    gcp::RULES,
]);

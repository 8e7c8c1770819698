//! The launcher on AWS.

mod access;
mod arguments;
mod groups;
mod network;
mod request;
mod roles;
mod tags;

pub(super) use arguments::check_arguments;
use rayward_base::finding::{Report, Rules, quote, rules};
pub(super) use request::launch;

use super::schema::{STOPS, require};
use super::views::{Config, Ec2};

rules! {
    /// A node type has no `ImageId`, in a region where Ray has no default image.
    ///
    /// Ray knows an image in 15 regions. `latest_dlami` stands for that same one.
    NO_DEFAULT_IMAGE = "no-default-ami", Launcher, Error {
        mirrors: "Ray aws.config._check_ami",
        scope: Launcher,
        bad: "provider:\n  region: eu-north-1",
        good: "provider:\n  region: eu-west-1",
    }
}

/// The regions for which Ray has a default image.
const REGIONS_WITH_IMAGE: [&str; 15] = [
    "us-east-1",
    "us-east-2",
    "us-west-1",
    "us-west-2",
    "ca-central-1",
    "eu-central-1",
    "eu-west-1",
    "eu-west-2",
    "eu-west-3",
    "sa-east-1",
    "ap-northeast-1",
    "ap-northeast-2",
    "ap-northeast-3",
    "ap-southeast-1",
    "ap-southeast-2",
];

pub(super) fn check(config: Config, report: &mut Report) {
    require(
        config.provider().region(),
        &format!(", and a `provider` of your own has no default for it; {STOPS}"),
        report,
    );
    check_images(config, report);
    network::check(config, report);
    groups::check(config, report);
    access::check(config, report);
    roles::check(config, report);
    tags::check(config, report);
}

fn check_images(config: Config, report: &mut Report) {
    let region = config.provider().region();
    if region
        .str()
        .is_none_or(|region| REGIONS_WITH_IMAGE.contains(&region))
    {
        return;
    }
    for node_type in config.node_types() {
        let node: Ec2 = node_type.config();
        // A launch template may name the image.
        let may_inherit = node.image().is_absent() && !node.template().is_absent();
        if request::wants_default_image(node) && !may_inherit {
            let fault = format!(
                "{} names no image, and Ray has no default in {}",
                quote(node_type.name),
                quote(region.text())
            );
            report
                .add(&NO_DEFAULT_IMAGE, node.image(), format!("{fault}; {STOPS}"))
                .related(region, "the region is set here")
                .help("set `ImageId` to an AMI of that region");
        }
    }
}

pub(super) const ALL_RULES: Rules = Rules::Folder(&[
    RULES,
    network::RULES,
    groups::RULES,
    roles::RULES,
    tags::RULES,
]);

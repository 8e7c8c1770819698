//! What the nodes' instance profiles allow. Ray gives its default role to the head alone.

use std::collections::HashSet;

use rayward_base::finding::{Focus, Report, quote, rules};
use rayward_base::tree::Field;
use rayward_ray::shell::Command;

use crate::commands::steps;
use crate::views::{Config, Ec2, VmNodeType};

rules! {
    /// Workers have an instance profile, but the head keeps Ray's default role.
    ///
    /// To launch an instance with a profile, the head needs `iam:PassRole`. The role that Ray makes
    /// may use EC2 and S3 and nothing else, so each launch is refused, unless someone has added
    /// that right to it.
    CANNOT_PASS_ROLE = "head-cannot-pass-role", Launcher, Warning {
        mirrors: "Ray aws.config._configure_iam_role",
        scope: Launcher,
        bad: r"
available_node_types:
  worker:
    node_config:
      IamInstanceProfile:
        Name: ray-worker",
        good: r"
available_node_types:
  head:
    node_config:
      IamInstanceProfile:
        Name: ray-head
  worker:
    node_config:
      IamInstanceProfile:
        Name: ray-worker",
    }

    /// A worker's command calls AWS, and the worker has no credentials.
    ///
    /// Only the head gets Ray's default role. So a command that works there fails on each worker,
    /// whose set-up then never ends. Credentials inside the image would serve too.
    NO_CREDENTIALS = "worker-without-credentials", Launcher, Warning {
        mirrors: "Ray aws.config._configure_iam_role",
        scope: Launcher,
        bad: r"
setup_commands:
  - aws s3 cp s3://models/weights.bin ~/",
        good: r"
head_setup_commands:
  - aws s3 cp s3://models/weights.bin ~/",
    }
}

/// What a file holds if it brings credentials of its own.
const SIGNS_OF_CREDENTIALS: [&str; 6] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "aws configure",
    "/.aws",
    "passwd-s3fs",
];

pub(super) fn check(config: Config, report: &mut Report) {
    check_passed_role(config, report);
    if mentions_credentials(*config) {
        return;
    }
    // Types share their commands, and each command is reported once.
    let mut reported = HashSet::new();
    for node_type in config.launched_types() {
        check_credentials(node_type, config, &mut reported, report);
    }
}

fn check_passed_role(config: Config, report: &mut Report) {
    let Some(head) = config.node_types().find(|node_type| node_type.is_head) else {
        return;
    };
    let head_profile = head.config::<Ec2>().profile();
    let provider = config.provider();
    // With CloudWatch's agent, Ray makes a role that may pass roles. With credentials in the file,
    // the autoscaler does not use the head's role at all.
    let has_other_rights =
        !provider.cloudwatch().get("agent").is_absent() || !provider.credentials().is_absent();
    if !head_profile.is_absent() || has_other_rights {
        return;
    }
    let mut profiles = config
        .launched_types()
        .map(|node_type| node_type.config::<Ec2>().profile());
    let Some(profile) = profiles.find(|profile| profile.has_content()) else {
        return;
    };
    // EC2 refuses such a profile whatever the head may do, and that has been reported.
    if profile.holds_poison() || (profile.arn().is_absent() && profile.name().is_absent()) {
        return;
    }
    let message = "the head has Ray's default role, which may not hand a profile to a worker; \
                   `ray up` will succeed, but no such worker will start";
    report
        .add(&CANNOT_PASS_ROLE, profile, message)
        .on_key()
        .related(head_profile, "the head has no profile of its own")
        .help("give the head an `IamInstanceProfile` whose role has `iam:PassRole` for this one");
}

fn mentions_credentials(field: Field) -> bool {
    let is_sign = |text: &str| SIGNS_OF_CREDENTIALS.iter().any(|sign| text.contains(sign));
    is_sign(field.text())
        || field.items().any(mentions_credentials)
        || field
            .entries()
            .any(|(key, value)| is_sign(key) || mentions_credentials(value))
}

fn check_credentials<'a>(
    node_type: VmNodeType<'a>,
    config: Config<'a>,
    reported: &mut HashSet<&'a str>,
    report: &mut Report,
) {
    let node: Ec2 = node_type.config();
    // A launch template may hold a profile, and `UserData` may fetch credentials.
    let sources = [*node.profile(), node.template(), node.user_data()];
    if !node.is_set() || sources.iter().any(|source| !source.is_absent()) {
        return;
    }
    let lists = config.commands_of_worker(node_type);
    let mut worker_steps = lists.into_iter().flat_map(steps);
    let Some(step) = worker_steps.find(|step| needs_credentials(&step.command)) else {
        return;
    };
    if !reported.insert(step.item.text()) {
        return;
    }
    let message = format!(
        "this needs AWS credentials, but {} workers have no instance profile, so their set-up \
         will fail",
        quote(node_type.name)
    );
    report
        .add(&NO_CREDENTIALS, step.item, message)
        .focus(Focus::Within(step.command.range))
        .related(node.profile(), "this type has no `IamInstanceProfile`")
        .help("give the workers an `IamInstanceProfile`, and the head one that may pass it");
}

fn needs_credentials(command: &Command) -> bool {
    /// What `aws` does without calling a service as someone.
    const NEED_NONE: [&str; 4] = ["--no-sign-request", "--version", "configure", "help"];

    let is_prefix = |word: &&String| matches!(word.as_str(), "sudo" | "env" | "time" | "-E");
    let mut words = command
        .words
        .iter()
        .skip_while(|word| is_prefix(word) || word.contains('='));
    let program = words.next().and_then(|path| path.rsplit('/').next());
    let calls_aws = matches!(program, Some("aws" | "s5cmd" | "mount-s3"));
    // After `||`, the set-up goes on without it.
    calls_aws && command.end != "||" && !words.any(|word| NEED_NONE.contains(&word.as_str()))
}

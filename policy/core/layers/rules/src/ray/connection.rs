//! TLS and token authentication that the manifest sets up by itself, through variables.

use rayward_base::finding::{Report, rules};
use rayward_base::tree::Place;
use rayward_kuberay::model::{ClusterSpec, Container, EnvVar, JobSpec, RayVersion, Submission};
use rayward_ray::RayNode;
use rayward_ray::image::{self, Image};

use super::inside_pod::mount_of;
use super::submitter;
use crate::Context;

rules! {
    /// TLS or token authentication is set up by hand, but not fully on each container that takes
    /// part.
    ///
    /// Workers, the autoscaler and a job's submitter inherit no variables from the head, and it
    /// turns them away. With `tlsOptions` and `authOptions`, KubeRay sets up all of them. A
    /// submitter sends the token only from Ray 2.52, or from 1.5.1 of KubeRay's light submitter.
    MISSING_CONNECTION_SETTINGS = "missing-connection-settings", Ray, Warning {
        mirrors: "KubeRay common.BuildAutoscalerContainer",
        scope: Head,
        bad: r#"
template:
  spec:
    containers:
      - env:
          - name: RAY_USE_TLS
            value: "1"
"#,
        good: "template: {}",
    }

    /// Ray asks for a token, and the head is given none.
    ///
    /// Ray 2.61 has token authentication on unless `RAY_AUTH_MODE` says otherwise, and without a
    /// token `ray start` exits. KubeRay sets that variable only from release 1.8.
    AUTH_TOKEN_MISSING = "auth-token-missing", Ray, Warning {
        mirrors: "Ray scripts.start",
        settings: "kuberay: '1.7'",
        scope: Spec,
        bad: r#"
rayVersion: "2.61.0"
headGroupSpec: {template: {spec: {containers: [{image: "rayproject/ray:2.61.0"}]}}}
workerGroupSpecs: []
"#,
        good: r#"
rayVersion: "2.61.0"
authOptions: {mode: token}
headGroupSpec: {template: {spec: {containers: [{image: "rayproject/ray:2.61.0"}]}}}
workerGroupSpecs: []
"#,
    }
}

const AUTH_MODE: &str = "RAY_AUTH_MODE";
const AUTH_TOKEN: &str = "RAY_AUTH_TOKEN";
const AUTH_TOKEN_PATH: &str = "RAY_AUTH_TOKEN_PATH";

/// What a variable switches on.
struct Feature {
    name: &'static str,
    switch: &'static str,
    /// The values that mean "on", in lower case.
    on: &'static [&'static str],
    /// The variables that must then name files.
    files: &'static [&'static str],
}

const TLS: Feature = Feature {
    name: "TLS",
    switch: "RAY_USE_TLS",
    on: &["1", "true"],
    files: &[
        "RAY_TLS_SERVER_CERT",
        "RAY_TLS_SERVER_KEY",
        "RAY_TLS_CA_CERT",
    ],
};

const TOKEN: Feature = Feature {
    name: "token authentication",
    switch: AUTH_MODE,
    on: &["token"],
    files: &[],
};

impl Feature {
    /// The variable that switches it on in this container.
    fn switch_in<'a>(&self, container: Container<'a>) -> Option<EnvVar<'a>> {
        let switch = container.variable(self.switch)?;
        let value = switch.value().text().to_lowercase();
        self.on.contains(&value.as_str()).then_some(switch)
    }
}

/// A container that connects to the cluster.
struct Peer<'a> {
    /// Its name in a sentence.
    title: String,
    container: Container<'a>,
    /// Where a missing variable is reported.
    place: Place,
}

impl<'a> Peer<'a> {
    fn new(title: String, container: Container<'a>) -> Self {
        Self {
            title,
            container,
            place: container.env().place(),
        }
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let (Some(cluster), Some(head)) = (context.workload.cluster(), context.ray.head()) else {
        return;
    };
    let spec = cluster.spec();
    let mut peers = Vec::new();
    for group in spec.groups() {
        peers.push(Peer::new(group.title(), group.ray_container()));
    }
    if spec.autoscales() {
        peers.push(Peer::new(
            "the autoscaler".into(),
            spec.autoscaler().container(),
        ));
    }
    // With `tlsOptions` or `authOptions`, KubeRay sets up every container by itself.
    if spec.tls().is_absent() {
        check_agreement(&TLS, &peers, report);
    }
    if spec.auth().is_absent() {
        // The submitter talks only to the dashboard, so it needs the token but no certificate.
        if let Some(container) = submitter::generated(context.workload) {
            peers.push(Peer {
                title: "the job's submitter".into(),
                container,
                place: container.place(),
            });
        }
        check_agreement(&TOKEN, &peers, report);
        check_head_has_token(head, report);
    }
    if let Some(job) = context.workload.job() {
        check_submitter_sends_token(job.spec(), spec, report);
    }
}

fn check_submitter_sends_token(job: JobSpec<'_>, spec: ClusterSpec<'_>, report: &mut Report) {
    let head = spec.head().ray_container();
    let uses_token = spec.auth().mode().text() == "token" || TOKEN.switch_in(head).is_some();
    if !uses_token || job.submission() != Some(Submission::Job) {
        return;
    }
    let submitter = job.submitter_template().ray_container();
    let light_version = Image::new(submitter.image().text()).light_submitter_version();
    // A head that is as old asks for no token.
    let is_old_ray = |container| {
        image::ray_version(container).is_some_and(|version| version < RayVersion(2, 52, 0))
    };
    let help = if light_version.is_some_and(|version| version < RayVersion(1, 5, 1)) {
        "use the submitter of KubeRay 1.5.1 or later"
    } else if is_old_ray(submitter) && !is_old_ray(head) {
        "use the head's image"
    } else {
        return;
    };
    let message = "this submitter is too old to send a token, so the cluster turns it away";
    report
        .add(&MISSING_CONNECTION_SETTINGS, submitter.image(), message)
        .help(help);
}

/// Whether neither the container's `env` nor its command may set a variable.
fn lacks(container: Container<'_>, name: &str) -> bool {
    !container.may_have(name) && !names_in_command(container, name)
}

fn names_in_command(container: Container<'_>, name: &str) -> bool {
    container.words().any(|word| word.text().contains(name))
}

/// Without either variable, Ray reads the token from `~/.ray/auth_token`.
fn lacks_token(container: Container<'_>) -> bool {
    let mut mounts = container.mounts().iter();
    lacks(container, AUTH_TOKEN)
        && lacks(container, AUTH_TOKEN_PATH)
        && !mounts.any(|mount| mount.path().text().contains(".ray"))
}

/// Once one peer switches a feature on, all must have it.
fn check_agreement(feature: &Feature, peers: &[Peer<'_>], report: &mut Report) {
    let mut containers = peers.iter().map(|peer| peer.container);
    let first = containers.find_map(|container| Some((container, feature.switch_in(container)?)));
    let Some((model, switch)) = first else {
        return;
    };
    for peer in peers {
        let Some(gap) = describe_gap(feature, peer.container, model) else {
            continue;
        };
        let message = format!(
            "the cluster uses {}, but {} {gap}, so its parts cannot connect",
            feature.name, peer.title
        );
        report
            .add(&MISSING_CONNECTION_SETTINGS, &peer.place, message)
            .related(switch, "it is switched on here")
            .help("give each container the same variables, with the mounts that they refer to");
    }
}

/// What a container lacks of a feature that `model` has switched on.
fn describe_gap(
    feature: &Feature,
    container: Container<'_>,
    model: Container<'_>,
) -> Option<String> {
    for name in std::iter::once(&feature.switch).chain(feature.files) {
        if lacks(container, name) {
            return Some(format!("has no `{name}`"));
        }
    }
    let is_switched_off = container.variable(feature.switch).is_some_and(|switch| {
        // Kubernetes fills in a `$(NAME)`.
        let value = switch.value();
        value.is_set() && !value.text().contains('$') && feature.switch_in(container).is_none()
    });
    if is_switched_off && !names_in_command(container, feature.switch) {
        return Some(format!("has it switched off by `{}`", feature.switch));
    }
    if feature.switch == AUTH_MODE && model.variable(AUTH_TOKEN).is_some() && lacks_token(container)
    {
        return Some(format!("has no `{AUTH_TOKEN}`"));
    }
    for name in feature.files {
        // The file may be in the image, unless the model gets it from a volume.
        let path = container
            .variable(name)
            .map_or("", |entry| entry.value().text());
        if mount_of(model, path).is_some() && mount_of(container, path).is_none() {
            return Some(format!("does not mount the file in `{name}`"));
        }
    }
    None
}

fn check_head_has_token(head: RayNode<'_>, report: &mut Report) {
    // Newer releases of KubeRay add a variable of their own.
    let container = head.rendered_container();
    let may_make_token = names_in_command(container, "token");
    if !lacks_token(container) || may_make_token {
        return;
    }
    let has_tokens = head.image_version() >= Some(RayVersion(2, 52, 0));
    if let Some(switch) = TOKEN.switch_in(head.container()).filter(|_| has_tokens) {
        let message = "token authentication is on and the head has no token, so `ray start` exits";
        let help = format!("set `authOptions.mode: token` instead, or add `{AUTH_TOKEN}`");
        report.add(&AUTH_TOKEN_MISSING, switch, message).help(help);
        return;
    }
    let asks_by_default = head.image_version() >= Some(RayVersion(2, 61, 0));
    if !asks_by_default || !lacks(container, AUTH_MODE) {
        return;
    }
    let message = "this Ray asks for a token and gets none, so `ray start` exits";
    let help =
        "set `authOptions.mode: token`, or `RAY_AUTH_MODE=disabled` in each container's `env`";
    report
        .add(&AUTH_TOKEN_MISSING, head.container().image(), message)
        .help(help);
}

//! Runtime environments, of a RayJob and of Serve's applications.

use rayward_base::finding::{Report, Severity, list, rules};
use rayward_base::tree::Field;
use rayward_kuberay::model::{Container, JobSpec, RayVersion, RuntimeEnv, Submission, View};
use rayward_ray::image::Image;
use rayward_ray::shell::{self, Syntax};
use rayward_ray::{Ray, schemas};

use super::document::Document;
use super::embedded_shape::{self, Reader};
use super::inside_pod::{is_ambient, mount_of};
use super::submitter;
use crate::Context;

rules! {
    /// A runtime environment has a key that Ray does not know.
    ///
    /// Ray keeps such keys for plugins and does nothing with them, so the packages or variables are
    /// missing.
    UNKNOWN_RUNTIME_ENV_KEY = "unknown-runtime-env-key", Ray, Warning {
        mirrors: "Ray RuntimeEnv.__init__",
        scope: Job,
        bad: "spec:\n  runtimeEnvYAML: |\n    envVars: {MODE: train}",
        good: "spec:\n  runtimeEnvYAML: |\n    env_vars: {MODE: train}",
    }

    /// A map in `runtimeEnvYAML` or `serveConfigV2` has the same key twice.
    ///
    /// KubeRay keeps the last value, so Ray never sees the first.
    DUPLICATE_EMBEDDED_KEY = "duplicate-embedded-key", Ray, Warning {
        mirrors: "KubeRay dashboardclient.UnmarshalRuntimeEnvYAML",
        scope: Job,
        bad: "spec:\n  runtimeEnvYAML: |\n    pip: [emoji]\n    pip: [requests]",
        good: "spec:\n  runtimeEnvYAML: |\n    pip: [emoji, requests]",
    }

    /// Ray refuses a runtime environment.
    ///
    /// Values of `env_vars` must be strings, only one of `pip`, `uv` and `conda` may be set, and a
    /// remote `working_dir` must be an archive. The job or application fails once the cluster is
    /// up.
    INVALID_RUNTIME_ENV = "invalid-runtime-env", Ray, Warning {
        mirrors: "Ray runtime_env.validation",
        scope: Job,
        bad: "spec:\n  runtimeEnvYAML: |\n    env_vars: {EPOCHS: 3}",
        good: "spec:\n  runtimeEnvYAML: |\n    env_vars: {EPOCHS: \"3\"}",
    }

    /// A `$` or backtick in `runtimeEnvYAML` is expanded by the submitter's shell, before Ray sees
    /// it.
    ///
    /// KubeRay passes the document in double quotes. Variables that Ray would fill in on the
    /// cluster, such as `RAY_RUNTIME_ENV_CREATE_WORKING_DIR`, are empty by then. `HTTPMode` passes
    /// the text unchanged.
    RUNTIME_ENV_EXPANDED_EARLY = "runtime-env-expanded-early", Ray, Warning {
        mirrors: "KubeRay common.BuildJobSubmitCommand",
        scope: Job,
        bad: r#"
spec:
  runtimeEnvYAML: |
    pip: ["-r ${RAY_RUNTIME_ENV_CREATE_WORKING_DIR}/requirements.txt"]
"#,
        good: r#"
spec:
  submissionMode: HTTPMode
  runtimeEnvYAML: |
    pip: ["-r ${RAY_RUNTIME_ENV_CREATE_WORKING_DIR}/requirements.txt"]
"#,
    }

    /// A runtime environment names a local path where none can be read.
    ///
    /// A job's paths are read by its submitter, which has none of the head's volumes. Serve and
    /// `HTTPMode` have no submitter, and take only URIs. A requirements file is not looked for in
    /// a remote `working_dir`. It is an error in a Serve config, which every Ray refuses for it.
    UNREACHABLE_LOCAL_PATH = "unreachable-local-path", Ray, Error {
        mirrors: "Ray working_dir.upload_working_dir_if_needed",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        runtime_env: {working_dir: /srv/app}
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        runtime_env: {env_vars: {PYTHONPATH: /srv/app}}
",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let Some(spec) = workload.job().map(|job| job.spec()) else {
        return;
    };
    let Some(document) = Document::of(workload) else {
        return;
    };
    document.repeated_keys(report, &DUPLICATE_EMBEDDED_KEY);
    // KubeRay itself refuses anything but a map.
    if document.root.entries().is_empty() {
        return;
    }
    let mut checked = document.root.clone();
    let table = (Reader::RuntimeEnv, &schemas::RUNTIME_ENV);
    embedded_shape::check(context.ray, &document, &mut checked, table, report);
    let env = RuntimeEnv::of(&checked);
    check_values(context.ray, &document, env, report);
    check_combination(&document, &[env], report);
    if let Some(submitter) = submitter::generated(workload) {
        check_expansions(&document, document.root.field(), submitter, report);
        check_paths_in_submitter(spec, &document, submitter, report);
    } else if spec.submission() == Some(Submission::Http) {
        let why = "in `HTTPMode` nothing uploads a local path";
        check_only_uris(&document, env, why, Severity::Warning, report);
    }
}

/// Checks the last of a Serve replica's environments, each of which is laid over those before it.
/// It has been through the shape check.
pub(super) fn check_in_serve(
    ray: Ray<'_>,
    document: &Document<'_>,
    layers: &[RuntimeEnv<'_>],
    report: &mut Report,
) {
    let Some(&env) = layers.last() else { return };
    check_values(ray, document, env, report);
    check_combination(document, layers, report);

    let why = "Serve takes no local path";
    // Serve's schema does not look into a builder's arguments.
    if env
        .place()
        .ancestors()
        .any(|place| place.last_key() == Some("args"))
    {
        check_only_uris(document, env, why, Severity::Warning, report);
        return;
    }
    check_only_uris(document, env, why, Severity::Error, report);
    check_not_null(document, env, "py_modules", report);
    // Serve stumbles over missing variables only where it merges two environments.
    if layers.len() > 1 {
        for layer in layers {
            check_not_null(document, *layer, "env_vars", report);
        }
    }
}

/// Reports a key with nothing after it, as when its entries are commented out.
fn check_not_null(document: &Document<'_>, env: RuntimeEnv<'_>, key: &str, report: &mut Report) {
    let mut entries = env.entries();
    if let Some((_, value)) = entries.find(|(name, value)| *name == key && value.is_absent()) {
        let fault = format!("`{key}` is empty");
        Reader::RuntimeEnv.refuses(document, report, value, &fault, "remove it");
    }
}

/// Checks what the shape of a runtime environment does not say.
fn check_values(ray: Ray<'_>, document: &Document<'_>, env: RuntimeEnv<'_>, report: &mut Report) {
    check_requirements_files(ray, document, env, report);
    for packages in [env.pip(), env.uv()] {
        for requirement in packages.requirements().items() {
            check_requirement(ray, document, requirement, report);
        }
    }
    for location in locations(env) {
        if is_remote_without_archive(location.text()) {
            let message = "Ray downloads only archives, and this names none";
            document
                .add(report, &INVALID_RUNTIME_ENV, location, message)
                .help("point at a `.zip` file");
        }
    }
}

/// Reports a file of requirements that is named as if it were read from the remote `working_dir`.
fn check_requirements_files(
    ray: Ray<'_>,
    document: &Document<'_>,
    env: RuntimeEnv<'_>,
    report: &mut Report,
) {
    let Some(head) = ray.head() else { return };
    if !env.working_dir().text().contains("://") || env.working_dir().text().starts_with("local:") {
        return;
    }
    let is_relative = |path: &str| {
        !path.is_empty() && !path.starts_with('/') && !path.contains("://") && !is_unfilled(path)
    };
    let mut files = Vec::new();
    for packages in [env.pip(), env.uv()] {
        let requirements = packages.requirements();
        if is_relative(requirements.text()) {
            files.push(requirements);
        }
    }
    for requirement in env.pip().requirements().items() {
        let included = requirement.text().strip_prefix("-r ");
        if included.is_some_and(|path| is_relative(path.trim())) {
            files.push(requirement);
        }
    }
    // Any other string is the name of a conda environment.
    let conda = env.conda().text();
    if is_relative(conda) && (conda.ends_with(".yml") || conda.ends_with(".yaml")) {
        files.push(env.conda());
    }

    // An image or a working directory of the user's own may have the file too.
    let is_bare = |container: Container<'_>| {
        Image::new(container.image().text()).is_stock_ray() && container.working_dir().is_absent()
    };
    let own_submitter = submitter::generated(ray.workload).filter(|own| own.is_set());
    let is_sure = is_bare(head.container()) && own_submitter.is_none_or(is_bare);
    for file in files {
        let message = "Ray looks for this file on the container's own disk, not in `working_dir`";
        let finding = document
            .add(report, &UNREACHABLE_LOCAL_PATH, file, message)
            .help("list the packages here");
        finding.at_most(if is_sure {
            Severity::Warning
        } else {
            Severity::Info
        });
    }
}

/// Reports keys that Ray refuses together, where the last of the `layers` brings one of them.
fn check_combination(document: &Document<'_>, layers: &[RuntimeEnv<'_>], report: &mut Report) {
    const INSTALLERS: [&str; 3] = ["pip", "uv", "conda"];
    const BESIDE_IMAGE: [&str; 2] = ["config", "env_vars"];

    let Some(own) = layers.last() else {
        return;
    };
    // The keys of the merged environment, those of the last layer last. A null removes one.
    let mut keys = Vec::new();
    for (key, value) in layers.iter().flat_map(|layer| layer.entries()) {
        keys.retain(|earlier| *earlier != key);
        if value.is_set() {
            keys.push(key);
        }
    }
    let mut refuse = |clashing: &[&str], help: &str| {
        let [_, .., last] = clashing else { return };
        if !own.get(last).is_set() {
            return;
        }
        let is_merged = clashing.iter().any(|key| !own.get(key).is_set());
        let message = format!(
            "Ray refuses {} together{}",
            list(clashing, "and"),
            if is_merged {
                ", and Serve merges this environment with the application's"
            } else {
                ""
            }
        );
        document
            .add(report, &INVALID_RUNTIME_ENV, own.get(last), message)
            .help(help);
    };
    let has_image = keys.contains(&"image_uri") || keys.contains(&"container");
    if has_image {
        keys.retain(|key| !BESIDE_IMAGE.contains(key));
        refuse(&keys, "put the code and the packages in that image");
    } else {
        keys.retain(|key| INSTALLERS.contains(key));
        refuse(&keys, "keep one; `conda` can list pip packages");
    }
}

fn check_requirement(
    ray: Ray<'_>,
    document: &Document<'_>,
    requirement: Field<'_>,
    report: &mut Report,
) {
    if let Some(pinned) = pinned_ray(requirement.text())
        && let Some(running) = ray.version()
        && pinned != running
    {
        let message =
            format!("this installs another Ray than the cluster's {running}, which Ray refuses");
        document
            .add(report, &INVALID_RUNTIME_ENV, requirement, message)
            .help("remove the pin: the image has Ray already");
    }
}

/// The version in `ray==2.9.0` or `ray[serve]==2.9.0`.
fn pinned_ray(requirement: &str) -> Option<RayVersion> {
    let (name_and_extras, version) = requirement.split_once("==")?;
    let name = name_and_extras.split('[').next()?.trim();
    // After a `;` comes a condition, under which pip may leave the requirement out.
    if !name.eq_ignore_ascii_case("ray") || version.contains(['*', ';']) {
        return None;
    }
    RayVersion::parse(version.trim())
}

/// `working_dir` and each of `py_modules`.
fn locations(env: RuntimeEnv<'_>) -> impl Iterator<Item = Field<'_>> {
    std::iter::once(env.working_dir())
        .chain(env.py_modules().items())
        .filter(|field| field.str().is_some())
}

/// Whether a text is still to be filled in, by a shell or a template engine.
fn is_unfilled(text: &str) -> bool {
    text.contains(['$', '<', '{'])
}

fn is_remote_without_archive(location: &str) -> bool {
    const ARCHIVES: [&str; 5] = [".zip", ".whl", ".tar.gz", ".tgz", ".tar.xz"];
    let is_remote = location.contains("://") && !location.starts_with("local://");
    let path = location.split('?').next().unwrap_or_default();
    let is_archive = ARCHIVES.iter().any(|ending| path.ends_with(ending));
    is_remote && !is_archive && !is_unfilled(location)
}

/// Reports the local paths of an environment that is sent straight to the dashboard.
fn check_only_uris(
    document: &Document<'_>,
    env: RuntimeEnv<'_>,
    why: &str,
    severity: Severity,
    report: &mut Report,
) {
    for path in locations(env) {
        if path.text().contains("://") || is_unfilled(path.text()) {
            continue;
        }
        let message = format!("{why}, so Ray refuses this one");
        document
            .add(report, &UNREACHABLE_LOCAL_PATH, path, message)
            .at_most(severity)
            .help("use the URI of an archive; for code in the image, set `PYTHONPATH` instead");
    }
}

fn check_paths_in_submitter(
    spec: JobSpec<'_>,
    document: &Document<'_>,
    submitter: Container<'_>,
    report: &mut Report,
) {
    let env = RuntimeEnv::of(document.root);
    let head = spec.cluster().head().ray_container();
    // In place of a list, `pip` and `uv` may name a requirements file.
    for path in locations(env).chain([env.pip().requirements(), env.uv().requirements()]) {
        let Some(mount) = mount_of(head, path.text()) else {
            continue;
        };
        if mount_of(submitter, path.text()).is_some() {
            continue;
        }
        let message = "this path is read by the submitter, which lacks the head's volume";
        let help = "mount the volume in a `submitterPodTemplate` too, or use the URI of an archive";
        document
            .add(report, &UNREACHABLE_LOCAL_PATH, path, message)
            .at_most(Severity::Warning)
            .related(mount, "only the head mounts it")
            .help(help);
    }
}

/// Reports each string at or below `field` that the submitter's shell changes.
fn check_expansions(
    document: &Document<'_>,
    field: Field<'_>,
    submitter: Container<'_>,
    report: &mut Report,
) {
    let values = field.entries().map(|(_, value)| value);
    for inner in field.items().chain(values) {
        check_expansions(document, inner, submitter, report);
    }
    // The document is in double quotes, so no quote inside it hides a `$`.
    let text = field.text();
    let mut dollars = text.match_indices('$');
    let severity = match dollars.find_map(|(at, _)| shell::expansion(&text[at..])) {
        None if !text.contains('`') => return,
        Some(Syntax::Variable(name)) if submitter.may_have(name) => return,
        // A search path comes out alike, because the submitter runs the head's image.
        Some(Syntax::Variable(name)) if is_ambient(name) || name.ends_with("PATH") => {
            Severity::Info
        }
        _ => Severity::Warning,
    };
    let message = "the submitter's shell expands this with its own variables, before Ray sees it";
    document
        .add(report, &RUNTIME_ENV_EXPANDED_EARLY, field, message)
        .at_most(severity)
        .help("write the value itself, or set `submissionMode: HTTPMode`");
}

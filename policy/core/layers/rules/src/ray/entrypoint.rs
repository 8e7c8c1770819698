//! A RayJob's entrypoint, which KubeRay pastes into the submitter's shell after
//! `ray job submit --`.

use std::ops::Range;

use rayward_base::finding::{Focus, Report, Severity, quote, rules};
use rayward_kuberay::model::{Container, JobSpec, RuntimeEnv, Submission, View};
use rayward_kuberay::render::Workload;
use rayward_ray::RayNode;
use rayward_ray::shell::{self, Syntax, Token};

use super::document::Document;
use super::inside_pod::{is_ambient, mount_of};
use super::{entrypoint_fixes, submitter};
use crate::Context;

rules! {
    /// Only the first command of an entrypoint reaches the cluster.
    ///
    /// What follows `&&`, `;`, `|`, `>` or a line break is run by the submitter's shell, in the
    /// submitter's Pod, and without waiting for the job.
    ENTRYPOINT_RUNS_IN_SUBMITTER = "entrypoint-runs-in-submitter", Ray, Warning {
        mirrors: "KubeRay common.BuildJobSubmitCommand",
        scope: Job,
        bad: "spec:\n  entrypoint: cd /app && python train.py",
        good: "spec:\n  entrypoint: bash -c 'cd /app && python train.py'",
    }

    /// The entrypoint is empty, or is not a command that the submitter's shell can pass on.
    ///
    /// An open quote, a bare parenthesis, or a `;` or comment at the end is a syntax error in
    /// KubeRay's script. Quotes around the whole command make it the name of one program.
    INVALID_ENTRYPOINT = "invalid-entrypoint", Ray, Warning {
        mirrors: "KubeRay common.BuildJobSubmitCommand",
        scope: Job,
        bad: "spec:\n  entrypoint: python -c print(1)",
        good: "spec:\n  entrypoint: python -c 'print(1)'",
    }

    /// A variable in the entrypoint is expanded by the submitter, which does not have it.
    ///
    /// The variables of the head and of `runtimeEnvYAML` exist only on the cluster. A variable that
    /// the manifest sets nowhere is only worth knowing about, since it may be filled in before the
    /// file is applied.
    ENTRYPOINT_EXPANDED_EARLY = "entrypoint-expanded-early", Ray, Warning {
        mirrors: "KubeRay common.BuildJobSubmitCommand",
        scope: Job,
        bad: r#"
spec:
  entrypoint: python train.py --epochs $EPOCHS
  runtimeEnvYAML: |
    env_vars: {EPOCHS: "3"}
"#,
        good: r#"
spec:
  entrypoint: bash -c 'python train.py --epochs $EPOCHS'
  runtimeEnvYAML: |
    env_vars: {EPOCHS: "3"}
"#,
    }

    /// The entrypoint's script is on a volume that the Pod which runs it does not mount.
    ///
    /// The driver runs on the head, never in the submitter. With `entrypointNumCpus`,
    /// `entrypointNumGpus` or `entrypointResources` it runs on a Pod that offers those, which may
    /// be a worker.
    ENTRYPOINT_NOT_MOUNTED = "entrypoint-not-mounted", Ray, Warning {
        mirrors: "Ray JobManager._get_scheduling_strategy",
        scope: Job,
        bad: r"
spec:
  entrypoint: python /code/train.py
  rayClusterSpec:
    workerGroupSpecs:
      - template:
          spec:
            containers: [{volumeMounts: [{name: code, mountPath: /code}]}]
            volumes: [{name: code, configMap: {name: code}}]
",
        good: r"
spec:
  entrypoint: python /code/train.py
  rayClusterSpec:
    headGroupSpec:
      template:
        spec:
          containers: [{volumeMounts: [{name: code, mountPath: /code}]}]
          volumes: [{name: code, configMap: {name: code}}]
",
    }

    /// Backticks or `$(…)` in a quoted argument of the entrypoint are run as a command after all.
    ///
    /// Before Ray 2.56, `ray job submit` puts each argument in double quotes or none, and a shell
    /// on the head reads it again.
    ENTRYPOINT_REQUOTED = "entrypoint-requoted", Ray, Warning {
        mirrors: "Ray job.cli.submit",
        scope: Job,
        bad: r#"
spec:
  entrypoint: python query.py 'select * from `sales`'
  rayClusterSpec:
    rayVersion: "2.52.0"
    headGroupSpec: {template: {spec: {containers: [{image: "rayproject/ray:2.52.0"}]}}}
    workerGroupSpecs: []
"#,
        good: "spec:\n  entrypoint: python query.py 'select * from `sales`'",
    }
}

/// An entrypoint as the submitter's shell reads it.
pub(super) struct Entrypoint<'a> {
    pub job: JobSpec<'a>,
    pub submitter: Container<'a>,
    /// Its text, without the blanks at its end.
    pub text: &'a str,
    /// Its special pieces, without the line breaks before its first word.
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Entrypoint<'a> {
    fn read(job: JobSpec<'a>, submitter: Container<'a>) -> Self {
        let text = job.entrypoint().text().trim_end();
        let indent = text.len() - text.trim_start().len();
        let mut tokens = shell::scan(text);
        tokens.retain(|token| token.range.start >= indent);
        Self {
            job,
            submitter,
            text,
            tokens,
        }
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let Some(job) = workload.job().map(|job| job.spec()) else {
        return;
    };
    let submitter = submitter::generated(workload);
    if job.entrypoint().text().trim().is_empty() {
        if submitter.is_some() || job.submission() == Some(Submission::Http) {
            let message = "the job has no entrypoint, so its submission fails";
            let help =
                "add `entrypoint`, or set `submissionMode: InteractiveMode` to submit it yourself";
            report
                .add(&INVALID_ENTRYPOINT, job.entrypoint(), message)
                .help(help);
        }
        return;
    }
    // Without KubeRay's script, no shell stands between the entrypoint and the cluster.
    let Some(submitter) = submitter else { return };
    let entrypoint = Entrypoint::read(job, submitter);
    if report_if_invalid(&entrypoint, report) || report_if_cut(&entrypoint, report) {
        return;
    }
    check_variables(workload, &entrypoint, report);
    check_substitutions(workload, &entrypoint, report);
    if context.ray.is_before(2, 56) {
        check_backticks(&entrypoint, report);
    }
}

/// Reports a script that some container mounts, but none of the `hosts` on which the driver may
/// run.
pub(super) fn check_script_is_mounted(
    workload: &Workload,
    job: JobSpec<'_>,
    hosts: &[RayNode<'_>],
    report: &mut Report,
) {
    let text = job.entrypoint().text();
    let (Some(path), Some(first_host)) = (path_of_code(text), hosts.first()) else {
        return;
    };
    if hosts
        .iter()
        .any(|host| mount_of(host.rendered_container(), path).is_some())
    {
        return;
    }
    // A script that nothing mounts may be in the image.
    let of_groups = workload
        .groups
        .iter()
        .map(|group| group.group().ray_container());
    let mut containers = of_groups.chain([job.submitter_template().ray_container()]);
    let Some(mount) = containers.find_map(|container| mount_of(container, path)) else {
        return;
    };
    let start = text.find(path).unwrap_or(0);
    let title = first_host.spec().title();
    let message = format!("this runs on {title}, which does not mount it");
    report
        .add(&ENTRYPOINT_NOT_MOUNTED, job.entrypoint(), message)
        .focus(Focus::Within(start..start + path.len()))
        .related(mount, "it is mounted here")
        .help(format!("mount the volume in {title} too"));
}

/// The absolute path that an entrypoint runs or changes to. A relative one depends on the working
/// directory.
fn path_of_code(entrypoint: &str) -> Option<&str> {
    let words = entrypoint.split([' ', '\n', '\'', '"', ';']);
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let script = words
        .iter()
        .find(|word| word.ends_with(".py") || word.ends_with(".sh"));
    let folder = words.iter().skip_while(|word| **word != "cd").nth(1);
    let mut paths = [script, folder, words.first()].into_iter().flatten();
    paths.find(|path| path.starts_with('/')).copied()
}

/// The piece at which the submitter's shell finds a syntax error.
fn syntax_error<'a>(entrypoint: &Entrypoint<'a>) -> Option<Token<'a>> {
    // After a separator, a parenthesis may rightly open a subshell.
    let tokens = entrypoint.tokens.iter();
    let mut of_first_command =
        tokens.take_while(|token| !matches!(token.kind, Syntax::Separator(_)));
    let parenthesis = of_first_command.find(|token| token.kind == Syntax::Parenthesis);
    parenthesis
        .cloned()
        .or_else(|| shell::loose_end(entrypoint.text))
}

fn report_if_invalid(entrypoint: &Entrypoint<'_>, report: &mut Report) -> bool {
    let mut add = |range: Range<usize>, message: &str, help: &str| {
        report
            .add(&INVALID_ENTRYPOINT, entrypoint.job.entrypoint(), message)
            .focus(Focus::Within(range))
            .help(help);
    };
    if let Some(token) = syntax_error(entrypoint) {
        let (fault, help) = match token.kind {
            Syntax::Parenthesis => (
                "has a parenthesis outside quotes",
                "put the argument in quotes",
            ),
            Syntax::Unclosed => ("has a quote that is never closed", "close the quote"),
            Syntax::Comment => (
                "ends in a comment that hides the rest of KubeRay's script",
                "remove the comment",
            ),
            _ => ("ends in an operator", "remove the operator"),
        };
        let message = format!("the entrypoint {fault}, so the submitter stops at a syntax error");
        add(token.range, &message, help);
        return true;
    }

    if entrypoint.text.trim_start().starts_with("[\"") {
        let message = "the entrypoint is a command line, so `[` becomes part of the program's name";
        add(
            0..entrypoint.text.len(),
            message,
            "join the words by spaces",
        );
        return true;
    }

    let words = shlex::split(entrypoint.text).unwrap_or_default();
    let is_one_word = matches!(&words[..], [only] if only.contains(' '));
    if !is_one_word || !entrypoint.tokens.is_empty() {
        return false;
    }
    let message =
        "the quotes make the whole entrypoint the name of one program, which is not found";
    add(0..entrypoint.text.len(), message, "remove the outer quotes");
    true
}

/// Whether a piece of the text is meant for the job, but is taken by the submitter's shell.
fn cuts(text: &str, token: &Token<'_>) -> bool {
    let piece = &text[token.range.clone()];
    match token.kind {
        Syntax::Separator(_) => true,
        // `2>&1` takes nothing from the job.
        Syntax::Redirect => !piece.ends_with('&'),
        Syntax::Unread => piece.starts_with("<<"),
        _ => false,
    }
}

fn report_if_cut(entrypoint: &Entrypoint<'_>, report: &mut Report) -> bool {
    let Some(token) = entrypoint
        .tokens
        .iter()
        .find(|token| cuts(entrypoint.text, token))
    else {
        return false;
    };
    let message = match token.kind {
        Syntax::Separator("\n") => {
            "only the first line runs on the cluster; the others run in the submitter".into()
        }
        Syntax::Separator(operator) => {
            format!("what follows `{operator}` runs in the submitter, not on the cluster")
        }
        _ => "this redirects `ray job submit` in the submitter, not the job on the cluster".into(),
    };
    let finding = report
        .add(
            &ENTRYPOINT_RUNS_IN_SUBMITTER,
            entrypoint.job.entrypoint(),
            message,
        )
        .focus(Focus::Within(token.range.clone()));
    if entrypoint_fixes::is_script(entrypoint) {
        finding
            .help("wrap the whole entrypoint in `bash -c '…'`")
            .fix(entrypoint_fixes::wrap(entrypoint));
    } else if token.kind == Syntax::Separator("\n") {
        finding
            .help("end a line that goes on with `\\`, and wrap several commands in `bash -c '…'`")
            .fix(entrypoint_fixes::join_lines(entrypoint));
    } else {
        finding.help(
            "if this is part of an argument, put that in quotes; otherwise wrap the entrypoint in \
             `bash -c '…'`",
        );
    }
    true
}

/// Whether the runtime environment or the head sets a variable.
fn is_set_on_cluster(workload: &Workload, job: JobSpec<'_>, name: &str) -> bool {
    if let Some(document) = Document::of(workload)
        && RuntimeEnv::of(document.root).env_vars().get(name).is_set()
    {
        return true;
    }
    job.cluster()
        .head()
        .ray_container()
        .variable(name)
        .is_some()
}

fn check_variables(workload: &Workload, entrypoint: &Entrypoint<'_>, report: &mut Report) {
    let is_set = |name: &str| is_ambient(name) || submitter::may_have(entrypoint.submitter, name);
    let mut unset = entrypoint
        .tokens
        .iter()
        .filter_map(|token| match token.kind {
            Syntax::Variable(name) if !is_set(name) => Some((name, token)),
            _ => None,
        });
    let job = entrypoint.job;
    // A variable that the cluster has was surely meant to be expanded there, so it comes first.
    let on_cluster = unset
        .clone()
        .find(|(name, _)| is_set_on_cluster(workload, job, name));
    let Some((name, token)) = on_cluster.or_else(|| unset.next()) else {
        return;
    };
    // A name that the manifest declares nowhere may be the end of a password such as `pa$sword`.
    let variable = match on_cluster {
        Some(_) => quote(name),
        None => "this variable".to_owned(),
    };
    let message =
        format!("{variable} is expanded in the submitter, where it is not set, so it is empty");
    let finding = report
        .add(&ENTRYPOINT_EXPANDED_EARLY, job.entrypoint(), message)
        .focus(Focus::Within(token.range.clone()))
        .help("wrap the entrypoint in `bash -c '…'`, so that the cluster expands it");
    if on_cluster.is_some() {
        finding.fix(entrypoint_fixes::wrap(entrypoint));
    } else {
        // It may be filled in before the file is applied.
        finding.at_most(Severity::Info);
    }
}

/// Reports a variable of the cluster that is written `${NAME:-default}`, or `$(NAME)` as in a
/// container's `args`.
fn check_substitutions(workload: &Workload, entrypoint: &Entrypoint<'_>, report: &mut Report) {
    for token in &entrypoint.tokens {
        if token.kind != Syntax::Substitution {
            continue;
        }
        let piece = &entrypoint.text[token.range.clone()];
        let Some(inside) = piece.strip_prefix("${").or(piece.strip_prefix("$(")) else {
            continue;
        };
        let mut words = inside.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let name = words.next().unwrap_or_default();
        let is_in_submitter = is_ambient(name) || submitter::may_have(entrypoint.submitter, name);
        if is_in_submitter || !is_set_on_cluster(workload, entrypoint.job, name) {
            continue;
        }
        let message = format!(
            "{} is expanded in the submitter, so the job does not get the cluster's value",
            quote(name)
        );
        report
            .add(
                &ENTRYPOINT_EXPANDED_EARLY,
                entrypoint.job.entrypoint(),
                message,
            )
            .focus(Focus::Within(token.range.clone()))
            .help("wrap the entrypoint in `bash -c '…'`, and write the variable as `${NAME}`");
        return;
    }
}

fn check_backticks(entrypoint: &Entrypoint<'_>, report: &mut Report) {
    let field = entrypoint.job.entrypoint();
    let Some(at) = field.text().find('`').or(field.text().find("$(")) else {
        return;
    };
    // Backticks that nothing quotes, or that are in the script of a shell, are meant to run.
    let is_unquoted = entrypoint
        .tokens
        .iter()
        .any(|token| token.range.contains(&at));
    let words = shlex::split(field.text()).unwrap_or_default();
    let runs_shell = words.first().is_some_and(|program| program.ends_with("sh"));
    if is_unquoted || runs_shell {
        return;
    }
    let message = "Ray drops these quotes, so the head runs this part as a command";
    report
        .add(&ENTRYPOINT_REQUOTED, field, message)
        .focus(Focus::Within(at..at + 1))
        .help("use Ray 2.56 or `submissionMode: HTTPMode`, or move the text into a file");
}

//! The Ray container's own `command` and `args`, which KubeRay joins and runs before `ray start`.

use std::ops::Range;

use super::start::{self, GENERATED_LINE};
use crate::finding::{Finding, Fix, Focus, Patch, Report, Rule, Severity, rules};
use crate::ray::shell::{self, Command, Syntax};
use crate::render::{PodGroup, Workload};
use crate::tree::Field;

rules! {
    /// The Ray container's command never returns, or needs Ray, but KubeRay runs it before `ray start`.
    ///
    /// Ray never starts, and the probes restart the container. Use a `postStart` hook, a sidecar or a RayJob for
    /// what should run beside Ray.
    COMMAND_BLOCKS_RAY_START = "command-blocks-ray-start", Ray, Warning {
        mirrors: "KubeRay common.BuildPod",
        scope: Container,
        bad: "args: [mkdir -p /tmp/data && sleep infinity]",
        good: "args: [mkdir -p /tmp/data]",
    }

    /// An item of `command` or `args` must stay one word, but KubeRay joins the items without quotes.
    ///
    /// `[bash, -c, pip install x]` becomes `bash -c pip install x`, which runs a bare `pip`. KubeRay already runs the
    /// text in bash, so the wrapper can go.
    COMMAND_LOSES_QUOTING = "command-loses-quoting", Ray, Warning {
        mirrors: "KubeRay common.convertCmdToString",
        scope: Container,
        bad: "command: [bash, -c]\nargs: [pip install emoji]",
        good: "args: [pip install emoji]",
    }

    /// The Ray container's command ends in a way that spoils the `&& ray start …` which KubeRay appends.
    ///
    /// After a `;`, an `&` or the line break that ends a `|` block, bash finds a syntax error. After a comment it
    /// never sees `ray start`.
    COMMAND_BREAKS_RAY_START = "command-breaks-ray-start", Ray, Warning {
        mirrors: "KubeRay common.BuildPod",
        scope: Container,
        bad: r"
args:
  - |
    pip install emoji
",
        good: r"
args:
  - |-
    pip install emoji
",
    }

    /// A command expands `$KUBERAY_GEN_RAY_START_CMD` without `eval`, although the line holds quotes or variables.
    ///
    /// Bash does not read an expanded value again, so they reach `ray start` as plain characters.
    START_LINE_NOT_EVALUATED = "start-line-not-evaluated", Ray, Warning {
        mirrors: "KubeRay common.setContainerEnvVars",
        scope: Worker,
        bad: r#"
resources:
  licence: "2"
template:
  metadata:
    annotations:
      ray.io/overwrite-container-cmd: "true"
  spec:
    containers:
      - command: [bash, -c, $KUBERAY_GEN_RAY_START_CMD]
"#,
        good: r#"
resources:
  licence: "2"
template:
  metadata:
    annotations:
      ray.io/overwrite-container-cmd: "true"
  spec:
    containers:
      - command: [bash, -c, eval "$KUBERAY_GEN_RAY_START_CMD"]
"#,
    }

    /// The container runs its own `ray start`, so the group's `rayStartParams`, `resources` and `labels` miss Ray.
    ///
    /// KubeRay leaves a command alone as soon as it holds the text `ray start`. The autoscaler still plans with
    /// the group's fields.
    START_PARAMS_UNUSED = "start-params-unused", Ray, Warning {
        mirrors: "KubeRay common.BuildPod",
        scope: Worker,
        bad: r#"
rayStartParams:
  num-cpus: "2"
template:
  spec:
    containers:
      - command: [bash, -c, ray start --address=$RAY_ADDRESS --block]
"#,
        good: r#"rayStartParams: {num-cpus: "2"}"#,
    }

    /// KubeRay leaves the container's command alone, and that command does not keep Ray running.
    ///
    /// With `ray.io/overwrite-container-cmd`, or with the text `ray start` in it, the command is all that runs. It
    /// must start Ray and stay in the foreground.
    RAY_NOT_KEPT_RUNNING = "ray-not-kept-running", Ray, Warning {
        mirrors: "KubeRay common.BuildPod",
        scope: Container,
        bad: "command: [bash, -c, ray start --address=$RAY_ADDRESS]",
        good: "command: [bash, -c, ray start --address=$RAY_ADDRESS --block]",
    }
}

/// Items of `command` and `args`, joined by spaces.
struct Script<'a> {
    text: String,
    /// Each item, with the offset at which it starts.
    items: Vec<(usize, Field<'a>)>,
}

impl<'a> Script<'a> {
    fn join(words: &[Field<'a>]) -> Self {
        let mut script = Self { text: String::new(), items: Vec::new() };
        for word in words {
            script.items.push((script.text.len(), *word));
            script.text.extend([word.text(), " "]);
        }
        script
    }

    /// The item in which `range` starts, and the part of it that the range covers.
    fn locate(&self, range: &Range<usize>) -> (Field<'a>, Range<usize>) {
        let (start, item) = self.items[self.items.partition_point(|(start, _)| *start <= range.start) - 1];
        let within = |offset: usize| (offset - start).min(item.text().len());
        (item, within(range.start)..within(range.end))
    }

    fn add<'r>(&self, report: &'r mut Report, rule: &'static Rule, at: &Range<usize>, text: &str) -> &'r mut Finding {
        let (item, range) = self.locate(at);
        report.add(rule, item, text).focus(Focus::Within(range))
    }
}

pub(super) fn check(workload: &Workload, report: &mut Report) {
    for group in &workload.groups {
        let words: Vec<_> = group.group().ray_container().words().collect();
        if words.iter().any(|word| word.str().is_none()) || group.group().ray_container().command().is_poisoned() {
            continue;
        }
        if !group.runs_ray_start {
            own_command(group, &Script::join(&words[wrapper_length(&words)..]), report);
        } else if !loses_quoting(group, &words, report) {
            before_ray_start(&Script::join(&words), report);
        }
    }
}

/// How many words `bash -c --` and its like take up at the start. 0 without such a wrapper.
fn wrapper_length(words: &[Field<'_>]) -> usize {
    let is_shell = |word: &Field<'_>| matches!(word.text().rsplit('/').next(), Some("bash" | "sh" | "zsh" | "dash"));
    let options = words.iter().skip(1).map(|word| word.text()).take_while(|word| word.starts_with('-'));
    let takes_script = options.clone().any(|option| !option.starts_with("--") && option.contains('c'));
    if words.first().is_some_and(is_shell) && takes_script { 1 + options.count() } else { 0 }
}

fn loses_quoting(group: &PodGroup, words: &[Field<'_>], report: &mut Report) -> bool {
    let wrapper = wrapper_length(words);
    let after_option = words.windows(2).find(|pair| pair[0].text() == "-c").map(|pair| pair[1]);
    let Some(script) = words.get(wrapper).copied().filter(|_| wrapper > 0).or(after_option) else { return false };
    if shell::commands(script.text()).first().is_none_or(|command| command.words.len() < 2) {
        return false;
    }
    let command = group.group().ray_container().command();
    let message = "KubeRay joins `command` and `args` without quotes, so `-c` gets only the first word of its script";
    let finding = report.add(&COMMAND_LOSES_QUOTING, words[0], message).related(script, "the script");
    if wrapper == 0 {
        finding.help("write the whole command as one item, with quotes around the script");
    } else {
        let fix = Fix::safe("Remove the shell wrapper", [Patch::Remove(command.place())]);
        finding
            .help("leave only the script: KubeRay runs it in bash")
            .fix((wrapper == command.items().len()).then_some(fix));
    }
    true
}

fn before_ray_start(script: &Script<'_>, report: &mut Report) {
    let commands = shell::commands(&script.text);
    let foreground = commands.iter().rposition(|command| command.end == "&").map_or(0, |last| last + 1);
    let loops_on = !commands.iter().any(|command| command.words.iter().any(|word| word == "break"));
    if let Some((command, fault)) =
        commands[foreground..].iter().find_map(|command| Some((command, blocks(command, loops_on)?)))
    {
        script
            .add(
                report,
                &COMMAND_BLOCKS_RAY_START,
                &command.range,
                &format!("this runs before `ray start` and {fault}"),
            )
            .help("remove it, or run it from a `postStart` hook or a sidecar");
    } else if let Some(end) = shell::loose_end(&script.text) {
        let (fault, help) = match end.kind {
            Syntax::Separator("\n") => ("a line break", "start the block with `|-` or `>-`"),
            Syntax::Separator("&") => ("`&`", "add a command after it, such as `true`"),
            Syntax::Separator(_) => ("an operator", "remove the operator"),
            Syntax::Comment => ("a comment", "remove the comment"),
            _ => ("an open quote", "close the quote"),
        };
        let message =
            format!("the command ends in {fault}, so bash never runs the `&& ray start` that KubeRay appends");
        let (item, range) = script.locate(&end.range);
        let trimmed = item.text()[..range.start].trim_end();
        let is_spare = matches!(end.kind, Syntax::Separator("\n" | ";")) && shell::loose_end(trimmed).is_none();
        let fix = Fix::safe("End the command with its last word", [Patch::Set(item.place(), trimmed.into())]);
        let fix = (is_spare && !trimmed.is_empty()).then_some(fix);
        report.add(&COMMAND_BREAKS_RAY_START, item, message).help(help).fix(fix);
    }
}

/// Why Ray cannot start after this command.
fn blocks(command: &Command<'_>, loops_on: bool) -> Option<&'static str> {
    const ENDLESS: &str = "never returns, so Ray does not start";
    let words: Vec<_> = command.words.iter().map(String::as_str).collect();
    match (words[0].rsplit('/').next()?, &words[1..]) {
        ("sleep", [time]) if time.starts_with("inf") || time.ends_with(['h', 'd']) => Some(ENDLESS),
        ("sleep", [time]) if time.parse::<u64>().is_ok_and(|seconds| seconds >= 3600) => Some(ENDLESS),
        ("tail", rest) if rest.iter().any(|word| matches!(*word, "-f" | "-F" | "--follow")) => Some(ENDLESS),
        ("sshd", rest) if rest.contains(&"-D") => Some(ENDLESS),
        ("while", ["true" | ":"]) if loops_on => Some(ENDLESS),
        ("jupyter", ["lab" | "notebook" | "server", ..]) | ("jupyter-lab" | "uvicorn", _) | ("vllm", ["serve", ..]) => {
            Some(ENDLESS)
        }
        ("serve", ["run" | "deploy" | "start", ..]) | ("ray", ["job", "submit", ..]) => Some("finds no cluster to use"),
        _ => None,
    }
}

fn own_command(group: &PodGroup, script: &Script<'_>, report: &mut Report) {
    let commands = shell::commands(&script.text);
    let is_ray_start = |command: &&Command<'_>| command.words.windows(2).any(|pair| pair == ["ray", "start"]);
    if start::runs_generated_line(group) {
        not_evaluated(group, script, &commands, report);
    } else if let Some(own) = commands.iter().rfind(is_ray_start) {
        unused_params(group, script, own, report);
        let may_block = own.words.iter().any(|word| word == "--block" || word.starts_with('$'));
        if !may_block && commands.last().is_some_and(|last| last.range == own.range) {
            let message = "without `--block`, `ray start` returns at once and the container ends";
            script.add(report, &RAY_NOT_KEPT_RUNNING, &own.range, message).help("add `--block`");
        }
    } else if commands.iter().all(|command| is_inert(command) || blocks(command, true).is_some()) {
        let container = group.group().ray_container();
        let is_known = crate::ray::image::Image::new(container.image().text()).is_official();
        let message = "KubeRay is told to leave the command alone, and nothing in it starts Ray";
        report
            .add(&RAY_NOT_KEPT_RUNNING, container.args().set().unwrap_or(container.command()), message)
            .at_most(if is_known || container.command().is_set() { Severity::Warning } else { Severity::Info })
            .help(format!("end the command with `eval \"${GENERATED_LINE}\"`"));
    }
}

fn is_inert(command: &Command<'_>) -> bool {
    matches!(command.words[0].as_str(), "cd" | "echo" | "export" | "mkdir" | "pip" | "sleep" | "ulimit")
}

fn not_evaluated(group: &PodGroup, script: &Script<'_>, commands: &[Command<'_>], report: &mut Report) {
    let spellings = [format!("${GENERATED_LINE}"), format!("${{{GENERATED_LINE}}}")];
    let is_bare = |command: &&Command<'_>| {
        command.words.iter().find(|word| *word != "exec").is_some_and(|word| spellings.contains(word))
    };
    let needs_shell = group.params.field().entries().find(|(_, value)| value.text().contains(['\'', '"', '$', '\\']));
    let (Some(command), Some((name, value))) = (commands.iter().find(is_bare), needs_shell) else { return };
    let name = crate::finding::quote(name);
    let message = format!("without `eval`, the quotes or variables in {name} reach `ray start` as plain characters");
    let ((item, range), eval) = (script.locate(&command.range), format!("eval \"${GENERATED_LINE}\""));
    let fix = Fix::safe("Run the line with `eval`", [Patch::Within(item.place(), range, eval.clone())]);
    script
        .add(report, &START_LINE_NOT_EVALUATED, &command.range, &message)
        .related(value, "this needs the shell")
        .help(format!("write `{eval}`"))
        .fix((command.words.len() == 1).then_some(fix));
}

fn unused_params(group: &PodGroup, script: &Script<'_>, own: &Command<'_>, report: &mut Report) {
    let is_passed = |name: &str| own.words.iter().any(|word| word.split('=').next() == Some(&format!("--{name}")));
    let written = group.group().params().entries().filter(|(name, _)| *name != "block");
    let fields = [("labels", group.group().labels()), ("resources", group.group().resources())];
    let mut settings = written.chain(fields.into_iter().filter(|(_, field)| field.has_content()));
    if let Some((name, field)) =
        settings.find(|(name, _)| crate::ray::flags::Flag::named(name).is_some() && !is_passed(name))
    {
        let message = format!("the container runs its own `ray start`, so `{name}` never reaches Ray");
        report
            .add(&START_PARAMS_UNUSED, field, message)
            .on_key()
            .related(script.locate(&own.range).0, "Ray is started here")
            .help("remove `ray start` from the command: KubeRay appends its own");
    }
}

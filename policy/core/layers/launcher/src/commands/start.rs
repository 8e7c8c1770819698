//! The `ray start` of the head and of the workers.

use rayward_base::finding::{Fix, Focus, Patch, Report, rules};
use rayward_ray::StartFlag;

use super::{Step, ray_starts, steps};
use crate::views::Config;

rules! {
    /// The head is started without the autoscaler's config, so no worker is ever launched.
    ///
    /// `ray up` starts only the head, and copies the cluster file to `~/ray_bootstrap_config.yaml`
    /// there. Every worker, those of `min_workers` too, comes from the autoscaler that reads it.
    NO_AUTOSCALING_CONFIG = "head-without-autoscaling-config", Launcher, Warning {
        mirrors: "Ray autoscaler commands.warn_about_bad_start_command",
        scope: Launcher,
        bad: r"
head_start_ray_commands:
  - ray start --head",
        good: r"
head_start_ray_commands:
  - ray start --head --autoscaling-config=~/ray_bootstrap_config.yaml",
    }

    /// A `ray start` does not suit its node.
    ///
    /// The head needs `--head`. A worker needs the head's address, which Ray puts in
    /// `RAY_HEAD_IP`. Neither may have `--block`, since Ray waits for each command to end.
    UNFIT_START = "unfit-launcher-start", Launcher, Warning {
        mirrors: "Ray NodeUpdater.do_update",
        scope: Launcher,
        bad: r"
worker_start_ray_commands:
  - ray start --address=localhost:6379",
        good: r"
worker_start_ray_commands:
  - ray start --address=$RAY_HEAD_IP:6379",
    }
}

const CONFIG_FILE: &str = "ray_bootstrap_config.yaml";

pub(super) fn check(config: Config, report: &mut Report) {
    let has_workers = has_workers(config);
    for start in ray_starts(config.head_start_commands()) {
        check_blocking(&start, report);
    }
    if has_workers {
        for start in ray_starts(config.worker_start_commands()) {
            check_blocking(&start, report);
            check_worker(&start, config, report);
        }
    }

    // With several, which of them runs is up to the script.
    let head_starts: Vec<Step> = ray_starts(config.head_start_commands()).collect();
    let [start] = &head_starts[..] else { return };
    if start.hides_flags() {
        return;
    }
    if flag(start, "head").is_none() {
        let message = "the head's `ray start` lacks `--head`, so it starts no cluster";
        report_unfit(start, message, "add `--head`", report);
    } else if has_workers {
        check_autoscaling_config(start, config, report);
    }
}

fn has_workers(config: Config) -> bool {
    if config.is_local() {
        let provider = config.provider();
        return provider.worker_ips().has_content() || provider.coordinator().is_set();
    }
    config.launched_types().next().is_some()
}

fn flag<'a>(start: &'a Step, name: &str) -> Option<StartFlag<'a>> {
    StartFlag::named(&start.command, name)
}

fn report_unfit(start: &Step, message: &str, help: &str, report: &mut Report) {
    report
        .add(&UNFIT_START, start.item, message)
        .focus(Focus::Within(start.command.range.clone()))
        .help(help);
}

fn check_blocking(start: &Step, report: &mut Report) {
    let is_detached = start.command.end == "&" || start.command.words[0] != "ray";
    if flag(start, "block").is_some() && !is_detached {
        let message = "with `--block` this never ends, so Ray never takes the node for ready";
        report_unfit(start, message, "remove `--block`", report);
    }
}

fn check_worker(start: &Step, config: Config, report: &mut Report) {
    let address = flag(start, "address").and_then(|flag| flag.value);
    let host = address.and_then(|address| address.split(':').next());
    let may_find_address = start.hides_flags()
        || config
            .command_lists()
            .iter()
            .any(|list| list.items().any(|item| item.text().contains("RAY_ADDRESS")));
    let message = if flag(start, "head").is_some() {
        "with `--head` each worker starts a cluster of its own"
    } else if matches!(host, Some("localhost" | "127.0.0.1" | "0.0.0.0")) {
        "this address is the worker's own, so it never joins the head"
    } else if address.is_none() && !may_find_address {
        "without `--address` a worker does not find the head"
    } else {
        return;
    };
    let help = "start a worker with `--address=$RAY_HEAD_IP:6379`";
    report_unfit(start, message, help, report);
}

fn check_autoscaling_config(start: &Step, config: Config, report: &mut Report) {
    // Whoever turns the monitor off runs the autoscaler some other way, or wants none.
    if flag(start, "no-monitor").is_some() {
        return;
    }
    let given = flag(start, "autoscaling-config");
    let fault = match given.and_then(|flag| flag.value) {
        None => "this `ray start` has no `--autoscaling-config`",
        Some(path) if may_exist(path, config) => return,
        Some(_) => "nothing here puts the file of `--autoscaling-config` on the head",
    };
    let wanted = format!("--autoscaling-config=~/{CONFIG_FILE}");
    let range = start.command.range.clone();
    let finding = report
        .add(
            &NO_AUTOSCALING_CONFIG,
            start.item,
            format!("{fault}; `ray up` will succeed, but no worker will start"),
        )
        .focus(Focus::Within(range.clone()))
        .help(format!("pass `{wanted}`"));
    // After a comment the flag would be part of it.
    if given.is_none() && !start.item.text()[range.clone()].contains('#') {
        let end = range.end..range.end;
        let append = Patch::Within(start.item.place(), end, format!(" {wanted}"));
        finding.fix(Fix::guess("Add `--autoscaling-config`", [append]));
    }
}

/// Whether Ray, a mount, or another command may have put a file on the head.
fn may_exist(path: &str, config: Config) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    if name == CONFIG_FILE || path.contains(['$', '`']) || config.file_mounts().has_content() {
        return true;
    }
    let mut all_steps = config.command_lists().into_iter().flat_map(steps);
    all_steps.any(|step| {
        let names_it = step.command.words.iter().any(|word| word.contains(name));
        names_it && !step.command.is_ray_start()
    })
}

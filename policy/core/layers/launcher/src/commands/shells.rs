//! Each item of a list runs in a shell of its own.

use rayward_base::finding::{Fix, Focus, Patch, Report, Severity, rules};
use rayward_base::tree::Field;
use rayward_ray::shell::{self, Command};

use crate::views::Config;

rules! {
    /// A command changes only its own shell, which then ends.
    ///
    /// Ray logs in anew for each item of a list of commands. So an activated environment, a
    /// variable, a working directory or a `ulimit` is gone when the next item runs. This is only
    /// noted where the later items repeat the command, or a shell's start-up file gets it.
    LOST_SHELL_STATE = "lost-shell-state", Launcher, Warning {
        mirrors: "Ray NodeUpdater.do_update",
        scope: Launcher,
        bad: r"
head_start_ray_commands:
  - source ~/env/bin/activate
  - ray start --head --autoscaling-config=~/ray_bootstrap_config.yaml",
        good: r"
head_start_ray_commands:
  - source ~/env/bin/activate && ray start --head --autoscaling-config=~/ray_bootstrap_config.yaml",
    }
}

/// The files that each of Ray's shells reads first.
const START_UP_FILES: [&str; 5] = [
    ".bashrc",
    "profile",
    "/etc/environment",
    "bash.bashrc",
    "limits.conf",
];

/// A change to the running shell alone.
struct Change<'a> {
    /// What is lost, for the message.
    subject: &'static str,
    /// The text by which another command that makes the same change is known.
    sign: &'a str,
}

pub(super) fn check(config: Config, report: &mut Report) {
    let lists = config.command_lists();
    let start_up_edits: Vec<&str> = lists
        .iter()
        .flat_map(|list| list.items().map(Field::text))
        .filter(|text| edits_start_up_file(text))
        .collect();
    for list in lists {
        let items: Vec<Field> = list.items().collect();
        for (index, item) in items.iter().enumerate() {
            check_item(*item, &items[index + 1..], &start_up_edits, report);
        }
    }
}

fn edits_start_up_file(text: &str) -> bool {
    let writes = text.contains('>') || text.contains("tee ") || text.contains("sed ");
    writes && START_UP_FILES.iter().any(|file| text.contains(file))
}

/// Only the last command of an item is looked at: what stands before it may be for its sake.
fn check_item(item: Field, later: &[Field], start_up_edits: &[&str], report: &mut Report) {
    let text = item.text();
    // What follows a here-document is not read.
    if text.contains("<<") {
        return;
    }
    let commands = shell::commands(text);
    let Some(last) = commands.last() else { return };
    let Some(change) = change_by(last) else {
        return;
    };
    let is_kept = start_up_edits.iter().any(|edit| edit.contains(change.sign));
    let is_repeated =
        !later.is_empty() && later.iter().all(|item| item.text().contains(change.sign));
    let message = format!(
        "{} is gone after this item, since Ray runs each in a new shell",
        change.subject
    );
    let finding = report
        .add(&LOST_SHELL_STATE, item, message)
        .focus(Focus::Within(last.range.clone()))
        .help("put it in front of each command that needs it, with `&&`");
    if is_kept || is_repeated {
        finding.at_most(Severity::Info);
    } else if commands.len() == 1 {
        finding.fix(carry_over(item, &text[last.range.clone()], later));
    }
}

fn change_by(command: &Command) -> Option<Change<'_>> {
    let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
    let (subject, sign) = match words[..] {
        ["source" | ".", script, ..] if script.ends_with("activate") => {
            ("the activated environment", "activate")
        }
        [tool, "activate", ..] if tool.ends_with("conda") || tool.ends_with("mamba") => {
            ("the activated environment", "activate")
        }
        ["module", "load", name, ..] => ("the loaded module", name),
        ["export", assignment, ..] | [assignment] if is_assignment(assignment) => {
            ("the variable", assignment.split_inclusive('=').next()?)
        }
        // Going back is tidiness, and nothing waits for it.
        ["cd", folder] if !folder.starts_with("..") && !matches!(folder, "-" | "~" | "$HOME") => {
            ("the working directory", folder)
        }
        ["ulimit", _, _, ..] => ("the limit", "ulimit"),
        _ => return None,
    };
    Some(Change { subject, sign })
}

fn is_assignment(word: &str) -> bool {
    let is_of_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    word.split_once('=')
        .is_some_and(|(name, _)| !name.is_empty() && name.chars().all(is_of_name))
}

/// Moves a command to the front of each later item.
fn carry_over(item: Field, command: &str, later: &[Field]) -> Option<Fix> {
    /// Past this many items, the reader is better served by a line in `.bashrc`.
    const MOST_ITEMS: usize = 8;

    // An item that holds a comment too would lose it.
    let is_whole_item = item.text().trim() == command;
    let are_commands = later.iter().all(|item| item.str().is_some());
    if !is_whole_item || !are_commands || !(1..=MOST_ITEMS).contains(&later.len()) {
        return None;
    }
    let prefix = |item: &Field| Patch::Within(item.place(), 0..0, format!("{command} && "));
    let patches = later.iter().map(prefix);
    Some(Fix::guess(
        "Put it in front of the later commands",
        patches.chain([Patch::Remove(item.place())]),
    ))
}

//! The commands that Ray runs on each node, over SSH.

mod counts;
mod shells;
mod start;

use rayward_base::finding::{Report, Rules};
use rayward_base::tree::Field;
use rayward_ray::shell::{self, Command};

use crate::views::{Config, VmNodeType};

pub(super) fn check(config: Config, report: &mut Report) {
    shells::check(config, report);
    start::check(config, report);
    counts::check(config, report);
}

pub(super) const ALL_RULES: Rules = Rules::Folder(&[shells::RULES, start::RULES, counts::RULES]);

/// A command, and the item of a list that it stands in.
pub(super) struct Step<'a> {
    pub item: Field<'a>,
    pub command: Command,
}

/// Every command of a list.
pub(super) fn steps(list: Field<'_>) -> impl Iterator<Item = Step<'_>> {
    list.items().flat_map(|item| {
        let commands = shell::commands(item.text());
        commands
            .into_iter()
            .map(move |command| Step { item, command })
    })
}

/// The commands of a list that run `ray start`.
fn ray_starts(list: Field<'_>) -> impl Iterator<Item = Step<'_>> {
    steps(list).filter(|step| step.command.is_ray_start())
}

impl Step<'_> {
    /// Whether it may have flags that are known only on the node, as in `ray start $FLAGS`.
    fn hides_flags(&self) -> bool {
        let is_hidden = |word: &String| word.starts_with(['$', '`']);
        let mut pairs = self.command.words.windows(2);
        // After `--address`, a variable is the flag's value.
        pairs.any(|pair| is_hidden(&pair[1]) && pair[0] != "--address")
    }
}

impl<'a> Config<'a> {
    /// Every list of commands in the file.
    fn command_lists(self) -> Vec<Field<'a>> {
        let mut lists = vec![
            self.initialization_commands(),
            self.setup_commands(),
            self.head_setup_commands(),
            self.worker_setup_commands(),
            self.head_start_commands(),
            self.worker_start_commands(),
        ];
        for node_type in self.node_types() {
            lists.push(node_type.spec.initialization_commands());
            lists.push(node_type.spec.setup_commands());
        }
        lists
    }

    /// The lists that a worker of this type runs, in order. A type's own list replaces the
    /// cluster's.
    pub(super) fn commands_of_worker(self, node_type: VmNodeType<'a>) -> Vec<Field<'a>> {
        let own_initialization = node_type.spec.initialization_commands().set();
        let mut lists = vec![own_initialization.unwrap_or(self.initialization_commands())];
        match node_type.spec.setup_commands().set() {
            Some(own) => lists.push(own),
            None => lists.extend([self.setup_commands(), self.worker_setup_commands()]),
        }
        lists.push(self.worker_start_commands());
        lists
    }
}

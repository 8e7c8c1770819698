//! The Ray container's own `command` and `args`, as the script that a shell runs.

use std::ops::Range;

use rayward_base::tree::{Field, Node};

use crate::RayNode;
use crate::flags::{Flag, Takes};
use crate::shell::{self, Command};

impl<'a> RayNode<'a> {
    /// Whether the manifest gives the Ray container a `command` or `args`.
    pub fn has_command(self) -> bool {
        self.container().words().next().is_some()
    }

    /// The items of the Ray container's `command` and `args`, unless one of them is poisoned.
    pub fn words(self) -> Option<Vec<Field<'a>>> {
        let container = self.container();
        if container.command().is_poisoned() || container.words().any(|word| word.str().is_none()) {
            return None;
        }
        Some(container.words().collect())
    }

    /// The script that KubeRay runs before its `ray start`, if there is one and it can be read.
    pub fn setup_script(self) -> Option<&'a Script> {
        let join = || {
            if !self.group.runs_ray_start || !self.has_command() {
                return None;
            }
            Some(Script::join(&self.words()?))
        };
        self.cache.setup_script.get_or_init(join).as_ref()
    }

    /// The script of a container that must start Ray by itself, without the shell around it.
    pub fn own_script(self) -> Option<&'a Script> {
        let join = || {
            if !self.starts_ray_itself() {
                return None;
            }
            let words = self.words()?;
            Some(Script::join(&words[wrapper_length(&words)..]))
        };
        self.cache.own_script.get_or_init(join).as_ref()
    }

    /// The `ray start` of the container's own script, if that has just one.
    pub fn own_ray_start(self) -> Option<(&'a Script, &'a Command)> {
        let script = self.own_script()?;
        let mut ray_starts = script.ray_starts();
        let only = ray_starts.next()?;
        ray_starts.next().is_none().then_some((script, only))
    }

    fn starts_ray_itself(self) -> bool {
        if !self.group.runs_ray_start {
            return true;
        }
        // KubeRay overlooks `ray` and `start` as two items and appends its own line, which
        // `--block` keeps from running.
        let words = || self.container().words().map(|word| word.text());
        words().take(2).eq(["ray", "start"])
            && words().any(|word| word == "--block")
            && words().any(|word| word == "--head" || word.starts_with("--address"))
    }
}

/// How many words `bash -c --` and its like take up at the start. 0 without such a wrapper.
pub fn wrapper_length(words: &[Field<'_>]) -> usize {
    let Some((program, arguments)) = words.split_first() else {
        return 0;
    };
    if !shell::is_shell(program.text()) {
        return 0;
    }
    let arguments = arguments.iter().map(|word| word.text());
    shell::options_before_script(arguments).map_or(0, |options| 1 + options)
}

/// Items of `command` and `args`, joined by spaces.
#[derive(Clone, Debug)]
pub struct Script {
    /// The joined text.
    pub text: String,
    /// Its commands.
    pub commands: Vec<Command>,
    /// Each item, with the offset at which it starts.
    items: Vec<(usize, Node)>,
}

impl Script {
    fn join(words: &[Field<'_>]) -> Self {
        let mut text = String::new();
        let mut items = Vec::new();
        for word in words {
            items.extend(word.node().map(|node| (text.len(), node.clone())));
            text.push_str(word.text());
            text.push(' ');
        }
        let commands = shell::commands(&text);
        Self {
            text,
            commands,
            items,
        }
    }

    /// The item in which a range of the text starts, and the part of it that the range covers.
    pub fn locate(&self, range: &Range<usize>) -> (Field<'_>, Range<usize>) {
        let started = self
            .items
            .partition_point(|(start, _)| *start <= range.start);
        let (start, item) = &self.items[started - 1];
        let item = item.field();
        let within = |offset: usize| (offset - start).min(item.text().len());
        (item, within(range.start)..within(range.end))
    }

    /// The commands that run `ray start`.
    pub fn ray_starts(&self) -> impl DoubleEndedIterator<Item = &Command> {
        self.commands
            .iter()
            .filter(|command| command.is_ray_start())
    }
}

/// A long flag of a `ray start` that the user wrote.
#[derive(Clone, Copy, Debug)]
pub struct StartFlag<'a> {
    /// Its name, without the leading dashes.
    pub name: &'a str,
    /// What follows its `=`, or the next word if the flag takes a value.
    pub value: Option<&'a str>,
}

impl<'a> StartFlag<'a> {
    /// The long flags of one of [`Script::ray_starts`].
    pub fn all_of(command: &'a Command) -> impl Iterator<Item = Self> {
        let words = command.words.iter().enumerate();
        let from_start = words.skip_while(|(_, word)| *word != "start");
        from_start.filter_map(|(index, word)| Self::read(word, command.words.get(index + 1)))
    }

    /// The flag of that name. Of several, Ray takes the last.
    pub fn named(command: &'a Command, name: &str) -> Option<Self> {
        Self::all_of(command)
            .filter(|flag| flag.name == name)
            .last()
    }

    fn read(word: &'a str, next: Option<&'a String>) -> Option<Self> {
        let name = word.strip_prefix("--")?;
        if let Some((name, value)) = name.split_once('=') {
            let value = Some(value);
            return Some(Self { name, value });
        }
        let value = match Flag::named(name) {
            Some(flag) if flag.takes != Takes::Switch => next.map(String::as_str),
            _ => None,
        };
        Some(Self { name, value })
    }
}

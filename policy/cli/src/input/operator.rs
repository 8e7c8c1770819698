//! Finds the operator's settings in the inputs, the cluster and the repository.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use memchr::memmem::Finder;
use rayward_core::Settings;
use rayward_core::operator::{self, Found};
use rayward_core::plan::is_condensed;
use rayward_core::sources::Source;
use rayward_core::sources::operator::{Evidence, may_show_operator};
use rayward_core::yaml::limits::WHOLE_BYTES;

use super::tracked::tracked;
use super::{Excerpts, Input, Inputs, is_stdin};
use crate::host::{self, Host, Kind};
use crate::terminal;

/// The words in the path of a file outside the inputs for which it is read.
const TELLING_NAMES: [&str; 2] = ["kuberay", "ray-operator"];
/// More such files than this are not one installation, but KubeRay's own source or the like.
const MOST_TELLING_FILES: usize = 200;

/// What was learnt of the operator for the files without a `rayward.yaml`.
#[derive(Default)]
pub struct Discovery {
    /// The settings that were taken over.
    pub found: Vec<Found>,
    /// If there are operators of several versions, where each is, as `file:line`.
    pub rivals: Vec<String>,
    /// The flags together with what was found, if anything was.
    pub settings: Option<Arc<Settings>>,
    /// For each operator that contradicts its settings, the faults, and a file with those settings.
    pub contradictions: Vec<(Rc<Source>, Input)>,
}

impl Discovery {
    /// Says on standard error what was found, for a command that has no closing lines.
    pub fn note(&self, host: &dyn Host) {
        for found in &self.found {
            terminal::note(host, &format!("found {found}"));
        }
    }
}

/// The texts of some files and their clusters.
pub struct Texts<'a> {
    pub host: &'a dyn Host,
    pub files: Vec<&'a Input>,
    /// Standard input, if it is among the files.
    pub piped: Option<&'a str>,
    /// What stands for further files, which are large.
    pub excerpts: &'a [super::Source],
}

/// Gives the files without a `rayward.yaml` the settings that their operator shows.
pub fn discover(host: &dyn Host, inputs: &mut Inputs, piped: Option<&str>) -> Discovery {
    let mut discovery = Discovery::default();
    let is_unconfigured = |input: &Input| Arc::ptr_eq(&input.settings, &inputs.unconfigured);
    for files in by_surroundings(&inputs.files, &is_unconfigured) {
        let first = files[0];
        if !is_unconfigured(first) && !describes_operator(&first.settings) {
            continue;
        }
        let texts = Texts {
            host,
            files,
            piped,
            excerpts: &[],
        };
        let mut evidence = texts.evidence();
        let contradictions = operator::contradictions(&evidence.facts, &first.settings);
        (discovery.contradictions).extend(contradictions.map(|it| (it, first.clone())));
        if !is_unconfigured(first) {
            continue;
        }
        if evidence.facts.is_empty() && evidence.rivals.is_empty() {
            evidence = evidence_in_repository(host, first);
        }
        let mut settings = Settings::clone(&first.settings);
        let taken = operator::complete(&mut settings, &evidence.facts);
        discovery.found = taken.into_iter().filter_map(Found::new).collect();
        if first.settings.kuberay.is_none() {
            discovery.rivals = evidence.rivals.iter().map(operator::position).collect();
        }
        discovery.settings = Some(Arc::new(settings));
    }
    if let Some(settings) = &discovery.settings {
        for input in &mut inputs.files {
            if Arc::ptr_eq(&input.settings, &inputs.unconfigured) {
                input.settings = settings.clone();
            }
        }
    }
    discovery
}

impl Texts<'_> {
    /// What they show of the operator.
    pub fn evidence(&self) -> Evidence {
        let may_show = |input: &&Input| input.glance.is_none_or(|it| it.may_show_operator);
        let files: Vec<_> = self.files.iter().copied().filter(may_show).collect();
        let sources = self.matching_among(&files, may_show_operator);
        Evidence::gather(&sources, &|path| self.find(path))
    }

    /// Those that a test on their name and content picks.
    pub fn matching(&self, is_wanted: fn(&str, &str) -> bool) -> Vec<Rc<Source>> {
        self.matching_among(&self.files, is_wanted)
    }

    fn matching_among(
        &self,
        files: &[&Input],
        is_wanted: fn(&str, &str) -> bool,
    ) -> Vec<Rc<Source>> {
        let Self { host, piped, .. } = *self;
        let texts = host::map(host, files, |input| {
            read(host, input, piped).filter(|text| is_wanted(&input.name(), text))
        });
        let mut sources = Vec::new();
        for (input, text) in files.iter().zip(texts) {
            let Some(text) = text else { continue };
            if text.len() <= WHOLE_BYTES {
                sources.push(Source::written(input.name(), text));
                continue;
            }
            let excerpts = Excerpts::of_text(&input.name(), &text).0.into_iter();
            sources.extend(excerpts.map(|it| Source::written(it.name, it.text)));
        }
        let cluster = self.files.first().and_then(|input| input.cluster.as_ref());
        let held = cluster.iter();
        let held = held.flat_map(|cluster| cluster.sources.iter().chain(&cluster.excerpts));
        for text in held.chain(self.excerpts) {
            if !is_condensed(&text.text) && is_wanted(&text.name, &text.text) {
                sources.push(Source::written(&text.name, &text.text));
            }
        }
        sources
    }

    /// The file that has this name, or else the only one whose path ends like this.
    fn find(&self, path: &str) -> Option<Rc<Source>> {
        let mut similar = self.files.iter().filter(|it| it.absolute.ends_with(path));
        let input = match self.files.iter().find(|input| input.name() == path) {
            Some(input) => input,
            None => match (similar.next(), similar.next()) {
                (Some(only), None) => only,
                _ => return None,
            },
        };
        let text = read(self.host, input, self.piped)?;
        Some(Source::written(input.name(), text))
    }
}

/// The text of a file that can be read twice, or standard input. The check of a file that cannot be
/// read will say why.
fn read(host: &dyn Host, input: &Input, piped: Option<&str>) -> Option<String> {
    if is_stdin(&input.path) {
        return piped.map(str::to_owned);
    }
    if input.is_stream {
        return None;
    }
    host::read_text(host, &input.path).ok()
}

/// The files that are applied, in groups that share their settings and their cluster.
fn by_surroundings<'a>(
    files: &'a [Input],
    is_unconfigured: &dyn Fn(&Input) -> bool,
) -> Vec<Vec<&'a Input>> {
    let cluster = |input: &Input| input.cluster.as_ref().map(Arc::as_ptr);
    let mut groups: Vec<Vec<&Input>> = Vec::new();
    for input in files.iter().filter(|input| input.may_be_applied()) {
        let is_alike = |group: &&mut Vec<&Input>| {
            is_unconfigured(group[0]) == is_unconfigured(input)
                && cluster(group[0]) == cluster(input)
                && (Arc::ptr_eq(&group[0].settings, &input.settings)
                    || group[0].settings == input.settings)
        };
        match groups.iter_mut().find(is_alike) {
            Some(group) => group.push(input),
            None => groups.push(vec![input]),
        }
    }
    groups
}

fn describes_operator(settings: &Settings) -> bool {
    settings.kuberay.is_some()
        || settings.scheduler.is_some()
        || settings.feature_gates.is_some()
        || settings.operator != Settings::default().operator
}

/// What the rest of a file's repository shows. To keep the check of one file quick, only the files
/// that git tracks under a telling name are read.
fn evidence_in_repository(host: &dyn Host, input: &Input) -> Evidence {
    let mut above = input.absolute.ancestors().skip(1);
    let root = above.find(|directory| host.kind(&directory.join(".git")).is_ok());
    // A stream without a name may come from anywhere.
    let is_placed = !is_stdin(&input.path) || input.stdin_name.is_some();
    let (Some(root), Ok(here), true) = (root, host.resolve(Path::new(".")), is_placed) else {
        return Evidence::default();
    };
    let read = |file: &Path| {
        let real = host.resolve(file).ok()?;
        if !real.starts_with(root) || host.kind(&real).ok()? != Kind::File {
            return None;
        }
        let name = host::slashed(&host::relative(file, &here));
        Some(Source::written(name, host::read_text(host, &real).ok()?))
    };
    let finders = TELLING_NAMES.map(Finder::new);
    let telling = tracked(host, root, |path| {
        finders.iter().any(|name| name.find(path).is_some())
    });
    if telling.len() > MOST_TELLING_FILES {
        return Evidence::default();
    }
    let sources: Vec<_> = telling.iter().filter_map(|file| read(file)).collect();
    let find = |path: &str| read(&here.join(path)).or_else(|| read(&root.join(path)));
    Evidence::gather(&sources, &find)
}

//! From the paths of one side to its texts: files, overlays and the releases of charts.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayward_core::analysis::{Content, has_signs_of_ray};
use rayward_core::finding::{Severity, Stage};
use rayward_core::settings::KubeRayVersion;
use rayward_core::sources::Source;
use rayward_core::{Analysis, analyze, yaml};

use super::directory::{Analysed, Directory, File, Role};
use super::dump::{Unread, is_live_dump};
use super::side::{Key, Side, Skipped, Text};
use crate::config::SettingsArgs;
use crate::host::{self, Host};
use crate::input::{self, Clusters, Input, Inputs, Opened, Skip, is_stdin};
use crate::repository::written::{by_directory, with_releases};
use crate::repository::{self, Purpose, Unit};
use crate::terminal;

/// How to load one side.
pub struct Request<'a> {
    pub host: &'a dyn Host,
    pub paths: &'a [PathBuf],
    pub layout: Layout,
    /// The operator's version, in place of that of the settings.
    pub kuberay: Option<KubeRayVersion>,
    /// Whether its one path may be a large dump of what runs.
    pub takes_dump: bool,
}

/// Where the two sides lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// At one path each: OLD and NEW.
    Apart,
    /// At the same paths, in two revisions.
    InPlace,
}

/// What both sides share. The new one is listed first, so that it decides.
pub struct Shared {
    /// The flags, with what has been found of the operator.
    pub settings: SettingsArgs,
    pub clusters: Clusters,
}

/// One side, of which the directories and the units are yet to be analysed.
pub struct Listed<'a> {
    loader: Loader<'a>,
    pub directories: Vec<Directory>,
    pub dump: Option<Unread<'a>>,
    units: Vec<Unit>,
}

struct Loader<'a> {
    request: &'a Request<'a>,
    /// The absolute path that keys start from.
    top: PathBuf,
    side: Side,
}

pub fn list<'a>(request: &'a Request<'a>, shared: &mut Shared) -> Result<Listed<'a>> {
    let host = request.host;
    let mut piped = None;
    let mut flags = shared.settings.clone();
    if request.paths.iter().any(|path| is_stdin(path)) {
        piped = Some(input::Source::bytes(host, Path::new("-"))?);
    } else {
        flags.stdin_filename = None;
    }
    let clusters = &mut shared.clusters;
    let mut inputs = Inputs::find_with(host, request.paths, &flags, clusters)?.or_failure()?;
    // An edit of a base is an edit of each overlay that builds on it.
    let purpose = match request.layout {
        Layout::Apart => Purpose::Render,
        Layout::InPlace => Purpose::Check,
    };
    let plan = repository::plan(
        host,
        &mut inputs,
        piped.as_ref().map(|it| yaml::decode(it).0).as_deref(),
        &flags,
        clusters,
        purpose,
    )?;
    plan.discovery.note(host);
    shared.settings.discovered = plan.settings.discovered;

    let top = match (request.layout, inputs.roots.pop()) {
        (Layout::Apart, Some(root)) => root,
        _ => PathBuf::new(),
    };
    let mut loader = Loader::new(request, top);
    let mut applied = Vec::new();
    let mut dump = None;
    for input in inputs.files {
        let input = loader.under_version(input);
        if input.is_stream {
            let opened = match piped.take() {
                Some(start) => Opened::of_stdin(host, start),
                None => Opened::new(host, &input.path)?,
            };
            match opened {
                Opened::Large(file) if request.takes_dump && is_live_dump(&file) => {
                    dump = Some(Unread { input, file });
                }
                _ => loader.add_stream(&input, opened.into_whole()?.text, &flags)?,
            }
        } else if input.is_part || input.is_alias {
            continue;
        } else if let Some(reason) = input.skip {
            loader.add_skipped(&input, reason)?;
        } else if request.takes_dump
            && input.named
            && let Opened::Large(file) = Opened::new(host, &input.path)?
            && is_live_dump(&file)
        {
            dump = Some(Unread { input, file });
        } else {
            applied.push(input);
        }
    }
    let mut directories = by_directory(&applied);
    directories.sort_by_key(|positions| host::parent(&applied[positions[0]].absolute));
    let directory = |positions: Vec<usize>| {
        let take = |at: &usize| std::mem::take(&mut applied[*at]);
        let inputs: Vec<_> = positions.iter().map(take).collect();
        Directory {
            keys: inputs.iter().map(|input| loader.key(input)).collect(),
            inputs,
            settled: None,
        }
    };
    Ok(Listed {
        directories: directories.into_iter().map(directory).collect(),
        dump,
        loader,
        units: plan.units,
    })
}

impl<'a> Listed<'a> {
    pub fn host(&self) -> &'a dyn Host {
        self.loader.request.host
    }

    pub fn load(self, analysed: &mut Analysed) -> Result<Side> {
        let mut loader = self.loader;
        for directory in self.directories {
            if let Some(resources) = directory.settled {
                loader.side.settled.extend(resources);
                continue;
            }
            for file in analysed.files(loader.request.host, &directory)? {
                loader.add_file(file);
            }
        }
        for unit in &self.units {
            loader.add_unit(unit)?;
        }
        loader.side.units = self.units;
        Ok(loader.side)
    }
}

/// Renders in the working tree each unit that only the revision has, and adds its faults.
///
/// An overlay with a broken or dangling reference no longer leads to a Ray resource, so no search
/// finds it. Its resources must not look deleted for that.
pub fn add_faults_of_lost_units(request: &Request<'_>, old: &Side, new: &mut Side) -> Result<()> {
    let mut loader = Loader::new(request, PathBuf::new());
    for unit in &old.units {
        let file = unit.input().absolute;
        let is_in_use = new.units.iter().any(|it| it.parts.contains(&unit.entry))
            || new.texts.iter().any(|it| it.key.as_ref() == Some(&file));
        if !is_in_use && request.host.kind(&file).is_ok() {
            loader.add_unit(unit)?;
        }
    }
    let Side { texts, unmade, .. } = loader.side;
    new.texts
        .extend(texts.into_iter().filter(|text| !text.has_objects()));
    new.unmade.extend(unmade);
    Ok(())
}

/// Analyses each file that has Ray resources on the `other` side, however little it looks like one
/// on this. If it is garbled, its resources then count as unreadable rather than as gone.
pub fn add_counterparts(request: &Request<'_>, side: &mut Side, other: &Side) -> Result<()> {
    for text in other.texts.iter().filter(|text| text.has_objects()) {
        let Some(input) = text.key.as_ref().and_then(|key| side.unrelated.remove(key)) else {
            continue;
        };
        let source = Source::written(input.name(), host::read_text(request.host, &input.path)?);
        let analysis = analyze(&source, input.surroundings(None));
        if analysis.content != Content::Empty {
            side.texts.push(Text {
                key: text.key.clone(),
                cluster: input.cluster,
                settled_before: side.settled.len(),
                ..Text::new(source, analysis.into())
            });
        }
    }
    Ok(())
}

impl<'a> Loader<'a> {
    fn new(request: &'a Request<'a>, top: PathBuf) -> Self {
        Self {
            request,
            top,
            side: Side::default(),
        }
    }

    fn under_version(&self, mut input: Input) -> Input {
        if let Some(version) = self.request.kuberay {
            Arc::make_mut(&mut input.settings).kuberay = Some(version);
        }
        input
    }

    fn key(&self, input: &Input) -> Key {
        let below = input.absolute.strip_prefix(&self.top);
        below.unwrap_or(&input.absolute).to_owned()
    }

    /// Adds standard input or a pipe, with the releases of KubeRay's chart in it.
    fn add_stream(&mut self, input: &Input, text: String, flags: &SettingsArgs) -> Result<()> {
        let name = input.name();
        // A failed `kubectl` or `helm` leaves that, and every resource would look new or gone.
        ensure!(
            !text.trim().is_empty() || input.path == Path::new("/dev/null"),
            "{name} is empty; did the command before it fail?"
        );
        for (source, analysis) in with_releases(input, text, &flags.chart_options()) {
            self.push(None, source, analysis.into(), input);
        }
        Ok(())
    }

    /// Notes why a file is skipped.
    fn add_skipped(&mut self, input: &Input, skip: Skip) -> Result<()> {
        let reason = match skip {
            Skip::Cluster => return Ok(()),
            Skip::Excluded => return self.hide(input, "rayward.yaml excludes it"),
            Skip::Ignored => return self.hide(input, "git ignores it"),
            Skip::Linked => return self.hide(input, "it is behind a link to a directory"),
            Skip::Patch => "it is a patch, and its kustomization is not built",
            Skip::Tools => "it needs helm or kustomize, which are switched off",
            _ => "it is a template",
        };
        let text = host::read_text(self.request.host, &input.path)?;
        // A JSON patch or a values file shows no sign of what it is for.
        if has_signs_of_ray(&text) || matches!(skip, Skip::Patch | Skip::Tools) {
            self.skip(input, reason, Some(text));
        }
        Ok(())
    }

    /// Skips a file that the user has put out of sight, unless the command line names it.
    fn hide(&mut self, input: &Input, reason: &'static str) -> Result<()> {
        ensure!(!input.named, "cannot compare {}: {reason}", input.name());
        self.skip(input, reason, None);
        Ok(())
    }

    fn skip(&mut self, input: &Input, reason: &'static str, text: Option<String>) {
        let name = input.name();
        let skipped = Skipped { name, reason, text };
        self.side.skipped.insert(self.key(input), skipped);
    }

    fn add_file(&mut self, File { input, text, role }: &File) {
        let key = self.key(input);
        let source = || Source::written(input.name(), text);
        match role {
            Role::Compared(analysis) => self.push(Some(key), source(), analysis.clone(), input),
            Role::Background(analysis) => self.push(None, source(), analysis.clone(), input),
            Role::Unrelated => _ = self.side.unrelated.insert(key, input.clone()),
            Role::Skipped(reason) => self.skip(input, reason, Some(text.clone())),
        }
    }

    /// Adds what an overlay, a substitution or a release makes.
    fn add_unit(&mut self, unit: &Unit) -> Result<()> {
        let key = self.key(&unit.input());
        for (rendering, mut analysis) in repository::analyses(self.request.host, unit)? {
            let source = rendering.source;
            if rendering.is_about_patches {
                for (spot, fault) in &source.faults {
                    let note = format!("{}: {}", spot.source.name, fault.message);
                    terminal::note(self.request.host, &note);
                }
                continue;
            }
            let input = self.under_version(unit.input_for(&source.name));
            if self.request.kuberay.is_some() {
                analysis = analyze(&source, input.surroundings(None));
            }
            // The core allows for a file that is not YAML, but not for a tool that gives up.
            let is_unreadable = analysis.findings().any(|finding| {
                finding.severity == Severity::Error && finding.rule.stage == Stage::Yaml
            });
            let has_objects = analysis.items.iter().any(|item| item.title().is_some());
            if !source.faults.is_empty() && !has_objects && !is_unreadable && analysis.skipped == 0
            {
                self.side.unmade.insert(key.clone(), source.name.clone());
            }
            self.push(Some(key.clone()), source, analysis.into(), &input);
        }
        Ok(())
    }

    fn push(
        &mut self,
        key: Option<Key>,
        source: Rc<Source>,
        analysis: Rc<Analysis>,
        input: &Input,
    ) {
        self.side.texts.push(Text {
            key,
            cluster: input.cluster.clone(),
            settled_before: self.side.settled.len(),
            ..Text::new(source, analysis)
        });
    }
}

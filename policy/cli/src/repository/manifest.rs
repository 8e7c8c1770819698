//! The texts that `render`, `plan` and `diff` work on, whether written or made.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayward_core::Analysis;
use rayward_core::analysis::summarise;
use rayward_core::finding::Severity;
use rayward_core::plan::{forget_ended_jobs, holds_limits, may_hold_limits};
use rayward_core::report::diagnostics;
use rayward_core::sources::Source;
use rayward_core::tree::Offset;
use rayward_core::yaml::{self, Batch, Cutter};

use super::stages::{Rendering, analyses};
use super::written::{Sort, with_releases};
use super::{Purpose, Unit, plan};
use crate::config::SettingsArgs;
use crate::host::{self, Host, Kind};
use crate::input::{self, Cluster, Clusters, Input, Inputs, Opened, Skip, is_stdin};
use crate::terminal::{self, Snippets};

/// A text with something of Ray in it, analysed under its settings.
pub struct Manifest {
    /// A file, or what an overlay, a substitution or a chart makes.
    pub source: Rc<Source>,
    pub analysis: Analysis,
    /// The file whose settings it has.
    pub path: PathBuf,
    /// What its cluster holds already.
    pub cluster: Option<Arc<Cluster>>,
    /// What comes before it, if it is a batch of a large file.
    offset: Offset,
}

/// What the texts are loaded for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Render,
    /// A plan takes quotas and queues too, and leaves out the jobs that have ended.
    Plan,
}

impl Use {
    fn takes(self, analysis: &Analysis) -> bool {
        !analysis.items.is_empty() || (self == Self::Plan && holds_limits(analysis))
    }
}

impl Manifest {
    /// All that some files and directories apply, in the order of the paths. A note names each Ray
    /// file that is left out. It fails if a path has no Ray resource.
    ///
    /// The paths share their `clusters`, since a pipe can be read only once.
    pub fn load(
        host: &dyn Host,
        paths: &[PathBuf],
        settings: &SettingsArgs,
        clusters: &mut Clusters,
        usage: Use,
    ) -> Result<Vec<Self>> {
        if settings.chart.is_some() {
            return Self::load_together(host, paths, settings, clusters, usage);
        }
        let locate = |path: &Path| host::locate(host, path).unwrap_or_else(|_| path.into());
        // A file that is also named, or that two directories hold, is applied only once.
        let mut written: HashSet<_> = paths.iter().map(|path| locate(path)).collect();
        let mut made = HashSet::new();
        let mut manifests = Vec::new();
        for path in paths {
            let loaded =
                Self::load_together(host, std::slice::from_ref(path), settings, clusters, usage)?;
            for manifest in loaded {
                let Source { name, text, .. } = &*manifest.source;
                let is_new = match manifest.source.trace() {
                    Some(_) => made.insert((name.clone(), text.clone())) || text.is_empty(),
                    None => manifest.path == *path || written.insert(locate(&manifest.path)),
                };
                if is_new {
                    manifests.push(manifest);
                }
            }
        }
        Ok(manifests)
    }

    fn load_together(
        host: &dyn Host,
        paths: &[PathBuf],
        settings: &SettingsArgs,
        clusters: &mut Clusters,
        usage: Use,
    ) -> Result<Vec<Self>> {
        let is_directory = |path| host.kind(path).is_ok_and(|kind| kind == Kind::Directory);
        let stdin = match paths {
            [path] if is_stdin(path) => Some(input::Source::bytes(host, path)?),
            _ => None,
        };
        let mut named = match (paths, &stdin) {
            (_, Some(start)) => Some(Opened::of_stdin(host, start)),
            ([path], None) if !is_directory(path) => Some(Opened::new(host, path)?),
            _ => None,
        };
        let mut inputs = Inputs::find_with(host, paths, settings, clusters)?.or_failure()?;
        let plan = plan(
            host,
            &mut inputs,
            stdin.as_ref().map(|it| yaml::decode(it).0).as_deref(),
            settings,
            clusters,
            Purpose::Render,
        )?;
        plan.discovery.note(host);

        let mut manifests = Vec::new();
        let mut left_out = BTreeMap::<Skip, Vec<String>>::new();
        for input in inputs.files.iter().filter(|input| !input.is_part) {
            if let Some(opened) = named.take() {
                manifests.extend(Self::of_named(opened, input, settings, usage)?);
            } else if let Some(reason) = Self::add_found(host, input, usage, &mut manifests)? {
                left_out.entry(reason).or_default().push(input.name());
            }
        }
        for unit in &plan.units {
            manifests.extend(Self::of_unit(host, unit)?);
        }
        for (reason, files) in left_out {
            terminal::note(
                host,
                &format!("skipped {} ({})", files.join(", "), reason.cause()),
            );
        }
        let name = match &inputs.files[..] {
            [only] if only.named => only.name(),
            _ => paths
                .last()
                .map(|path| host::slashed(path))
                .unwrap_or_default(),
        };
        ensure!(!manifests.is_empty(), "{name} holds no Ray resource");
        Ok(manifests)
    }

    fn of_named(
        opened: Opened<'_>,
        input: &Input,
        settings: &SettingsArgs,
        usage: Use,
    ) -> Result<Vec<Self>> {
        let of_text = |text| {
            let mut texts = with_releases(input, text, &settings.chart_options());
            texts.retain(|(_, analysis)| usage.takes(analysis));
            let texts = texts.into_iter();
            texts.map(|(source, analysis)| Self::new(source, analysis, input))
        };
        let large = match opened {
            Opened::Whole(source) => return Ok(of_text(source.text).collect()),
            Opened::Large(large) => large,
        };
        let mut manifests = Vec::new();
        let add_batch = |batch: Batch, ()| {
            for mut manifest in of_text(batch.text) {
                manifest.offset = batch.offset;
                if usage == Use::Plan {
                    forget_ended_jobs(&mut manifest.analysis);
                }
                if manifest.analysis.items.is_empty() {
                    manifest.source = Source::written(input.name(), "");
                }
                manifests.push(manifest);
            }
            Ok(())
        };
        // Trees cannot leave their thread, so nothing is done side by side.
        large.for_each(Cutter::default(), |_| (), add_batch)?;
        Ok(manifests)
    }

    /// Adds a file of a directory if it is Ray's. Returns why not, if it has signs of Ray.
    fn add_found(
        host: &dyn Host,
        input: &Input,
        usage: Use,
        manifests: &mut Vec<Self>,
    ) -> Result<Option<Skip>> {
        if let Some(reason) = input.skip {
            let must_name = reason != Skip::Cluster && input.starts_with_signs_of_ray(host);
            return Ok(must_name.then_some(reason));
        }
        if input.is_unrelated() && usage == Use::Render {
            return Ok(None);
        }
        let file = input::Source::read(host, &input.path)?;
        // What else is wrong with a file that is not Ray's is not the plan's concern.
        let only_objects = |index| Analysis {
            index,
            ..Analysis::default()
        };
        let analysis = match Sort::of(input, &file, true, None) {
            Sort::Template => return Ok(Some(Skip::Template)),
            Sort::Wanted(analysis) => analysis,
            Sort::Other(analysis) if usage == Use::Plan => only_objects(analysis.index),
            Sort::Unparsed if usage == Use::Plan && may_hold_limits(&file.text) => {
                only_objects(summarise(file.as_input()))
            }
            Sort::Other(_) | Sort::Unparsed | Sort::Values => return Ok(None),
        };
        if usage.takes(&analysis) {
            let source = Source::written(file.name, file.text);
            manifests.push(Self::new(source, analysis, input));
        }
        Ok(None)
    }

    fn of_unit(host: &dyn Host, unit: &Unit) -> Result<Vec<Self>> {
        let manifest = |(rendering, analysis): (Rendering, Analysis)| {
            let input = unit.input_for(&rendering.source.name);
            Self::new(rendering.source, analysis, &input)
        };
        Ok(analyses(host, unit)?.into_iter().map(manifest).collect())
    }

    fn new(source: Rc<Source>, analysis: Analysis, input: &Input) -> Self {
        Self {
            source,
            analysis,
            path: input.path.clone(),
            cluster: input.cluster.clone(),
            offset: Offset::default(),
        }
    }

    /// Lists on standard error the errors, and what could not be rendered. Says whether there are
    /// errors.
    pub fn report_errors(&self, host: &dyn Host) -> bool {
        let Source {
            name, text, faults, ..
        } = &*self.source;
        let mut shown = diagnostics(&self.analysis, text, name);
        let is_fault_of_making = |rule| faults.iter().any(|(_, fault)| fault.rule.name == rule);
        shown.retain(|it| it.severity == Severity::Error || is_fault_of_making(it.rule));
        for finding in shown.iter_mut().filter(|finding| finding.file == *name) {
            finding.move_to(name, &self.offset, 0);
        }
        let traces = self.analysis.items.iter().flat_map(|item| &item.traces);
        let written: Vec<_> = traces.map(|traced| &traced.trail.spot.source).collect();
        terminal::eprint(host, |out| {
            let snippets = Snippets::new(out);
            for finding in &shown {
                let file = written.iter().find(|file| file.name == finding.file);
                let text = file.map_or(text, |file| &file.text);
                writeln!(out, "{}\n", snippets.draw(finding, text))?;
            }
            Ok(())
        });
        shown.iter().any(|it| it.severity == Severity::Error)
    }
}

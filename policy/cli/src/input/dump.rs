//! What kubectl prints of a cluster, at any size.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Error, Result};
use rayward_core::analysis::{summarise_cluster, summarise_cluster_batch};
use rayward_core::index::Neighbour;
use rayward_core::plan::condense;
use rayward_core::sources::operator::may_show_operator;
use rayward_core::yaml::{Batch, Cutter};

use super::large::CHUNK_BYTES;
use super::{Large, Opened, Source};
use crate::host::Host;

/// The operator is looked for in so many batches of a dump, up to this line.
const MOST_EXCERPTS: usize = 16;
const LAST_LINE_OF_EXCERPTS: usize = 4_000_000;

/// What is kept of a dump.
pub(super) struct Dump {
    pub objects: Vec<Neighbour>,
    /// What a plan reads.
    pub for_plan: Source,
    /// If that is condensed, the parts of the dump that may show KubeRay's operator.
    pub excerpts: Vec<Source>,
}

impl Dump {
    /// It fails at the first thing that kubectl could not have printed.
    pub fn read(opened: Opened<'_>) -> Result<Self> {
        let source = match opened {
            Opened::Whole(source) => source,
            Opened::Large(large) => return Self::read_large(large),
        };
        let index = summarise_cluster(source.as_input()).map_err(Error::msg)?;
        Ok(Self {
            objects: index.into_objects(),
            for_plan: source,
            excerpts: Vec::new(),
        })
    }

    fn read_large(large: Large<'_>) -> Result<Self> {
        let name = large.name.clone();
        let file: Arc<str> = name.as_str().into();
        let mut dump = Self {
            objects: Vec::new(),
            for_plan: Source::made(&name, String::new()),
            excerpts: Vec::new(),
        };
        let keep = |batch: &Batch| {
            let objects = summarise_cluster_batch(&file, batch)?;
            Ok::<_, String>((objects, condense(&batch.text)))
        };
        large.for_each(keep, |batch, kept| {
            let (objects, condensed) = kept.map_err(Error::msg)?;
            dump.objects.extend(objects);
            dump.for_plan.text += &condensed;
            if dump.excerpts.len() < MOST_EXCERPTS {
                dump.excerpts.extend(operator_excerpt(&name, &batch));
            }
            Ok(())
        })?;
        dump.for_plan.text.shrink_to_fit();
        Ok(dump)
    }
}

/// The parts of a large text that may show the operator.
pub(super) fn operator_excerpts(name: &str, text: &str) -> Vec<Source> {
    let mut cutter = Cutter::default();
    let mut excerpts = Vec::new();
    let mut look = |batch: Batch| {
        if excerpts.len() < MOST_EXCERPTS {
            excerpts.extend(operator_excerpt(name, &batch));
        }
    };
    for chunk in text.as_bytes().chunks(CHUNK_BYTES) {
        cutter.push(chunk).into_iter().for_each(&mut look);
    }
    cutter.finish().into_iter().for_each(look);
    excerpts
}

/// A batch that may show the operator, below as many empty lines as keep its own where they were.
fn operator_excerpt(name: &str, batch: &Batch) -> Option<Source> {
    const INSTALLERS: [&str; 4] = ["Deployment", "config.ray.io/", "HelmRelease", "Application"];

    let Batch { text, offset } = batch;
    let may_install = INSTALLERS.iter().any(|word| text.contains(word));
    if offset.lines > LAST_LINE_OF_EXCERPTS || !may_install || !may_show_operator("", text) {
        return None;
    }
    let padding = "\n".repeat(offset.lines.saturating_sub(offset.head_lines));
    Some(Source::made(name, padding + text))
}

/// The one text that a plan gets of the files that a flag names.
pub fn read_for_plan(host: &dyn Host, paths: &[PathBuf]) -> Result<Option<Source>> {
    let mut joined: Option<Source> = None;
    for path in paths {
        let source = match Opened::new(host, path)? {
            // The plan itself shows the faults of a text that it gets whole.
            Opened::Whole(source) if paths.len() == 1 => source,
            Opened::Whole(source) => {
                let Source { name, text, .. } = Dump::read(Opened::Whole(source))?.for_plan;
                Source::made(&name, condense(&text))
            }
            large => Dump::read(large)?.for_plan,
        };
        match &mut joined {
            Some(first) => first.text += &source.text,
            None => joined = Some(source),
        }
    }
    Ok(joined)
}

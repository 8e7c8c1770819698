//! What kubectl prints of a cluster, at any size.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Error, Result};
use rayward_core::analysis::{ClusterText, InputText, read_cluster, summarise_cluster};
use rayward_core::index::Neighbour;
use rayward_core::plan::condense;
use rayward_core::tree::Offset;
use rayward_core::yaml::{Batch, Cutter};

use super::{Excerpts, Large, Opened, Source};
use crate::host::Host;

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
        let mut objects = Vec::new();
        let mut for_plan = String::new();
        let mut excerpts = Excerpts::default();
        let keep = |batch: &Batch| -> Result<_> {
            let ClusterText { roots, index } = read_batch(&name, batch)?;
            Ok((index.into_objects_of(&file, batch.offset), condense(&roots)))
        };
        large.for_each(Cutter::default(), keep, |batch, kept| {
            let (summaries, condensed) = kept?;
            objects.extend(summaries);
            for_plan += &condensed;
            excerpts.consider(&name, &batch);
            Ok(())
        })?;
        for_plan.shrink_to_fit();
        Ok(Self {
            objects,
            for_plan: Source::made(&name, for_plan),
            excerpts: excerpts.0,
        })
    }
}

/// Reads a batch of the dump that reports call `name`.
pub fn read_batch(name: &str, batch: &Batch) -> Result<ClusterText> {
    let text = InputText {
        name,
        text: &batch.text,
        is_found: false,
    };
    read_cluster(text, &batch.offset).map_err(Error::msg)
}

/// The one text that a plan gets of the files that a flag names.
pub fn read_for_plan(host: &dyn Host, paths: &[PathBuf]) -> Result<Option<Source>> {
    let mut joined: Option<Source> = None;
    for path in paths {
        let source = match Opened::new(host, path)? {
            // The plan itself shows the faults of a text that it gets whole.
            Opened::Whole(source) if paths.len() == 1 => source,
            Opened::Whole(source) => {
                let read = read_cluster(source.as_input(), &Offset::default());
                Source::made(&source.name, condense(&read.map_err(Error::msg)?.roots))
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

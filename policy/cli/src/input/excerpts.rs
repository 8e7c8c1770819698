//! The few parts of a large text that say how its cluster is set up.

use anyhow::Result;
use rayward_core::sources;
use rayward_core::sources::operator::{may_show_operator, newest_kubelet};
use rayward_core::yaml::{Batch, Cutter};

use super::large::CHUNK_BYTES;
use super::{Large, Source};

/// The operator is looked for in so many batches.
const MOST_EXCERPTS: usize = 16;
/// Up to this line, an excerpt stands below as many empty lines as keep its own where they were.
const MOST_EMPTY_LINES: usize = 4_000_000;
const INSTALLERS: [&str; 4] = ["Deployment", "config.ray.io/", "HelmRelease", "Application"];

/// The batches of one text that may show KubeRay's operator.
#[derive(Default)]
pub struct Excerpts(pub Vec<Source>);

impl Excerpts {
    pub(super) fn of_text(name: &str, text: &str) -> Self {
        let mut cutter = Cutter::default();
        let mut excerpts = Self::default();
        for chunk in text.as_bytes().chunks(CHUNK_BYTES) {
            for batch in cutter.push(chunk) {
                excerpts.consider(name, &batch);
            }
        }
        if let Some(last) = cutter.finish() {
            excerpts.consider(name, &last);
        }
        excerpts
    }

    /// Those of a whole file, and with them the batch that has its newest Node.
    pub fn with_newest_node(large: Large<'_>) -> Result<Self> {
        let name = large.name.clone();
        let mut excerpts = Self::default();
        let mut newest = None;
        let mut with_newest = None;
        let version_in = |batch: &Batch| {
            let text = Some(&batch.text).filter(|text| text.contains("kubeletVersion"))?;
            newest_kubelet(&[sources::Source::written("", text)]).map(|(version, _)| version)
        };
        large.for_each(Cutter::default(), version_in, |batch, version| {
            excerpts.consider(&name, &batch);
            if version > newest {
                newest = version;
                with_newest = Some(batch);
            }
            Ok(())
        })?;
        // A batch that is there twice would show two operators.
        let of_node = with_newest.map(|batch| excerpt(&name, &batch));
        let is_new = |new: &Source| excerpts.0.iter().all(|known| known.text != new.text);
        let of_node = of_node.filter(is_new);
        excerpts.0.extend(of_node);
        Ok(excerpts)
    }

    /// Keeps a batch if it may show the operator.
    pub(super) fn consider(&mut self, name: &str, batch: &Batch) {
        let may_install = || INSTALLERS.iter().any(|word| batch.text.contains(word));
        if self.0.len() < MOST_EXCERPTS && may_install() && may_show_operator("", &batch.text) {
            self.0.push(excerpt(name, batch));
        }
    }
}

/// A batch whose lines can be found in the whole text.
fn excerpt(name: &str, Batch { text, offset }: &Batch) -> Source {
    let lines_before = offset.lines.saturating_sub(offset.head_lines);
    if lines_before > MOST_EMPTY_LINES {
        return Source::made(&format!("{name} after line {lines_before}"), text.clone());
    }
    Source::made(name, "\n".repeat(lines_before) + text)
}

//! A release together with its chart, and with what is not known of it.

use std::rc::Rc;

use rayward_base::finding::{Finding, Report, quote};

use super::{Repository, UNCHECKED_VALUES, path};
use crate::chart::{self, Release, Stated};
use crate::trace::Doubt;
use crate::values::Layer;
use crate::{Source, Spot};

/// The chart that a release installs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chart {
    /// KubeRay's `ray-cluster`, which can be played.
    RayCluster,
    /// The one in this directory of the repository, which only Helm can render.
    Local(String),
}

/// One release of one chart.
#[derive(Clone, Debug)]
pub struct Installation {
    /// What is installed.
    pub chart: Chart,
    /// Its name and its values. Those of a local chart lie over that chart's own `values.yaml`,
    /// which is not among them.
    pub release: Release,
    /// A warning for each part that is not at hand.
    pub(super) gaps: Vec<(Spot, Finding)>,
    pub(super) doubt: Option<Doubt>,
}

impl Chart {
    /// The chart at a path of a Git repository, which may be this one or KubeRay's own.
    pub(super) fn at(directory: &str, repository: &dyn Repository) -> Option<Self> {
        let directory = path::join("", directory)?;
        let description = repository.file(&path::child(&directory, "Chart.yaml"));
        if description.is_some() {
            return Some(Self::Local(directory));
        }
        Self::named(&directory)
    }

    /// The chart with a name or a URL in some registry, if it is KubeRay's.
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = path::file_name(name.trim_end_matches('/'));
        (name == chart::NAME).then_some(Self::RayCluster)
    }
}

impl Installation {
    /// One without values, which reports call `label`.
    pub fn new(chart: Chart, label: String) -> Self {
        Self {
            chart,
            release: Release {
                label,
                ..Release::default()
            },
            gaps: Vec::new(),
            doubt: None,
        }
    }

    /// The same in a namespace, unless it names its own. Without either, Helm takes `default`.
    #[must_use]
    pub fn or_in_namespace(mut self, namespace: Option<&str>) -> Self {
        let assumed = Stated::new(namespace.unwrap_or("default"));
        self.release.namespace.get_or_insert(assumed);
        self
    }

    /// What KubeRay's chart makes of it.
    pub fn play(&self) -> Rc<Source> {
        self.finish(chart::play(&self.release))
    }

    /// Adds the gaps and the doubt to what a chart has made of it.
    pub fn finish(&self, made: Rc<Source>) -> Rc<Source> {
        if made.trace().is_none() || (self.gaps.is_empty() && self.doubt.is_none()) {
            return made;
        }
        made.amended(&self.gaps, self.doubt)
    }

    /// The same for a trace in which the release's layers count from `first_layer`, since the
    /// chart's own files have those below.
    pub fn finish_from_layer(&self, made: Rc<Source>, first_layer: usize) -> Rc<Source> {
        let mut shifted = self.clone();
        if let Some(doubt) = &mut shifted.doubt {
            doubt.first_sure_layer = doubt.first_sure_layer.saturating_add(first_layer);
        }
        shifted.finish(made)
    }

    /// Makes each of its errors a warning, with the reason in brackets.
    pub fn doubt(&mut self, reason: &'static str) {
        self.doubt = Some(Doubt {
            reason,
            first_sure_layer: usize::MAX,
        });
    }

    /// Notes that values which are not at hand lie over the layers so far.
    pub(super) fn lack_values(&mut self, spot: Spot, message: String) {
        self.warn(spot, message);
        self.release.lacks_values = true;
        let earlier = self.doubt.map_or(0, |doubt| doubt.first_sure_layer);
        self.doubt = Some(Doubt {
            reason: "unless the values that were not found change it",
            first_sure_layer: earlier.max(self.release.layers.len()),
        });
    }

    /// Notes that something changes the chart's output, and is not played.
    pub(super) fn lack_patches(&mut self, spot: Spot, what: &str) {
        let message = format!("the chart's output is checked without {what}");
        self.warn(spot, message);
        self.doubt("unless a patch of the chart's output changes it");
    }

    /// Adds the values file at a path, which `reference` stands for at `spot`.
    pub(super) fn add_file(
        &mut self,
        path: Option<&str>,
        reference: &str,
        spot: Spot,
        repository: &dyn Repository,
    ) {
        if let Some(file) = path.and_then(|path| repository.file(path)) {
            self.release.layers.push(Layer::file(&file));
            return;
        }
        // A URL may hold a password.
        let message = if reference.contains("://") {
            "these values are behind a URL, so they are not checked".to_owned()
        } else {
            let name = quote(reference);
            format!("{name} was not found in this repository, so its values are not checked")
        };
        self.lack_values(spot, message);
    }

    fn warn(&mut self, spot: Spot, message: String) {
        let mut report = Report::default();
        report
            .add(&UNCHECKED_VALUES, &spot.place, message)
            .focus(spot.focus.clone());
        let with_spot = |finding| (spot.clone(), finding);
        self.gaps.extend(report.finish().into_iter().map(with_spot));
    }
}

/// The same text, in which each error is only a warning, with the reason in brackets.
pub fn doubted(source: &Rc<Source>, reason: &'static str) -> Rc<Source> {
    let doubt = Doubt {
        reason,
        first_sure_layer: usize::MAX,
    };
    source.amended(&[], Some(doubt))
}

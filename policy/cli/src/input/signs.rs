//! What each file seems to hold, from one look at its bytes. None is parsed, and no text is kept.
//!
//! Each later step reads only the files that are for it, so most of a repository is read just once.

use rayward_core::analysis::has_signs_of_ray;
use rayward_core::sources::operator::may_show_operator;
use rayward_core::sources::{chart, releases};
use rayward_core::{holds, yaml};

use super::words::may_concern_ray;
use super::{Input, Inputs};
use crate::host::{self, Host};

/// What a file seems to hold.
#[derive(Clone, Copy, Default)]
pub struct Signs {
    /// A Ray resource, a part of one or a template for one.
    pub ray: bool,
    /// Objects with a `kind`, as opposed to values or a JSON patch.
    pub objects: bool,
    /// An object that asks for a chart.
    pub release: bool,
    /// The name of KubeRay's chart.
    pub chart_name: bool,
    pub flux_kustomization: bool,
    /// Values for KubeRay's chart.
    pub values: bool,
    /// An object of a kind that a release or a substitution may name.
    pub named_kind: bool,
    /// A `${NAME}`.
    pub variables: bool,
    /// An `image`, which a whole Ray resource has and a patch mostly lacks.
    pub image: bool,
}

/// The signs of a file that the command line covers, and the steps that must read it again.
#[derive(Clone, Copy)]
pub struct Glance {
    pub signs: Signs,
    pub may_show_operator: bool,
    pub may_concern_ray: bool,
}

impl Signs {
    pub fn of(text: &str) -> Self {
        let is_definition = || holds!(text, "kind: CustomResourceDefinition");
        let may_be_ray =
            holds!(text, "ray.io/") || holds!(text, "Ray") || holds!(text, "GroupSpec");
        let objects = holds!(text, "apiVersion") && holds!(text, "kind");
        Self {
            ray: may_be_ray && !is_definition() && has_signs_of_ray(text),
            objects,
            release: objects && releases::may_be_in(text) && !is_definition(),
            chart_name: holds!(text, chart::NAME),
            flux_kustomization: holds!(text, "kustomize.toolkit.fluxcd.io/v") && !is_definition(),
            values: releases::may_be_values(text),
            named_kind: objects && has_named_kind(text),
            variables: holds!(text, "${"),
            image: holds!(text, "image"),
        }
    }
}

fn has_named_kind(text: &str) -> bool {
    holds!(text, "ConfigMap")
        || holds!(text, "Secret")
        || holds!(text, "OCIRepository")
        || holds!(text, "GitRepository")
        || holds!(text, "HelmChart")
}

impl Inputs {
    /// Gives each file that may be applied its [`Glance`]. A stream gets none, since it can be read
    /// only once. Nor does a file that cannot be read, whose check will say why.
    pub fn glance(&mut self, host: &dyn Host) {
        let glances = host::map(host, &self.files, |input| {
            if input.is_stream || !input.may_be_applied() {
                return None;
            }
            let text = host::read_text(host, &input.path).ok()?;
            let signs = Signs::of(&text);
            Some(Glance {
                signs,
                may_show_operator: may_show_operator(&input.name(), &text),
                may_concern_ray: signs.ray || may_concern_ray(&text),
            })
        });
        for (input, glance) in self.files.iter_mut().zip(glances) {
            input.glance = glance;
        }
    }
}

impl Input {
    /// What it seems to hold. Without a glance, that is nothing.
    pub fn signs(&self) -> Signs {
        self.glance.map(|it| it.signs).unwrap_or_default()
    }

    /// Whether a glance has shown that it is neither Ray's nor a chart's values.
    pub fn is_unrelated(&self) -> bool {
        self.glance
            .is_some_and(|it| !it.may_concern_ray && !it.signs.values)
    }

    /// For a file that is not checked, whether the report must name it.
    pub fn starts_with_signs_of_ray(&self, host: &dyn Host) -> bool {
        /// An ignored file may be any heap of data.
        const SEARCHED_BYTES: usize = 1 << 20;
        // To read a pipe could wait for ever. Nobody asked for this file, so it is no failure if it
        // cannot be read.
        !self.is_stream
            && host
                .read(&self.path, SEARCHED_BYTES)
                .is_ok_and(|bytes| has_signs_of_ray(&yaml::decode(&bytes).0))
    }
}

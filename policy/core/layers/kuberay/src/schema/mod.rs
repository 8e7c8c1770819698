//! The API server's work on a Ray resource: report, prune, default. Then KubeRay's decoding of the
//! result.
//!
//! [`Schema`] reads the same tables for completion and hovers.

mod cursor;
mod decode;
mod duplicates;
mod fields;
mod home;
mod identity;
mod intent;
mod metadata;
pub mod patterns;
mod relations;
mod retype;
mod successors;
mod table;
mod types;
mod unknown_keys;
mod values;
mod walk;
mod wording;

pub use cursor::{ApiVersion, Schema};
pub(crate) use decode::{Decoded, decode};
use rayward_base::finding::{Report, Rule, Rules};
use rayward_base::kube::Kind;
use rayward_base::settings::Target;
use rayward_base::tree::Node;
pub use table::{Constraint, Form, Property, Record, Relation, Shape};

/// How much of a resource a pass covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// For a child whose Pod templates are known to come through as they are.
    WithoutPodTemplates,
}

impl Extent {
    fn leaves_out(self, schema: Schema) -> bool {
        self == Self::WithoutPodTemplates && schema.is_pod_template()
    }
}

/// The object as the API server would store it, with each value that it would refuse reported and
/// poisoned. `None` if nothing of it can be used.
pub fn admit(kind: Kind, object: &Node, target: &Target, report: &mut Report) -> Option<Node> {
    admit_within(Extent::Whole, kind, object, target, report)
}

pub(crate) fn admit_within(
    extent: Extent,
    kind: Kind,
    object: &Node,
    target: &Target,
    report: &mut Report,
) -> Option<Node> {
    let release = target.release;
    let object = &identity::respell_keys(object, report);
    let version = identity::check(kind, object.field(), release, report)?;
    let root = Schema::of(kind, version, release)?;

    let mut object = metadata::as_received(object);
    // Any mistake in these two is reported by now, so the later stages get the right values.
    object.entry("apiVersion").value = Node::from(ApiVersion::V1.name()).value;
    object.entry("kind").value = Node::from(kind.name()).value;

    let mut walk = walk::Walk::new(target.settings.kubernetes, extent, report);
    let mut stored = walk.stored(&object, root);
    let walk::Walk {
        unknown, missing, ..
    } = walk;
    let resource = intent::Resource {
        object: &object,
        kind,
        version,
        release,
        is_release_named: target.settings.kuberay.is_some(),
        root,
    };
    fields::check(resource, &unknown, &missing, &mut stored, report);
    fields::check_patch(kind, &mut stored, target, report);
    metadata::check(stored.entry("metadata"), target, report);

    if version != ApiVersion::V1 {
        walk::convert(&mut stored, Schema::of(kind, ApiVersion::V1, release)?);
    }
    Some(stored)
}

/// Whether a finding of this rule says that another KubeRay release has the field or the kind.
pub fn is_of_other_release(rule: &Rule) -> bool {
    [
        fields::FIELD_NOT_IN_RELEASE.name,
        identity::KIND_NOT_IN_RELEASE.name,
    ]
    .contains(&rule.name)
}

/// The rules of this stage.
pub const RULES: Rules = Rules::Folder(&[
    identity::RULES,
    fields::RULES,
    types::RULES,
    values::RULES,
    duplicates::RULES,
    relations::RULES,
    metadata::RULES,
]);

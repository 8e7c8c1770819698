//! The API server's work on a Ray resource: report, prune, default. Then KubeRay's decoding of the result.

use crate::finding::{Report, Rule};
use crate::kube::Kind;
use crate::settings::{Release, Target};
use crate::tree::Node;

/// The Ray kind that an object is, or is evidently meant to be.
pub fn recognise(object: &Node) -> Option<Kind> {
    Kind::named(object.field().get("kind").str()?)
}

/// The object as the API server would store it, with each value that it would refuse reported and poisoned.
/// `None` if nothing of it can be used.
pub fn admit(_kind: Kind, object: &Node, _target: &Target, _report: &mut Report) -> Option<Node> {
    Some(object.clone())
}

/// A stored object after a round trip through KubeRay's Go types.
pub fn decode(_kind: Kind, stored: &Node, _release: Release) -> Node {
    stored.clone()
}

/// The rules of this stage.
pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    std::iter::empty()
}

//! What the Pods of a cluster offer at its largest, and how a request falls short of that.

use rayward_base::finding::quote;
use rayward_base::tree::Field;
use rayward_ray::{Ray, RayNode};

/// An amount of a resource, and the field that asks for it.
pub(super) struct Need<'a> {
    pub resource: &'a str,
    pub amount: f64,
    pub field: Field<'a>,
}

/// The needs among fields that are named by their resource.
pub(super) fn needs<'a>(fields: impl IntoIterator<Item = (&'a str, Field<'a>)>) -> Vec<Need<'a>> {
    let mut needs = Vec::new();
    for (resource, field) in fields {
        if let Some(amount) = field.number()
            && amount > 0.0
        {
            needs.push(Need {
                resource,
                amount,
                field,
            });
        }
    }
    needs
}

/// What the Pods of one group offer. A number that cannot be known is infinite, so that it never
/// causes a finding.
pub(super) struct Supply<'a> {
    pub node: RayNode<'a>,
}

impl<'a> Supply<'a> {
    /// One for each group that can have a Pod. Empty if the groups are not known.
    pub fn all_of(ray: Ray<'a>) -> Vec<Self> {
        let Some(spec) = ray.workload.cluster().map(|cluster| cluster.spec()) else {
            return Vec::new();
        };
        if spec.workers().is_poisoned() {
            return Vec::new();
        }
        let may_have_pods = |node: &RayNode<'_>| node.most_pods().is_none_or(|pods| pods > 0);
        let nodes = ray.nodes().filter(may_have_pods);
        nodes.map(|node| Self { node }).collect()
    }

    /// How much of a resource one Pod offers.
    pub fn amount(&self, resource: &str) -> f64 {
        self.node.offered(resource).unwrap_or(f64::INFINITY)
    }

    /// Whether one Pod meets all these needs.
    pub fn fits(&self, needs: &[Need<'_>]) -> bool {
        needs
            .iter()
            .all(|need| need.amount <= self.amount(need.resource))
    }
}

/// Why no Pod can take a request.
pub(super) struct Shortfall<'a> {
    /// The need to point at.
    pub need: &'a Need<'a>,
    /// The end of the sentence "It asks for …".
    pub description: String,
}

/// How the supplies fall short of needs that one Pod must meet together, if they do.
pub(super) fn shortfall<'a>(
    needs: &'a [Need<'a>],
    supplies: &[Supply<'_>],
) -> Option<Shortfall<'a>> {
    if supplies.is_empty() || supplies.iter().any(|supply| supply.fits(needs)) {
        return None;
    }
    for need in needs {
        let amounts = supplies.iter().map(|supply| supply.amount(need.resource));
        let most = amounts.fold(0.0, f64::max);
        if need.amount <= most {
            continue;
        }
        let has = if most > 0.0 {
            format!("more than {most}")
        } else {
            "any".to_owned()
        };
        let resource = quote(need.resource);
        let description = format!(
            "{} {resource}, but no Pod has {has}, so it never starts",
            need.amount
        );
        return Some(Shortfall { need, description });
    }
    Some(Shortfall {
        need: needs.first()?,
        description: "resources that no one Pod has together, so it never starts".into(),
    })
}

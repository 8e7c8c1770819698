//! Counts of certain pods in each domain.
//!
//! Host ports, affinity, anti-affinity and spread all come down to such a count: a tally. There may
//! be as many tallies as groups and as many domains as nodes, so a tally holds only the counts
//! above zero, and shares all else with its like.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::nodes::Node;
use super::{DomainId, NodeId};
use crate::table::Table;

/// The nodes, grouped into domains by the value of one label.
pub(super) struct Topology {
    pub key: String,
    /// The value of the label.
    pub names: Table<DomainId, String>,
    /// `None` for a node without the label.
    pub domain: Table<NodeId, Option<DomainId>>,
    /// Whether no two nodes share a domain.
    pub is_per_node: bool,
}

impl Topology {
    /// Without a key, each node is its own domain.
    pub fn new(key: Option<&str>, nodes: &Table<NodeId, Node>) -> Self {
        let mut names = Table::default();
        let mut by_name = HashMap::new();
        let mut domain = Table::default();
        for node in nodes.values() {
            let name = match key {
                Some(key) => node.label(key),
                None => Some(node.name.as_str()),
            };
            domain.push(name.map(|name| {
                *by_name
                    .entry(name)
                    .or_insert_with(|| names.push(name.to_owned()))
            }));
        }
        Self {
            key: key.unwrap_or_default().to_owned(),
            is_per_node: domain.values().flatten().count() == names.len(),
            names,
            domain,
        }
    }
}

/// Whether each node takes part in a spread constraint.
pub(super) type Scope = Rc<Table<NodeId, bool>>;

/// How many pods of some set are in each domain.
#[derive(Clone)]
pub(super) struct Tally {
    pub topology: Rc<Topology>,
    /// The nodes whose pods count, if not all.
    scope: Option<Scope>,
    /// The domains that have a node in scope.
    domains: Rc<[DomainId]>,
    counts: BTreeMap<DomainId, i64>,
    /// The sum of the counts.
    pub total: i64,
    /// How many domains in scope have each count. It gives the minimum without a look at each.
    domains_by_count: BTreeMap<i64, usize>,
}

impl Tally {
    /// This looks at every node, but a clone of the result does not.
    pub fn new(topology: Rc<Topology>, scope: Option<Scope>) -> Self {
        let mut tally = Self {
            topology,
            scope,
            domains: Rc::default(),
            counts: BTreeMap::new(),
            total: 0,
            domains_by_count: BTreeMap::new(),
        };
        let nodes = tally.topology.domain.ids();
        let mut domains: Vec<_> = nodes.filter_map(|node| tally.domain_of(node)).collect();
        domains.sort_unstable();
        domains.dedup();
        tally.domains_by_count.insert(0, domains.len());
        tally.domains = domains.into();
        tally
    }

    /// The domain that pods on this node are counted in.
    pub fn domain_of(&self, node: NodeId) -> Option<DomainId> {
        match &self.scope {
            Some(scope) if !scope[node] => None,
            _ => self.topology.domain[node],
        }
    }

    /// The domains that have a node in scope.
    pub fn domains(&self) -> impl ExactSizeIterator<Item = DomainId> {
        self.domains.iter().copied()
    }

    pub fn count(&self, domain: DomainId) -> i64 {
        self.counts.get(&domain).copied().unwrap_or(0)
    }

    /// Counts more pods on a node, or fewer if the number is negative.
    pub fn add(&mut self, node: NodeId, pods: i64) {
        let Some(domain) = self.domain_of(node) else {
            return;
        };
        let before = self.count(domain);
        let with_same_count = self.domains_by_count.remove(&before).unwrap_or(0);
        if with_same_count > 1 {
            self.domains_by_count.insert(before, with_same_count - 1);
        }
        *self.domains_by_count.entry(before + pods).or_default() += 1;
        self.counts.insert(domain, before + pods);
        self.total += pods;
    }

    /// The count that a skew is measured from, which Kubernetes calls the global minimum. It is 0
    /// while there are fewer domains than `minDomains`.
    pub fn minimum(&self, min_domains: usize) -> i64 {
        if self.domains.len() < min_domains {
            return 0;
        }
        self.domains_by_count.keys().next().copied().unwrap_or(0)
    }
}

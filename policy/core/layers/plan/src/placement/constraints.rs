//! Turns the host ports, affinity terms and spread constraints of Pods into constraints on tallies.

use std::collections::HashMap;
use std::rc::Rc;

use rayward_kuberay::model::{PodSpec, PodTerm};

use super::barriers::hard_spreads;
use super::batch::{Batch, Constraint, ConstraintKind, Skew};
use super::matching::{PodIdentity, PodSet, Selection};
use super::nodes::Node;
use super::residents::Resident;
use super::set_index::SetIndex;
use super::tally::{Scope, Tally, Topology};
use super::{BatchId, NodeId, TallyId};
use crate::table::Table;

/// Gathers the tallies, and whom each one counts. Constraints that would count the same share one.
pub(super) struct TallyBuilder<'a> {
    nodes: &'a Table<NodeId, Node>,
    /// By key, so that tallies share them.
    topologies: HashMap<Option<&'a str>, Rc<Topology>>,
    /// A tally without pods for each extent, to be cloned.
    blanks: HashMap<Extent<'a>, Tally>,
    tallies: Table<TallyId, Tally>,
    /// The tallies of the pods in a set.
    members: Sets<'a>,
    /// For each anti-affinity term, the tally of the pods that have it, and the set of those that
    /// must keep away from them.
    owners: Sets<'a>,
}

/// The key of a tally's topology, and the address of its scope, which equal Pods share.
type Extent<'a> = (Option<&'a str>, Option<*const Table<NodeId, bool>>);

/// Tallies that each belong to a set of pods.
#[derive(Default)]
struct Sets<'a> {
    all: Vec<(TallyId, PodSet<'a>)>,
    by_signature: HashMap<(String, Extent<'a>), TallyId>,
}

impl<'a> Sets<'a> {
    /// The tally of a set over an extent. `add` makes one if there is none yet.
    fn tally(
        &mut self,
        pods: PodSet<'a>,
        extent: Extent<'a>,
        add: impl FnOnce() -> TallyId,
    ) -> TallyId {
        let key = (pods.signature(), extent);
        *self.by_signature.entry(key).or_insert_with(|| {
            let tally = add();
            self.all.push((tally, pods));
            tally
        })
    }
}

impl<'a> TallyBuilder<'a> {
    pub fn new(nodes: &'a Table<NodeId, Node>) -> Self {
        Self {
            nodes,
            topologies: HashMap::new(),
            blanks: HashMap::new(),
            tallies: Table::default(),
            members: Sets::default(),
            owners: Sets::default(),
        }
    }

    /// Gives a batch the constraints that its Pod asks for. `scopes` has one for each hard spread.
    pub fn constrain(
        &mut self,
        batch: &mut Batch,
        pod: PodSpec<'a>,
        identity: &PodIdentity<'a>,
        scopes: &[Scope],
    ) {
        if !identity.ports.is_empty() {
            let users = PodSet::Using(identity.ports.clone());
            batch.constraints.push(Constraint {
                kind: ConstraintKind::HostPort,
                tally: self.tally_of(users, None, None),
            });
        }
        self.add_anti_affinity(batch, pod, identity);
        self.add_affinity(batch, pod, identity);
        self.add_spread(batch, pod, identity, scopes);
    }

    /// The tallies, once every batch knows of the other batches and of the running pods.
    pub fn finish(
        mut self,
        batches: &mut Table<BatchId, Batch>,
        identities: &Table<BatchId, PodIdentity<'a>>,
        residents: &[Resident<'a>],
    ) -> Table<TallyId, Tally> {
        self.count_residents(residents);
        let members = SetIndex::new(&self.members.all);
        let owners = SetIndex::new(&self.owners.all);
        for (batch, identity) in batches.values_mut().zip(identities.values()) {
            batch.counted_in.extend(members.tallies_of(identity));
            for tally in owners.tallies_of(identity) {
                let kind = ConstraintKind::AntiAffinity { is_own: false };
                batch.constraints.push(Constraint { kind, tally });
            }
        }
        self.tallies
    }

    /// The extent of a key and a scope, for which there is a blank tally from now on.
    fn extent(&mut self, key: Option<&'a str>, scope: Option<Scope>) -> Extent<'a> {
        let topology = self
            .topologies
            .entry(key)
            .or_insert_with(|| Rc::new(Topology::new(key, self.nodes)));
        let extent = (key, scope.as_ref().map(Rc::as_ptr));
        self.blanks
            .entry(extent)
            .or_insert_with(|| Tally::new(topology.clone(), scope));
        extent
    }

    fn tally_of(
        &mut self,
        pods: PodSet<'a>,
        key: Option<&'a str>,
        scope: Option<Scope>,
    ) -> TallyId {
        let extent = self.extent(key, scope);
        let add = || self.tallies.push(self.blanks[&extent].clone());
        self.members.tally(pods, extent, add)
    }

    /// The tally of the pods that have this anti-affinity term.
    fn owners_of(&mut self, term: PodTerm<'a>, owner: &PodIdentity<'a>) -> TallyId {
        let extent = self.extent(Some(term.topology_key().text()), None);
        let avoided = PodSet::Selected(vec![Selection::of_term(term, owner)]);
        let add = || self.tallies.push(self.blanks[&extent].clone());
        self.owners.tally(avoided, extent, add)
    }

    /// Anti-affinity works both ways: the pod avoids those that it selects, and they avoid it.
    fn add_anti_affinity(&mut self, batch: &mut Batch, pod: PodSpec<'a>, owner: &PodIdentity<'a>) {
        for term in pod.affinity().pod_anti().required().iter() {
            let avoided = PodSet::Selected(vec![Selection::of_term(term, owner)]);
            batch.constraints.push(Constraint {
                kind: ConstraintKind::AntiAffinity { is_own: true },
                tally: self.tally_of(avoided, Some(term.topology_key().text()), None),
            });
            let owners = self.owners_of(term, owner);
            if !batch.counted_in.contains(&owners) {
                batch.counted_in.push(owners);
            }
        }
    }

    /// kube-scheduler counts a pod for any one term only if it matches all of the terms.
    fn add_affinity(&mut self, batch: &mut Batch, pod: PodSpec<'a>, owner: &PodIdentity<'a>) {
        let terms = pod.affinity().pod().required();
        let selections: Vec<_> = terms
            .iter()
            .map(|term| Selection::of_term(term, owner))
            .collect();
        for term in terms.iter() {
            let wanted = PodSet::Selected(selections.clone());
            let matches_itself = wanted.includes(owner);
            batch.constraints.push(Constraint {
                kind: ConstraintKind::Affinity { matches_itself },
                tally: self.tally_of(wanted, Some(term.topology_key().text()), None),
            });
        }
    }

    fn add_spread(
        &mut self,
        batch: &mut Batch,
        pod: PodSpec<'a>,
        owner: &PodIdentity<'a>,
        scopes: &[Scope],
    ) {
        for (spread, scope) in hard_spreads(pod).zip(scopes) {
            let selection = Selection::of_spread(spread, owner);
            let skew = Skew {
                max: spread.max_skew().int().unwrap_or(1).max(1),
                min_domains: spread.min_domains().int().unwrap_or(1).max(1) as usize,
                matches_itself: selection.holds(owner),
            };
            let key = Some(spread.topology_key().text());
            batch.constraints.push(Constraint {
                kind: ConstraintKind::Spread(skew),
                tally: self.tally_of(PodSet::Spread(selection), key, Some(scope.clone())),
            });
        }
    }

    fn count_residents(&mut self, residents: &[Resident<'a>]) {
        let identity =
            |resident: &Resident<'a>| PodIdentity::new(resident.pod, resident.namespace());
        for resident in residents {
            for term in resident.pod.spec().affinity().pod_anti().required().iter() {
                let owners = self.owners_of(term, &identity(resident));
                self.tallies[owners].add(resident.node, 1);
            }
        }
        if self.members.all.is_empty() {
            return;
        }
        let members = SetIndex::new(&self.members.all);
        for resident in residents {
            for tally in members.tallies_of(&identity(resident)) {
                self.tallies[tally].add(resident.node, 1);
            }
        }
    }
}

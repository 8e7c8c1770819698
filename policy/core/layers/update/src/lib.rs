//! What an edit does to a Ray resource that runs.
//!
//! The renderer says what each version of the resource asks for. `reconcile` holds KubeRay's rules
//! for getting there from what exists, and is run three times:
//!
//! | State | Resource | Starting from |
//! |---|---|---|
//! | before | the old one | nothing, and then what a live object tells |
//! | after | the new one | before |
//! | fresh | the new one | nothing |
//!
//! What differs between *before* and *after* is the effect. What is left in *after* but is unlike
//! *fresh* is stale.

mod answer;
mod apply;
mod assumptions;
mod children;
mod compare;
mod explain;
mod goal;
mod hash;
mod likeness;
mod live;
mod reconcile;
mod refusal;
mod releases;
mod schedule;
mod state;

pub use answer::{Cause, Effect, Fate, GroupChange, Impact, Side, Update, Verdict};
pub use children::Children;
pub use live::is_live;
use rayward_base::finding::Finding;
use rayward_base::tree::Node;
use rayward_kuberay::render::Workload;
pub use schedule::Schedule;

use crate::assumptions::Assumptions;
use crate::compare::States;
use crate::goal::Goal;
use crate::reconcile::Pass;
use crate::refusal::{Refusals, Refused};
use crate::state::State;

/// One version of a resource, as it has been checked.
#[derive(Clone, Copy, Debug)]
pub struct Version<'a> {
    /// The object as read, with its `status` if it is live.
    pub object: &'a Node,
    /// What KubeRay makes of it, unless it is beyond use.
    pub workload: Option<&'a Workload>,
    /// Its errors, whether or not the user wants to hear of them.
    pub errors: &'a [Finding],
}

/// What is known beside the two versions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Circumstances<'a> {
    /// The children and Pods that were listed with a live old version.
    pub children: Option<&'a Children>,
    /// The time, in seconds since 1970. Deadlines and schedules need it.
    pub now: Option<i64>,
    /// Whether the new version is what the API server is about to store, as in an admission
    /// request. A manifest, in contrast, is first merged with the live object.
    pub is_merged: bool,
    /// Whether the operator is upgraded too, from the old version's target to the new one's.
    pub is_upgrade: bool,
}

/// What happens when `new` is applied over `old`.
pub fn edit(old: Version<'_>, new: Version<'_>, circumstances: Circumstances<'_>) -> Update {
    let mut assumptions = Assumptions::default();
    let new_target = new.workload.map(|workload| &workload.target);
    let shared_target = if circumstances.is_upgrade {
        None
    } else {
        new_target
    };
    let Some(old_goal) = Goal::stored(old, shared_target) else {
        let mut update = create(new);
        update.assumptions.push(assumptions::NEVER_STORED.into());
        return update;
    };
    let before = live::state(old.object, &old_goal, circumstances, &mut assumptions);

    let new_goal = match apply::apply(old.object, &old_goal, new, circumstances, &mut assumptions) {
        Ok(goal) => goal,
        Err(refusals) => return refused(&before, &refusals, assumptions),
    };
    let mut after = before.clone();
    let mut pass = Pass::new(Some(&old_goal), circumstances.now, &mut assumptions);
    let decision = reconcile::run(&mut after, &new_goal, &mut pass);
    let fresh = reconcile::from_nothing(&new_goal);

    let states = States {
        before: &before,
        after: &after,
        fresh: &fresh,
    };
    let mut update = states.compare(&old_goal, &new_goal, decision);
    explain::edit(&mut update, states, &old_goal, &new_goal, decision);
    update.assumptions = assumptions.into_list();
    update
}

/// What happens when a resource is applied for the first time.
pub fn create(new: Version<'_>) -> Update {
    let nothing = State::default();
    let goal = match Goal::admitted(new) {
        Ok(goal) => goal,
        Err(refusals) => return refused(&nothing, &refusals, Assumptions::default()),
    };
    let fresh = reconcile::from_nothing(&goal);
    let mut update = States::between(&nothing, &fresh).count();
    update.effect = Effect::Created;
    if goal.refusals.has(&Refused::Spec) || goal.refusals.has(&Refused::ChildCluster) {
        update.verdict = Verdict::RefusedByOperator;
    }
    explain::without_edits(&mut update, &goal.refusals);
    update
}

/// What happens when a resource is deleted.
pub fn delete(old: Version<'_>, circumstances: Circumstances<'_>) -> Update {
    let mut assumptions = Assumptions::default();
    assumptions.add(assumptions::PRUNED);
    let before = running(old, circumstances, &mut assumptions);
    let mut update = States::between(&before, &State::default()).count();
    update.effect = Effect::Deleted;
    explain::without_edits(&mut update, &Refusals::default());
    update.assumptions = assumptions.into_list();
    update
}

/// What happens when the document that may hold a resource's new version cannot be read.
pub fn unreadable(old: Version<'_>, circumstances: Circumstances<'_>) -> Update {
    let mut assumptions = Assumptions::default();
    assumptions.add(assumptions::IN_UNREADABLE_DOCUMENT);
    let before = running(old, circumstances, &mut assumptions);
    refused(&before, &Refusals::default(), assumptions)
}

fn running(
    old: Version<'_>,
    circumstances: Circumstances<'_>,
    assumptions: &mut Assumptions,
) -> State {
    match Goal::stored(old, None) {
        Some(goal) => live::state(old.object, &goal, circumstances, assumptions),
        None => State::default(),
    }
}

/// The answer where the API server keeps the old version.
fn refused(before: &State, refusals: &Refusals, assumptions: Assumptions) -> Update {
    let mut update = States::between(before, before).count();
    update.verdict = Verdict::RefusedByApiServer;
    explain::without_edits(&mut update, refusals);
    update.assumptions = assumptions.into_list();
    update
}

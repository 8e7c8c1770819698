//! The words of an answer: its leading sentence, and what each edited field does.

mod edits;
mod impact;
mod reach;
mod summary;

use rayward_base::finding::count;
use rayward_base::kube::Kind;

use self::impact::Judge;
use self::reach::Reach;
use crate::compare::States;
use crate::goal::Goal;
use crate::reconcile::Decision;
use crate::refusal::{Refusal, Refusals, Refused};
use crate::state::JobPhase;
use crate::{Cause, Impact, Side, Update, Verdict};

/// Each edit that is explained may cost a rendering.
const MOST_EXPLAINED: usize = 50;
const SIZE_FIELDS: [&str; 4] = ["replicas", "minReplicas", "maxReplicas", "suspend"];

/// Adds the sentence and the causes of an edit that the API server has stored.
pub fn edit(update: &mut Update, states: States<'_>, old: &Goal, new: &Goal, decision: Decision) {
    let is_refused = update.verdict != Verdict::Applied;
    let is_new = |refusal: &&Refusal| {
        let mut earlier = old.refusals.0.iter();
        is_refused || !earlier.any(|it| it.message == refusal.message)
    };
    let mut causes: Vec<_> = new.refusals.0.iter().filter(is_new).map(cause).collect();

    if decision != Decision::Invalid {
        let judge = Judge::new(update, states, old, new, decision);
        causes.extend(of_edits(&judge, old, new));
        causes.extend(of_upgrade(update, old, new));
    }
    if decision == Decision::Invalid
        && states.before.job == JobPhase::Waiting
        && !new.refusals.has(&Refused::Spec)
        && let Some(job) = new.workload.job()
    {
        causes.push(Cause {
            impact: Impact::Refused,
            side: Side::New,
            place: job.spec().submission_mode().place(),
            message: "a job that waits for its `jobId` cannot leave `InteractiveMode`".into(),
            help: Some("delete the RayJob, and create it again".into()),
        });
    }
    causes.sort_by_key(|cause| cause.impact);
    update.causes = causes;
    update.summary = summary::of_edit(update, states, new, decision);
}

fn of_edits(judge: &Judge<'_>, old: &Goal, new: &Goal) -> Vec<Cause> {
    let (resource, edits) = edits::between(old, new);
    let (explained, left) = edits.split_at(edits.len().min(MOST_EXPLAINED));
    let mut reaches = reach::of_each(explained, &resource, new);

    // If `replicas` and `maxReplicas` both go to 1, undoing either leaves the group at 1.
    for group in &reach::resized(old, new) {
        if reaches.iter().any(|reach| reach.sizes.contains(group)) {
            continue;
        }
        for (edit, reach) in explained.iter().zip(&mut reaches) {
            if edit.worker_group.as_ref() == Some(group) && edit.is_under(&SIZE_FIELDS) {
                reach.sizes.push(group.clone());
            }
        }
    }

    let pairs = explained.iter().zip(&reaches);
    let mut causes: Vec<_> = pairs
        .map(|(edit, reach)| judge.cause(edit, reach))
        .collect();
    if let Some(first) = left.first() {
        let left = count(left.len(), "edit");
        causes.push(Cause {
            message: format!("the outcome includes {left} from here on, which are not listed"),
            help: None,
            ..judge.cause(first, &Reach::between(old, new))
        });
    }
    causes
}

/// What the new operator would do even without an edit.
fn of_upgrade(update: &Update, old: &Goal, new: &Goal) -> Option<Cause> {
    if old.target().reported_version() == new.target().reported_version() {
        return None;
    }
    let upgraded = new.with_resource(old.workload.stored.clone());
    let reach = Reach::between(old, &upgraded);
    let mut impact = Impact::Neutral;
    let mut consequence = "which makes the same Pods";
    if !reach.pods.is_empty() && update.total().kept > 0 {
        impact = Impact::Deferred;
        consequence = "which makes other Pods, but replaces none that runs";
    }
    let name = |goal: &Goal| {
        goal.target()
            .settings
            .kuberay
            .unwrap_or(goal.target().release.into())
    };
    let mut message = format!(
        "KubeRay goes from {} to {}, {consequence}",
        name(old),
        name(new)
    );
    if new.kind() == Kind::Service {
        message += "; it writes `rayClusterConfig` over the running cluster, `replicas` included";
    }
    Some(Cause {
        impact,
        side: Side::New,
        place: new.workload.stored.field().get("kind").place(),
        message,
        help: None,
    })
}

/// The same where a resource is created, deleted, or refused by the API server.
pub fn without_edits(update: &mut Update, refusals: &Refusals) {
    // Nothing gets as far as the later stages if the API server refuses.
    let is_stored = update.verdict != Verdict::RefusedByApiServer;
    let refusals = refusals.0.iter();
    let reached = refusals.filter(|it| is_stored || it.refused == Refused::Resource);
    update.causes = reached.map(cause).collect();
    update.summary = summary::without_edits(update);
}

fn cause(refusal: &Refusal) -> Cause {
    Cause {
        impact: Impact::Refused,
        side: Side::New,
        place: refusal.place.clone(),
        message: refusal.message.clone(),
        help: refusal.help.clone(),
    }
}

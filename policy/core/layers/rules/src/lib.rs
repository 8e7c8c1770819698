//! The rules that look at a resource and at what KubeRay makes of it, by stage.
//!
//! A rule file declares its records with `rules!` and has one `check`. Its folder names it in
//! `register!`.

pub mod limits;
mod neighbours;
mod operator;
mod pod;
mod ray;
mod scheduler;

use rayward_base::finding::{Report, Rules, Stage};
use rayward_base::settings::Settings;
use rayward_index::Neighbours;
use rayward_kuberay::render::{MANAGED_ELSEWHERE, Workload};
use rayward_ray::Ray;

/// All that a rule can look at.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The resource, and the objects that KubeRay makes of it.
    pub workload: &'a Workload,
    /// What Ray makes of those objects.
    pub ray: Ray<'a>,
    /// What the user has told. The workload's `target` has the gaps filled.
    pub settings: &'a Settings,
    /// The other objects of the input, and those that the cluster holds.
    pub neighbours: Neighbours<'a>,
}

/// Gives a folder the `check` and `RULES` of the rule files that it names.
macro_rules! register {
    ($($file:ident),* $(,)?) => {
        pub(super) fn check(context: &$crate::Context, report: &mut rayward_base::finding::Report) {
            $($file::check(context, report);)*
        }

        pub(super) const RULES: rayward_base::finding::Rules = rayward_base::finding::Rules::Folder(&[$($file::RULES),*]);
    };
}
use register;

/// Runs every stage after the API server.
pub fn check(context: &Context, report: &mut Report) {
    check_stages(context, report, |context, report| {
        if !context.neighbours.are_ruled_out() {
            neighbours::check(context, report);
        }
    });
}

/// The same for an object that has no neighbours. A program that calls only this is built without
/// their rules, and without the parts of `plan` that those use.
pub fn check_alone(context: &Context, report: &mut Report) {
    check_stages(context, report, |_, _| {});
}

/// The type of [`check`] and [`check_alone`].
pub type Check = fn(&Context, &mut Report);

fn check_stages(context: &Context, report: &mut Report, check_neighbours: Check) {
    check_operator(context, report);
    pod::check(context, report);
    scheduler::check(context, report);
    ray::check(context, report);
    check_neighbours(context, report);
    limits::check(context, report);
}

/// KubeRay does not even validate a resource that another controller manages. Its webhooks still
/// do, since it is the API server that calls them.
fn check_operator(context: &Context, report: &mut Report) {
    let before = report.findings_mut().len();
    operator::check(context, report);
    if !context.workload.is_managed_elsewhere() {
        return;
    }
    for finding in &mut report.findings_mut()[before..] {
        if finding.rule.stage != Stage::ApiServer {
            finding.doubt(Some(MANAGED_ELSEWHERE));
        }
    }
}

/// The rules of those stages.
pub const RULES: Rules = Rules::Folder(&[
    operator::RULES,
    pod::RULES,
    scheduler::RULES,
    ray::RULES,
    neighbours::RULES,
    limits::RULES,
]);

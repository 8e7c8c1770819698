//! The rules that look at a resource and at what KubeRay makes of it, by stage.
//!
//! A rule file declares its records with `rules!` and has one `check`. Its folder names it in `register!`.

pub(crate) mod limits;
mod operator;
mod pod;
mod ray;
mod scheduler;

use crate::finding::{Report, Rules};
use crate::render::{MANAGED_ELSEWHERE, Workload};

/// Gives a folder the `check` and `RULES` of the rule files that it names.
macro_rules! register {
    ($($file:ident),* $(,)?) => {
        #[allow(unused)]
        pub(super) fn check(workload: &$crate::render::Workload, report: &mut $crate::finding::Report) {
            $($file::check(workload, report);)*
        }

        pub(super) const RULES: $crate::finding::Rules = $crate::finding::Rules::Folder(&[$($file::RULES),*]);
    };
}
use register;

/// Runs every stage after the API server.
pub(crate) fn check(workload: &Workload, report: &mut Report) {
    let doubt = workload.is_managed_elsewhere().then_some(MANAGED_ELSEWHERE);
    report.doubting(doubt, |report| operator::check(workload, report));
    pod::check(workload, report);
    scheduler::check(workload, report);
    ray::check(workload, report);
    limits::check(workload, report);
}

/// The rules of those stages.
pub(crate) const RULES: Rules =
    Rules::Folder(&[operator::RULES, pod::RULES, scheduler::RULES, ray::RULES, limits::RULES]);

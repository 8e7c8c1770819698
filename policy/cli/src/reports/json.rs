//! `--format json`.

use serde::Serialize;

use crate::check::Run;

/// The JSON of a run, which the npm package returns as well.
pub fn report(run: &Run) -> impl Serialize {
    #[derive(Serialize)]
    struct Report<Findings, Summary, Assumed> {
        findings: Findings,
        summary: Summary,
        assumed: Assumed,
    }
    Report { findings: run.findings().collect::<Vec<_>>(), summary: run.totals(), assumed: run.assumed() }
}

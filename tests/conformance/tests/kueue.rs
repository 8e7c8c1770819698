//! The plan gives the answers that were recorded from the real Kueue.

#[test]
fn no_certain_answer_differs_from_the_recording() -> anyhow::Result<()> {
    rayward_conformance::kueue::replay()
}

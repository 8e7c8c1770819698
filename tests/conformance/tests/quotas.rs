//! The plan gives the counts that were recorded from KubeRay under real quotas.

#[test]
fn no_certain_count_differs_from_the_recording() -> anyhow::Result<()> {
    rayward_conformance::quotas::replay()
}

//! Names by which a CI system knows a finding again after lines have moved.

use std::collections::BTreeMap;
use std::hash::Hasher;

use fnv::FnvHasher;
use rayward_core::report::Diagnostic;

use crate::check::Run;

/// Every finding with a fingerprint that no other of the run has.
pub fn fingerprinted(run: &Run) -> impl Iterator<Item = (&Diagnostic, String)> {
    let mut seen = BTreeMap::<u64, usize>::new();
    run.findings().map(move |finding| {
        let object = finding.object.as_deref().unwrap_or_default();
        let mut hasher = FnvHasher::default();
        hasher
            .write([finding.file.trim_start_matches("./"), object, finding.rule, &finding.path].join("\0").as_bytes());
        let hash = hasher.finish();
        let repeats = seen.entry(hash).or_default();
        *repeats += 1;
        (finding, format!("{hash:016x}:{repeats}"))
    })
}

//! Names by which a CI system knows a finding again after lines have moved.

use std::collections::BTreeMap;
use std::hash::Hasher;

use fnv::FnvHasher;
use rayward_core::report::Diagnostic;

use crate::check::Run;

/// Every finding with a fingerprint that no other of the run has.
pub fn fingerprinted(run: &Run) -> impl Iterator<Item = (&Diagnostic, String)> {
    let mut seen = BTreeMap::<u64, usize>::new();
    run.findings_by_file().map(move |(file, finding)| {
        let owner = file.owner_of(finding);
        let object = owner.object.as_deref().unwrap_or_default();
        let path = path_without_indices(finding);
        let mut parts = vec![
            finding.file.trim_start_matches("./"),
            object,
            finding.rule,
            &path,
        ];
        parts.extend(owner.namespace.as_deref());
        let mut hasher = FnvHasher::default();
        hasher.write(parts.join("\0").as_bytes());
        let hash = hasher.finish();
        let repeats = seen.entry(hash).or_default();
        *repeats += 1;
        (finding, format!("{hash:016x}:{repeats}"))
    })
}

/// The path without what shifts when the manifest grows: the `items[3].` of a `List`, and every
/// index. A worker group is known by its name instead.
fn path_without_indices(finding: &Diagnostic) -> String {
    let in_item = finding
        .path
        .strip_prefix("items[")
        .and_then(|rest| rest.split_once("]."));
    let mut pieces = in_item.map_or(&*finding.path, |(_, path)| path).split('[');
    let mut path = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_group = path.ends_with("workerGroupSpecs");
        path.push('[');
        if is_group {
            path += finding.group.as_deref().unwrap_or_default();
        }
        path += piece.trim_start_matches(|c: char| c.is_ascii_digit());
    }
    path
}

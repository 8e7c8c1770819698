//! Tells by their names which values files lie over which, where no object says so.

use std::collections::HashMap;

use rayward_core::sources::releases::path;

use super::survey::Survey;

/// The names of the file that all environments share, the likeliest first.
const SHARED_NAMES: [&str; 10] = [
    "values",
    "values-common",
    "values-base",
    "common-values",
    "base-values",
    "values.common",
    "common",
    "base",
    "base/values",
    "common/values",
];
/// The directories in which any file is the values of an environment.
const DIRECTORIES: [&str; 7] = [
    "ci",
    "env",
    "envs",
    "environments",
    "values",
    "overrides",
    "overlays",
];
/// The directories of a chart that hold no values of its own.
const CHART_DIRECTORIES: [&str; 4] = ["templates", "charts", "crds", "tests"];

/// The shared values file of each directory that has one.
pub(super) struct SharedFiles<'a>(HashMap<&'a str, &'a str>);

impl<'a> SharedFiles<'a> {
    pub fn of(survey: &'a Survey) -> Self {
        let mut candidates = Vec::new();
        for (file, _) in survey.files().filter(|(_, signs)| !signs.objects) {
            let Some((stem, extension @ ("yaml" | "yml"))) = file.rsplit_once('.') else {
                continue;
            };
            // `base/values.yaml` is a candidate both in `base` and in the directory above.
            for (rank, name) in SHARED_NAMES.iter().enumerate() {
                let directory = match stem.strip_suffix(name) {
                    Some("") => Some(""),
                    above => above.and_then(|above| above.strip_suffix('/')),
                };
                candidates.extend(directory.map(|directory| (rank, extension, directory, file)));
            }
        }
        candidates.sort_unstable();
        let mut by_directory = HashMap::new();
        for (_, _, directory, file) in candidates {
            by_directory.entry(directory).or_insert(file);
        }
        Self(by_directory)
    }

    /// The one that a file would lie over: the nearest in its directory or above.
    ///
    /// `prod.yaml`, `envs/prod.yaml` and `prod/values.yaml` all lie over `values.yaml`.
    pub fn beneath(&self, file: &str) -> Option<String> {
        let mut directory = path::parent(file);
        loop {
            if let Some(shared) = self.0.get(directory).filter(|shared| **shared != file) {
                let lies_over = path::parent(file) == directory || is_environment(directory, file);
                return lies_over.then(|| (*shared).to_owned());
            }
            if directory.is_empty() {
                return None;
            }
            directory = path::parent(directory);
        }
    }
}

/// Whether a file is named as one that lies over the shared values of a directory.
pub(super) fn is_environment(directory: &str, file: &str) -> bool {
    let Some(below) = path::below(directory, file) else {
        return false;
    };
    let parts: Vec<_> = below.split('/').collect();
    let is_named_values = path::file_name(file).to_lowercase().contains("values");
    match parts[..] {
        [name] => is_named_values && !name.contains("schema") && name != "values.yaml",
        [first, ..] if CHART_DIRECTORIES.contains(&first) => false,
        [first, _] => is_named_values || DIRECTORIES.contains(&first),
        [first, _, _] => is_named_values && DIRECTORIES.contains(&first),
        _ => false,
    }
}

/// Whether a values file is there to test a chart, rather than to install it.
pub(super) fn is_for_tests(directory: &str, file: &str) -> bool {
    path::below(directory, file).is_some_and(|below| below.starts_with("ci/"))
}

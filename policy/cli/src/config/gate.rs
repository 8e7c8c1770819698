//! Which findings make a run fail.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayward_core::finding::Severity;
use serde::Deserialize;

/// What a `rayward.yaml` says of the findings in its files.
#[derive(Clone, Default)]
pub struct Gate {
    pub fail_on: FailOn,
    /// The absolute path of the baseline.
    pub baseline: Option<Arc<Path>>,
}

#[derive(Clone, Copy, Default, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
}

impl FailOn {
    pub fn covers(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
        }
    }
}

// The flags that take the place of those settings, for all files.
#[derive(clap::Args)]
pub struct GateArgs {
    /// The least severity that makes the exit status 1 [default: error]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    /// Hide the findings that this file lists
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Show the findings that the baseline of rayward.yaml hides
    #[arg(long, conflicts_with_all = ["baseline", "update_baseline"])]
    pub no_baseline: bool,
    /// Record the present findings in the baseline
    #[arg(long)]
    pub update_baseline: bool,
}

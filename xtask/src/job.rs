//! Steps that run side by side.

use std::thread::{self, JoinHandle};

use anyhow::Result;
use xshell::Shell;

/// A step that has been started.
pub struct Job(JoinHandle<Result<()>>);

impl Job {
    pub fn start(sh: &Shell, step: impl FnOnce(&Shell) -> Result<()> + Send + 'static) -> Self {
        let sh = sh.clone();
        Self(thread::spawn(move || step(&sh)))
    }

    /// Waits for every job, so that none outlives the task, and gives the first failure.
    pub fn finish_all(jobs: impl IntoIterator<Item = Self>) -> Result<()> {
        let finish = |job: Self| job.0.join().expect("no step panics");
        let results: Vec<_> = jobs.into_iter().map(finish).collect();
        results.into_iter().collect()
    }
}

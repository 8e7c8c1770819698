//! Asking the real systems, through the program in `go/oracle`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use rayward_core::settings::Release;
use serde::Deserialize;
use serde_json::{Value, json};

use super::case::Case;
use super::objects::Objects;
use super::verdict::Verdict;
use crate::control_plane::ControlPlane;
use crate::go;

/// What the real systems did with a case.
pub struct Answer {
    /// Who refused it, if anyone.
    pub verdict: Verdict,
    /// The words of the refusal.
    pub observed: String,
    /// What KubeRay created, if it got to the end.
    pub objects: Option<Objects>,
}

#[derive(Deserialize)]
struct Reply {
    verdict: Verdict,
    #[serde(default)]
    observed: String,
    objects: Option<Vec<Value>>,
}

/// An API server with one release's CRDs, and that release's reconcilers.
pub struct Oracle {
    /// That release.
    pub release: Release,
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    _plane: ControlPlane,
}

impl Oracle {
    /// Builds and starts it all.
    pub fn start(release: Release) -> Result<Self> {
        eprintln!("starting Kubernetes and KubeRay {}", release.tag());
        let module = go::Module::new(release)?;
        let program = module.build("oracle")?;
        let plane = ControlPlane::start()?;
        plane.install_crds(&module.crds()?)?;
        let mut command = Command::new(program);
        command.env("KUBECONFIG", plane.kubeconfig()).env("GOGC", "400");
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).context("the oracle has no pipes")?;
        Ok(Self { release, process, requests, replies: BufReader::new(replies), _plane: plane })
    }

    /// Applies a case.
    pub fn ask(&mut self, case: &Case) -> Result<Answer> {
        let settings = case.settings(self.release);
        let mut request = json!({"text": case.text, "settings": settings});
        request["settings"]["operator"] = json!(settings.operator);
        self.requests.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let Reply { verdict, observed, objects } = serde_json::from_str(&line)
            .with_context(|| format!("the oracle gave no answer to {}:\n{}", case.name, case.text))?;
        Ok(Answer { verdict, observed, objects: objects.map(Objects::new) })
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // One that has ended by itself cannot be killed, and needs nothing more.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

//! What Serve makes of a RayService's `serveConfigV2`: its deployments, how many replicas each has,
//! and what a replica reserves.

mod bounds;
mod builder;
mod bundle;
mod deployment;
mod llm;

pub use bounds::{AUTO_MAX, Bounds};
pub use builder::{Builder, Model, Role};
pub use bundle::{ACCELERATOR_TYPE, Amount, Bundle, Strategy};
pub use deployment::{Deployment, SMALLEST_AMOUNT};
pub use llm::{Device, LlmApplication};
use rayward_base::kube::Kind;
use rayward_kuberay::model::{Application, ServeConfig, View};

use crate::Ray;

/// What to assume where the manifest leaves something open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The newest Ray, and code that sets no options. It suits a forecast.
    Likely,
    /// Whatever asks for least. It suits a finding.
    Least,
}

/// The deployments of a Serve config, as far as it tells them.
#[derive(Clone, Debug, Default)]
pub struct Deployments<'a> {
    /// Those that it describes, in its order.
    pub known: Vec<Deployment<'a>>,
    /// The applications that name no deployment, or have one that cannot be read.
    pub incomplete: Vec<Application<'a>>,
}

impl<'a> Ray<'a> {
    /// A RayService's Serve config, if it is there and is YAML. Its places count from the start of
    /// the string.
    pub fn serve_config(self) -> Option<ServeConfig<'a>> {
        if self.workload.kind != Kind::Service {
            return None;
        }
        let (_, document) = self.workload.embedded()?;
        Some(ServeConfig::of(&document.as_ref().ok()?.root))
    }

    /// The deployments of that config.
    pub fn deployments(self, reading: Reading) -> Deployments<'a> {
        let mut deployments = Deployments::default();
        let Some(config) = self.serve_config() else {
            return deployments;
        };
        for application in config.applications().iter() {
            let read = match LlmApplication::of(self, application) {
                Some(built) => built.deployments(reading),
                None => {
                    let entries = application.deployments().iter();
                    let read = |entry| Deployment::of_own_code(application, entry, reading);
                    entries.map(read).collect()
                }
            };
            if read.is_empty() || read.iter().any(Option::is_none) {
                deployments.incomplete.push(application);
            }
            deployments.known.extend(read.into_iter().flatten());
        }
        if let Some(percent) = bundle::number(config.target_capacity()) {
            for deployment in &mut deployments.known {
                deployment.bounds = deployment.bounds.at_capacity(percent);
            }
        }
        deployments
    }
}

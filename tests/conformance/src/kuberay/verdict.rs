//! Who refuses a manifest.

use std::fmt;

use rayward_core::finding::Stage;
use serde::{Deserialize, Serialize};

/// The first of the real systems to refuse a manifest, in the order that it meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// kubectl, the API server or a webhook refuses the resource.
    ApiServer,
    /// KubeRay does.
    Operator,
    /// The API server refuses an object that KubeRay creates.
    Pod,
    /// Nobody does.
    Accepted,
    /// The oracle cannot say.
    Unsupported,
}

impl Verdict {
    /// The refusal that an error of this stage predicts. The oracle runs no scheduler and no Ray.
    pub fn predicted_by(stage: Stage) -> Option<Self> {
        match stage {
            Stage::Yaml | Stage::ApiServer => Some(Self::ApiServer),
            Stage::Operator => Some(Self::Operator),
            Stage::Pod => Some(Self::Pod),
            Stage::Scheduler | Stage::Ray | Stage::Launcher => None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

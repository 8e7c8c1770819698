//! What Serve makes of a RayService's `serveConfigV2`.

mod builder;

pub use builder::{Builder, Model, Role};
use rayward_base::kube::Kind;
use rayward_kuberay::model::{ServeConfig, View};

use crate::Ray;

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
}

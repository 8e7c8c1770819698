//! The autoscaler beside the head.

use rayward_base::settings::Release;
use rayward_base::tree::{Node, Origin, node};

use super::environment::cluster_env;
use super::{PodBuilder, auth, tls};
use crate::model::Autoscaler;
use crate::render::container::{add_env, bash, env, field_env, resources};
use crate::render::rbac;

pub(super) const AUTOSCALER: &str = "autoscaler";
const START: &str = "ray kuberay-autoscaler --cluster-name $(RAY_CLUSTER_NAME) \
                     --cluster-namespace $(RAY_CLUSTER_NAMESPACE)";

impl PodBuilder<'_> {
    pub(super) fn add_autoscaler(&mut self) {
        let context = self.context;
        if !context.spec.autoscales() {
            return;
        }
        let why = context
            .spec
            .enable_autoscaling()
            .causes("KubeRay runs Ray's autoscaler in a container beside the head");
        self.params.set("no-monitor", "true", &why);
        let sidecar = self.autoscaler_container(&why);
        let spec = self.pod.entry("spec");
        spec.set("serviceAccountName", rbac::account_name(context));
        spec.entry("containers").push(sidecar);

        let version = context.spec.autoscaler().version();
        let is_v2 = match version.text() {
            "v2" => true,
            // Before 1.7, KubeRay sets nothing for `v1`.
            "v1" if context.since(Release::V1_7) => false,
            _ => return,
        };
        let switch = env("RAY_enable_autoscaler_v2", is_v2.to_string());
        let why = version.causes("KubeRay tells Ray which autoscaler to expect");
        add_env(self.ray_container_mut(), [switch], &why);
    }

    fn autoscaler_container(&self, why: &Origin) -> Node {
        let context = self.context;
        let size = ["500m", "512Mi"];
        let mut sidecar = node!({
            "name": AUTOSCALER,
            "image": (self.written.image()),
            "imagePullPolicy": "IfNotPresent",
            "command": (bash("", context.target)),
            "args": [START],
            "resources": (resources(size, size)),
        })
        .because(why);
        let mut entries = Vec::from(cluster_env());
        entries.push(field_env("RAY_HEAD_POD_NAME", "metadata.name"));
        entries.push(env("KUBERAY_CRD_VER", "v1"));
        if context.since(Release::V1_7) {
            entries.push(env("KUBERAY_GEN_AUTOSCALER_START_CMD", START));
        }
        add_env(&mut sidecar, entries, why);
        // From 1.8 this comes after the user's options, in `add_auth`.
        if !context.since(Release::V1_8) {
            auth::configure(&mut sidecar, context);
        }
        tls::configure(&mut sidecar, context);
        apply_options(&mut sidecar, context.spec.autoscaler());
        sidecar
    }
}

/// Variables and mounts are added to KubeRay's own. The other options replace them.
fn apply_options(sidecar: &mut Node, options: Autoscaler<'_>) {
    for (key, option) in options.entries() {
        match key {
            "image" | "imagePullPolicy" | "resources" | "securityContext" => {
                sidecar.set(key, option)
            }
            "command" | "args" if option.has_content() => sidecar.set(key, option),
            "env" | "envFrom" | "volumeMounts" => {
                for item in option.items() {
                    sidecar.entry(key).push(node!(item));
                }
            }
            _ => {}
        }
    }
}

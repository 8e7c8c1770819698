//! GCS fault tolerance, in Redis or in RocksDB.

use rayward_base::tree::{Node, Origin, node};

use super::PodBuilder;
use crate::model::Credential;
use crate::render::container::{add_env, add_mount, default_env, env};
use crate::render::context::ClusterContext;
use crate::render::object::{annotate, given_or};
use crate::render::{keys, names};

/// The volume of the RocksDB backend.
pub const GCS_VOLUME: &str = "gcs-storage";
/// Where that volume is mounted.
pub const GCS_PATH: &str = "/data/gcs";
/// The variables that select the RocksDB backend, with their values.
pub const GCS_ENV: [(&str, &str); 2] = [
    ("RAY_gcs_storage", "rocksdb"),
    ("RAY_gcs_storage_path", GCS_PATH),
];

impl PodBuilder<'_> {
    pub(super) fn add_fault_tolerance(&mut self) {
        let context = self.context;
        let is_on = context.features.fault_tolerance;
        let annotation = context.owner.annotation(keys::FAULT_TOLERANCE);
        let switch = annotation.set().unwrap_or(*context.spec.gcs());
        let why = switch.causes("KubeRay sets this from the cluster's GCS fault tolerance");
        if self.is_head {
            let state = node!({(keys::FAULT_TOLERANCE): (is_on.to_string())});
            annotate(&mut self.pod, &state.because(&why));
        }
        if !is_on {
            return;
        }
        if !self.is_head {
            // A worker must outlast the head's restart.
            let timeout = env("RAY_gcs_rpc_server_reconnect_timeout_s", "600");
            default_env(self.ray_container_mut(), [timeout], &why);
        } else if context.features.embedded_storage {
            self.use_rocksdb(&why);
        } else {
            self.use_redis(&why);
        }
    }

    fn use_rocksdb(&mut self, why: &Origin) {
        let sub_path = self.context.spec.gcs().storage().sub_path();
        default_env(
            self.ray_container_mut(),
            GCS_ENV.map(|(name, value)| env(name, value)),
            why,
        );
        add_mount(
            self.ray_container_mut(),
            node!({"name": GCS_VOLUME, "mountPath": GCS_PATH, "subPath": sub_path}),
            why,
        );
        let claim = node!({"claimName": (claim_name(self.context))});
        let volume = node!({"name": GCS_VOLUME, "persistentVolumeClaim": claim});
        self.pod
            .entry("spec")
            .entry("volumes")
            .push(volume.because(why));
    }

    fn use_redis(&mut self, why: &Origin) {
        let options = self.context.spec.gcs();
        // The cluster's keys in Redis are kept under the option, the annotation, or else its UID.
        let annotation = self.context.owner.annotation(keys::STORAGE_NAMESPACE);
        let fallback = given_or(annotation, node!(names::UID).because(why));
        let namespace = given_or(options.storage_namespace(), fallback);
        annotate(
            &mut self.pod,
            &node!({(keys::STORAGE_NAMESPACE): (&namespace)}),
        );
        let entry = env("RAY_external_storage_namespace", namespace);
        default_env(self.ray_container_mut(), [entry], why);

        if options.is_absent() {
            // Switched on by the annotation alone: the user sets the address, and KubeRay only
            // copies the password.
            if let Some(password) = self.group.params().get("redis-password").set() {
                let entry = env("REDIS_PASSWORD", password);
                default_env(self.ray_container_mut(), [entry], why);
            }
            return;
        }
        let address = env("RAY_REDIS_ADDRESS", options.redis_address());
        add_env(self.ray_container_mut(), [address], why);
        self.add_credential(options.redis_username(), "redis-username", "REDIS_USERNAME");
        self.add_credential(options.redis_password(), "redis-password", "REDIS_PASSWORD");
    }

    /// Puts a credential into `variable`, and makes the parameter of `ray start` read that.
    fn add_credential(&mut self, credential: Credential<'_>, param: &'static str, variable: &str) {
        if !credential.is_set() {
            return;
        }
        let why = credential.causes("KubeRay hands this credential to Ray through a variable");
        self.params.set(param, format!("${variable}"), &why);
        let entry = node!({
            "name": variable,
            "value": (credential.value()),
            "valueFrom": (*credential.value_from()),
        });
        add_env(self.ray_container_mut(), [entry], &why);
    }
}

fn claim_name(context: &ClusterContext<'_>) -> Node {
    let own = context.spec.gcs().storage().claim_name();
    given_or(own, context.owner.suffixed("gcs-pvc"))
}

/// The claim for RocksDB, unless the user brings one.
pub(in crate::render) fn claim(context: &ClusterContext<'_>) -> Option<Node> {
    let storage = context.spec.gcs().storage();
    if !context.features.embedded_storage || !storage.claim_name().is_absent() {
        return None;
    }
    let why = storage.causes("KubeRay claims a volume for the GCS");
    let mut claim = context.object("v1", "PersistentVolumeClaim", claim_name(context), &why);
    if storage.deletion_policy().text() == "Retain" {
        // Without an owner, the claim is not deleted with the cluster.
        claim.entry("metadata").remove("ownerReferences");
    }
    let modes = if storage.access_modes().has_content() {
        node!(storage.access_modes())
    } else {
        node!(["ReadWriteOnce"])
    };
    let spec = node!({
        "accessModes": modes,
        "storageClassName": (storage.storage_class_name()),
        "resources": {"requests": {"storage": (given_or(storage.size(), "1Gi"))}},
    });
    claim.set("spec", spec.because(&why));
    Some(claim)
}

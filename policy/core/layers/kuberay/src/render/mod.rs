//! The objects that KubeRay makes of a resource. Every field of them knows where it came from.
//!
//! There is one renderer. Where releases differ, it asks which one the target is.

mod certificates;
mod child;
mod cluster;
mod container;
mod context;
mod cron_job;
mod features;
mod gang;
mod go;
mod ingress;
mod job;
pub mod keys;
mod names;
mod network_policy;
mod object;
mod pod;
mod ray_service;
mod rbac;
mod services;
mod submitter;
mod workload;

pub use features::Features;
pub use gang::{NoGang, Reservation, template_size};
pub use pod::{
    COLLECTOR, GCS_ENV, GCS_PATH, GCS_VOLUME, TLS_ENV, TLS_PATH, TLS_VOLUME, accelerator, is_gpu,
    is_passed_as_gpu, parse_resources,
};
pub use ray_service::upgrades_incrementally;
use rayward_base::kube::Kind;
use rayward_base::settings::Target;
use rayward_base::tree::Node;
pub use services::{head_ports, serve_ports};
pub use workload::{Creation, MANAGED_ELSEWHERE, RayGroup, Rendered, Workload};

use crate::schema::{Decoded, Extent, decode};

impl Workload {
    /// Works out what KubeRay would create for a stored resource.
    pub fn render(kind: Kind, stored: Node, target: Target) -> Self {
        let Decoded {
            resource,
            has_lost_field,
        } = decode(Extent::Whole, kind, &stored, target.release);
        let mut workload = Self {
            kind,
            target,
            stored,
            decoded: resource.clone(),
            has_lost_field,
            creation: Creation::Now,
            groups: Vec::new(),
            objects: Vec::new(),
            job: None,
            cluster: None,
            embedded: Default::default(),
        };
        workload.postpone(workload.is_managed_elsewhere(), MANAGED_ELSEWHERE);
        if !resource.field().get("spec").is_set() {
            return workload;
        }
        match kind {
            Kind::Cluster => workload.add_cluster(resource, |_, _, _| {}),
            Kind::Job => workload.add_job(resource),
            Kind::Service => workload.add_service(&resource),
            Kind::CronJob => workload.add_cron_job(&resource),
        }
        workload
    }
}

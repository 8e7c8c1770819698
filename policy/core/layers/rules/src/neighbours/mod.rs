//! Faults that show only beside another object.
//!
//! An object that rayward was not shown may still exist. So these rules report only contradictions
//! and names that are nearly right, and only as warnings.

mod examples;
mod lookup;
mod traffic;

mod argo_cd;
mod capacity;
mod claims;
mod mesh;
mod names;
mod network_policy;
mod redis;
mod references;
mod routes;

super::register!(
    argo_cd,
    capacity,
    claims,
    mesh,
    names,
    network_policy,
    redis,
    references,
    routes
);

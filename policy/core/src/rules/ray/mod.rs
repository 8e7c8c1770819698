//! The shell, `ray start`, the autoscaler, Jobs and Serve.

mod accelerators;
mod autoscaler;
mod command;
mod containers;
mod demand;
mod document;
mod entrypoint;
mod memory;
mod network;
mod node_types;
mod params;
mod ports;
mod runtime_env;
mod serve_config;
mod serve_proxy;
mod start;
mod storage;
mod submitter;
mod versions;

super::register!(
    accelerators,
    autoscaler,
    command,
    containers,
    demand,
    entrypoint,
    memory,
    network,
    node_types,
    params,
    ports,
    runtime_env,
    serve_config,
    serve_proxy,
    storage,
    submitter,
    versions
);

//! The shell, `ray start`, the autoscaler, Jobs and Serve.

mod accelerator_type;
mod accelerators;
mod autoscaler;
mod blocking;
mod command;
mod connection;
mod containers;
mod demand;
mod disk;
mod document;
mod embedded_shape;
mod entrypoint;
mod entrypoint_fixes;
mod flag_faults;
mod gpu_nodes;
mod host_network;
mod inside_pod;
mod listeners;
mod llm;
mod memory;
mod network;
mod node_types;
mod own_start;
mod param_fixes;
mod params;
mod ports;
mod runtime_env;
mod script;
mod serve_config;
mod serve_deployment;
mod serve_lifecycle;
mod serve_placement;
mod serve_proxy;
mod service_annotations;
mod storage;
mod submitter;
mod supply;
mod tpus;
mod variables;
mod versions;
mod visible_devices;

super::register!(
    accelerator_type,
    accelerators,
    autoscaler,
    command,
    connection,
    containers,
    demand,
    disk,
    entrypoint,
    gpu_nodes,
    llm,
    host_network,
    memory,
    network,
    node_types,
    own_start,
    params,
    ports,
    runtime_env,
    serve_config,
    serve_lifecycle,
    serve_proxy,
    service_annotations,
    storage,
    submitter,
    tpus,
    variables,
    versions,
    visible_devices,
    // It keeps off what the others have faulted, so it comes last.
    serve_placement
);

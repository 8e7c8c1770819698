//! Ray's own documents, which a manifest holds as strings: a Serve config and a runtime
//! environment.

use super::views;

views! {
    /// The root of `serveConfigV2`.
    ServeConfig {
        proxy_location: "proxy_location",
        http: "http_options" => ProxyOptions,
        grpc: "grpc_options" => ProxyOptions,
        target_capacity: "target_capacity",
        applications: "applications" => [Application],
    }

    /// Where Serve's HTTP or gRPC proxy listens.
    ProxyOptions { host: "host", port: "port", servicers: "grpc_servicer_functions" }

    /// A Serve application.
    Application {
        name: "name",
        route_prefix: "route_prefix",
        import_path: "import_path",
        args: "args" => LlmArgs,
        runtime_env: "runtime_env" => RuntimeEnv,
        host: "host",
        port: "port",
        deployments: "deployments" => [ServeDeployment],
    }

    /// The `args` of an application that one of `ray.serve.llm`'s builders makes.
    LlmArgs {
        models: "llm_configs" => [LlmConfig],
        model: "llm_config" => LlmConfig,
        prefill: "prefill_config" => LlmConfig,
        decode: "decode_config" => LlmConfig,
        ingress: "ingress_deployment_config" => ServeDeployment,
        ingress_class: "ingress_cls_config",
    }

    /// One model. In place of the map there may be the path of a file.
    LlmConfig {
        loading: "model_loading_config" => ModelLoading,
        engine: "engine_kwargs" => EngineArgs,
        deployment: "deployment_config" => ServeDeployment,
        placement: "placement_group_config" => LlmPlacement,
        accelerator_type: "accelerator_type",
        accelerator: "accelerator_config" => LlmAccelerator,
        lora: "lora_config",
        callback: "callback_config",
        runtime_env: "runtime_env" => RuntimeEnv,
        experimental: "experimental_configs",
        server_class: "server_cls",
        resources_per_bundle: "resources_per_bundle",
        use_cpu: "use_cpu",
    }

    /// A model's `model_loading_config`.
    ModelLoading { id: "model_id", source: "model_source" }

    /// What a model passes to vLLM.
    EngineArgs {
        tensor_parallel: "tensor_parallel_size",
        pipeline_parallel: "pipeline_parallel_size",
        data_parallel: "data_parallel_size",
        executor: "distributed_executor_backend",
    }

    /// A model's `placement_group_config`.
    LlmPlacement { bundles: "bundles", per_worker: "bundle_per_worker", strategy: "strategy" }

    /// A model's `accelerator_config`.
    LlmAccelerator { kind: "kind", topology: "topology" }

    /// What a Serve config overrides of one deployment, or a model's `deployment_config`.
    ServeDeployment {
        name: "name",
        replicas: "num_replicas",
        autoscaling: "autoscaling_config" => ReplicaScaling,
        actor: "ray_actor_options" => ActorOptions,
        bundles: "placement_group_bundles",
        strategy: "placement_group_strategy",
        bundle_selectors: "placement_group_bundle_label_selector",
        gang: "gang_scheduling_config" => ReplicaGang,
        replicas_per_node: "max_replicas_per_node",
    }

    /// A deployment's `autoscaling_config`.
    ReplicaScaling { min: "min_replicas", max: "max_replicas", initial: "initial_replicas" }

    /// A deployment's `gang_scheduling_config`.
    ReplicaGang { size: "gang_size", strategy: "gang_placement_strategy" }

    /// What one replica asks for.
    ActorOptions {
        cpus: "num_cpus",
        gpus: "num_gpus",
        memory: "memory",
        resources: "resources",
        accelerator_type: "accelerator_type",
        label_selector: "label_selector",
        fallbacks: "fallback_strategy",
        runtime_env: "runtime_env" => RuntimeEnv,
    }

    /// A runtime environment.
    RuntimeEnv {
        working_dir: "working_dir",
        py_modules: "py_modules",
        excludes: "excludes",
        env_vars: "env_vars",
        pip: "pip" => Packages,
        uv: "uv" => Packages,
        conda: "conda",
    }

    /// `pip` or `uv`: a list of requirements, the name of a file, or a map that holds either.
    Packages { packages: "packages" }
}

impl<'a> ServeConfig<'a> {
    /// The deployments of all applications.
    pub fn deployments(self) -> impl Iterator<Item = ServeDeployment<'a>> {
        self.applications()
            .iter()
            .flat_map(|application| application.deployments().iter())
    }
}

impl<'a> Packages<'a> {
    /// The list of requirements, or the name of their file.
    pub fn requirements(self) -> rayward_base::tree::Field<'a> {
        self.packages().set().unwrap_or(*self)
    }
}

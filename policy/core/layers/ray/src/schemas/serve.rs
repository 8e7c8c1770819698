//! A Serve config.

use rayward_text::record;
use rayward_text::shape::{Others, Shape};

use super::RUNTIME_ENV;
use super::values::{
    AMOUNT, ANY, BARE_AMOUNT, BARE_FROM_ONE, BYTES, COUNT, FROM_ONE, LIMIT, MAP, MAPS, NUMBER,
    PERIOD, POSITIVE, SECONDS, STRATEGY, SWITCH, TEXT, TEXT_BY_NAME, TEXTS, WHOLE, is_whole,
    number,
};

/// The root of a Serve config.
pub static SERVE: Shape = record! { Others::Ignored;
    /// The applications to run. Serve deletes any other.
    applications: APPLICATIONS [required: true],
    /// Which Pods run a proxy that takes requests.
    proxy_location: PROXY_LOCATION,
    /// How the proxies take HTTP requests. A running Serve keeps what it started with.
    http_options: HTTP,
    /// How the proxies take gRPC requests. A running Serve keeps what it started with.
    grpc_options: GRPC,
    /// How all of Serve logs, unless an application or a deployment says otherwise.
    logging_config: LOGGING [nullable: true],
    /// Scales the replicas of every deployment to this percentage.
    target_capacity: PERCENT [nullable: true],
    /// Settings of the actor that runs Serve itself.
    controller_options: CONTROLLER [nullable: true, since: Some(56)],
    /// Traces requests with OpenTelemetry.
    tracing_config: TRACING [nullable: true, since: Some(59)],
    /// A name for this config, which Serve reports once it has taken it.
    config_id: TEXT [nullable: true, since: Some(61)],
};

static APPLICATIONS: Shape = Shape::List(&APPLICATION);
const PROXY_LOCATION: Shape = Shape::Choice(&["EveryNode", "HeadOnly", "Disabled"]);
const PERCENT: Shape = number("a number from 0 to 100", |n| (0.0..=100.0).contains(&n));

static HTTP: Shape = record! { Others::Ignored;
    /// The address to listen on. Other Pods reach only `0.0.0.0`, the default.
    host: TEXT,
    /// The port to listen on, 8000 by default.
    port: WHOLE,
    /// The path under which a gateway in front shows all routes.
    root_path: TEXT,
    /// The seconds after which a request is given up. By default there is no limit.
    request_timeout_s: NUMBER [nullable: true],
    /// The seconds for which an idle connection stays open.
    keep_alive_timeout_s: WHOLE,
    /// The file with the certificate for HTTPS.
    ssl_certfile: TEXT [nullable: true, since: Some(50)],
    /// The file with that certificate's key.
    ssl_keyfile: TEXT [nullable: true, since: Some(50)],
    /// The password of the key's file.
    ssl_keyfile_password: TEXT [nullable: true, since: Some(50)],
    /// The file with the authorities that sign clients' certificates.
    ssl_ca_certs: TEXT [nullable: true, since: Some(50)],
};

static GRPC: Shape = record! { Others::Ignored;
    /// The port to listen on, 9000 by default.
    port: WHOLE,
    /// The import paths of the functions that add your services. Without any, gRPC is off.
    grpc_servicer_functions: TEXTS,
    /// The seconds after which a request is given up. By default there is no limit.
    request_timeout_s: NUMBER [nullable: true, since: Some(45)],
    /// Whether clients may ask which services there are.
    enable_reflection: SWITCH [since: Some(60)],
};

static LOGGING: Shape = record! { Others::Refused;
    /// Whether a line is plain text or JSON.
    encoding: ENCODING,
    /// The least level that is logged.
    log_level: LOG_LEVEL,
    /// The folder of the log files.
    logs_dir: TEXT [nullable: true],
    /// Whether each request gets a line.
    enable_access_log: SWITCH,
    /// Further attributes of Python's log records to put in each line.
    additional_log_standard_attrs: TEXTS,
};

const ENCODING: Shape = Shape::Choice(&["TEXT", "JSON"]);
const LOG_LEVEL: Shape = Shape::Either(&[
    Shape::Choice(&[
        "DEBUG", "INFO", "WARNING", "WARN", "ERROR", "CRITICAL", "FATAL", "NOTSET",
    ]),
    number("the number of a level", |n| {
        (0.0..=50.0).contains(&n) && n % 10.0 == 0.0
    }),
]);

static CONTROLLER: Shape = record! { Others::Refused;
    /// The controller's environment, of which only `env_vars` may be set.
    runtime_env: MAP [nullable: true],
};

static TRACING: Shape = record! { Others::Refused;
    /// Whether requests are traced.
    enabled: SWITCH,
    /// The import path of a function that says where traces go.
    exporter_import_path: TEXT,
    /// The share of requests to trace, from 0 to 1.
    sampling_ratio: AMOUNT,
};

/// An application. What its `args` hold is up to its builder.
pub static APPLICATION: Shape = record! { Others::Ignored;
    /// Where the application or its builder is, as `module:name`.
    import_path: TEXT [required: true],
    /// Its name, which no other application may have. The default is `default`.
    name: TEXT,
    /// The path under which it answers, `/` by default. With `null` it takes no HTTP requests.
    route_prefix: TEXT [nullable: true],
    /// The arguments of its builder.
    args: MAP,
    /// The code, packages and variables of all its deployments.
    runtime_env: RUNTIME_ENV,
    /// Options that override those in the code, for deployments by name.
    deployments: DEPLOYMENTS,
    /// How its deployments log.
    logging_config: LOGGING [nullable: true],
    /// Your own function that scales all its deployments together.
    autoscaling_policy: MAP [nullable: true, since: Some(51)],
    /// Leaves the numbers of replicas to a program outside Serve.
    external_scaler_enabled: SWITCH [since: Some(53)],
};

static DEPLOYMENTS: Shape = Shape::List(&DEPLOYMENT);

/// A map of these keys and of those that every way to describe a deployment has.
macro_rules! deployment_record {
    ($others:expr; $($members:tt)*) => {
        record! { $others;
            $($members)*
            /// Scales the replicas with the requests, in place of a fixed `num_replicas`.
            autoscaling_config: AUTOSCALING [nullable: true],
            /// How many requests one replica works on at a time.
            max_ongoing_requests: FROM_ONE,
            /// What the deployment's `reconfigure` method gets. A change restarts nothing.
            user_config: ANY,
            /// The seconds between two health checks of a replica.
            health_check_period_s: PERIOD,
            /// The seconds after which a health check counts as failed.
            health_check_timeout_s: PERIOD,
            /// The seconds between a stopping replica's looks for unfinished requests.
            graceful_shutdown_wait_loop_s: SECONDS,
            /// The seconds after which a stopping replica is killed.
            graceful_shutdown_timeout_s: SECONDS,
            /// How a replica is chosen for each request.
            request_router_config: ROUTER [since: Some(48)],
            /// The labels that the node of each bundle must have, or one set for all bundles.
            placement_group_bundle_label_selector: SELECTORS [since: Some(54)],
            /// Starts and stops replicas in groups.
            gang_scheduling_config: GANG [nullable: true, since: Some(55)],
            /// Actors that all replicas share.
            deployment_actors: MAPS [nullable: true, since: Some(55)],
            /// The share of replicas that an update replaces at a time.
            rolling_update_percentage: SHARE [since: Some(56)],
            /// The answer to a request that finds the queue full.
            backpressure_config: BACKPRESSURE [since: Some(58)],
            /// How many extra replicas an update may start, in percent.
            max_surge_percent: WHOLE_PERCENT [since: Some(60)],
        }
    };
}

static DEPLOYMENT: Shape = deployment_record! { Others::Ignored;
    /// The deployment's name in the code, which by default is that of its class.
    name: TEXT [required: true],
    /// A fixed number of replicas, or `auto` to scale with the requests.
    num_replicas: BARE_REPLICAS [nullable: true],
    /// What each replica asks of its node. It replaces all such options in the code.
    ray_actor_options: ACTOR,
    /// The resources that each replica reserves. Its own actor must fit in the first bundle.
    placement_group_bundles: BUNDLES,
    /// Whether one replica's bundles share a Pod.
    placement_group_strategy: STRATEGY,
    /// The most replicas in one Pod.
    max_replicas_per_node: FROM_ONE,
    /// How many requests may wait at each caller before further ones are turned away.
    max_queued_requests: LIMIT,
    /// How this deployment logs.
    logging_config: LOGGING,
    /// How many requests one replica works on at a time.
    max_concurrent_queries: ANY [until: Some(39), successor: Some("max_ongoing_requests")],
    /// The path under which it answers. Now the application has it.
    route_prefix: ANY [until: Some(39)],
    /// The import path of the class that chooses a replica for each request.
    request_router_class: ANY
        [since: Some(47), until: Some(47), successor: Some("request_router_config")],
};

/// The options that a builder of `ray.serve.llm` hands to `serve.deployment`.
pub(super) static MODEL_DEPLOYMENT: Shape = deployment_record! { Others::Refused;
    /// The end of the deployment's name, in place of the model's id.
    name: TEXT,
    /// A fixed number of replicas, or `auto` to scale with the requests.
    num_replicas: REPLICAS [nullable: true],
    /// What the actor in front of the engine asks for, on top of the engine's bundles.
    ray_actor_options: MODEL_ACTOR,
    /// How many requests may wait at each caller before further ones are turned away.
    max_queued_requests: WHOLE,
    /// How often a replica may fail to start before the deployment does.
    max_constructor_retry_count: FROM_ONE,
    /// How this deployment logs.
    logging_config: LOGGING [nullable: true],
};

/// Those for the deployment that takes the requests of all models.
pub(super) static INGRESS_DEPLOYMENT: Shape = deployment_record! { Others::Refused;
    /// The deployment's name.
    name: TEXT,
    /// A fixed number of replicas, or `auto` to scale with the requests.
    num_replicas: REPLICAS [nullable: true],
    /// What each replica asks of its node.
    ray_actor_options: MODEL_ACTOR [nullable: true],
    /// The resources that each replica reserves. Its own actor must fit in the first bundle.
    placement_group_bundles: BUNDLES [nullable: true],
    /// Whether one replica's bundles share a Pod.
    placement_group_strategy: STRATEGY [nullable: true],
    /// The most replicas in one Pod.
    max_replicas_per_node: BARE_FROM_ONE [nullable: true],
    /// How many requests may wait at each caller before further ones are turned away.
    max_queued_requests: WHOLE,
    /// How often a replica may fail to start before the deployment does.
    max_constructor_retry_count: FROM_ONE,
    /// How this deployment logs.
    logging_config: LOGGING [nullable: true],
};

const AUTO: Shape = Shape::Choice(&["auto"]);
const REPLICAS: Shape = Shape::Either(&[FROM_ONE, AUTO]);
const BARE_REPLICAS: Shape = Shape::Either(&[BARE_FROM_ONE, AUTO]);
const SELECTORS: Shape = Shape::List(&TEXT_BY_NAME);
const SHARE: Shape = number("a number above 0, up to 1", |n| n > 0.0 && n <= 1.0);
const WHOLE_PERCENT: Shape = number("a whole number from 0 to 100", |n| {
    is_whole(n) && (0.0..=100.0).contains(&n)
});
const BUNDLES: Shape = Shape::List(&Shape::Map {
    members: &[],
    others: Others::Taken(&AMOUNT),
});
pub(super) const RESOURCES: Shape = Shape::Map {
    members: &[],
    others: Others::Taken(&BARE_AMOUNT),
};

/// A map of these keys and of the actor's options whose shapes are the same everywhere.
macro_rules! actor_record {
    ($others:expr; $($members:tt)*) => {
        record! { $others;
            $($members)*
            /// The custom resources that each replica reserves, by name.
            resources: RESOURCES,
            /// The type of accelerator that the replica's node must have, such as `L4`.
            accelerator_type: TEXT [nullable: true],
            /// Code, packages and variables on top of the application's.
            runtime_env: RUNTIME_ENV,
            /// The Ray labels that the replica's node must have.
            label_selector: TEXT_BY_NAME [nullable: true, since: Some(54)],
            /// Other label selectors to try in turn, if no node has those labels.
            fallback_strategy: MAPS [nullable: true, since: Some(54)],
            /// The bytes of the object store that each replica reserves.
            object_store_memory: ANY [until: Some(39)],
        }
    };
}

static ACTOR: Shape = actor_record! { Others::Ignored;
    /// The CPUs that each replica reserves, 1 by default. It may be a fraction.
    num_cpus: AMOUNT [nullable: true],
    /// The GPUs that each replica reserves. It may be a fraction of one.
    num_gpus: AMOUNT [nullable: true],
    /// The memory that each replica reserves.
    memory: BYTES [nullable: true],
};

static MODEL_ACTOR: Shape = actor_record! { Others::Refused;
    /// The CPUs that the actor reserves, 1 by default.
    num_cpus: BARE_AMOUNT [nullable: true],
    /// The GPUs that the actor reserves for itself. An engine gets its own without this.
    num_gpus: BARE_AMOUNT,
    /// The bytes of memory that the actor reserves.
    memory: BARE_AMOUNT,
};

static AUTOSCALING: Shape = record! { Others::Ignored;
    /// The fewest replicas, 1 by default. With 0, the first request waits for one to start.
    min_replicas: COUNT,
    /// The most replicas: 1 by default, or 100 beside `num_replicas: auto`.
    max_replicas: FROM_ONE,
    /// How many replicas to start with, in place of the fewest.
    initial_replicas: COUNT [nullable: true],
    /// The requests for each replica, running or waiting, that scaling aims at.
    target_ongoing_requests: POSITIVE,
    /// The seconds for which more replicas must be needed before they start.
    upscale_delay_s: SECONDS,
    /// The seconds for which replicas must be spare before they stop.
    downscale_delay_s: SECONDS,
    /// The same for the last replica.
    downscale_to_zero_delay_s: SECONDS [nullable: true, since: Some(50)],
    /// Multiplies each step up.
    upscaling_factor: POSITIVE [nullable: true],
    /// Multiplies each step down.
    downscaling_factor: POSITIVE [nullable: true],
    /// The seconds of load that each decision rests on.
    look_back_period_s: PERIOD,
    /// The seconds between two reports of the load.
    metrics_interval_s: PERIOD,
    /// What is taken of the load over that time: `mean`, `max` or `min`.
    aggregation_function: TEXT [since: Some(51)],
    /// Your own function that decides on the number of replicas.
    policy: MAP [since: Some(50)],
    /// The older way to set `upscaling_factor` and `downscaling_factor` at once.
    smoothing_factor: POSITIVE,
    /// The older name of `upscaling_factor`.
    upscale_smoothing_factor: POSITIVE [nullable: true],
    /// The older name of `downscaling_factor`.
    downscale_smoothing_factor: POSITIVE [nullable: true],
    /// The requests for each replica that scaling aims at.
    target_num_ongoing_requests_per_replica: ANY
        [until: Some(39), successor: Some("target_ongoing_requests")],
};

static ROUTER: Shape = record! { Others::Ignored;
    /// The import path of the class that chooses.
    request_router_class: TEXT,
    /// The arguments of that class.
    request_router_kwargs: MAP,
    /// The seconds between two collections of the replicas' statistics.
    request_routing_stats_period_s: PERIOD,
    /// The seconds after which such a collection is given up.
    request_routing_stats_timeout_s: PERIOD,
    /// The seconds before the second try, when no replica is free.
    initial_backoff_s: PERIOD [since: Some(55)],
    /// Multiplies that wait with each further try.
    backoff_multiplier: POSITIVE [since: Some(55)],
    /// The longest such wait, in seconds.
    max_backoff_s: PERIOD [since: Some(55)],
};

static GANG: Shape = record! { Others::Ignored;
    /// The replicas in one group. Each number of replicas must be a multiple of it.
    gang_size: FROM_ONE [required: true],
    /// Whether a group's replicas are kept together or apart.
    gang_placement_strategy: GANG_STRATEGY,
    /// What is restarted when one replica of a group fails.
    runtime_failure_policy: TEXT,
};

const GANG_STRATEGY: Shape = Shape::Choice(&["PACK", "SPREAD"]);

static BACKPRESSURE: Shape = record! { Others::Refused;
    /// The HTTP status.
    status_code: BUSY_STATUS,
    /// The seconds after which the client is told to try again.
    retry_after_s: SECONDS [nullable: true],
};

const BUSY_STATUS: Shape = number("429 or 503", |n| n == 429.0 || n == 503.0);

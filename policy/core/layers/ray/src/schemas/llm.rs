//! The arguments of the builders in `ray.serve.llm`.

use rayward_text::record;
use rayward_text::shape::{Others, Shape};

use super::serve::{INGRESS_DEPLOYMENT, MODEL_DEPLOYMENT, RESOURCES};
use super::values::{
    AMOUNT, ANY, BARE_AMOUNT, FROM_ONE, MAP, NUMBER, STRATEGY, SWITCH, TEXT, WHOLE,
};
use super::{ENGINE, RUNTIME_ENV};
use crate::serve::Builder;

/// What a builder takes in an application's `args`.
pub fn builder_args(builder: Builder) -> &'static Shape {
    match builder {
        Builder::OpenAi => &OPEN_AI,
        Builder::DataParallel => &DATA_PARALLEL,
        Builder::PrefillDecode => &PREFILL_DECODE,
    }
}

/// Only the model's own config has always refused unknown keys.
const STRICT_LATER: Others = Others::RefusedSince(49);

static OPEN_AI: Shape = record! { STRICT_LATER;
    /// The models to serve, each as a map or as the path of a file.
    llm_configs: MODELS [required: true],
    /// Options of the deployment that takes the requests of all models.
    ingress_deployment_config: INGRESS_DEPLOYMENT [since: Some(51)],
    /// Your own class for that deployment.
    ingress_cls_config: INGRESS_CLASS [since: Some(51)],
};

static DATA_PARALLEL: Shape = record! { STRICT_LATER;
    /// The model to serve, as a map or as the path of a file.
    llm_config: MODEL [required: true],
    /// Options of the deployment that takes the requests.
    ingress_deployment_config: INGRESS_DEPLOYMENT [nullable: true],
    /// Your own class for that deployment.
    ingress_cls_config: INGRESS_CLASS,
};

static PREFILL_DECODE: Shape = record! { STRICT_LATER;
    /// The replicas that read prompts, as a map or as the path of a file.
    prefill_config: MODEL [required: true],
    /// The replicas that write the answers, as a map or as the path of a file.
    decode_config: MODEL [required: true],
    /// Options of the deployment that takes the requests.
    ingress_deployment_config: INGRESS_DEPLOYMENT [nullable: true, since: Some(51)],
    /// Your own class for that deployment.
    ingress_cls_config: INGRESS_CLASS [since: Some(51)],
    /// Options of the deployment that stands between the two kinds of replica.
    proxy_deployment_config: MAP [nullable: true, until: Some(58)],
    /// Your own class for that deployment.
    proxy_cls_config: MAP [nullable: true, since: Some(51), until: Some(58)],
};

static INGRESS_CLASS: Shape = record! { Others::Refused;
    /// The import path of the class.
    ingress_cls: TEXT,
    /// Further arguments of its constructor.
    ingress_extra_kwargs: MAP [nullable: true],
};

static MODELS: Shape = Shape::List(&MODEL);
static MODEL: Shape = Shape::Either(&[LLM_CONFIG, TEXT]);

/// One model.
pub static LLM_CONFIG: Shape = record! { Others::Refused;
    /// What the model is called, and where its weights are.
    model_loading_config: LOADING [required: true],
    /// The arguments of vLLM, with `_` in place of the dashes of its flags.
    engine_kwargs: ENGINE,
    /// The model's replicas and their scaling.
    deployment_config: MODEL_DEPLOYMENT,
    /// The type of accelerator that the model's Pods must have, such as `L4`.
    accelerator_type: TEXT [nullable: true],
    /// Whether the model runs on GPUs, TPUs or CPUs.
    accelerator_config: ACCELERATOR [nullable: true, since: Some(56)],
    /// The resources of one replica, in place of one GPU for each of the engine's workers.
    placement_group_config: PLACEMENT [nullable: true, since: Some(51)],
    /// Packages and variables on top of the application's.
    runtime_env: RUNTIME_ENV [nullable: true],
    /// Loads LoRA adapters as requests ask for them.
    lora_config: LORA [nullable: true],
    /// The engine that runs the model.
    llm_engine: ENGINE_NAME,
    /// Whether the engine's metrics are exported with Ray's.
    log_engine_metrics: SWITCH [nullable: true, since: Some(47)],
    /// Your own code to run as a replica starts.
    callback_config: CALLBACK [since: Some(51)],
    /// The import path of your own class for the replicas.
    server_cls: ANY [since: Some(54)],
    /// Settings that may change with any release.
    experimental_configs: MAP [since: Some(46)],
    /// The resources of each of the engine's workers, in place of one GPU.
    resources_per_bundle: RESOURCES [
        nullable: true, since: Some(45), until: Some(50), successor: Some("placement_group_config")
    ],
    /// Runs the model without accelerators.
    use_cpu: SWITCH
        [nullable: true, since: Some(54), until: Some(55), successor: Some("accelerator_config")],
};

const ENGINE_NAME: Shape = Shape::Choice(&["vLLM"]);

static LOADING: Shape = record! { STRICT_LATER;
    /// The name by which requests ask for the model.
    model_id: TEXT [required: true],
    /// A name on Hugging Face, a path or a bucket. The default is `model_id`.
    model_source: SOURCE [nullable: true],
    /// Where the tokenizer is, if not with the weights.
    tokenizer_source: TEXT [nullable: true],
};

const SOURCE: Shape = Shape::Either(&[TEXT, MIRROR]);

const MIRROR: Shape = record! { STRICT_LATER;
    /// The folder in a bucket that holds the weights.
    bucket_uri: TEXT [nullable: true],
    /// Further files to download.
    extra_files: EXTRA_FILES,
};

const EXTRA_FILES: Shape = Shape::List(&EXTRA_FILE);

const EXTRA_FILE: Shape = record! { STRICT_LATER;
    /// Where the files are.
    bucket_uri: TEXT [required: true],
    /// Where to put them in the Pod.
    destination_path: TEXT [required: true],
};

static ACCELERATOR: Shape = record! { Others::Ignored;
    /// The kind of device.
    kind: KIND [required: true],
    /// The shape of the TPU slice that each replica takes, such as `4x4`.
    topology: TEXT [nullable: true],
};

const KIND: Shape = Shape::Choice(&["gpu", "tpu", "cpu"]);

static PLACEMENT: Shape = record! { Others::Refused;
    /// All bundles of one replica. Each is placed in one Pod.
    bundles: BUNDLES [nullable: true],
    /// The bundle of each of the engine's workers, in place of `bundles`.
    bundle_per_worker: BUNDLE [nullable: true, since: Some(55)],
    /// Whether the bundles share a Pod. The default, `PACK`, may span several.
    strategy: STRATEGY,
};

const BUNDLES: Shape = Shape::List(&BUNDLE);

const BUNDLE: Shape = record! { Others::Taken(&BARE_AMOUNT);
    /// The CPUs of the bundle.
    CPU: AMOUNT,
    /// The GPUs of the bundle. In any other spelling it is a custom resource.
    GPU: BARE_AMOUNT,
    /// The TPU chips of the bundle.
    TPU: BARE_AMOUNT,
};

static LORA: Shape = record! { STRICT_LATER;
    /// The folder in a bucket that holds one folder for each adapter.
    dynamic_lora_loading_path: TEXT [nullable: true],
    /// How many adapters one replica keeps loaded.
    max_num_adapters_per_replica: FROM_ONE,
    /// The seconds after which an adapter's download is given up.
    download_timeout_s: NUMBER [nullable: true],
    /// How often a download is tried.
    max_download_tries: WHOLE,
};

static CALLBACK: Shape = record! { Others::Refused;
    /// The import path of the class.
    callback_class: TEXT,
    /// The arguments of its constructor.
    callback_kwargs: MAP,
    /// Whether the replica fails if the callback does.
    raise_error_on_callback: SWITCH,
};

//! The builders of `ray.serve.llm`, and the models in their arguments.

use rayward_kuberay::model::{Application, LlmConfig};

/// A function of `ray.serve.llm` that an `import_path` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builder {
    /// `build_openai_app`
    OpenAi,
    /// `build_dp_openai_app`
    DataParallel,
    /// `build_pd_openai_app`
    PrefillDecode,
}

impl Builder {
    /// Every builder.
    pub const ALL: [Self; 3] = [Self::OpenAi, Self::DataParallel, Self::PrefillDecode];

    /// The module that has them.
    pub const MODULE: &'static str = "ray.serve.llm";

    /// Its name in that module.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "build_openai_app",
            Self::DataParallel => "build_dp_openai_app",
            Self::PrefillDecode => "build_pd_openai_app",
        }
    }

    /// The first release of Ray 2 that has it.
    pub fn since(self) -> u64 {
        match self {
            Self::OpenAi => 43,
            Self::DataParallel => 52,
            Self::PrefillDecode => 49,
        }
    }

    /// The name that an import path takes from `ray.serve.llm`, be it a builder's or not.
    pub fn imported_name(import_path: &str) -> Option<&str> {
        import_path
            .strip_prefix(Self::MODULE)?
            .strip_prefix([':', '.'])
    }

    /// The builder that an import path names.
    pub fn at(import_path: &str) -> Option<Self> {
        let name = Self::imported_name(import_path)?;
        Self::ALL.into_iter().find(|builder| builder.name() == name)
    }

    /// The builder of an application, unless other code builds it.
    pub fn of(application: Application<'_>) -> Option<Self> {
        Self::at(application.import_path().text())
    }

    /// The models that it reads from an application's arguments. Any of them may be absent, or be
    /// no map.
    pub fn models(self, application: Application<'_>) -> Vec<Model<'_>> {
        let args = application.args();
        let model = |role, config| Model { role, config };
        match self {
            Self::OpenAi => {
                let configs = args.models().iter();
                configs.map(|config| model(Role::Whole, config)).collect()
            }
            Self::DataParallel => vec![model(Role::DataParallel, args.model())],
            Self::PrefillDecode => vec![
                model(Role::Prefill, args.prefill()),
                model(Role::Decode, args.decode()),
            ],
        }
    }
}

/// What a builder uses a model's config for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Each replica answers requests alone.
    Whole,
    /// Replicas run in groups of `data_parallel_size`.
    DataParallel,
    /// The replicas read prompts.
    Prefill,
    /// The replicas write the answers.
    Decode,
}

/// One model of a builder, which becomes one deployment.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    /// What it is used for.
    pub role: Role,
    /// Its settings.
    pub config: LlmConfig<'a>,
}

//! The functions behind `js/api.ts`. Settings and results cross as JSON.

mod diff;

use rayward::check::{Checked, Run};
use rayward::config::parse_settings;
use rayward::reports::json;
use rayward_core::admission::{PolicySettings, decide};
use rayward_core::analysis::{
    ChartOptions, InputText, Surroundings, analyze_with_releases, summarise_cluster,
};
use rayward_core::catalog::{self, page};
use rayward_core::finding::Severity;
use rayward_core::index::Index;
use rayward_core::plan::{At, Input, Inputs};
use rayward_core::report::{Diagnostic, Fixes, List, diagnostics, fix_with_releases};
use rayward_core::sources::chart;
use rayward_core::{Analysis, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use wasm_bindgen::prelude::*;

/// JSON, or what JavaScript throws as an `Error`.
type Answer = Result<String, JsError>;

/// What findings call the text of `render` and `plan`, and that of the option `cluster`.
const TEXT_NAME: &str = "<stdin>";
const CLUSTER_NAME: &str = "cluster";

/// The inputs of `plan` beside the manifest.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SideTexts {
    nodes: Option<String>,
    pods: Option<String>,
    queues: Option<String>,
    demands: Option<String>,
    prices: Option<String>,
    #[serde(default)]
    at: At,
    cluster: Option<String>,
}

/// The command's JSON, with the errors that the command lists on standard error.
#[derive(Serialize)]
struct WithErrors<T> {
    #[serde(flatten)]
    result: T,
    /// Left out if empty, so that the `List` of a sound manifest has no field that Kubernetes does
    /// not know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Diagnostic>,
}

impl<T> WithErrors<T> {
    fn new(result: T, analysis: &Analysis, text: &str) -> Self {
        let mut errors = diagnostics(analysis, text, TEXT_NAME);
        errors.retain(|finding| finding.severity == Severity::Error);
        Self { result, errors }
    }
}

#[wasm_bindgen]
pub fn check(text: &str, settings: &str, file: &str, cluster: Option<String>) -> Answer {
    let given = Given::read(settings, cluster.as_deref())?;
    let checked = Checked::with_releases(named(file, text), given.surroundings(), &given.chart);
    let run = Run::from(checked);
    answer(&json::report(&run))
}

#[wasm_bindgen]
pub fn fix(text: &str, settings: &str, unsafe_fixes: bool) -> Answer {
    let which = if unsafe_fixes {
        Fixes::All
    } else {
        Fixes::Safe
    };
    let given = Given::read(settings, None)?;
    let text = named(TEXT_NAME, text);
    let surroundings = given.surroundings();
    let fixed = fix_with_releases(
        text,
        surroundings,
        &given.chart,
        which,
        &|_, _| true,
        &|_| true,
    );
    answer(&json!({"text": fixed.text, "applied": fixed.applied}))
}

#[wasm_bindgen]
pub fn render(text: &str, settings: &str, cluster: Option<String>) -> Answer {
    let analysis = Given::read(settings, cluster.as_deref())?.analyze(text);
    let list = List {
        analysis: &analysis,
        all: false,
    };
    answer(&WithErrors::new(list, &analysis, text))
}

#[wasm_bindgen]
pub fn plan(text: &str, side_texts: &str, settings: &str) -> Answer {
    fn input<'a>(name: &'a str, text: &'a Option<String>) -> Option<Input<'a>> {
        text.as_deref().map(|text| Input { name, text })
    }
    let texts: SideTexts = serde_json::from_str(side_texts)?;
    let given = Given::read(settings, texts.cluster.as_deref())?;
    if texts.pods.is_some() && texts.nodes.is_none() && texts.cluster.is_none() {
        return Err(JsError::new("`pods` needs `nodes`"));
    }
    let cluster = input(CLUSTER_NAME, &texts.cluster);
    let inputs = Inputs {
        nodes: input("nodes", &texts.nodes),
        pods: input("pods", &texts.pods),
        queues: input("queues", &texts.queues),
        demands: input("demands", &texts.demands),
        at: texts.at,
        prices: input("prices", &texts.prices),
        is_second_cluster: false,
        cache: None,
        cluster: cluster.as_slice(),
    };
    let analysis = given.analyze(text);
    let plan = rayward_core::plan::plan([&analysis], &inputs, &given.settings);
    answer(&WithErrors::new(plan, &analysis, text))
}

#[wasm_bindgen]
pub fn explain(rule: Option<String>) -> Answer {
    match rule {
        Some(name) => answer(&page::Page::of(catalog::find(&name).map_err(refusal)?)),
        None => answer(&page::all()),
    }
}

#[wasm_bindgen]
pub fn admit(request: &str, settings: &str) -> Answer {
    let settings = PolicySettings::from_json(serde_json::from_str(settings)?).map_err(refusal)?;
    let decision = decide(serde_json::from_str(request)?, &settings);
    answer(&json!({
        "allowed": decision.accepted(),
        "denials": decision.denials,
        "warnings": decision.warnings,
    }))
}

/// All that a call is given beside its text.
struct Given {
    settings: Settings,
    chart: ChartOptions,
    cluster: Option<Index>,
}

impl Given {
    /// Fails on bad settings, and on a `cluster` that cannot be read.
    fn read(settings: &str, cluster: Option<&str>) -> Result<Self, JsError> {
        let mut settings: Map<String, Json> = serde_json::from_str(settings)?;
        let chart = ChartOptions {
            version: take_string(&mut settings, "chart")?,
            release_name: take_string(&mut settings, "releaseName")?,
        };
        if let Some(version) = &chart.version
            && let Err(unknown) = chart::Version::parse(version)
            && unknown != chart::UnknownVersion::Newer
        {
            return Err(refusal(format!("`chart` {unknown}")));
        }
        let cluster = cluster.map(|cluster| summarise_cluster(named(CLUSTER_NAME, cluster)));
        Ok(Self {
            settings: parse_settings(&settings.into()).map_err(refusal)?,
            chart,
            cluster: cluster.transpose().map_err(refusal)?,
        })
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings {
            settings: &self.settings,
            unit: None,
            cluster: self.cluster.as_ref(),
        }
    }

    fn analyze(&self, text: &str) -> Analysis {
        analyze_with_releases(named(TEXT_NAME, text), self.surroundings(), &self.chart)
    }
}

fn take_string(settings: &mut Map<String, Json>, key: &str) -> Result<Option<String>, JsError> {
    match settings.remove(key) {
        None | Some(Json::Null) => Ok(None),
        Some(Json::String(text)) => Ok(Some(text)),
        Some(_) => Err(refusal(format!("`{key}` must be a string"))),
    }
}

fn named<'a>(name: &'a str, text: &'a str) -> InputText<'a> {
    InputText {
        name,
        text,
        is_found: false,
    }
}

fn refusal(cause: impl std::fmt::Display) -> JsError {
    JsError::new(&format!("{cause:#}"))
}

fn answer(value: &impl Serialize) -> Answer {
    Ok(serde_json::to_string(value)?)
}

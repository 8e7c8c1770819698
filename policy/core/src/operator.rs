//! The settings that were found in the files that install the operator, beside those that the user
//! gives.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use rayward_sources::operator::{Fact, Key};
use rayward_sources::{Source, Spot, kustomization};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::finding::{quote, rules};
use crate::settings::{Gate, KubeRayVersion, Operator};
use crate::{Settings, catalog, yaml};

rules! {
    /// A setting says something else than the operator that the input installs.
    ///
    /// rayward goes by the setting, so its findings may not hold for that operator. This is common
    /// after an upgrade of KubeRay. If the setting is meant to look ahead, switch this rule off for
    /// that run.
    SETTING_CONTRADICTS_OPERATOR = "setting-contradicts-operator", Yaml, Warning {
        mirrors: "KubeRay ray-operator/main.go",
        settings: "kuberay: '1.7'",
        scope: File,
        bad: "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: kuberay}
spec:
  chart:
    spec: {chart: kuberay-operator, version: 1.4.2}",
        good: "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: kuberay}
spec:
  chart:
    spec: {chart: kuberay-operator, version: 1.7.0}",
    }
}

/// The options that may hold env values, which no report repeats.
const MAY_HOLD_SECRETS: [&str; 4] = [
    "headSidecarContainers",
    "workerSidecarContainers",
    "defaultContainerEnvs",
    "defaultPodAnnotations",
];

/// A setting that was found, as reports show it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Found {
    /// Its name in `rayward.yaml`, such as `operator.loginShell`.
    pub setting: String,
    /// Its value, unless that may hold a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
    /// The file that shows it.
    pub file: String,
    /// The line there.
    pub line: usize,
    /// The value as YAML on one line.
    #[serde(skip)]
    pub text: Option<String>,
}

impl Found {
    /// The closing line about it.
    pub fn remark(&self) -> String {
        format!("Found {self}.")
    }

    /// `None` for an option at its default, which goes without saying.
    pub fn new(fact: &Fact) -> Option<Self> {
        let mut is_shown = true;
        if let Key::Option(name) = fact.key {
            if value_of(fact) == json!(Operator::default())[name] {
                return None;
            }
            is_shown = !MAY_HOLD_SECRETS.contains(&name);
        }
        Some(Self {
            setting: fact.key.to_string(),
            value: is_shown.then(|| value_of(fact)),
            file: fact.spot.source.name.clone(),
            line: line_of(&fact.spot),
            text: is_shown.then(|| yaml::write_flow(&fact.value)),
        })
    }
}

impl fmt::Display for Found {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            setting,
            file,
            line,
            ..
        } = self;
        match &self.text {
            Some(value) => write!(formatter, "`{setting}: {value}` at {file}:{line}"),
            None => write!(formatter, "`{setting}` at {file}:{line}"),
        }
    }
}

/// A spot as `file:line`.
pub fn position(spot: &Spot) -> String {
    format!("{}:{}", spot.source.name, line_of(spot))
}

fn line_of(spot: &Spot) -> usize {
    spot.source.lines().region(spot.span()).line
}

/// Fills the gaps of the settings from the facts, and returns those that it took.
pub fn complete<'a>(settings: &mut Settings, facts: &'a [Fact]) -> Vec<&'a Fact> {
    let names_other_version = (facts.iter())
        .any(|fact| fact.key == Key::KubeRay && contradiction(fact, settings).is_some());
    let mut taken = Vec::new();
    for fact in facts {
        // The gates are given as changes to the defaults of the version that was found.
        let is_for_other_version = names_other_version && fact.key == Key::FeatureGates;
        if given(fact.key, settings).is_some() || is_for_other_version {
            continue;
        }
        let mut json = json!(settings);
        match fact.key {
            Key::Option(name) => json["operator"][name] = value_of(fact),
            key => json[key.to_string()] = value_of(fact),
        }
        // A value that the operator would not start with tells nothing of the cluster.
        if let Ok(completed) = serde_json::from_value::<Settings>(json)
            && catalog::validate(&completed).is_ok()
        {
            *settings = completed;
            taken.push(fact);
        }
    }
    taken
}

/// A source without objects, whose faults are the facts that the settings contradict.
pub fn contradictions(facts: &[Fact], settings: &Settings) -> Option<Rc<Source>> {
    let mut faults = Vec::new();
    for fact in facts {
        if let Some(message) = contradiction(fact, settings) {
            let (spot, mut finding) = fact.spot.fault(&SETTING_CONTRADICTS_OPERATOR, message);
            finding.help("change the setting in rayward.yaml, or its flag");
            faults.push((spot, finding));
        }
    }
    let start = faults.first()?.0.clone();
    Some(kustomization::unbuilt(
        start.source.name.clone(),
        start,
        faults,
    ))
}

fn contradiction(fact: &Fact, settings: &Settings) -> Option<String> {
    let given = given(fact.key, settings)?;
    let setting = quote(&fact.key.to_string());
    match fact.key {
        Key::KubeRay => {
            let found: KubeRayVersion = fact.value.str()?.parse().ok()?;
            let named = settings.kuberay?;
            // `1.7` agrees with `1.7.3`.
            let is_release = |it: KubeRayVersion| it == it.release().into();
            let agrees = named == found
                || (named.release() == found.release() && (is_release(named) || is_release(found)));
            (!agrees).then(|| format!("this operator is KubeRay {found}, but {setting} is {named}"))
        }
        Key::FeatureGates => {
            let found: BTreeMap<Gate, bool> = serde_json::from_value(value_of(fact)).ok()?;
            let named = settings.feature_gates.as_ref()?;
            let is_on = |gates: &BTreeMap<Gate, bool>, gate: &Gate| {
                let default = gate.default_in(settings.release());
                gates.get(gate).copied().or(default) == Some(true)
            };
            let gate = Gate::ALL
                .iter()
                .find(|it| is_on(&found, it) != is_on(named, it))?;
            let state = if is_on(&found, gate) { "on" } else { "off" };
            Some(format!(
                "this operator has `{gate}` {state}, but not according to {setting}"
            ))
        }
        _ if given == value_of(fact) => None,
        Key::Option(name) if MAY_HOLD_SECRETS.contains(&name) => Some(format!(
            "this operator has another value than {setting} gives"
        )),
        _ => {
            let found = quote(&yaml::write_flow(&fact.value));
            let named = quote(given.to_string().trim_matches('"'));
            Some(format!(
                "this operator has {found}, but {setting} is {named}"
            ))
        }
    }
}

/// What the user gives for a setting. An option at its default counts as not given.
fn given(key: Key, settings: &Settings) -> Option<Json> {
    let Key::Option(name) = key else {
        return json!(settings).get(key.to_string()).cloned();
    };
    let value = json!(settings.operator)[name].take();
    (value != json!(Operator::default())[name]).then_some(value)
}

fn value_of(fact: &Fact) -> Json {
    json!(fact.value)
}

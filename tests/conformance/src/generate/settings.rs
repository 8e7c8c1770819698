//! The JSON Schema of `rayward.yaml`.

use anyhow::{Result, ensure};
use rayward_core::Settings;
use rayward_core::settings::{Gate, Kubernetes, Limits, Operator, Release, Scheduler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::DRAFT;

/// Fails if the core's settings have a key that is not described here.
pub fn schema() -> Result<Value> {
    let settings = described::<Settings>(settings())?;
    let inherited = |own: Value| {
        let shared = keys(&settings).map(|key| {
            (
                key.clone(),
                json!({"$ref": format!("#/$defs/Settings/properties/{key}")}),
            )
        });
        object(
            shared
                .chain(own.as_object().cloned().into_iter().flatten())
                .collect(),
        )
    };
    let patterns = |description: &str| json!({"description": description, "type": "array", "items": {"type": "string"}});
    let cluster = json!({
        "description": "What the cluster holds already: files or directories, from this file.",
        "type": ["string", "array"],
        "items": {"type": "string"},
    });
    let mut overriding = inherited(json!({
        "cluster": cluster,
        "paths": patterns("The files that these settings are for."),
    }));
    overriding["required"] = json!(["paths"]);
    let file = inherited(json!({
        "cluster": cluster,
        "exclude": patterns("The files to leave out, as in a .gitignore."),
        "baseline": {"description": "The file of known findings, from this file.", "type": "string"},
        "failOn": {"description": "The least severity that fails `check`.", "enum": ["error", "warning"], "default": "error"},
        "prices": {"description": "The price list for `plan` and `diff`, from this file.", "type": "string"},
        "tools": {"description": "Whether helm and kustomize may run.", "type": "boolean", "default": true},
        "overrides": {"description": "Other settings for some files.", "type": "array", "items": {"$ref": "#/$defs/Override"}},
    }));
    Ok(json!({
        "$schema": DRAFT,
        "title": "rayward.yaml",
        "type": ["object", "null"],
        "additionalProperties": false,
        "properties": file["properties"],
        "$defs": {
            "Settings": object(settings.clone()),
            "Override": overriding,
            "Operator": object(operator()?),
            "Limits": object(described::<Limits>(limits())?),
        },
    }))
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn keys(properties: &Value) -> impl Iterator<Item = &String> {
    properties
        .as_object()
        .into_iter()
        .flat_map(|properties| properties.keys())
}

/// `properties`, if they are the fields of `T`, which serde lists when it meets an unknown one.
fn described<T: DeserializeOwned>(properties: Value) -> Result<Value> {
    let complaint = serde_json::from_value::<T>(json!({"?": 0}))
        .err()
        .map(|error| error.to_string())
        .unwrap_or_default();
    let fields: Vec<_> = complaint.split('`').skip(3).step_by(2).collect();
    ensure!(
        keys(&properties).eq(&fields),
        "describe the keys {fields:?}, in that order, in {}",
        file!()
    );
    Ok(properties)
}

fn settings() -> Value {
    // An unquoted `kuberay: 1.8` is a number.
    let releases = Release::ALL
        .iter()
        .flat_map(|release| [json!(release), json!(release.name().parse::<f64>().ok())]);
    let newest_minor = Release::NEWEST.name().trim_start_matches("1.");
    let tag = format!(r"^v?1\.[0-{newest_minor}](\.\d+)?([-+@].*)?$");
    let gates = Gate::ALL
        .iter()
        .map(|gate| (gate.name(), json!({"type": "boolean"})));
    let mut gates = object(gates.collect());
    gates["description"] = "The operator's gates that differ from the release's defaults.".into();
    json!({
        "kuberay": {
            "description": "The operator's version: a release, a patch such as 1.7.3, or an image tag.",
            "anyOf": [{"enum": releases.collect::<Value>()}, {"type": "string", "pattern": tag}, {"enum": [1.0, 1.1, 1.2]}],
        },
        "kubernetes": kubernetes(),
        "scheduler": {"description": "The operator's batch scheduler, if not inferred from labels.", "enum": Scheduler::ALL},
        "featureGates": gates,
        "operator": {"$ref": "#/$defs/Operator"},
        "namespace": {"description": "The namespace of resources that name none.", "type": "string"},
        "extendedResourceToleration": {
            "description": "Whether Pods tolerate the taints named after their accelerators.",
            "type": "boolean",
        },
        "vars": {
            "description": "The values of the variables that a tool such as envsubst fills in.",
            "type": "object",
            "propertyNames": {"pattern": "^[A-Za-z_][A-Za-z0-9_]*$"},
            "additionalProperties": {"type": ["string", "integer", "boolean"]},
        },
        "rules": {
            "description": "Another severity for a rule, by its name. `rayward explain` lists them.",
            "type": "object",
            "additionalProperties": {"enum": ["off", "info", "warning", "error"]},
        },
        "limits": {"$ref": "#/$defs/Limits"},
    })
}

fn kubernetes() -> Value {
    // An unquoted `kubernetes: 1.33` is a number.
    let plain = Kubernetes::ALL
        .iter()
        .flat_map(|version| [json!(version), json!(version.name().parse::<f64>().ok())]);
    let names: Vec<_> = Kubernetes::ALL
        .iter()
        .map(|version| version.name().replace('.', r"\."))
        .collect();
    let printed = format!("^v?({})([-+.].*)?$", names.join("|"));
    json!({
        "description": "The cluster's Kubernetes version, as kubectl prints it.",
        "anyOf": [{"enum": plain.collect::<Value>()}, {"type": "string", "pattern": printed}],
    })
}

/// Each option has the type of its default.
fn operator() -> Result<Value> {
    let defaults: serde_json::Map<_, _> = serde_json::from_value(json!(Operator::default()))?;
    let options = defaults.into_iter().map(|(name, default)| {
        let kind = match default {
            Value::Bool(_) => json!("boolean"),
            Value::Array(_) => json!("array"),
            Value::Object(_) => json!("object"),
            Value::Null => json!(["string", "null"]),
            _ => json!("string"),
        };
        (name, json!({"type": kind, "default": default}))
    });
    Ok(options.collect())
}

fn limits() -> Value {
    let ceiling = |what: &str| {
        let description = format!("The most {what}: a number, a quantity, or `unlimited`.");
        json!({"description": description, "type": ["number", "string"]})
    };
    let words = |description: &str| json!({"description": description, "type": "array", "items": {"type": "string"}});
    json!({
        "maxPods": ceiling("Pods of one cluster"),
        "maxCpus": ceiling("CPUs that its Pods request"),
        "maxMemory": ceiling("memory that its Pods request"),
        "maxGpus": ceiling("GPUs that its Pods request"),
        "maxTpus": ceiling("TPU chips that its Pods request"),
        "allowedQueues": words("The queues of which a cluster must name one."),
        "requireGangScheduling": {"description": "Whether a cluster must be scheduled as a gang.", "type": "boolean"},
        "requiredGroupLabels": words("The keys of the labels that every group's Pods must have."),
        "namespaces": {
            "description": "The limits that differ in a namespace, by its name.",
            "type": "object",
            "additionalProperties": {"$ref": "#/$defs/Limits"},
        },
    })
}

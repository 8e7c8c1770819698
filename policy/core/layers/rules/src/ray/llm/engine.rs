//! A model's `engine_kwargs`: keys that vLLM does not know, and those that Ray keeps for itself.

use rayward_base::finding::{Fix, quote, suggest};
use rayward_base::tree::Field;
use rayward_ray::schemas::{ENGINE_ARGUMENTS, FORMER_ENGINE_ARGUMENTS, LATEST, LLM_CONFIG};
use rayward_ray::serve::{Device, Model, Role};
use rayward_text::yaml;

use super::{Checker, UNKNOWN_ENGINE_ARGUMENT};
use crate::ray::document::is_name;

impl Checker<'_> {
    pub(super) fn check_engine(&mut self, model: Model<'_>) {
        let engine = model.config.engine();
        for (key, _) in engine.entries() {
            self.check_engine_key(*engine, key);
        }

        for (key, home) in [("model", "model_source"), ("served_model_name", "model_id")] {
            let field = engine.get(key);
            if field.is_set() && self.is_from(48) {
                let fault = format!("Ray sets the engine's `{key}` itself");
                self.refuse(field, &fault, &format!("use `model_loading_config.{home}`"))
                    .focus(yaml::key_within(field));
            }
        }

        // Only the builders that count replicas in groups of this size read it themselves.
        let ranks = engine.data_parallel();
        if model.role != Role::Whole && ranks.is_set() && ranks.number() < Some(1.0) {
            let fault = "`data_parallel_size` is not a number from 1";
            self.refuse(ranks, fault, "write one, without quotes");
        }

        let executor = engine.executor();
        let is_other = executor.is_set() && executor.text() != "ray";
        if is_other && model.device() != Device::Cpu && self.is_from(48) {
            let fault = "on accelerators, the executor can only be `ray`";
            let patch = self.document.replace(executor, "ray".into());
            self.refuse(executor, fault, "remove it")
                .fix(patch.map(|patch| Fix::guess("Write `ray`", [patch])));
        }

        let no_statistics = engine.get("disable_log_stats");
        let metrics = model.config.get("log_engine_metrics");
        // It is on by default from Ray 2.51.
        let has_metrics = metrics.is_true() || (metrics.is_absent() && self.is_from(51));
        // To Python, even `"false"` is true.
        let is_disabled = no_statistics.is_true() || !no_statistics.text().is_empty();
        if is_disabled && has_metrics && self.is_from(49) {
            let fault = "`log_engine_metrics` is on, and needs the statistics that this disables";
            self.refuse(
                no_statistics,
                fault,
                "remove it, or set `log_engine_metrics: false`",
            );
        }
    }

    fn check_engine_key(&mut self, engine: Field<'_>, key: &str) {
        let is_among = |names: &str| names.split(' ').any(|name| name == key);
        if !is_name(key) || key.starts_with('_') || is_among(ENGINE_ARGUMENTS) {
            return;
        }
        let mut meant = None;
        let help = if is_among(FORMER_ENGINE_ARGUMENTS) {
            if !self.is_from(LATEST) {
                return;
            }
            "the vLLM of this Ray no longer has it".to_owned()
        } else if LLM_CONFIG.entry(key).is_some() {
            "it belongs one level up".to_owned()
        } else if let Some(near) = nearest_argument(key) {
            meant = Some(near);
            format!("did you mean `{near}`?")
        } else if key.contains('-') {
            "write it with `_` in place of each dash".to_owned()
        } else {
            // Another release of vLLM may have it.
            return;
        };
        let field = engine.get(key);
        let message = format!(
            "vLLM has no argument {}, so the model does not start",
            quote(key)
        );
        self.document
            .add(self.report, &UNKNOWN_ENGINE_ARGUMENT, field, message)
            .focus(yaml::key_within(field))
            .help(help)
            .fix(meant.and_then(|meant| self.document.rename(engine, key, meant)));
    }
}

/// The argument that a key is a slip for. `enable_…` and `disable_…` are near, but opposites.
fn nearest_argument(key: &str) -> Option<&'static str> {
    let starts_with = |name: &str, word| name.trim_start_matches('-').starts_with(word);
    let are_opposites = |a, b| starts_with(a, "enable") && starts_with(b, "disable");
    suggest(key, ENGINE_ARGUMENTS.split(' '))
        .filter(|near| !are_opposites(key, *near) && !are_opposites(*near, key))
}

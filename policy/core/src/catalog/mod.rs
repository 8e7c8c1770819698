//! Every rule, by name.

#[cfg(feature = "authoring")]
pub mod example;
#[cfg(feature = "authoring")]
pub mod page;

use crate::finding::{Rule, quote, suggest};
use crate::{Settings, ignore, rules, schema, yaml};

/// Every rule.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    let all = yaml::rules().chain(ignore::RULES.iter().copied()).chain(schema::rules()).chain(rules::rules());
    #[cfg(feature = "authoring")]
    let all = all.chain(crate::launcher::rules());
    all
}

/// The rule with this name, or a message that suggests one.
pub fn find(name: &str) -> Result<&'static Rule, String> {
    all().find(|rule| rule.name == name).ok_or_else(|| match suggest(name, all().map(|rule| rule.name)) {
        Some(near) => format!("unknown rule {}; did you mean `{near}`?", quote(name)),
        None => format!("unknown rule {}; `rayward explain` lists them", quote(name)),
    })
}

/// Refuses settings that have the right shape but cannot be meant.
pub fn validate(settings: &Settings) -> Result<(), String> {
    if let Some(namespace) = &settings.namespace {
        crate::kube::syntax::dns_label(namespace)
            .map_err(|fault| format!("the namespace {} {fault}", quote(namespace)))?;
    }
    settings.limits.validate()?;
    settings.rules.keys().try_for_each(|name| find(name).map(drop))
}

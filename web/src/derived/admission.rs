//! What the admission policy would answer.

use rayward_core::admission::{Decision, PolicySettings, judge, refused_earlier};
use rayward_core::analysis::Item;
use rayward_core::standalone::Standalone;
use rayward_core::{Settings, analyze, diff};

use super::Checked;
use crate::session::Doc;

pub struct Admission {
    pub decision: Decision,
    /// Whether what runs has an object of the same kind, namespace and name.
    pub is_update: bool,
    /// Whether kubectl or the API server refuses the object first, so that no policy sees it.
    pub is_refused_earlier: bool,
}

pub fn admit(checked: &Checked, item: &Item) -> Admission {
    let versions = diff::versions(&checked.running().side(), &checked.manifest.side());
    let pair = versions
        .into_iter()
        .find(|(_, new)| std::ptr::eq(*new, item));
    let old = pair
        .map(|(old, _)| old)
        .filter(|old| old.workload.is_some());
    let settings = &checked.manifest.settings;
    let policy = PolicySettings::from(settings.clone());

    let has_cluster = checked.session.get(Doc::Cluster).is_some();
    let alone = |item: &Item, text: &Standalone| {
        if !has_cluster && !says_more_than_its_object(text) {
            return None;
        }
        as_the_policy_sees(item, settings)
    };
    let new_alone = alone(item, &checked.manifest);
    let old_alone = old.and_then(|old| alone(old, checked.running()));
    let new = new_alone.as_ref().unwrap_or(item);
    Admission {
        decision: judge(new, old_alone.as_ref().or(old), None, &policy),
        is_update: old.is_some(),
        is_refused_earlier: refused_earlier(item).is_some(),
    }
}

/// Whether the findings of a text may rest on what no policy is sent: neighbours, a chart, or an
/// ignore comment. If not, a second check is spared.
fn says_more_than_its_object(text: &Standalone) -> bool {
    let mut parts = text.parts.iter();
    text.has_made_parts()
        || text.written.text.contains("rayward:")
        || parts.any(|part| part.analysis.index.objects().len() > 1)
}

fn as_the_policy_sees(item: &Item, settings: &Settings) -> Option<Item> {
    let object = serde_json::to_value(&item.object).ok()?;
    analyze(&object, settings).items.pop()
}

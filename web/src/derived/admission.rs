//! What the admission policy would answer.

use std::cell::OnceCell;

use rayward_core::admission::{Decision, PolicySettings, judge, refused_earlier};
use rayward_core::analysis::Item;
use rayward_core::standalone::Standalone;
use rayward_core::{Settings, analyze, diff};

use super::Checked;

pub struct Admission {
    pub decision: Decision,
    /// Whether what runs has an object of the same kind, namespace and name.
    pub is_update: bool,
    /// Whether kubectl or the API server refuses the object first, so that no policy sees it.
    pub is_refused_earlier: bool,
}

/// For each object that runs, what [`as_the_policy_sees`] has made of it.
pub(super) type SeenAlone = Vec<OnceCell<Option<Item>>>;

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

    let new_alone = as_the_policy_sees(item, &checked.manifest, settings);
    let old_alone = old.and_then(|old| running_alone(checked, old));
    let new = new_alone.as_ref().unwrap_or(item);
    Admission {
        decision: judge(new, old_alone.or(old), None, &policy),
        is_update: old.is_some(),
        is_refused_earlier: refused_earlier(item).is_some(),
    }
}

/// An object that runs is checked alone only once, however the manifest is edited.
fn running_alone<'a>(checked: &'a Checked, old: &Item) -> Option<&'a Item> {
    let running = checked.running();
    let unseen = || running.items().map(|_| OnceCell::new()).collect();
    let seen = checked.running_alone.get_or_init(unseen);
    let index = running.items().position(|(_, it)| std::ptr::eq(it, old))?;
    let see = || as_the_policy_sees(old, running, &checked.manifest.settings);
    seen[index].get_or_init(see).as_ref()
}

/// An object of a text checked alone, if its findings may rest on what no policy is sent:
/// neighbours, a chart, or an ignore comment. Otherwise that second check is spared.
fn as_the_policy_sees(item: &Item, text: &Standalone, settings: &Settings) -> Option<Item> {
    let may_differ =
        text.has_made_parts() || text.has_neighbours() || text.written.text.contains("rayward:");
    if !may_differ {
        return None;
    }
    let object = serde_json::to_value(&item.object).ok()?;
    analyze(&object, settings).items.pop()
}

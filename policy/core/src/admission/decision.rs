//! Which findings deny a request, and which only warn.

use serde::Serialize;
use serde_json::Value as Json;

use super::edit::{self, Versions};
use super::lines::{DENIALS, Excuse, Line, WARNINGS};
use super::size::too_large;
use super::stored::StoredFaults;
use super::{AllowIgnore, PolicySettings, Request};
use crate::Settings;
use crate::analysis::Item;
use crate::finding::{Finding, Severity, Stage};
use crate::rules::limits;

/// The answer to a request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Decision {
    /// Why it is denied, one line per finding. Empty if it is admitted.
    pub denials: Vec<String>,
    /// What the user should know either way.
    pub warnings: Vec<String>,
}

impl Decision {
    /// Whether the request is admitted.
    pub fn accepted(&self) -> bool {
        self.denials.is_empty()
    }
}

/// Decides a request. Anything but a write to a Ray resource is admitted.
pub fn decide(request: Request, settings: &PolicySettings) -> Decision {
    let Some(write) = request.into_write() else {
        return Decision::default();
    };
    let user = write.user.as_deref();
    if let Some(finding) = too_large(&write.object) {
        let mut verdicts = Verdicts::new(user, settings);
        let is_stored = too_large(&write.old_object).is_some();
        verdicts.add(&finding, is_stored);
        return verdicts.into_decision(None, Vec::new());
    }
    let namespace = write
        .namespace
        .or_else(|| settings.shared.namespace.clone());
    let shared = Settings {
        namespace,
        ..settings.shared.clone()
    };
    let Some(new) = analyze(&write.object, &shared) else {
        return Decision::default();
    };
    // The old object can only excuse an error or show an edit, so most updates need no look at it.
    let has_errors = enforced_findings(&new, settings.allow_ignore)
        .any(|finding| finding.severity == Severity::Error);
    let needs_old = has_errors || edit::is_edit(&write.old_object, &write.object);
    let old = if needs_old && too_large(&write.old_object).is_none() {
        analyze(&write.old_object, &shared)
    } else {
        None
    };
    let versions = old.as_ref().map(|old| Versions {
        old_object: &write.old_object,
        new_object: &write.object,
        old,
        new: &new,
    });
    weigh(&new, versions.as_ref(), user, settings)
}

/// Analyzes an object. The API server has accepted it already, so a value that rayward cannot read
/// must not slip past a limit: it is a finding too.
fn analyze(object: &Json, settings: &Settings) -> Option<Item> {
    let mut item = crate::analysis::analyze_alone(object, settings)
        .items
        .pop()?;
    item.findings
        .extend(limits::unreadable(item.workload.as_ref(), settings));
    Some(item)
}

/// Decides on an analysed object that `user` writes, in place of `old` if there is one.
pub fn judge(
    new: &Item,
    old: Option<&Item>,
    user: Option<&str>,
    settings: &PolicySettings,
) -> Decision {
    let Some(old) = old else {
        return weigh(new, None, user, settings);
    };
    let as_sent = |item: &Item| serde_json::to_value(&item.object).unwrap_or_default();
    let versions = Versions {
        old_object: &as_sent(old),
        new_object: &as_sent(new),
        old,
        new,
    };
    weigh(new, Some(&versions), user, settings)
}

/// The same, given both `versions` of an update.
fn weigh(
    new: &Item,
    versions: Option<&Versions<'_>>,
    user: Option<&str>,
    settings: &PolicySettings,
) -> Decision {
    let stored = versions.map(|versions| StoredFaults::new(versions.old));
    let mut verdicts = Verdicts::new(user, settings);
    for finding in enforced_findings(new, settings.allow_ignore) {
        if is_left_to_api_server(finding) {
            continue;
        }
        let is_stored = stored
            .as_ref()
            .is_some_and(|stored| stored.had(finding, new));
        verdicts.add(finding, is_stored);
    }
    // An edit that is denied does nothing.
    let edits = match versions {
        Some(versions) if verdicts.denials.is_empty() => edit::warnings(versions),
        _ => Vec::new(),
    };
    verdicts.into_decision(mismatch(new, settings), edits)
}

/// The findings of one request, sorted by what comes of them.
struct Verdicts<'a> {
    /// Why no error of this request denies it, if none does.
    general_excuse: Option<Excuse>,
    denials: Vec<Line<'a>>,
    excused: Vec<Line<'a>>,
    warnings: Vec<Line<'a>>,
}

impl<'a> Verdicts<'a> {
    fn new(user: Option<&str>, settings: &PolicySettings) -> Self {
        let is_exempt = settings
            .exempt_users
            .iter()
            .any(|exempt| Some(exempt.as_str()) == user);
        let general_excuse = if is_exempt {
            Some(Excuse::ExemptUser)
        } else if settings.warn_only {
            Some(Excuse::WarnOnly)
        } else {
            None
        };
        Self {
            general_excuse,
            denials: Vec::new(),
            excused: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// `is_stored` says whether the object in the cluster has this fault already.
    fn add(&mut self, finding: &'a Finding, is_stored: bool) {
        let excuse = if is_stored {
            Some(Excuse::AlreadyStored)
        } else {
            self.general_excuse
        };
        match (finding.severity, excuse) {
            (Severity::Info, _) => {}
            (Severity::Warning, _) => self.warnings.push(Line::Plain(finding)),
            (Severity::Error, Some(excuse)) => self.excused.push(Line::Excused(finding, excuse)),
            (Severity::Error, None) => self.denials.push(Line::Plain(finding)),
        }
    }

    /// Only so many warnings fit, so the gravest come first: `notice`, the excused errors, and
    /// then what the edit does.
    fn into_decision(self, notice: Option<Line<'a>>, edits: Vec<Line<'a>>) -> Decision {
        let warnings: Vec<_> = notice
            .into_iter()
            .chain(self.excused)
            .chain(edits)
            .chain(self.warnings)
            .collect();
        Decision {
            denials: DENIALS.fit(&self.denials),
            warnings: WARNINGS.fit(&warnings),
        }
    }
}

/// The object's findings, with those that it tried to silence and may not.
fn enforced_findings(item: &Item, allowed: AllowIgnore) -> impl Iterator<Item = &Finding> {
    let overruled = item
        .silenced
        .iter()
        .filter(move |finding| !may_silence(finding, allowed));
    item.findings.iter().chain(overruled)
}

fn may_silence(finding: &Finding, allowed: AllowIgnore) -> bool {
    if limits::is_guard_rail(finding.rule) {
        return false;
    }
    match allowed {
        AllowIgnore::Nothing => false,
        AllowIgnore::Warnings => finding.severity != Severity::Error,
        AllowIgnore::Errors => true,
    }
}

/// Whether the real API server, which runs before any policy, has had its say on this already.
fn is_left_to_api_server(finding: &Finding) -> bool {
    finding.rule.stage <= Stage::ApiServer && !limits::is_guard_rail(finding.rule)
}

/// The first fault for which kubectl or the API server would refuse the object before any policy
/// saw it.
pub fn refused_earlier(item: &Item) -> Option<&Finding> {
    // A setting may raise a warning to an error, but the API server does not know of that.
    let refuses =
        |finding: &&Finding| finding.severity.min(finding.rule.severity) == Severity::Error;
    item.findings
        .iter()
        .filter(refuses)
        .find(|finding| is_left_to_api_server(finding))
}

/// The one warning for everything that the API server took and we would have refused.
fn mismatch<'a>(item: &'a Item, settings: &PolicySettings) -> Option<Line<'a>> {
    Some(Line::Mismatch(
        refused_earlier(item)?,
        settings.shared.release(),
    ))
}

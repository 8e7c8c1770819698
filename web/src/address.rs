//! What the fragment of the page's address can ask for. A fragment never reaches a server.

use rayward_core::catalog;
use rayward_core::finding::{Manual, Scope, quote};
use rayward_core::sources::{chart, kustomization};

use crate::derived::Checked;
use crate::gallery::{self, Example};
use crate::session::{Doc, Session, link};
use crate::state::Tab;

/// A session to look at. It becomes a draft with the first edit.
#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    pub session: Session,
    pub title: String,
    /// What to notice.
    pub note: String,
    /// The fragment that opens it.
    pub fragment: String,
    /// The tab to open on, unless the session tells.
    pub tab: Option<Tab>,
}

impl Visit {
    pub fn example(example: &Example) -> Self {
        let fragment = format!("example={}", example.id);
        Self {
            session: example.session(),
            title: example.title.into(),
            note: example.note.into(),
            fragment,
            tab: example.tab(),
        }
    }

    /// The faulty example of a rule.
    pub fn rule(name: &str) -> Result<Self, String> {
        let rule = catalog::find(name).map_err(|fault| format!("This link names an {fault}"))?;
        let session = example_of(&rule.manual);
        let mut note = catalog::page::summary(rule);
        if !Checked::new(session.clone().into(), None).reports(name) {
            note += &format!(" Only the CLI reports this example: see `rayward explain {name}`.");
        }
        Ok(Self {
            session,
            title: name.into(),
            note,
            fragment: format!("rule={name}"),
            tab: None,
        })
    }

    /// What a fragment opens, or why it opens nothing. `None` if it asks for nothing.
    pub fn read(fragment: &str) -> Option<Result<Self, String>> {
        let shared = |session| Self {
            session,
            title: "Shared link".into(),
            note: "An edit makes it a new draft. Your others stay.".into(),
            fragment: fragment.into(),
            tab: None,
        };
        Some(match fragment.split_once('=')? {
            ("share", payload) => link::read(payload)
                .map(shared)
                .map_err(|fault| format!("This link {}.", fault.predicate())),
            ("example", id) => gallery::find(id)
                .map(Self::example)
                .ok_or_else(|| format!("There is no example {}.", quote(id))),
            ("rule", name) => Self::rule(name),
            _ => return None,
        })
    }
}

fn example_of(manual: &Manual) -> Session {
    let text = catalog::example::file(manual, manual.bad);
    let session = Session::default().configured(catalog::example::settings(manual), None);
    // A side input needs something to plan.
    let planned = |doc| {
        let manifest = catalog::example::planned_manifest();
        session.with(Doc::Manifest, &manifest).with(doc, &text)
    };
    match manual.scope {
        Scope::Nodes | Scope::Pods | Scope::Dump => planned(Doc::Cluster),
        Scope::Queues => planned(Doc::Queues),
        Scope::Demands => planned(Doc::Demands),
        Scope::Prices => session.with(Doc::Manifest, &catalog::example::planned_manifest()),
        Scope::Kustomization => {
            session.with_file(Doc::Manifest, kustomization::FILE_NAMES[0], &text)
        }
        Scope::Values => {
            let version = catalog::example::chart_version(&text).map(str::to_owned);
            // A few lines of values may be too few to be known for such.
            let version = version.unwrap_or_else(|| chart::Version::NEWEST.to_string());
            let session = session.with(Doc::Manifest, &text);
            session.with_chart_version(Doc::Manifest, Some(version))
        }
        _ => session.with(Doc::Manifest, &text),
    }
}

/// The fragment of a share link, unless the session is too large for one.
pub fn share(session: &Session) -> Option<String> {
    link::write(session).map(|payload| format!("share={payload}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_of_each_rule_shows_its_finding() {
        let is_shown = |manual, name| Checked::new(example_of(manual).into(), None).reports(name);
        let unseen = catalog::all().filter(|rule| !is_shown(&rule.manual, rule.name));
        // The Cluster document takes any kind among the Pods, and there is no document for prices.
        assert_eq!(
            Vec::from_iter(unseen.map(|rule| rule.name)),
            ["invalid-pods", "invalid-prices"]
        );
    }
}

//! The JSON that drafts and share links hold. Every version that was ever written has to stay
//! readable.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rayward_core::Settings;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Details, Doc, Session};

/// Version 2 adds `settingsText` and `draft`. Version 3 adds `details`, `name` and `releaseName`,
/// and has one document `cluster` in place of the [`FORMER_DOCUMENTS`].
const VERSION: u64 = 3;

/// The documents of versions 1 and 2 that are now parts of `cluster`, in this order.
pub const FORMER_DOCUMENTS: [&str; 2] = ["nodes", "pods"];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u64,
    documents: BTreeMap<Doc, Rc<str>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    details: BTreeMap<Doc, Details>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    release_name: Option<String>,
    #[serde(default)]
    settings: Settings,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings_text: Option<Rc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    draft: Option<DraftInfo>,
}

/// What a draft's record holds and a link does not.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DraftInfo {
    /// A random number that names this write.
    pub stamp: u32,
    /// The stamp of the record that the writing tab had loaded, or 0.
    pub based_on: u32,
    /// The documents whose texts are in IndexedDB.
    pub apart: BTreeSet<Doc>,
    /// When it was written, in milliseconds since 1970. Version 2 does not say.
    pub edited: Option<u64>,
}

/// Why a stored session cannot be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Damaged,
    Newer,
    TooLarge,
}

impl Unreadable {
    /// The end of a sentence about the link or draft.
    pub fn predicate(self) -> &'static str {
        match self {
            Self::Damaged => "is damaged or cut short",
            Self::Newer => "was made by a newer rayward",
            Self::TooLarge => "is too large",
        }
    }
}

/// The key of a document under `documents`.
pub fn key(doc: Doc) -> String {
    serde_json::json!(doc)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

pub fn write(session: &Session) -> String {
    to_json(session, None)
}

pub fn write_draft(session: &Session, info: DraftInfo) -> String {
    to_json(session, Some(info))
}

fn to_json(session: &Session, draft: Option<DraftInfo>) -> String {
    let Session {
        documents,
        details,
        name,
        release_name,
        settings,
        settings_text,
    } = session.clone();
    let stored = Stored {
        version: VERSION,
        documents,
        details,
        name,
        release_name,
        settings,
        settings_text,
        draft,
    };
    serde_json::to_string(&stored).expect("every key is a string")
}

pub fn read(json: &str) -> Result<Session, Unreadable> {
    read_draft(json, &[]).map(|(session, _)| session)
}

/// Those of the [`FORMER_DOCUMENTS`] that a draft has in IndexedDB.
pub fn former_documents_apart(json: &str) -> Vec<&'static str> {
    let stored: Json = serde_json::from_str(json).unwrap_or_default();
    let apart = stored["draft"]["apart"].as_array();
    let is_apart = |key: &&str| apart.is_some_and(|apart| apart.iter().any(|it| it == key));
    FORMER_DOCUMENTS.into_iter().filter(is_apart).collect()
}

/// `former_texts` are the texts of the draft's [`former_documents_apart`], by their keys.
pub fn read_draft(
    json: &str,
    former_texts: &[(&str, String)],
) -> Result<(Session, DraftInfo), Unreadable> {
    #[derive(Deserialize)]
    struct Head {
        version: u64,
    }
    // A newer format may have any shape, so its version is read first and alone.
    let head: Head = serde_json::from_str(json).map_err(|_| Unreadable::Damaged)?;
    match head.version {
        0 => return Err(Unreadable::Damaged),
        1..=VERSION => {}
        _ => return Err(Unreadable::Newer),
    }
    let mut stored: Json = serde_json::from_str(json).map_err(|_| Unreadable::Damaged)?;
    if head.version < 3 {
        join_former_documents(&mut stored, former_texts).ok_or(Unreadable::Damaged)?;
    }
    let stored: Stored = serde_json::from_value(stored).map_err(|_| Unreadable::Damaged)?;
    let session = Session {
        details: stored.details,
        name: stored.name,
        release_name: stored.release_name,
        settings_text: stored.settings_text,
        ..Session::new(stored.documents, stored.settings)
    };
    Ok((session, stored.draft.unwrap_or_default()))
}

/// Brings versions 1 and 2 up to 3. `None` if the JSON is not of their shape.
fn join_former_documents(stored: &mut Json, texts_apart: &[(&str, String)]) -> Option<()> {
    let documents = stored.get_mut("documents")?.as_object_mut()?;
    for (key, text) in texts_apart {
        documents.insert((*key).to_owned(), text.as_str().into());
    }
    let mut cluster = String::new();
    for text in FORMER_DOCUMENTS
        .map(|key| documents.remove(key))
        .iter()
        .flatten()
    {
        if !cluster.is_empty() {
            cluster += if cluster.ends_with('\n') {
                "---\n"
            } else {
                "\n---\n"
            };
        }
        cluster += text.as_str()?;
    }
    documents.insert(key(Doc::Cluster), cluster.into());
    if let Some(Json::Array(apart)) = stored.pointer_mut("/draft/apart") {
        apart.retain(|key| !FORMER_DOCUMENTS.iter().any(|former| key == former));
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use rayward_core::settings::{Gate, Release, Scheduler};

    use super::*;

    #[test]
    fn reads_the_frozen_draft_of_version_1() {
        let session = read(include_str!(
            "../../../tests/e2e/editor/samples/draft-v1.json"
        ))
        .unwrap();
        assert_eq!(session.title(), "frozen-draft");
        assert!(Doc::ALL.iter().all(|doc| session.get(*doc).is_some()));
        assert_eq!(session.text(Doc::Cluster), "# nodes\n---\n# pods\n");
        assert_eq!(session.settings.kuberay, Some(Release::V1_7.into()));
        assert_eq!(session.settings.scheduler, Some(Scheduler::YuniKorn));
        assert_eq!(
            session.settings.feature_gates,
            Some([(Gate::CronJob, true)].into())
        );
        assert_eq!(read(&write(&session)), Ok(session));
    }

    #[test]
    fn joins_nodes_from_indexed_db_with_pods_from_the_record() {
        let json = r#"{"version": 2, "documents": {"nodes": "earlier", "pods": "pods"},
            "draft": {"stamp": 1, "basedOn": 0, "apart": ["nodes", "queues"]}}"#;
        assert_eq!(former_documents_apart(json), ["nodes"]);
        let (session, info) = read_draft(json, &[("nodes", "nodes".into())]).unwrap();
        assert_eq!(session.text(Doc::Cluster), "nodes\n---\npods");
        assert_eq!(info.apart, [Doc::Queues].into());
    }

    #[test]
    fn tells_a_newer_format_from_a_damaged_one() {
        assert_eq!(
            read(r#"{"version": 4, "files": []}"#),
            Err(Unreadable::Newer)
        );
        for json in [
            "",
            "[]",
            r#"{"version": 0}"#,
            r#"{"version": 1, "documents": 3}"#,
        ] {
            assert_eq!(read(json), Err(Unreadable::Damaged), "{json}");
        }
    }
}

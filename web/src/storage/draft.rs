//! One draft, and what this tab knows of its copy in storage.
//!
//! The draft's record is in local storage, which is written at once but holds only about 5 MB. So a
//! large document is kept apart from the record, in IndexedDB, which holds far more but answers
//! later.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{DraftId, draft_key, get, set};
use crate::host;
use crate::session::format::{self, DraftInfo, Unreadable};
use crate::session::{Doc, Session};

/// A longer document is always kept apart.
const MOST_BYTES_IN_RECORD: usize = 256 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Draft {
    pub session: Rc<Session>,
    /// The documents whose latest text was not found when the draft was loaded.
    pub missing: Vec<Doc>,
    /// When it was last written, in milliseconds since 1970, if that is known.
    pub edited: Option<u64>,
    /// Whether IndexedDB has texts of it under keys that are no longer written.
    has_former_texts: bool,
    /// The record as this tab last read or wrote it.
    record: Option<Rc<Record>>,
    /// The session that the record stands for.
    recorded: Option<Rc<Session>>,
    /// The stamp of the record that this tab loaded.
    loaded_stamp: u32,
    apart: BTreeMap<Doc, TextApart>,
}

#[derive(Debug, PartialEq, Eq)]
struct Record {
    json: String,
    /// The texts that are in the JSON itself.
    session: Session,
    stamp: u32,
}

/// A document in IndexedDB.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct TextApart {
    /// The text that was last sent there.
    sent: Rc<str>,
    unanswered_writes: u32,
    last_write_refused: bool,
    /// Whether this text or an earlier one has arrived.
    has_arrived: bool,
}

/// How much of a draft is in storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Saved,
    Saving,
    /// All but this document.
    Without(Doc),
    Refused,
}

/// What other tabs have done to a draft since this one read or wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elsewhere {
    Untouched,
    /// Edited, with all of this tab's writes in view.
    Continued,
    /// Written over a write of this tab that they had not seen.
    Overwritten,
    Deleted,
}

impl Draft {
    /// A draft that is not in storage yet.
    pub fn new(session: Rc<Session>) -> Self {
        Self {
            session,
            ..Self::default()
        }
    }

    pub(super) async fn load(id: DraftId, json: String) -> Result<Self, Unreadable> {
        let mut draft = Self::default();
        let mut former_texts = Vec::new();
        for key in format::former_documents_apart(&json) {
            draft.has_former_texts = true;
            match host::load_text(&former_text_key(id, key)).await.as_string() {
                Some(text) => former_texts.push((key, text)),
                None => draft.missing.push(Doc::Cluster),
            }
        }
        let (in_record, info) = format::read_draft(&json, &former_texts)?;
        draft.loaded_stamp = info.stamp;
        draft.edited = info.edited;
        let mut session = in_record.clone();
        for doc in info.apart {
            let Some(text) = host::load_text(&text_key(id, doc)).await.as_string() else {
                draft.missing.push(doc);
                continue;
            };
            session = session.with(doc, &text);
            let arrived = TextApart {
                sent: session.shared(doc),
                has_arrived: true,
                ..TextApart::default()
            };
            draft.apart.insert(doc, arrived);
        }
        draft.session = Rc::new(session);
        draft.recorded = Some(draft.session.clone());
        draft.record = Some(Rc::new(Record {
            json,
            session: in_record,
            stamp: info.stamp,
        }));
        Ok(draft)
    }

    /// Whether a new record would lose the way to a text in IndexedDB. Edits then go into a copy.
    pub fn is_read_only(&self) -> bool {
        self.has_former_texts || !self.missing.is_empty()
    }

    pub fn needs_saving(&self) -> bool {
        self.recorded.as_ref() != Some(&self.session)
    }

    /// Whether this tab has written the draft since it loaded it.
    pub fn was_written_here(&self) -> bool {
        self.record
            .as_ref()
            .is_some_and(|record| record.stamp != self.loaded_stamp)
    }

    pub fn progress(&self) -> Progress {
        if self.apart.values().any(|text| text.unanswered_writes > 0) {
            return Progress::Saving;
        }
        if self.needs_saving() {
            return Progress::Refused;
        }
        let refused = self.apart.iter().find(|(_, text)| text.last_write_refused);
        refused.map_or(Progress::Saved, |(doc, _)| Progress::Without(*doc))
    }

    pub fn elsewhere(&self, id: DraftId) -> Elsewhere {
        let stored = get(&draft_key(id));
        if stored.as_ref() == self.record.as_ref().map(|record| &record.json) {
            return Elsewhere::Untouched;
        }
        let Some(stored) = stored else {
            return Elsewhere::Deleted;
        };
        // Tabs learn of each other's writes a moment late, so two can both find the record
        // untouched, and write it.
        let their_base = format::read_draft(&stored, &[])
            .ok()
            .map(|(_, info)| info.based_on);
        let our_stamp = self.record.as_ref().map(|record| record.stamp);
        if self.was_written_here() && their_base != our_stamp {
            return Elsewhere::Overwritten;
        }
        Elsewhere::Continued
    }

    /// Writes as much as storage takes. The caller has made sure that the draft is
    /// [`Elsewhere::Untouched`].
    pub fn save(&mut self, id: DraftId) {
        let mut apart = self.documents_above(MOST_BYTES_IN_RECORD);
        if !self.write_record(id, &apart) {
            // Local storage is nearly full. A record without texts may still fit.
            apart = self.documents_above(0);
            self.write_record(id, &apart);
        }
        // Without a record, nothing would lead to the texts.
        if self.record.is_some() {
            for doc in apart {
                self.send_text(id, doc);
            }
        }
    }

    /// Takes note of IndexedDB's answer to a write.
    pub fn text_stored(&mut self, doc: Doc, stored: bool) {
        if let Some(text) = self.apart.get_mut(&doc) {
            text.unanswered_writes = text.unanswered_writes.saturating_sub(1);
            text.last_write_refused = !stored;
            text.has_arrived |= stored;
        }
    }

    fn documents_above(&self, bytes: usize) -> BTreeSet<Doc> {
        Doc::ALL
            .into_iter()
            .filter(|doc| self.session.text(*doc).len() > bytes)
            .collect()
    }

    /// Whether local storage took it.
    fn write_record(&mut self, id: DraftId, apart: &BTreeSet<Doc>) -> bool {
        let mut session = (*self.session).clone();
        for doc in apart {
            // A document on its way out of the record leaves its earlier text there, in case it
            // never arrives.
            let has_arrived = self.apart.get(doc).is_some_and(|text| text.has_arrived);
            let earlier = match &self.record {
                Some(record) if !has_arrived => record.session.text(*doc),
                _ => "",
            };
            session = session.with(*doc, earlier);
        }
        let stamp = (js_sys::Math::random() * f64::from(u32::MAX)).ceil() as u32;
        let edited = Some(js_sys::Date::now() as u64);
        let info = DraftInfo {
            stamp,
            edited,
            based_on: self.loaded_stamp,
            apart: apart.clone(),
        };
        let json = format::write_draft(&session, info);
        if !set(&draft_key(id), &json) {
            return false;
        }
        self.record = Some(Rc::new(Record {
            json,
            session,
            stamp,
        }));
        self.recorded = Some(self.session.clone());
        self.edited = edited;
        for (doc, _) in self.apart.extract_if(.., |doc, _| !apart.contains(doc)) {
            host::delete_text(&text_key(id, doc));
        }
        true
    }

    fn send_text(&mut self, id: DraftId, doc: Doc) {
        let text = self.session.shared(doc);
        let record_is_current = !self.needs_saving();
        let apart = self.apart.entry(doc).or_default();
        // A refused record is tried again after every answer. To send a refused text with it would
        // never end.
        let tries_again = apart.last_write_refused && record_is_current;
        if apart.sent != text || tries_again {
            host::store_text(&text_key(id, doc), &text);
            apart.sent = text;
            apart.unanswered_writes += 1;
        }
    }
}

/// The key of a document in IndexedDB. It is part of the stored format.
fn text_key(id: DraftId, doc: Doc) -> String {
    format!("{id}/{}", doc.file_name())
}

fn former_text_key(id: DraftId, document: &str) -> String {
    format!("{id}/{document}.yaml")
}

pub fn parse_text_key(key: &str) -> Option<(DraftId, Doc)> {
    let (id, name) = key.split_once('/')?;
    let doc = Doc::ALL.into_iter().find(|doc| doc.file_name() == name)?;
    Some((id.parse().ok()?, doc))
}

pub(super) fn delete_texts(id: DraftId) {
    for doc in Doc::ALL {
        host::delete_text(&text_key(id, doc));
    }
    for document in format::FORMER_DOCUMENTS {
        host::delete_text(&former_text_key(id, document));
    }
}

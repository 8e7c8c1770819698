//! Keeps the drafts in storage, which other tabs write too. This is the only part of the state that
//! uses the browser.
//!
//! A tab never writes over a record that it has not seen. Where two tabs disagree, each text gets a
//! draft of its own.

use std::rc::Rc;

use yew::Reducible;

use super::{Action, Notice, State};
use crate::host;
use crate::session::{Doc, Session, format};
use crate::storage::{self, Draft, DraftId, Elsewhere, Progress};

/// Saving is part of each action. An effect would run later, and not at all if the tab closed in
/// between.
impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut next = (*self).clone();
        next.next_draft = next.next_draft.max(js_sys::Date::now() as DraftId);
        match action {
            Action::StorageChanged => {
                next.give_up_taken_among(|id, draft| {
                    self.draft == Some(id) || draft.was_written_here()
                });
            }
            Action::RenameDraft(id, _) => next.give_up_taken_among(|other, _| other == id),
            Action::Refresh(_) => next.give_up_taken_among(|_, _| true),
            Action::DeleteDraft(id) => storage::delete_draft(id),
            _ => {}
        }
        next.apply(action);
        next.keep(&self);
        Rc::new(next)
    }
}

impl State {
    /// Hands what has changed since `before` to storage, and to the host, which outlives a trap.
    pub fn keep(&mut self, before: &Self) {
        // A draft that moves to another id needs saving there, and that id may be taken too.
        while self
            .unsaved_ids()
            .into_iter()
            .any(|id| self.give_up_if_taken(id))
        {}
        for id in self.unsaved_ids() {
            if let Some(draft) = Rc::make_mut(&mut self.drafts).get_mut(&id) {
                draft.save(id);
            }
        }
        if self.session != before.session || self.draft != before.draft {
            remember(&self.session, &before.session);
            if let Some(id) = self.draft {
                storage::save_last_draft(id);
            }
        }
        let has_unsaved = self
            .drafts
            .values()
            .any(|draft| draft.progress() != Progress::Saved);
        host::ask_before_leaving(has_unsaved);
        self.report_refusal();
    }

    fn unsaved_ids(&self) -> Vec<DraftId> {
        self.drafts
            .iter()
            .filter(|(_, draft)| draft.needs_saving())
            .map(|(id, _)| *id)
            .collect()
    }

    fn give_up_taken_among(&mut self, matters: impl Fn(DraftId, &Draft) -> bool) {
        for (id, draft) in self.drafts.clone().iter() {
            if matters(*id, draft) {
                self.give_up_if_taken(*id);
            }
        }
    }

    /// Gives up an id that another tab has written or deleted, and returns whether it did.
    /// Text that only this tab has moves to a new draft.
    fn give_up_if_taken(&mut self, id: DraftId) -> bool {
        let Some(draft) = self.drafts.get(&id).cloned() else {
            return false;
        };
        let is_open = self.draft == Some(id);
        let elsewhere = draft.elsewhere(id);
        let only_here = match elsewhere {
            Elsewhere::Untouched => return false,
            Elsewhere::Overwritten => true,
            Elsewhere::Deleted if is_open => true,
            Elsewhere::Deleted | Elsewhere::Continued => draft.progress() != Progress::Saved,
        };
        Rc::make_mut(&mut self.drafts).remove(&id);
        let copy = if only_here {
            Some(self.add_draft(draft.session))
        } else {
            None
        };
        if !is_open {
            return true;
        }
        self.draft = copy;
        if copy.is_none() {
            self.newer_draft = Some(id);
        } else if elsewhere != Elsewhere::Deleted {
            let text = "Another tab changed this draft, so your text went into a copy. Both are \
                        under Examples.";
            self.notice = Some(Notice::good(text));
        }
        true
    }

    /// Says once that storage refuses, until all is saved again.
    fn report_refusal(&mut self) {
        let progress: Vec<_> = self.drafts.values().map(Draft::progress).collect();
        if progress.iter().all(|progress| *progress == Progress::Saved) {
            self.refusal_reported = false;
        }
        let refused = progress.iter().find_map(|progress| match progress {
            Progress::Refused => Some("your draft".to_owned()),
            Progress::Without(doc) => Some(format!("the document {}", doc.title())),
            Progress::Saved | Progress::Saving => None,
        });
        if let Some(refused) = refused
            && !self.refusal_reported
        {
            self.refusal_reported = true;
            self.notice = Some(Notice::bad(format!(
                "The browser refuses to store {refused}. It lasts while this page is open: \
                 download it, or delete other drafts."
            )));
        }
    }
}

/// Brings the host's copy of the session up to date.
fn remember(session: &Session, before: &Session) {
    host::remember(&format::write(&session.without_documents()));
    for doc in Doc::ALL {
        if session.shared(doc) != before.shared(doc) {
            host::remember_text(&format::key(doc), session.text(doc));
        }
    }
}

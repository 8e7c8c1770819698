//! All that the page remembers, and the one reducer that changes it. Findings and pods are derived,
//! never stored.

mod keeping;
#[cfg(test)]
mod tests;
mod view;

use std::collections::BTreeMap;
use std::rc::Rc;

use rayward_core::Settings;
use rayward_core::plan::At;
use rayward_core::tree::Span;
pub use view::{Dialog, Notice, Pane, Reveal, Shown, Tab};
use yew::UseReducerDispatcher;

use crate::address::Visit;
use crate::derived::{Choice, Trace};
use crate::gallery::{self, EXAMPLES};
use crate::session::{Details, Doc, Session};
use crate::storage::{Draft, DraftId, StoredDrafts};

pub type Dispatch = UseReducerDispatcher<State>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub session: Rc<Session>,
    /// The example or link that the session still is.
    pub visit: Option<Rc<Visit>>,
    /// The draft that the session is kept as.
    pub draft: Option<DraftId>,
    /// The draft that the session was kept as, until another tab went on with it.
    pub newer_draft: Option<DraftId>,
    /// Every draft, also those that storage refused.
    pub drafts: Rc<BTreeMap<DraftId, Draft>>,
    next_draft: DraftId,
    /// Whether the user has been told that storage refuses.
    refusal_reported: bool,
    /// Counts the sessions that were opened. Undo does not reach across two.
    pub epoch: u32,
    /// Counts the changes to a text that the code editor has to be told of.
    pub revision: u32,
    /// Whether checking is off, after a trap.
    pub paused: bool,
    pub pane: Pane,
    pub tab: Tab,
    pub choice: Choice,
    /// The size at which the Plan tab plans.
    pub at: At,
    /// The manifest's line that has the cursor, from 1, or 0 before it has had one.
    pub line: usize,
    pub reveal: Option<Reveal>,
    /// The value that was last clicked.
    pub trace: Option<Trace>,
    pub notice: Option<Notice>,
    pub dialog: Option<Dialog>,
}

pub enum Action {
    /// What the code editor showed has been edited into this text.
    Typed(Shown, String),
    /// Puts a ready-made text into a document, as one step to undo. The user's own text stays in
    /// the old draft.
    Replace(Doc, String),
    /// Puts a text that was worked out from `from` into the manifest and says `done`, unless that
    /// is out of date.
    Rewrite {
        from: Rc<Session>,
        text: String,
        done: Option<Notice>,
        /// The group that the new text adds, which is then the chosen one.
        added: Option<Choice>,
    },
    /// A file for a document. It starts a new draft, so that the old one stays.
    Import {
        doc: Doc,
        name: String,
        content: String,
    },
    /// Takes the manifest, as it is now, for what runs.
    MarkRunning,
    ChooseChartVersion(Doc, Option<String>),
    NameRelease(String),
    /// The form has changed the settings.
    Configure(Box<Settings>),
    /// The settings box holds this text now, which means these settings unless it has a fault.
    TypedSettings(String, Option<Box<Settings>>),
    ResetSettings,
    Visit(Box<Visit>),
    /// What a link opens, or why it opens nothing. `None` if it asks for nothing.
    Follow(Option<Box<Result<Visit, String>>>),
    StartEmpty,
    OpenDraft(DraftId),
    DeleteDraft(DraftId),
    /// Without a name, the draft goes by that of its resource again.
    RenameDraft(DraftId, Option<String>),
    /// Another tab may have changed a draft.
    StorageChanged,
    /// The drafts that storage holds now.
    Refresh(BTreeMap<DraftId, Draft>),
    /// Whether IndexedDB took a document of a draft.
    TextStored(DraftId, Doc, bool),
    Resume,
    ShowPane(Pane),
    ShowTab(Tab),
    PlanAt(At),
    ShowDialog(Option<Dialog>),
    Choose(Choice),
    /// The cursor is on a line, and perhaps in another object or group.
    Moved(usize, Option<Choice>),
    /// Selects bytes of a document and goes there.
    Select(Doc, Span),
    /// Selects the source of a rendered value, or says why it is there.
    Trace(Option<Trace>),
    Notify(Option<Notice>),
}

impl State {
    /// The draft that was last worked on, or else the first example. New drafts are numbered from
    /// `now`.
    pub fn new(stored: StoredDrafts, now: DraftId) -> Self {
        let StoredDrafts {
            drafts,
            last,
            fault,
        } = stored;
        let newest = drafts.keys().next_back().copied();
        let last = last.filter(|id| drafts.contains_key(id)).or(newest);
        let mut state = Self {
            drafts: Rc::new(drafts),
            next_draft: now,
            ..Self::default()
        };
        match last {
            Some(id) => state.open_draft(id),
            None => state.visit(Visit::example(&EXAMPLES[0])),
        }
        if let Some(fault) = fault {
            state.notice = Some(Notice::bad(format!(
                "Your last draft {}. It stays as it is.",
                fault.predicate()
            )));
        }
        state
    }

    pub fn following(mut self, link: Option<Result<Visit, String>>) -> Self {
        self.apply(Action::Follow(link.map(Box::new)));
        self
    }

    /// The session of an instance that trapped. It is not checked until the user asks, or it would
    /// trap again.
    pub fn rescued(mut self, session: Session) -> Self {
        let session = Rc::new(session);
        let kept = self
            .drafts
            .iter()
            .rfind(|(_, draft)| draft.session == session && !draft.is_read_only())
            .map(|(id, _)| *id);
        let draft = kept.unwrap_or_else(|| self.add_draft(session.clone()));
        self.open(session, Some(draft));
        Self {
            paused: true,
            ..self
        }
    }

    /// What the code editor has to show.
    pub fn shown(&self) -> Shown {
        Shown {
            epoch: self.epoch,
            revision: self.revision,
            doc: self.pane.doc(),
        }
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Typed(shown, text) => self.take_typed(shown, &text),
            Action::Replace(doc, text) => self.insert_ready_made(doc, &text),
            Action::Rewrite {
                from,
                text,
                done,
                added,
            } => self.rewrite(&from, &text, done, added),
            Action::Import { doc, name, content } => self.import(doc, &name, &content),
            Action::MarkRunning => self.mark_running(),
            Action::ChooseChartVersion(doc, version) => {
                self.change(self.session.with_chart_version(doc, version));
            }
            Action::NameRelease(name) => {
                let mut session = Session::clone(&self.session);
                session.release_name = Some(name).filter(|name| !name.is_empty());
                self.change(session);
            }
            Action::Configure(settings) => {
                // The box is written anew from the settings, without the comments and faults that
                // were typed.
                if self.session.settings_text.is_some() {
                    self.go_on_in_copy("rayward.yaml");
                }
                self.change(self.session.configured(*settings, None));
            }
            Action::TypedSettings(text, settings) => {
                let settings = match settings {
                    Some(settings) => *settings,
                    None => self.session.settings.clone(),
                };
                let typed = if text.is_empty() {
                    None
                } else {
                    Some(text.into())
                };
                self.change(self.session.configured(settings, typed));
            }
            Action::ResetSettings => {
                if self.session.has_settings() {
                    self.go_on_in_copy("rayward.yaml");
                }
                self.replace(self.session.configured(Settings::default(), None));
            }
            Action::Visit(visit) => self.visit(*visit),
            Action::Follow(link) => match link.map(|link| *link) {
                Some(Ok(visit)) => self.visit(visit),
                Some(Err(fault)) => self.notice = Some(Notice::bad(fault)),
                None => {}
            },
            Action::StartEmpty => self.open(Rc::default(), None),
            Action::OpenDraft(id) => self.open_draft(id),
            Action::DeleteDraft(id) => {
                Rc::make_mut(&mut self.drafts).remove(&id);
                self.draft.take_if(|draft| *draft == id);
            }
            Action::RenameDraft(id, name) => self.rename(id, name),
            // `keeping` has dealt with it.
            Action::StorageChanged => {}
            Action::Refresh(stored) => self.refresh(stored),
            Action::TextStored(id, doc, stored) => {
                if let Some(draft) = Rc::make_mut(&mut self.drafts).get_mut(&id) {
                    draft.text_stored(doc, stored);
                }
            }
            Action::Resume => self.paused = false,
            Action::ShowPane(pane) => self.pane = pane,
            Action::PlanAt(at) => self.at = at,
            Action::ShowTab(tab) => {
                self.tab = tab;
                self.trace = None;
            }
            Action::ShowDialog(dialog) => self.dialog = dialog,
            Action::Choose(choice) => self.choice = choice,
            Action::Moved(line, choice) => {
                if self.pane == Pane::Doc(Doc::Manifest) {
                    self.line = line;
                    self.choice = choice.unwrap_or(self.choice);
                }
            }
            Action::Select(doc, span) => self.select(doc, span, true),
            Action::Trace(trace) => self.show_trace(trace),
            Action::Notify(notice) => self.notice = notice,
        }
    }

    fn take_typed(&mut self, shown: Shown, text: &str) {
        // A key can come before the code editor has been given a newer text. It must not overwrite
        // that, so it goes into a new draft.
        if shown.epoch != self.epoch || shown.revision != self.revision {
            self.draft = None;
            self.revision += 1;
        }
        self.change(self.session.with(shown.doc, text));
    }

    fn insert_ready_made(&mut self, doc: Doc, text: &str) {
        let old = self.session.text(doc);
        let is_preset = gallery::presets(doc).any(|preset| preset.text == old);
        let loses_own_text = !old.is_empty() && old != text && !is_preset;
        if loses_own_text {
            self.go_on_in_copy(doc.title());
        }
        let session = self.session.with(doc, text);
        self.replace(session.with_details(doc, Details::default()));
    }

    fn import(&mut self, doc: Doc, name: &str, content: &str) {
        let mut session = self.session.with_file(doc, name, content);
        if session.text(doc) != self.session.text(doc) {
            self.draft = None;
            session.name = None;
        }
        self.replace(session);
        self.pane = Pane::Doc(doc);
    }

    fn mark_running(&mut self) {
        let session = self.session.clone();
        self.insert_ready_made(Doc::Running, session.text(Doc::Manifest));
        let version = session.details(Doc::Manifest).chart_version;
        self.change(self.session.with_chart_version(Doc::Running, version));
    }

    fn rename(&mut self, id: DraftId, name: Option<String>) {
        if self.draft == Some(id) {
            self.change(self.session.with_name(name));
        } else if let Some(draft) = Rc::make_mut(&mut self.drafts).get_mut(&id) {
            draft.session = Rc::new(draft.session.with_name(name));
        }
    }

    fn refresh(&mut self, mut stored: BTreeMap<DraftId, Draft>) {
        // What this tab holds whole is at least as new: `keeping` has just dropped what was not.
        for (id, draft) in self.drafts.iter() {
            if draft.missing.is_empty() {
                stored.insert(*id, draft.clone());
            }
        }
        self.drafts = Rc::new(stored);
    }

    fn show_trace(&mut self, trace: Option<Trace>) {
        if let Some(trace) = &trace
            && let Some(span) = trace.span
        {
            let is_written = trace.reason.is_none();
            self.select(Doc::Manifest, span, is_written);
        }
        self.trace = trace;
    }

    /// Starts afresh with a session. Only what is known about storage carries over.
    fn open(&mut self, session: Rc<Session>, draft: Option<DraftId>) {
        let old = std::mem::take(self);
        // A refusal is reported only once, so its notice has to stay.
        let notice = if old.refusal_reported {
            old.notice
        } else {
            None
        };
        *self = Self {
            tab: Tab::first_for(&session),
            session,
            draft,
            drafts: old.drafts,
            next_draft: old.next_draft,
            refusal_reported: old.refusal_reported,
            epoch: old.epoch + 1,
            notice,
            ..Self::default()
        };
    }

    fn open_draft(&mut self, id: DraftId) {
        let Some(draft) = self.drafts.get(&id).cloned() else {
            self.notice = Some(Notice::bad("That draft is gone, or cannot be read."));
            return;
        };
        let kept_as = if draft.is_read_only() { None } else { Some(id) };
        self.open(draft.session, kept_as);
        let Some(missing) = draft.missing.first() else {
            return;
        };
        let text = format!(
            "The browser does not have the latest text of {} in this draft.",
            missing.title()
        );
        self.notice = Some(Notice::bad(text));
    }

    fn visit(&mut self, visit: Visit) {
        self.open(Rc::new(visit.session.clone()), None);
        self.tab = visit.tab.unwrap_or(self.tab);
        self.visit = Some(Rc::new(visit));
    }

    /// Every change ends up in a draft: the current one, or a new one after a visit.
    fn change(&mut self, session: Session) {
        if session == *self.session {
            return;
        }
        self.session = Rc::new(session);
        self.visit = None;
        self.trace = None;
        self.newer_draft = None;
        match self.draft {
            Some(id) => {
                let draft = Rc::make_mut(&mut self.drafts).entry(id).or_default();
                draft.session = self.session.clone();
            }
            None => self.draft = Some(self.add_draft(self.session.clone())),
        }
    }

    fn add_draft(&mut self, session: Rc<Session>) -> DraftId {
        while self.drafts.contains_key(&self.next_draft) {
            self.next_draft += 1;
        }
        let id = self.next_draft;
        self.next_draft += 1;
        Rc::make_mut(&mut self.drafts).insert(id, Draft::new(session));
        id
    }

    /// Sends the next change to a new draft, so that the text that it replaces stays in the current
    /// one.
    fn go_on_in_copy(&mut self, replaced: &str) {
        if self.draft.take().is_some() {
            let text = format!(
                "This is a new draft. The one with your earlier {replaced} is under Examples."
            );
            self.notice = Some(Notice::good(text));
        }
    }

    fn rewrite(&mut self, from: &Session, text: &str, done: Option<Notice>, added: Option<Choice>) {
        if from.text(Doc::Manifest) != self.session.text(Doc::Manifest)
            || from.settings != self.session.settings
        {
            let text =
                "Nothing was changed, because your last edit had not been checked yet. Try again.";
            self.notice = Some(Notice::bad(text));
            return;
        }
        self.replace(self.session.with(Doc::Manifest, text));
        self.choice = added.unwrap_or(self.choice);
        self.pane = Pane::Doc(Doc::Manifest);
        if done.is_some() {
            self.notice = done;
        }
    }

    /// A change that the code editor has to be told of.
    fn replace(&mut self, session: Session) {
        self.change(session);
        self.revision += 1;
        self.dialog = None;
    }

    fn select(&mut self, doc: Doc, span: Span, focus: bool) {
        let serial = self.reveal.map_or(0, |reveal| reveal.serial + 1);
        self.pane = Pane::Doc(doc);
        self.reveal = Some(Reveal {
            span,
            focus,
            serial,
        });
    }
}

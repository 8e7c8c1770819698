//! All that the page remembers, and the one reducer that changes it. Findings and pods are derived, never stored.

#[cfg(test)]
mod tests;
mod view;

use std::collections::BTreeMap;
use std::rc::Rc;

use rayward_core::Settings;
use rayward_core::tree::Span;
pub use view::{Dialog, Notice, Pane, Reveal, Tab};
use yew::{Reducible, UseReducerDispatcher};

use crate::address::Visit;
use crate::derived::{Choice, Trace};
use crate::gallery::EXAMPLES;
use crate::session::{Doc, Session};
use crate::storage::{DraftId, Shelf};

pub type Dispatch = UseReducerDispatcher<State>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub session: Rc<Session>,
    /// The example or link that the session still is.
    pub visit: Option<Rc<Visit>>,
    /// The draft that the session is kept as.
    pub draft: Option<DraftId>,
    /// Every draft, also those that storage refused.
    pub drafts: Rc<BTreeMap<DraftId, Rc<Session>>>,
    next_draft: DraftId,
    /// Whether storage refused the last write.
    pub unsaved: bool,
    /// Counts the sessions that were opened. Undo does not reach across two.
    pub epoch: u32,
    /// Counts the changes to a text that the code editor has to be told of.
    pub revision: u32,
    /// Whether checking is off, after a trap.
    pub paused: bool,
    pub pane: Pane,
    pub tab: Tab,
    pub choice: Choice,
    /// The manifest's line that has the cursor, from 1, or 0 before it has had one.
    pub line: usize,
    pub reveal: Option<Reveal>,
    /// The value that was last clicked.
    pub trace: Option<Trace>,
    pub notice: Option<Notice>,
    pub dialog: Option<Dialog>,
}

pub enum Action {
    /// The code editor holds this text now.
    Typed(String),
    /// Puts another text into a document, as one step to undo.
    Replace(Doc, String),
    /// Puts a text that was worked out from `from` into the manifest, unless that has been edited since.
    Rewrite {
        from: Rc<Session>,
        text: String,
    },
    /// The text of a file. It starts a new draft, so that the old one stays.
    Import(Doc, String),
    Configure(Box<Settings>),
    Visit(Box<Visit>),
    /// What a link opens, or why it opens nothing. `None` if it asks for nothing.
    Follow(Option<Box<Result<Visit, String>>>),
    StartEmpty,
    OpenDraft(DraftId),
    DeleteDraft(DraftId),
    /// Whether storage took the draft.
    Saved(bool),
    Resume,
    ShowPane(Pane),
    ShowTab(Tab),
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
    /// The draft that was last worked on, or else the first example. New drafts are numbered from `now`.
    pub fn new(Shelf { drafts, last, fault }: Shelf, now: DraftId) -> Self {
        let newest = drafts.keys().next_back().copied();
        let last = last.filter(|id| drafts.contains_key(id)).or(newest);
        let next_draft = now.max(newest.map_or(0, |id| id.saturating_add(1)));
        let mut state = Self { drafts: Rc::new(drafts), next_draft, ..Self::default() };
        state.apply(last.map_or_else(|| Action::Visit(Visit::example(&EXAMPLES[0]).into()), Action::OpenDraft));
        state.notice =
            fault.map(|fault| Notice::bad(format!("Your last draft {}. It stays as it is.", fault.predicate())));
        state
    }

    pub fn following(mut self, link: Option<Result<Visit, String>>) -> Self {
        self.apply(Action::Follow(link.map(Box::new)));
        self
    }

    /// The session of an instance that trapped. It is not checked until the user asks, or it would trap again.
    pub fn rescued(mut self, session: Session) -> Self {
        let draft = self.drafts.iter().rfind(|(_, kept)| ***kept == session).map(|(id, _)| *id);
        self.open(Rc::new(session), draft);
        Self { paused: true, ..self }
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Typed(text) => self.change(self.session.with(self.pane.doc(), &text)),
            Action::Replace(doc, text) => self.replace(doc, &text),
            Action::Rewrite { from, text } if from.text(Doc::Manifest) == self.session.text(Doc::Manifest) => {
                self.replace(Doc::Manifest, &text);
                self.pane = Pane::Doc(Doc::Manifest);
            }
            Action::Rewrite { .. } => {}
            Action::Import(doc, text) => {
                self.draft.take_if(|_| self.session.text(doc) != text);
                self.replace(doc, &text);
                self.pane = Pane::Doc(doc);
            }
            Action::Configure(settings) => self.change(self.session.configured(*settings)),
            Action::Visit(visit) => self.visit(*visit),
            Action::Follow(link) => match link.map(|link| *link) {
                Some(Ok(visit)) => self.visit(visit),
                Some(Err(fault)) => self.notice = Some(Notice::bad(fault)),
                None => {}
            },
            Action::StartEmpty => self.open(Rc::default(), None),
            Action::OpenDraft(id) => {
                if let Some(session) = self.drafts.get(&id) {
                    self.open(session.clone(), Some(id));
                }
            }
            Action::DeleteDraft(id) => {
                Rc::make_mut(&mut self.drafts).remove(&id);
                self.draft.take_if(|draft| *draft == id);
            }
            Action::Saved(saved) => self.saved(saved),
            Action::Resume => self.paused = false,
            Action::ShowPane(pane) => self.pane = pane,
            Action::ShowTab(tab) => (self.tab, self.trace) = (tab, None),
            Action::ShowDialog(dialog) => self.dialog = dialog,
            Action::Choose(choice) => self.choice = choice,
            Action::Moved(line, choice) if self.pane == Pane::Doc(Doc::Manifest) => {
                (self.line, self.choice) = (line, choice.unwrap_or(self.choice));
            }
            Action::Moved(..) => {}
            Action::Select(doc, span) => self.select(doc, span, true),
            Action::Trace(trace) => {
                if let Some(Trace { span: Some(span), reason, .. }) = &trace {
                    self.select(Doc::Manifest, *span, reason.is_none());
                }
                self.trace = trace;
            }
            Action::Notify(notice) => self.notice = notice,
        }
    }

    fn open(&mut self, session: Rc<Session>, draft: Option<DraftId>) {
        let Self { drafts, next_draft, unsaved, epoch, notice, .. } = std::mem::take(self);
        let (tab, notice) = (Tab::first_for(&session), notice.filter(|_| unsaved));
        *self = Self { session, draft, drafts, next_draft, unsaved, epoch: epoch + 1, tab, notice, ..Self::default() };
    }

    fn visit(&mut self, visit: Visit) {
        self.open(Rc::new(visit.session.clone()), None);
        self.visit = Some(Rc::new(visit));
    }

    /// Every change ends up in a draft: the current one, or a new one after a visit.
    fn change(&mut self, session: Session) {
        if session == *self.session {
            return;
        }
        (self.session, self.visit, self.trace) = (Rc::new(session), None, None);
        let id = *self.draft.get_or_insert(self.next_draft);
        self.next_draft = self.next_draft.max(id.saturating_add(1));
        Rc::make_mut(&mut self.drafts).insert(id, self.session.clone());
    }

    fn replace(&mut self, doc: Doc, text: &str) {
        self.change(self.session.with(doc, text));
        self.revision += 1;
        self.dialog = None;
    }

    fn select(&mut self, doc: Doc, span: Span, focus: bool) {
        let serial = self.reveal.map_or(0, |reveal| reveal.serial + 1);
        (self.pane, self.reveal) = (Pane::Doc(doc), Some(Reveal { span, focus, serial }));
    }

    fn saved(&mut self, saved: bool) {
        if !saved && !self.unsaved {
            let text =
                "The browser refuses to store your draft. It lasts while this page is open: download it to keep it.";
            self.notice = Some(Notice::bad(text));
        }
        self.unsaved = !saved;
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut next = (*self).clone();
        next.apply(action);
        Rc::new(next)
    }
}

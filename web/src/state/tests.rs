use super::*;
use crate::address;
use crate::session::format::Unreadable;

const MINE: &str = "metadata:\n  name: mine\n";

fn after(actions: impl IntoIterator<Item = Action>) -> State {
    let start = Rc::new(State::new(Shelf::default(), 1000));
    Rc::unwrap_or_clone(actions.into_iter().fold(start, State::reduce))
}

fn typed(text: &str) -> Action {
    Action::Typed(text.into())
}

fn manifests(state: &State) -> Vec<&str> {
    state.drafts.values().map(|draft| draft.text(Doc::Manifest)).collect()
}

fn follow(fragment: &str) -> Action {
    Action::Follow(address::rule(fragment).map(Visit::rule).or_else(|| Visit::read(fragment)).map(Box::new))
}

#[test]
fn opens_on_an_example_that_is_not_yet_a_draft() {
    let state = after([]);
    assert_eq!(*state.session, EXAMPLES[0].session());
    assert!(state.drafts.is_empty());
}

#[test]
fn opens_the_draft_that_was_last_worked_on() {
    let drafts =
        [(1, MINE), (2, "newer")].map(|(id, text)| (id, Rc::new(Session::default().with(Doc::Manifest, text))));
    let state = State::new(Shelf { drafts: drafts.into(), last: Some(1), fault: None }, 0);
    assert_eq!((state.draft, state.session.title(), state.next_draft), (Some(1), "mine", 3));
}

#[test]
fn says_so_when_the_last_draft_cannot_be_read() {
    let state = State::new(Shelf { last: Some(1), fault: Some(Unreadable::Newer), ..Shelf::default() }, 1000);
    assert!(state.notice.is_some_and(|notice| notice.bad && notice.text.contains("newer")));
}

#[test]
fn nothing_that_is_opened_and_then_edited_replaces_a_draft() {
    let link = address::share(&Session::default().with(Doc::Manifest, "theirs")).unwrap();
    let import = Action::Import(Doc::Manifest, "file".into());
    for open in [follow(&link), follow("example=rayjob"), Action::StartEmpty, import] {
        let state = after([typed("first"), typed(MINE), open, typed("edited"), Action::OpenDraft(1000)]);
        assert_eq!(manifests(&state), [MINE, "edited"]);
        assert_eq!(state.session.title(), "mine");
    }
}

#[test]
fn a_bad_link_changes_nothing_but_the_notice() {
    for fragment in ["share=AAAA", "example=nothing", "rule=nothing"] {
        let state = after([typed(MINE), follow(fragment)]);
        assert!(state.notice.as_ref().is_some_and(|notice| notice.bad), "{fragment}");
        assert_eq!(State { notice: None, ..state }, after([typed(MINE)]));
    }
}

#[test]
fn typing_goes_to_the_document_on_show() {
    let state = after([typed(MINE), Action::ShowPane(Pane::Doc(Doc::Queues)), typed("queues")]);
    assert_eq!((state.session.text(Doc::Manifest), state.session.text(Doc::Queues)), (MINE, "queues"));
}

#[test]
fn a_fix_for_an_older_text_is_dropped() {
    let fix = || Action::Rewrite { from: after([typed(MINE)]).session, text: "fixed".into() };
    assert_eq!(manifests(&after([typed(MINE), fix()])), ["fixed"]);
    assert_eq!(manifests(&after([typed(MINE), typed("newer"), fix()])), ["newer"]);
}

#[test]
fn line_ends_become_those_of_the_code_editor() {
    assert_eq!(manifests(&after([Action::Import(Doc::Manifest, "a\r\nb\rc\n".into())])), ["a\nb\nc\n"]);
}

#[test]
fn refused_storage_is_reported_once() {
    assert!(after([Action::Saved(false)]).notice.is_some());
    assert!(after([Action::Saved(false), Action::Notify(None), Action::Saved(false)]).notice.is_none());
}

#[test]
fn a_rescued_session_stays_its_draft_and_waits_to_be_checked() {
    let before = after([typed(MINE)]);
    let state = before.clone().rescued((*before.session).clone());
    assert_eq!((state.draft, state.paused), (before.draft, true));
}

#[test]
fn only_a_written_value_takes_the_focus_to_its_source() {
    let trace = |reason| Action::Trace(Some(Trace { span: Some((3..5).into()), reason, path: String::new() }));
    assert_eq!(after([trace(None)]).reveal.map(|reveal| reveal.focus), Some(true));
    assert_eq!(after([trace(Some("KubeRay adds it."))]).reveal.map(|reveal| reveal.focus), Some(false));
}

use self::Step::Do;
use super::*;
use crate::address;
use crate::session::format::Unreadable;

const MINE: &str = "metadata:\n  name: mine\n";

enum Step {
    Type(String),
    Do(Action),
}

fn after(steps: impl IntoIterator<Item = Step>) -> State {
    let mut state = State::new(StoredDrafts::default(), 1000);
    for step in steps {
        match step {
            Step::Type(text) => state.apply(Action::Typed(state.shown(), text)),
            Do(action) => state.apply(action),
        }
    }
    state
}

fn typed(text: &str) -> Step {
    Step::Type(text.into())
}

fn manifests(state: &State) -> Vec<&str> {
    state
        .drafts
        .values()
        .map(|draft| draft.session.text(Doc::Manifest))
        .collect()
}

fn import(content: &str) -> Step {
    Do(Action::Import {
        doc: Doc::Manifest,
        name: "file.yaml".into(),
        content: content.into(),
    })
}

fn follow(fragment: &str) -> Step {
    Do(Action::Follow(Visit::read(fragment).map(Box::new)))
}

#[test]
fn opens_on_an_example_that_is_not_yet_a_draft() {
    let state = after([]);
    assert_eq!(*state.session, EXAMPLES[0].session());
    assert!(state.drafts.is_empty());
}

#[test]
fn opens_the_draft_that_was_last_worked_on() {
    let drafts = [(1, MINE), (2, "newer")].map(|(id, text)| {
        (
            id,
            Draft::new(Session::default().with(Doc::Manifest, text).into()),
        )
    });
    let state = State::new(
        StoredDrafts {
            drafts: drafts.into(),
            last: Some(1),
            fault: None,
        },
        0,
    );
    assert_eq!((state.draft, state.session.title()), (Some(1), "mine"));
}

#[test]
fn says_so_when_the_last_draft_cannot_be_read() {
    let state = State::new(
        StoredDrafts {
            last: Some(1),
            fault: Some(Unreadable::Newer),
            ..StoredDrafts::default()
        },
        1000,
    );
    assert!(
        state
            .notice
            .is_some_and(|notice| notice.bad && notice.text.contains("newer"))
    );
}

#[test]
fn nothing_that_is_opened_and_then_edited_replaces_a_draft() {
    let link = address::share(&Session::default().with(Doc::Manifest, "theirs")).unwrap();
    for open in [
        follow(&link),
        follow("example=rayjob"),
        Do(Action::StartEmpty),
        import("file"),
    ] {
        let state = after([
            typed("first"),
            typed(MINE),
            open,
            typed("edited"),
            Do(Action::OpenDraft(1000)),
        ]);
        assert_eq!(manifests(&state), [MINE, "edited"]);
        assert_eq!(state.session.title(), "mine");
    }
}

#[test]
fn a_bad_link_changes_nothing_but_the_notice() {
    for fragment in ["share=AAAA", "example=nothing", "rule=nothing"] {
        let state = after([typed(MINE), follow(fragment)]);
        assert!(
            state.notice.as_ref().is_some_and(|notice| notice.bad),
            "{fragment}"
        );
        assert_eq!(
            State {
                notice: None,
                ..state
            },
            after([typed(MINE)])
        );
    }
}

#[test]
fn typing_goes_to_the_document_on_show() {
    let state = after([
        typed(MINE),
        Do(Action::ShowPane(Pane::Doc(Doc::Queues))),
        typed("queues"),
    ]);
    assert_eq!(
        (
            state.session.text(Doc::Manifest),
            state.session.text(Doc::Queues)
        ),
        (MINE, "queues")
    );
}

#[test]
fn a_fix_for_an_older_text_is_dropped() {
    let fix = || {
        Do(Action::Rewrite {
            from: after([typed(MINE)]).session,
            text: "fixed".into(),
            done: None,
            added: None,
        })
    };
    assert_eq!(manifests(&after([typed(MINE), fix()])), ["fixed"]);
    assert_eq!(
        manifests(&after([typed(MINE), typed("newer"), fix()])),
        ["newer"]
    );
}

#[test]
fn line_ends_become_those_of_the_code_editor() {
    assert_eq!(manifests(&after([import("a\r\nb\rc\n")])), ["a\nb\nc\n"]);
}

#[test]
fn a_key_in_a_text_that_was_just_replaced_overwrites_nothing() {
    let mut state = after([typed(MINE), Do(Action::StartEmpty), typed("other")]);
    let shown = state.shown();
    state.apply(Action::OpenDraft(1000));
    state.apply(Action::Typed(shown, "other!".into()));
    assert_eq!(manifests(&state), [MINE, "other", "other!"]);
}

#[test]
fn a_rescued_session_stays_its_draft_and_waits_to_be_checked() {
    let before = after([typed(MINE)]);
    let state = before.clone().rescued((*before.session).clone());
    assert_eq!((state.draft, state.paused), (before.draft, true));
}

#[test]
fn only_a_written_value_takes_the_focus_to_its_source() {
    let trace = |reason| {
        Action::Trace(Some(Trace {
            span: Some((3..5).into()),
            reason,
            path: String::new(),
        }))
    };
    assert_eq!(
        after([Do(trace(None))]).reveal.map(|reveal| reveal.focus),
        Some(true)
    );
    assert_eq!(
        after([Do(trace(Some("KubeRay adds it.")))])
            .reveal
            .map(|reveal| reveal.focus),
        Some(false)
    );
}

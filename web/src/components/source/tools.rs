//! The bar below the code editor: ready-made text, and ways in and out.

use rayward_core::assist::Snippet;
use rayward_core::kube::Kind;
use rayward_core::{catalog, yaml};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Props;
use crate::components::files;
use crate::components::widgets::{Icon, act, act_once, icon_button};
use crate::derived::edits;
use crate::session::Doc;
use crate::state::{Action, Notice};
use crate::{gallery, host};

pub fn tools(props: &Props) -> Html {
    let state = &props.state;
    let doc = state.pane.doc();
    let dispatch = state.dispatcher();
    let copied = state.session.clone();
    let downloaded = state.session.clone();
    let copy = files::copies(&dispatch, move || copied.text(doc).into());
    let download = Callback::from(move |_| {
        let (name, content) = downloaded.file(doc);
        host::download(&name, &content);
    });
    let open = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        files::open(input.files(), doc, &dispatch);
        // Otherwise the same file could not be opened twice.
        input.set_value("");
    };
    html! {
        <div class="toolbar tools">
            <div class="ready-made">{ready_made(props)}</div>
            <label class="icon-button" title="Open a file">
                {Icon::Open.html()}
                <input class="unseen" type="file" aria-label="Open a file" onchange={open} />
            </label>
            {icon_button(Icon::Copy, "Copy the text", copy)}
            {icon_button(Icon::Download, "Download the text", download)}
        </div>
    }
}

/// Snippets for the manifest, and presets for the other documents.
fn ready_made(props: &Props) -> Html {
    match props.state.pane.doc() {
        Doc::Manifest if props.state.session.text(Doc::Manifest).trim().is_empty() => starts(props),
        Doc::Manifest => snippets(props),
        Doc::Running => {
            let fill = act(&props.state.dispatcher(), || Action::MarkRunning);
            offers("Fill with", [pill("The manifest", fill)])
        }
        doc => presets(doc, props),
    }
}

/// A small, sound manifest of each kind.
fn starts(props: &Props) -> Html {
    let dispatch = props.state.dispatcher();
    let pills = Kind::ALL.map(|kind| {
        let start = act_once(&dispatch, move || {
            Action::Replace(Doc::Manifest, yaml::write(&catalog::example::sample(kind)))
        });
        pill(kind.name(), start)
    });
    offers("Start with", pills)
}

fn snippets(props: &Props) -> Html {
    // Snippets are parts of a Kubernetes resource that is written out.
    if let Some(picture) = &props.picture
        && let Some((_, resource)) = picture.chosen(props.state.choice)
        && (resource.is_made() || resource.item.vm_cluster.is_some())
    {
        return html!();
    }
    let pills = Snippet::ALL.map(|snippet| pill(snippet.title(), inserts(snippet, props)));
    offers("Add", pills)
}

fn presets(doc: Doc, props: &Props) -> Html {
    let dispatch = props.state.dispatcher();
    let pills = gallery::presets(doc).map(|preset| {
        let replace = act(&dispatch, move || Action::Replace(doc, preset.text.into()));
        pill(preset.title, replace)
    });
    offers("Presets", pills)
}

fn offers(lead: &'static str, pills: impl IntoIterator<Item = Html>) -> Html {
    html!(<><span class="hint">{lead}</span>{for pills}</>)
}

fn pill(title: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html!(<button class="pill" {onclick}>{title}</button>)
}

/// A click that adds a snippet to the chosen object.
fn inserts(snippet: Snippet, Props { state, checked, .. }: &Props) -> Callback<MouseEvent> {
    let checked = checked.clone();
    let choice = state.choice;
    act_once(&state.dispatcher(), move || {
        if let Some(checked) = &checked
            && let Some(added) = edits::with_snippet(checked, snippet, choice)
        {
            let done = |group| Notice::good(format!("Added to the group {group}."));
            return Action::Rewrite {
                from: checked.session.clone(),
                text: added.text,
                done: added.to_group.map(done),
                added: Some(added.choice),
            };
        }
        let refusal = match snippet {
            Snippet::WorkerGroup | Snippet::GpuGroup => "the manifest has no readable cluster",
            Snippet::Spread => {
                "the group is spread over zones already, or there is no worker group"
            }
            Snippet::Gang => {
                "the labels are there already, or the manifest has no readable cluster"
            }
        };
        Action::Notify(Some(Notice::bad(format!("Nothing was added: {refusal}."))))
    })
}

//! Small parts that many components use.

mod icon;
mod modal;
mod tabs;

pub use icon::Icon;
pub use modal::Modal;
use rayward_core::report::Region;
pub use tabs::{TabItem, tab_list};
use yew::prelude::*;

use crate::session::Doc;
use crate::state::{Action, Dialog, Dispatch};

/// A callback that dispatches what `action` makes.
pub fn act<E>(dispatch: &Dispatch, action: impl Fn() -> Action + 'static) -> Callback<E> {
    let dispatch = dispatch.clone();
    Callback::from(move |_| dispatch.dispatch(action()))
}

/// A click that changes the text. The second half of a double click does nothing: it would repeat
/// the change, or hit the button that has moved up in its place.
pub fn act_once(
    dispatch: &Dispatch,
    action: impl Fn() -> Action + 'static,
) -> Callback<MouseEvent> {
    let dispatch = dispatch.clone();
    Callback::from(move |click: MouseEvent| {
        if click.detail() <= 1 {
            dispatch.dispatch(action());
        }
    })
}

/// A click that opens a dialog.
pub fn opens(dialog: Dialog, dispatch: &Dispatch) -> Callback<MouseEvent> {
    act(dispatch, move || Action::ShowDialog(Some(dialog)))
}

pub fn button(icon: Icon, label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="button" {onclick}>{icon.html()}<span>{label}</span></button> }
}

pub fn icon_button(icon: Icon, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    let label = label.into();
    html! { <button class="icon-button" aria-label={&label} title={&label} {onclick}>{icon.html()}</button> }
}

/// A sentence of the core, whose only markup is `code` in backticks.
pub fn prose(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            html!(<code>{part}</code>)
        } else {
            part.into()
        }
    };
    text.split('`').enumerate().map(part).collect()
}

/// What stands in a place that has nothing to show: why, and what to do about it.
pub fn empty(title: &str, text: &str, actions: Html) -> Html {
    html! {
        <div class="empty">
            <h3>{title}</h3>
            <p>{prose(text)}</p>
            <div class="actions">{actions}</div>
        </div>
    }
}

/// The heading of a resource's column. It may break after its prefix, as in `nvidia.com/gpu`.
pub fn column(resource: &str) -> Html {
    html!(<th>{for resource.split_inclusive('/').map(|part| html!(<>{part}<wbr /></>))}</th>)
}

/// A cell of such a column. In a narrow table the cells wrap, each with its heading beside it.
pub fn cell(heading: &str, content: Html) -> Html {
    html!(<td data-heading={heading.to_owned()}>{content}</td>)
}

/// A button that selects some text of a document, and is called by its line.
pub fn line_link(doc: Doc, region: Region, dispatch: &Dispatch) -> Html {
    let onclick = act(dispatch, move || Action::Select(doc, region.span));
    html!(<button class="link where" {onclick}>{line_of(doc, region)}</button>)
}

/// "line 3", with the name of the document unless that is the manifest.
pub fn line_of(doc: Doc, region: Region) -> String {
    match doc {
        Doc::Manifest => format!("line {}", region.line),
        _ => format!("{}, line {}", doc.title(), region.line),
    }
}

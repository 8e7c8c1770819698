//! Texts on their way in and out: files, the clipboard and links.

use std::rc::Rc;

use gloo_file::File;
use rayward_core::yaml::limits;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::session::{Doc, Session};
use crate::state::{Action, Dispatch, Notice};
use crate::{address, host};

/// Reads the first of some files into a document.
pub fn open(files: Option<web_sys::FileList>, doc: Doc, dispatch: &Dispatch) {
    let Some(file) = files.and_then(|files| files.get(0)).map(File::from) else {
        return;
    };
    let dispatch = dispatch.clone();
    spawn_local(async move {
        let action = match read(&file).await {
            Ok(content) => Action::Import {
                doc,
                name: file.name(),
                content,
            },
            Err(fault) => {
                let text = format!("{} was not opened: {fault}.", file.name());
                Action::Notify(Some(Notice::bad(text)))
            }
        };
        dispatch.dispatch(action);
    });
}

async fn read(file: &File) -> Result<String, String> {
    if file.size() > limits::BYTES as u64 {
        return Err(format!("it is larger than {} MiB", limits::BYTES >> 20));
    }
    gloo_file::futures::read_as_text(file)
        .await
        .map_err(|error| error.to_string())
}

fn carries_files(event: &DragEvent) -> bool {
    event
        .data_transfer()
        .is_some_and(|data| data.types().includes(&"Files".into(), 0))
}

pub fn on_drag_over(event: DragEvent) {
    if carries_files(&event) {
        event.prevent_default();
    }
}

pub fn on_drop(doc: Doc, dispatch: &Dispatch) -> Callback<DragEvent> {
    let dispatch = dispatch.clone();
    Callback::from(move |event: DragEvent| {
        if carries_files(&event) {
            event.prevent_default();
            let files = event.data_transfer().and_then(|data| data.files());
            open(files, doc, &dispatch);
        }
    })
}

/// Copies a text, and says `done` or `refused`.
fn copy_or(text: String, done: &'static str, refused: &'static str, dispatch: &Dispatch) {
    let dispatch = dispatch.clone();
    spawn_local(async move {
        let notice = if host::copy(&text).await.is_ok() {
            Notice::good(done)
        } else {
            Notice::bad(refused)
        };
        dispatch.dispatch(Action::Notify(Some(notice)));
    });
}

pub fn copy(text: String, dispatch: &Dispatch) {
    copy_or(text, "Copied.", "The browser refuses to copy.", dispatch);
}

/// A click that copies the text that `text` then makes.
pub fn copies(dispatch: &Dispatch, text: impl Fn() -> String + 'static) -> Callback<MouseEvent> {
    let dispatch = dispatch.clone();
    Callback::from(move |_| copy(text(), &dispatch))
}

/// A click that copies a link to a session.
pub fn shares(session: &Rc<Session>, dispatch: &Dispatch) -> Callback<MouseEvent> {
    let session = session.clone();
    let dispatch = dispatch.clone();
    Callback::from(move |_| {
        let Some(fragment) = address::share(&session) else {
            let notice = Notice::bad("This is too large for a link. Download the files instead.");
            return dispatch.dispatch(Action::Notify(Some(notice)));
        };
        let done = "Link copied. It holds your texts in full, with any passwords in them.";
        let refused = "The browser refuses to copy. The link is in the address bar.";
        copy_or(host::set_fragment(&fragment), done, refused, &dispatch);
    })
}

//! What stays in the browser between visits. Storage may refuse at any time, so nothing here panics.

use std::collections::BTreeMap;
use std::rc::Rc;

use web_sys::Storage;

use crate::session::Session;
use crate::session::format::{self, Unreadable};

/// Followed by the draft's id. With a key for each, two tabs cannot overwrite each other's new drafts.
const DRAFT: &str = "rayward.draft.";
const LAST_DRAFT: &str = "rayward.last-draft";
const THEME: &str = "rayward.theme";

/// When a draft was begun, in milliseconds since 1970.
pub type DraftId = u64;

/// The drafts that were found.
#[derive(Default)]
pub struct Shelf {
    pub drafts: BTreeMap<DraftId, Rc<Session>>,
    /// The one that was last worked on.
    pub last: Option<DraftId>,
    /// Why that one cannot be opened. It stays in storage as it is.
    pub fault: Option<Unreadable>,
}

fn local() -> Option<Storage> {
    gloo::utils::window().local_storage().ok()?
}

fn get(key: &str) -> Option<String> {
    local()?.get_item(key).ok()?
}

fn set(key: &str, value: &str) -> bool {
    local().is_some_and(|storage| storage.set_item(key, value).is_ok())
}

pub fn load_drafts() -> Shelf {
    let mut shelf = Shelf { last: get(LAST_DRAFT).and_then(|id| id.parse().ok()), ..Shelf::default() };
    let keys = (0..).map_while(|index| local()?.key(index).ok()?);
    for (id, json) in keys.filter_map(|key| Some((key.strip_prefix(DRAFT)?.parse().ok()?, get(&key)?))) {
        match format::read(&json) {
            Ok(session) => drop(shelf.drafts.insert(id, Rc::new(session))),
            Err(fault) if shelf.last == Some(id) => shelf.fault = Some(fault),
            Err(_) => {}
        }
    }
    shelf
}

/// Whether the browser took it.
pub fn save_draft(id: DraftId, json: &str) -> bool {
    set(&format!("{DRAFT}{id}"), json) && set(LAST_DRAFT, &id.to_string())
}

pub fn delete_draft(id: DraftId) {
    if let Some(storage) = local() {
        storage.remove_item(&format!("{DRAFT}{id}")).ok();
    }
}

/// `light` or `dark`, if the user ever chose.
pub fn load_theme() -> Option<String> {
    get(THEME)
}

pub fn save_theme(theme: &str) {
    set(THEME, theme);
}

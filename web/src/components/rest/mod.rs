//! What the first screen can do without. The build moves all that only [`Rest`] leads to into a second wasm module.

mod wait;

use std::cell::Cell;
use std::rc::Rc;

use rayward_core::assist::Snippet;
use rayward_core::finding::Rule;
use rayward_core::report::{Diagnostic, Fixed, Fixes};
use rayward_core::{Settings, analyze, catalog, fix};
pub use wait::{Wait, on_click, opens, use_rest, with_rest};
use wasm_split_helpers::{SplitLoaderError, wasm_split};
use yew::prelude::*;

use super::fixes::FixPreview;
use super::gallery::Gallery;
use super::results;
use super::source::SettingsForm;
use crate::address::{self, Visit};
use crate::derived::assist::{self, Assist};
use crate::derived::{Analyze, Checked, Choice, edits, report};
use crate::session::{Doc, Session};
use crate::state::{Dispatch, State, Tab};

pub const MISSING: &str = "A part of the editor did not load. Check the connection, or reload the page.";

/// The ways into the second module. To call one of these functions by its name is to move it into the first.
pub struct Rest {
    pub analyze: Analyze,
    pub fix: fn(&str, &Settings, Fixes) -> Fixed,
    pub with_snippet: fn(&Checked, Snippet, Choice) -> Option<String>,
    pub complete: Assist,
    pub hover: Assist,
    pub plan_findings: fn(&Checked, Doc) -> Vec<&Diagnostic>,
    pub describe: fn(&Rule) -> String,
    pub visit_rule: fn(&str) -> Result<Visit, String>,
    pub share: fn(&Session) -> Option<String>,
    pub markdown: fn(&Checked) -> String,
    pub tab: fn(Tab, &results::Props) -> Html,
    pub settings: fn(Settings, Dispatch) -> Html,
    pub gallery: fn(UseReducerHandle<State>) -> Html,
    pub fix_preview: fn(Rc<Checked>, Dispatch) -> Html,
}

#[wasm_split(rest, fallible)]
fn fetch() -> Result<&'static Rest, SplitLoaderError> {
    Ok(&Rest {
        analyze: |text, settings| Some(analyze(text, settings)),
        fix,
        with_snippet: edits::with_snippet,
        complete: assist::complete,
        hover: assist::hover,
        plan_findings: |checked, doc| checked.plan_findings(doc).collect(),
        describe: catalog::page::description,
        visit_rule: Visit::rule,
        share: address::share,
        markdown: report::markdown,
        tab: results::any_tab,
        settings: |settings, dispatch| html!(<SettingsForm {settings} {dispatch} />),
        gallery: |state| html!(<Gallery {state} />),
        fix_preview: |checked, dispatch| html!(<FixPreview {checked} {dispatch} />),
    })
}

thread_local! {
    static LOADED: Cell<Option<&'static Rest>> = const { Cell::new(None) };
}

pub fn loaded() -> Option<&'static Rest> {
    LOADED.get()
}

/// Fetches the module unless it is there. After a failure, the next call tries again.
pub async fn load() -> Option<&'static Rest> {
    LOADED.set(fetch().await.ok());
    loaded()
}

/// Starts to fetch the module, so that it is there by the time that the user needs it. Only the first call does.
pub fn prefetch<E>(_: E) {
    thread_local!(static ASKED: Cell<bool> = const { Cell::new(false) });
    if !ASKED.replace(true) {
        wasm_bindgen_futures::spawn_local(async { _ = load().await });
    }
}

/// What a fragment of the address opens, or why it opens nothing. `None` if it asks for nothing.
pub async fn visit(fragment: &str) -> Option<Result<Visit, String>> {
    match address::rule(fragment) {
        Some(name) => Some(load().await.map_or_else(|| Err(MISSING.into()), |rest| (rest.visit_rule)(name))),
        None => Visit::read(fragment),
    }
}

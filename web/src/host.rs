//! The bindings to JavaScript: the exports of web/host/index.ts, and the object that the code
//! editor reports to.

use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, KeyboardEvent};
use yew::Callback;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    pub fn remember(stored: &str);
    #[wasm_bindgen(js_name = rememberText)]
    pub fn remember_text(name: &str, text: &str);
    #[wasm_bindgen(catch)]
    pub async fn copy(text: &str) -> Result<(), JsValue>;
    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = onFragment)]
    pub fn on_fragment(listener: &Closure<dyn Fn()>);
    #[wasm_bindgen(js_name = onStorage)]
    pub fn on_storage(listener: &Closure<dyn Fn()>);
    #[wasm_bindgen(js_name = askBeforeLeaving)]
    pub fn ask_before_leaving(asks: bool);
    #[wasm_bindgen(js_name = revealLit)]
    pub fn reveal_lit(panel: &HtmlElement);
    #[wasm_bindgen(js_name = keepFocus)]
    pub fn keep_focus();
    pub fn rove(event: &KeyboardEvent, selector: &str);
    #[wasm_bindgen(js_name = makeSplitter)]
    pub fn make_splitter(line: &HtmlElement);

    #[wasm_bindgen(js_name = loadText)]
    pub async fn load_text(key: &str) -> JsValue;
    #[wasm_bindgen(js_name = storeText)]
    pub fn store_text(key: &str, text: &str);
    #[wasm_bindgen(js_name = deleteText)]
    pub fn delete_text(key: &str);
    #[wasm_bindgen(js_name = onTextStored)]
    pub fn on_text_stored(listener: &Closure<dyn Fn(String, bool)>);

    pub type CodeEditor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &HtmlElement, listener: Listener) -> CodeEditor;
    #[wasm_bindgen(method)]
    pub fn show(this: &CodeEditor, name: &str, hint: &str, text: &str);
    #[wasm_bindgen(method)]
    pub fn forget(this: &CodeEditor);
    #[wasm_bindgen(method)]
    pub fn mark(this: &CodeEditor, json: &str);
    #[wasm_bindgen(method)]
    pub fn select(this: &CodeEditor, from: usize, to: usize, focus: bool);
}

/// What the code editor calls. Positions count UTF-16 units.
#[wasm_bindgen]
pub struct Listener {
    pub(crate) edited: Callback<String>,
    pub(crate) moved: Callback<(usize, bool)>,
    pub(crate) fix: Callback<usize>,
    pub(crate) complete: Callback<(String, usize), String>,
    pub(crate) hover: Callback<(String, usize), String>,
}

#[wasm_bindgen]
impl Listener {
    pub fn edited(&self, text: String) {
        self.edited.emit(text);
    }

    pub fn moved(&self, line: usize, by_user: bool) {
        self.moved.emit((line, by_user));
    }

    pub fn fix(&self, mark: usize) {
        self.fix.emit(mark);
    }

    pub fn complete(&self, text: String, at: usize) -> String {
        self.complete.emit((text, at))
    }

    pub fn hover(&self, text: String, at: usize) -> String {
        self.hover.emit((text, at))
    }
}

/// The address after its `#`.
pub fn fragment() -> String {
    gloo::utils::window()
        .location()
        .hash()
        .unwrap_or_default()
        .trim_start_matches('#')
        .to_owned()
}

/// Gives the address another fragment, without a step in the history, and returns the whole
/// address.
pub fn set_fragment(fragment: &str) -> String {
    let href = gloo::utils::window().location().href().unwrap_or_default();
    let page = href.split('#').next().unwrap_or_default();
    let address = if fragment.is_empty() {
        page.to_owned()
    } else {
        format!("{page}#{fragment}")
    };
    if address != href {
        gloo::utils::history()
            .replace_state_with_url(&JsValue::NULL, "", Some(&address))
            .ok();
    }
    address
}

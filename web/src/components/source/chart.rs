//! The bar above chart values: what Helm would be told beside them.

use rayward_core::sources::chart::Version;
use rayward_core::standalone::Form;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::Props;
use crate::state::Action;

/// The bar, if the document on show is values.
pub fn bar(Props { state, picture, .. }: &Props) -> Option<Html> {
    let doc = state.pane.doc();
    if picture.as_ref()?.of(doc)?.form != Form::Values {
        return None;
    }
    let chosen = state.session.details(doc).chart_version;
    let mut versions: Vec<_> = Version::ALL.iter().rev().map(Version::to_string).collect();
    // A link may name any other.
    versions.extend(chosen.clone().filter(|chosen| !versions.contains(chosen)));
    let options = versions.iter().map(|version| {
        html!(<option value={version.clone()} selected={chosen.as_ref() == Some(version)}>{version}</option>)
    });
    let dispatch = state.dispatcher();
    let onchange = move |event: Event| {
        let version = event.target_unchecked_into::<HtmlSelectElement>().value();
        let version = Some(version).filter(|version| !version.is_empty());
        dispatch.dispatch(Action::ChooseChartVersion(doc, version));
    };
    let dispatch = state.dispatcher();
    let oninput = move |event: InputEvent| {
        let name = event.target_unchecked_into::<HtmlInputElement>().value();
        dispatch.dispatch(Action::NameRelease(name));
    };
    // A list that has been used no longer follows `selected`, so each text gets a new one.
    let key = format!("{:?}", state.shown());
    Some(html! {
        <div class="chart" role="group" aria-label="Chart" {key}>
            <p>{"Values for the "}<code>{"ray-cluster"}</code>{" chart"}</p>
            <label>
                {"Version"}
                <select {onchange}>
                    <option value="" selected={chosen.is_none()}>{format!("Newest ({})", Version::NEWEST)}</option>
                    {for options}
                </select>
            </label>
            <label>
                {"Release"}
                <input size="12" spellcheck="false" placeholder="ray" {oninput}
                    value={state.session.release_name.clone().unwrap_or_default()} />
            </label>
        </div>
    })
}

//! The settings, as a form and as `rayward.yaml`.

use std::error::Error;
use std::rc::Rc;

use rayward_core::settings::{Gate, Kubernetes, Release, Scheduler};
use rayward_core::{Settings, catalog};
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::components::files::copies;
use crate::components::widgets::{Icon, act, button, prose};
use crate::derived::report::settings_file;
use crate::host;
use crate::state::{Action, Dispatch, Notice};

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub settings: Settings,
    /// What was typed into the box.
    pub typed: Option<Rc<str>>,
    /// Changes when the page itself puts another text into the box.
    pub revision: u32,
    pub dispatch: Dispatch,
}

impl Props {
    fn changes(&self, change: impl Fn(&mut Settings, Event) + 'static) -> Callback<Event> {
        let Self {
            settings, dispatch, ..
        } = self.clone();
        Callback::from(move |event| {
            let mut settings = settings.clone();
            change(&mut settings, event);
            dispatch.dispatch(Action::Configure(settings.into()));
        })
    }
}

fn chosen<T: std::str::FromStr>(event: &Event) -> Option<T> {
    event
        .target_unchecked_into::<HtmlInputElement>()
        .value()
        .parse()
        .ok()
}

fn ticked(event: &Event) -> bool {
    event.target_unchecked_into::<HtmlInputElement>().checked()
}

#[function_component]
pub fn SettingsForm(props: &Props) -> Html {
    let settings = &props.settings;
    let release = choices(
        "KubeRay release",
        &format!("Newest ({})", Release::NEWEST),
        Release::ALL
            .iter()
            .rev()
            .map(|release| release.name())
            .collect(),
        settings.kuberay.map(|version| version.release().name()),
        props.changes(|settings, event| settings.kuberay = chosen(&event)),
    );
    let kubernetes = choices(
        "Kubernetes version",
        "Any",
        Kubernetes::ALL
            .iter()
            .rev()
            .map(|version| version.name())
            .collect(),
        settings.kubernetes.map(Kubernetes::name),
        props.changes(|settings, event| settings.kubernetes = chosen(&event)),
    );
    let scheduler = choices(
        "Batch scheduler",
        "Infer from labels",
        Scheduler::ALL
            .iter()
            .map(|scheduler| scheduler.name())
            .collect(),
        settings.scheduler.map(Scheduler::name),
        props.changes(|settings, event| settings.scheduler = chosen(&event)),
    );
    let known = props
        .changes(|settings, event| settings.feature_gates = ticked(&event).then(Default::default));
    html! {
        <div class="settings" role="tabpanel" aria-label="Settings">
            <p class="hint">
                {"What you leave open is taken from the operator, if the manifest or the Cluster document has it."}
            </p>
            {release}{kubernetes}{scheduler}
            <h3>{"Feature gates"}</h3>
            <label class="check">
                <input type="checkbox" checked={settings.feature_gates.is_some()} onchange={known} />
                {"I know which gates the operator has on"}
            </label>
            if settings.feature_gates.is_some() {
                <div class="gates">{for Gate::ALL.iter().filter_map(|gate| self::gate(*gate, props))}</div>
            } else {
                <p class="hint">{"Until then, a field behind a gate that is off by default is only a warning."}</p>
            }
            <SettingsFile ..props.clone() />
        </div>
    }
}

/// Radio buttons in a row. The first stands for a setting that is absent.
fn choices(
    label: &'static str,
    unset: &str,
    names: Vec<&'static str>,
    value: Option<&str>,
    onchange: Callback<Event>,
) -> Html {
    let choice = |name: Option<&'static str>| {
        html! {
            <label class="pill">
                <input class="unseen" type="radio" name={label} value={name} checked={value == name} onchange={&onchange} />
                {name.unwrap_or(unset)}
            </label>
        }
    };
    html! {
        <fieldset>
            <legend>{label}</legend>
            <div class="pills">{choice(None)}{for names.into_iter().map(Some).map(choice)}</div>
        </fieldset>
    }
}

fn gate(gate: Gate, props: &Props) -> Option<Html> {
    let default = gate.default_in(props.settings.release())?;
    let gates = props.settings.feature_gates.as_ref()?;
    let checked = gates.get(&gate).copied().unwrap_or(default);
    let onchange = props.changes(move |settings, event| {
        let gates = settings.feature_gates.get_or_insert_default();
        let is_on = ticked(&event);
        // The settings name only the gates that differ from their default.
        if is_on == default {
            gates.remove(&gate);
        } else {
            gates.insert(gate, is_on);
        }
    });
    Some(
        html! { <label class="check"><input type="checkbox" {checked} {onchange} /><code>{gate.name()}</code></label> },
    )
}

/// Reads the file as the CLI does: by way of JSON, where a number is never a string.
fn parse(text: &str) -> Result<Settings, String> {
    let strictly = || -> Result<Option<Settings>, Box<dyn Error>> {
        let mut yaml: serde_yaml::Value = serde_yaml::from_str(text)?;
        yaml.apply_merge()?;
        Ok(serde_json::from_value(serde_json::to_value(yaml)?)?)
    };
    let settings = strictly().map_err(|error| {
        // Only the YAML reader's own message names the key and the line.
        let with_line = serde_yaml::from_str::<Option<Settings>>(text).err();
        with_line.map_or(error.to_string(), |error| error.to_string())
    })?;
    let settings = settings.unwrap_or_default();
    catalog::validate(&settings).map(|()| settings)
}

/// The file can say more than the form. What is typed into it stays as it is until the form changes
/// the settings.
#[function_component]
fn SettingsFile(props: &Props) -> Html {
    let Props {
        settings,
        typed,
        revision,
        dispatch,
    } = props;
    let text = typed
        .as_deref()
        .map_or_else(|| settings_file(settings), str::to_owned);
    let oninput = {
        let dispatch = dispatch.clone();
        move |event: InputEvent| {
            let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
            let settings = parse(&text).ok().map(Box::new);
            dispatch.dispatch(Action::TypedSettings(text, settings));
        }
    };
    let copied = text.clone();
    let downloaded = text.clone();
    let fault = parse(&text).err();
    let download = if fault.is_some() {
        let refusal = "Nothing was saved. Mend the fault that is named below the box first.";
        act(dispatch, move || Action::Notify(Some(Notice::bad(refusal))))
    } else {
        Callback::from(move |_| host::download("rayward.yaml", &downloaded))
    };
    html! {<>
        <div class="heading file">
            <h3>{"rayward.yaml"}</h3>
            <div class="actions">
                {button(Icon::Download, "Download", download)}
                {button(Icon::Copy, "Copy", copies(dispatch, move || copied.clone()))}
                {button(Icon::Trash, "Reset", act(dispatch, || Action::ResetSettings))}
            </div>
        </div>
        <p class="hint">
            {prose("The CLI reads the same file. It also takes `namespace`, `operator`, `vars`, `rules` and `limits`.")}
        </p>
        <textarea key={*revision} aria-label="rayward.yaml" rows="5" spellcheck="false" placeholder="# Everything is at its default."
            value={text.clone()} {oninput} />
        if let Some(fault) = fault { <p class="error" role="alert">{prose(&fault)}</p> }
    </>}
}

//! The manifest after a snippet, and the name of a fix.

use rayward_core::assist::Snippet;
use rayward_core::report::{Diagnostic, patched};

use super::{Checked, Choice};

/// What the button of a diagnostic's fix says, in the list and in a tooltip. A button shows no code
/// spans.
pub fn label(diagnostic: &Diagnostic) -> Option<String> {
    Some(diagnostic.fix.as_ref()?.title.replace('`', ""))
}

/// The manifest with a snippet in it.
pub struct Added {
    pub text: String,
    /// The group that was added, or added to.
    pub choice: Choice,
    /// That group's name, if it was added to.
    pub to_group: Option<String>,
}

/// With a snippet in the chosen object. A constraint goes to the chosen worker group, or else the
/// first.
pub fn with_snippet(checked: &Checked, snippet: Snippet, choice: Choice) -> Option<Added> {
    let (mut choice, resource) = checked.chosen(choice).filter(|(_, it)| !it.is_made())?;
    let workload = resource.item.workload.as_ref()?;
    let mut to_group = None;
    match snippet {
        Snippet::WorkerGroup | Snippet::GpuGroup => choice.group = workload.groups.len(),
        Snippet::Spread => {
            // Group 0 is the head.
            choice.group = choice.group.max(1);
            to_group = Some(workload.groups.get(choice.group)?.group().name().to_owned());
        }
        Snippet::Gang => {}
    }
    let fix = snippet.fix(workload, choice.group)?;
    Some(Added {
        text: patched(checked.text(), resource.item, &fix)?,
        choice,
        to_group,
    })
}

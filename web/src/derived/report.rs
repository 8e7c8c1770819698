//! A check as text to take elsewhere.

use rayward_core::Settings;
use rayward_core::finding::Severity;
use rayward_core::inert::printable;
use rayward_core::report::{Closing, FixTrial, snippet};
use rayward_core::standalone::Form;

use super::Checked;
use crate::session::Doc;

/// The command that prints [`terminal`], with the settings in `rayward.yaml`.
pub fn command(checked: &Checked) -> String {
    let session = &checked.session;
    let mut command = format!("rayward check {}", checked.manifest.written.name);
    if session.get(Doc::Cluster).is_some() {
        command += &format!(" --cluster {}", Doc::Cluster.file_name());
    }
    if checked.count(Severity::Info) > 0 {
        command += " --infos";
    }
    if checked.manifest.form == Form::Values {
        let version = session.details(Doc::Manifest).chart_version;
        for (flag, value) in [("chart", &version), ("release-name", &session.release_name)] {
            command.extend(
                value
                    .iter()
                    .map(|value| format!(" --{flag} {}", shell_word(value))),
            );
        }
    }
    command
}

/// A link can put any text here, and the command may be copied into a shell.
fn shell_word(text: &str) -> String {
    if text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// What `rayward check` prints, with ANSI colours if `styled`.
pub fn terminal(checked: &Checked, fix_trial: FixTrial, styled: bool) -> String {
    if let Some(fault) = checked.cluster_fault() {
        return format!(
            "error: cannot learn what the cluster holds: {}\n",
            printable(fault)
        );
    }
    let mut output = String::new();
    for diagnostic in &checked.diagnostics {
        let text = checked.session.text(Doc::named(&diagnostic.file));
        output += &snippet(diagnostic, text, styled);
        output += "\n\n";
    }
    let manifest = &checked.manifest;
    let closing = Closing {
        summary: manifest.summary(&checked.diagnostics),
        findings: checked.diagnostics.iter().collect(),
        assumed: manifest.assumed(),
        skipped_files: Vec::new(),
        fix_trial,
    };
    for line in closing
        .verdict()
        .into_iter()
        .chain(closing.remarks())
        .chain(manifest.remarks())
    {
        output += &line;
        output += "\n";
    }
    output
}

/// The settings as `rayward.yaml`.
pub fn settings_file(settings: &Settings) -> String {
    if *settings == Settings::default() {
        String::new()
    } else {
        serde_yaml::to_string(settings).unwrap_or_default()
    }
}

/// The texts, the settings and the findings, for a bug report.
pub fn markdown(checked: &Checked) -> String {
    let session = &checked.session;
    let mut report = format!("Checked with rayward {}.\n", env!("CARGO_PKG_VERSION"));
    for doc in Doc::ALL {
        report += &section(doc.file_name(), "yaml", session.text(doc));
    }
    report += &section("rayward.yaml", "yaml", &settings_file(&session.settings));
    report += &section(
        "rayward check",
        "text",
        &format!(
            "$ {}\n{}",
            command(checked),
            terminal(checked, checked.fix_trial(), false)
        ),
    );
    report
}

/// A heading and a block of code, or nothing for an empty text.
fn section(title: &str, language: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    // A fence has three backticks or more, and only a run that is as long can close it.
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    let text = text.trim_end();
    format!("\n### {title}\n\n{fence}{language}\n{text}\n{fence}\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::Session;

    #[test]
    fn a_text_cannot_close_its_own_fence() {
        let session = Session::default().with(Doc::Manifest, "a: |\n  ```\n");
        let checked = Checked::new(session.into(), None);
        assert!(markdown(&checked).contains("````yaml\na: |\n  ```\n````\n"));
    }
}

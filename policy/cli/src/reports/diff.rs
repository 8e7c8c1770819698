//! `--diff`: what `--fix` would change, as a patch.

use std::io::{self, Write};

use crate::check::Run;
use crate::terminal::Output;
use crate::terminal::style::{self, Style};

/// Writes the patch exactly, unless a person reads it: then in colour, and with control characters spelt out.
pub fn write(out: &mut Output, run: &Run, for_a_person: bool) -> io::Result<()> {
    let mut diffs = run.files.iter().filter_map(|file| file.diff.as_deref());
    if !for_a_person {
        return diffs.try_for_each(|diff| out.write_all(diff.as_bytes()));
    }
    diffs.flat_map(str::lines).try_for_each(|line| {
        let style = match line.chars().next() {
            Some('+') => style::GOOD,
            Some('-') => style::ERROR,
            Some('@') => style::NAME,
            _ => Style::new(),
        };
        writeln!(out, "{}", out.paint(style, line))
    })
}

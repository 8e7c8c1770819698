//! Findings as the lines of a denial or of warnings, within Kubernetes' limits.

use crate::finding::{Finding, count};

/// How much may be said.
pub(super) struct Budget {
    noun: &'static str,
    lines: usize,
    characters: usize,
}

pub(super) const DENIALS: Budget = Budget { noun: "more error", lines: 20, characters: 512 };

/// The API server passes on 16 warnings of 256 characters. Gatekeeper puts its Constraint's name before each.
pub(super) const WARNINGS: Budget = Budget { noun: "more finding", lines: 16, characters: 236 };

const LONGEST_PATH: usize = 140;

/// Rule and path come first, since a line may be cut. `remark` says why an error does not deny.
pub(super) fn line(finding: &Finding, remark: Option<&str>) -> String {
    let path = clip(&finding.place.to_string(), LONGEST_PATH);
    let remark = remark.map(|remark| format!("(error; {remark}) ")).unwrap_or_default();
    format!("[{}] {path}: {remark}{}", finding.rule.name, finding.message)
}

impl Budget {
    /// As many of the lines as fit. The last then counts those that do not.
    pub(super) fn fit(&self, lines: &[String]) -> Vec<String> {
        let shown = if lines.len() > self.lines { self.lines - 1 } else { lines.len() };
        let rest = lines.len() - shown;
        let tally = (rest > 0).then(|| format!("and {}; `rayward check` lists them all", count(rest, self.noun)));
        lines[..shown].iter().map(|line| clip(line, self.characters)).chain(tally).collect()
    }
}

/// The API server drops a warning that holds a control character.
fn clip(text: &str, most: usize) -> String {
    let is_long = text.chars().nth(most).is_some();
    let kept = text.chars().take(most - usize::from(is_long));
    kept.map(|c| if c.is_control() { ' ' } else { c }).chain(is_long.then_some('…')).collect()
}

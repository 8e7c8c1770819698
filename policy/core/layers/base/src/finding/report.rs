//! Collects the findings of one object.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{Finding, Focus, Locate, Rule, Severity, Stage};
use crate::tree::{Node, Place, Value};

/// The findings so far, and the places that later stages must keep quiet about.
#[derive(Clone, Debug, Default)]
pub struct Report {
    findings: Vec<Finding>,
    poisoned: HashSet<Place>,
}

impl Report {
    /// Adds a finding at the rule's own severity. Few checks get here, so the compiler is told to
    /// keep the code that leads here out of the way.
    #[cold]
    pub fn add(
        &mut self,
        rule: &'static Rule,
        at: impl Locate,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.findings.push_mut(Finding {
            rule,
            severity: rule.severity,
            place: at.locate(),
            focus: Focus::Value,
            message: message.into(),
            help: None,
            related: Vec::new(),
            related_elsewhere: Vec::new(),
            fix: None,
            is_doubted: false,
            amount: None,
        })
    }

    /// Silences the stages after the API server at and below `place`, and returns the node to put
    /// there.
    pub fn poison(&mut self, place: Place) -> Node {
        self.poisoned.insert(place.clone());
        Node::new(Value::Poisoned, place)
    }

    /// Runs `check`, and given a `reason` to doubt it, makes its errors warnings and its fixes
    /// guesses.
    pub fn doubting(&mut self, reason: Option<&str>, check: impl FnOnce(&mut Self)) {
        let before = self.findings.len();
        check(self);
        for finding in &mut self.findings[before..] {
            finding.doubt(reason);
        }
    }

    /// The findings so far, in the order that they were added.
    pub fn findings_mut(&mut self) -> &mut [Finding] {
        &mut self.findings
    }

    /// Whether nothing was reported.
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty()
    }

    /// The findings, one per fault.
    ///
    /// Dropped are those that rest on a poisoned value, repeats of a rule at one place, and those
    /// at a place where an earlier stage already has an error.
    pub fn finish(self) -> Vec<Finding> {
        let Self {
            mut findings,
            poisoned,
        } = self;
        // A finding can only be dropped for one that comes before it in this order.
        findings.sort_by_key(|finding| (finding.rule.stage, Reverse(finding.severity)));
        // Hashing a path is slow and an object can have tens of thousands of findings, so each is
        // hashed once.
        let mut kept: HashMap<(Place, Focus), Vec<Kept>> = HashMap::with_capacity(findings.len());
        findings.retain(|finding| {
            if rests_on_poison(finding, &poisoned) {
                return false;
            }
            let key = (finding.place.clone(), finding.focus.clone());
            let kept_here = kept.entry(key).or_default();
            if kept_here.iter().any(|earlier| earlier.covers(finding)) {
                return false;
            }
            kept_here.push(Kept {
                rule: finding.rule,
                severity: finding.severity,
            });
            true
        });
        findings
    }
}

/// A finding that stays in the report.
struct Kept {
    rule: &'static Rule,
    severity: Severity,
}

impl Kept {
    /// Whether a later finding at the same place would add nothing.
    fn covers(&self, later: &Finding) -> bool {
        let stops_earlier = self.severity == Severity::Error && self.rule.stage < later.rule.stage;
        later.is(self.rule) || stops_earlier
    }
}

/// Whether a finding of a stage after the API server names a place at or below a poisoned one.
fn rests_on_poison(finding: &Finding, poisoned: &HashSet<Place>) -> bool {
    if poisoned.is_empty() || finding.rule.stage <= Stage::ApiServer {
        return false;
    }
    let is_poisoned = |place: &Place| place.ancestors().any(|above| poisoned.contains(above));
    is_poisoned(&finding.place)
        || finding
            .related
            .iter()
            .any(|other| is_poisoned(&other.place))
}

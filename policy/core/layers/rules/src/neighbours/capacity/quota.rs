//! Pods that a namespace's ResourceQuotas and LimitRanges refuse.

use rayward_base::finding::{Report, Rules};

use crate::Context;

pub(super) const RULES: Rules = Rules::File(&[]);

pub(super) fn check(_context: &Context, _report: &mut Report) {}

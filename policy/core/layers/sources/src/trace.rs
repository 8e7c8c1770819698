//! From a field of a made text back to the line that somebody wrote.

use std::rc::Rc;

use rayward_base::finding::{Finding, Stage};

use crate::{Source, Spot};

/// Knows how one text was made from others.
pub trait Trace {
    /// What made a field of that text what it is. For a field that is absent, that is what removed
    /// it, or else the place where it would have to be written.
    fn cause(&self, spot: &Spot) -> Cause;

    /// Why a field of that text may turn out to have another value.
    fn doubt(&self, _spot: &Spot) -> Option<&'static str> {
        None
    }

    /// Whether a field holds a placeholder that the last tool to fill in variables has left alone.
    fn keeps_placeholder(&self, _spot: &Spot) -> bool {
        false
    }
}

/// One step back.
#[derive(Clone, Debug)]
pub struct Cause {
    /// A field of a text that this one was made from. That text may be a made one too.
    pub spot: Spot,
    /// How closely the two belong together.
    pub link: Link,
    /// Of the inputs that are laid over each other, which one this is, from 0 for the lowest.
    pub layer: usize,
    /// What a finding should add to its message, such as "from `worker.maxReplicas`".
    pub remark: Option<String>,
}

/// How a field depends on its cause, from the closest link to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// The value is that field's, unchanged, so a fix can be made there.
    Copied,
    /// The value is made from that field, and perhaps from others.
    Derived,
    /// Nobody wrote the value. The cause is the nearest key that somebody did write.
    Default,
    /// The cause was not found. It is only known to be in that text, or near that field.
    Lost,
}

/// All the steps from a field back to a written text.
#[derive(Clone, Debug)]
pub struct Trail {
    /// Where they end.
    pub spot: Spot,
    /// The loosest of their links.
    pub link: Link,
    /// The layer of each, the last making first.
    pub layers: Vec<usize>,
    /// Their remarks, in the same order.
    pub remarks: Vec<String>,
    /// The first of their doubts.
    pub doubt: Option<&'static str>,
    /// Whether one of them has left a placeholder in the field for good.
    pub keeps_placeholder: bool,
}

impl Trail {
    /// Follows a field back until its text is one that somebody wrote.
    pub fn from(spot: Spot) -> Self {
        let mut trail = Self {
            spot,
            link: Link::Copied,
            layers: Vec::new(),
            remarks: Vec::new(),
            doubt: None,
            keeps_placeholder: false,
        };
        while let Some(trace) = trail.spot.source.trace() {
            let cause = trace.cause(&trail.spot);
            trail.doubt = trail.doubt.or(trace.doubt(&trail.spot));
            trail.keeps_placeholder |= trace.keeps_placeholder(&trail.spot);
            trail.spot = cause.spot;
            trail.link = trail.link.max(cause.link);
            trail.layers.push(cause.layer);
            trail.remarks.extend(cause.remark);
        }
        trail
    }

    /// Whether it ends at a value that was written over what `other` ends at.
    ///
    /// If a base has `minReplicas: 2` and a patch sets `maxReplicas: 1`, the patch has brought the
    /// conflict, although the finding stands on `minReplicas`.
    pub fn is_later_than(&self, other: &Self) -> bool {
        let is_written = |trail: &Self| trail.link <= Link::Derived;
        is_written(self) && (!is_written(other) || self.layers > other.layers)
    }
}

/// Why no error of a made text is certain, as when some of its inputs were not at hand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Doubt {
    pub reason: &'static str,
    /// Nothing unknown lies over this layer of values, or over those after it.
    pub first_sure_layer: usize,
}

impl Doubt {
    pub fn covers(self, finding: &Finding, trail: &Trail) -> bool {
        // The API server refuses a value such as `memory: 32GB` whatever stands beside it.
        let rests_on_one_value = finding.rule.stage == Stage::ApiServer
            && finding.related.is_empty()
            && trail.link == Link::Copied
            && trail.spot.place.written().is_some();
        let wins = trail.layers.first() >= Some(&self.first_sure_layer);
        !rests_on_one_value || !wins
    }
}

/// The trace of a text that is the same as this one.
pub(crate) struct SameAs(pub Rc<Source>);

impl Trace for SameAs {
    fn cause(&self, spot: &Spot) -> Cause {
        let spot = Spot {
            source: self.0.clone(),
            ..spot.clone()
        };
        match self.0.trace() {
            Some(trace) => trace.cause(&spot),
            None => Cause {
                spot,
                link: Link::Copied,
                layer: 0,
                remark: None,
            },
        }
    }

    fn doubt(&self, spot: &Spot) -> Option<&'static str> {
        self.0.trace()?.doubt(spot)
    }

    fn keeps_placeholder(&self, spot: &Spot) -> bool {
        let trace = self.0.trace();
        trace.is_some_and(|trace| trace.keeps_placeholder(spot))
    }
}

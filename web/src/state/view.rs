//! The parts of the state that say what is on screen.

use rayward_core::tree::Span;

use crate::session::{Doc, Session};

/// What the left half shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Doc(Doc),
    Settings,
}

impl Default for Pane {
    fn default() -> Self {
        Self::Doc(Doc::Manifest)
    }
}

impl Pane {
    /// The document in the code editor, which is hidden behind the settings.
    pub fn doc(self) -> Doc {
        match self {
            Self::Doc(doc) => doc,
            Self::Settings => Doc::Manifest,
        }
    }
}

/// Which text the code editor was last given. The counts are those of the state at that time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    pub epoch: u32,
    pub revision: u32,
    pub doc: Doc,
}

/// What the right half shows below the problems.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Overview,
    /// The object that a chart or a substitution makes of the text.
    Made,
    /// The deployments of a RayService.
    Serve,
    Edit,
    Labels,
    TaskGroups,
    RayStart,
    Objects,
    Diff,
    Requests,
    Plan,
    Admission,
    Terminal,
}

impl Tab {
    /// The tabs of a Kubernetes resource.
    pub const FOR_PODS: &[(Self, &str)] = &[
        (Self::Overview, "Pods"),
        (Self::Edit, "Edit"),
        (Self::Labels, "Labels"),
        (Self::TaskGroups, "Task groups"),
        (Self::RayStart, "ray start"),
        (Self::Objects, "Objects"),
        (Self::Diff, "Diff"),
        (Self::Plan, "Plan"),
        (Self::Admission, "Admission"),
        (Self::Terminal, "Terminal"),
    ];

    /// The tabs of a file for `ray up`.
    pub const FOR_MACHINES: &[(Self, &str)] = &[
        (Self::Overview, "Machines"),
        (Self::Requests, "Requests"),
        (Self::Plan, "Plan"),
        (Self::Terminal, "Terminal"),
    ];

    /// The tab that a session is most likely about.
    pub fn first_for(session: &Session) -> Self {
        if session.get(Doc::Running).is_some() {
            return Self::Edit;
        }
        let plans = Doc::PLAN.iter().any(|doc| session.get(*doc).is_some());
        if plans { Self::Plan } else { Self::Overview }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Gallery,
    Fixes,
}

/// A request to the code editor to select some text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reveal {
    pub span: Span,
    /// Whether to go there, too.
    pub focus: bool,
    /// Tells two requests for the same text apart.
    pub serial: u32,
}

/// A message at the foot of the page. A good one fades, and a bad one stays until it is dismissed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub text: String,
    pub bad: bool,
}

impl Notice {
    pub fn good(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            bad: false,
        }
    }

    pub fn bad(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            bad: true,
        }
    }
}

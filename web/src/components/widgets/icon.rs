//! Icons, each one stroked path on a grid of 16.

use rayward_core::finding::Severity;
use yew::prelude::*;

#[derive(Clone, Copy)]
pub enum Icon {
    Arrow,
    Check,
    Close,
    Contrast,
    Copy,
    Download,
    Error,
    Grid,
    Info,
    Link,
    Lock,
    Open,
    Pen,
    Plus,
    Trash,
    Wand,
    Warning,
}

impl Icon {
    fn path(self) -> &'static str {
        match self {
            Self::Arrow => "M2.5 8h11M9.5 4l4 4-4 4",
            Self::Check => "M3 8.5l3.2 3.2L13 4.8",
            Self::Close => "M4 4l8 8M12 4l-8 8",
            Self::Contrast => {
                "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M9.2 3v10M10.4 3v10M11.6 4v8M12.8 5v6"
            }
            Self::Copy => "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1",
            Self::Download => "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
            Self::Error => "M8 1.7a6.3 6.3 0 1 0 .01 0M6 6l4 4M10 6l-4 4",
            Self::Grid => "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
            Self::Info => "M8 1.7a6.3 6.3 0 1 0 .01 0M8 7.5V11M8 5v.1",
            Self::Link => {
                "M6.2 9.8l3.6-3.6M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 \
                 3.5 8l1-1"
            }
            Self::Lock => "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
            Self::Open => "M2 13V3.5h4l1.5 1.5H13v2M2 13l2-6h10.5l-2 6z",
            Self::Pen => "M2.5 13.5l.8-3.2 7.5-7.5 2.4 2.4-7.5 7.5zM9.3 4.3l2.4 2.4",
            Self::Plus => "M8 3v10M3 8h10",
            Self::Trash => "M3 4.5h10M6 4.5v-2h4v2M4.5 4.5l.5 9h6l.5-9",
            Self::Wand => "M2.5 13.5l7-7M11.5 2v3M10 3.5h3M13 7.5v2M12 8.5h2M6.5 2.5v2M5.5 3.5h2",
            Self::Warning => "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
        }
    }

    /// The icon beside words that say the same.
    pub fn html(self) -> Html {
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={self.path()} /></svg> }
    }

    pub fn severity(severity: Severity) -> Html {
        let icon = match severity {
            Severity::Error => Self::Error,
            Severity::Warning => Self::Warning,
            Severity::Info => Self::Info,
        };
        let name = severity.name();
        html! { <span class={classes!("severity", name)} role="img" aria-label={name}>{icon.html()}</span> }
    }
}

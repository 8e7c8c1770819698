//! A platform team's guard rails.

use serde::{Deserialize, Serialize};

/// What one cluster may ask for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Limits {}

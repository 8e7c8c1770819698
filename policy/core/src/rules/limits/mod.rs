//! A platform team's guard rails.

super::register!();

//! Checks that a document has the keys and types that its reader expects. Ray resources are not
//! checked here, but against their CRDs.
//!
//! A document that a table describes whole has a [`Shape`], which is given to [`check`]. Code
//! that reads a document field by field uses the parts of that check: [`Type`] and
//! [`unknown_keys`]. The caller words each finding, as only it knows what comes of the fault.

mod keys;
mod notation;
mod table;
mod types;
mod walk;

pub use keys::{UnknownKey, unknown_keys};
pub use table::{Member, Others, Shape};
pub use types::{Numbers, Type};
pub use walk::{Reporter, check};

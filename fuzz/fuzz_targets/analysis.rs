//! The whole chain, its reports, and what an editor asks about the text.
#![no_main]

use rayward_core::{analyze, assist};
use rayward_fuzz::{manifests, promises, samples, target};

target!(seeds: manifests(), |text| {
    let settings = samples::settings(text);
    promises::checking(text, &settings);
    if text.len().is_multiple_of(4) {
        let cursor = text.floor_char_boundary(fastrand::Rng::with_seed(text.len() as u64).usize(..=text.len()));
        assist::complete(text, cursor, &settings);
        assist::hover(text, cursor, &analyze(text, &settings), &settings);
    }
});

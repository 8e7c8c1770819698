//! The reader and the writer.
#![no_main]

use rayward_fuzz::{path, promises, samples, target};

target!(seeds: samples::files(&path("tests/conformance/cases/yaml")), |text| {
    promises::reading(text);
});

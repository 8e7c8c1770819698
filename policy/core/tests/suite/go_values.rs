//! Quantities, durations and versions are read as Go reads them.
//!
//! Each table holds a text, then what Go made of it, or `-` for an error. The functions were
//! `resource.ParseQuantity` (`String`, `Value`, `AsApproximateFloat64`), `time.ParseDuration` and
//! `version.ParseGeneric`, as KubeRay 1.8.0 links them.

use rayward_core::kube::{Quantity, parse_duration};
use rayward_core::model::RayVersion;

fn assert_column<T: ToString>(
    table: &str,
    column: usize,
    read: impl Fn(&str) -> Option<T>,
    expect: impl Fn(&str) -> String,
) {
    let differs = |row: &str| {
        let cells: Vec<_> = row.split('\t').collect();
        let ours = read(cells[0]).map(|value| value.to_string());
        let theirs = (cells[column] != "-").then(|| expect(cells[column]));
        (ours != theirs).then(|| format!("{:?}: {ours:?}, but Go has {theirs:?}", cells[0]))
    };
    let differences: Vec<_> = table.lines().filter_map(differs).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn quantities() {
    let table = include_str!("recorded/quantities.tsv");
    assert_column(
        table,
        1,
        |text| Quantity::canonical(text).map(String::from),
        str::to_owned,
    );
    assert_column(
        table,
        2,
        |text| Quantity::parse(text).map(Quantity::ceil),
        str::to_owned,
    );
    assert_column(table, 3, Quantity::approximate, |float| {
        float.parse::<f64>().unwrap().to_string()
    });
}

#[test]
fn durations() {
    assert_column(
        include_str!("recorded/durations.tsv"),
        1,
        parse_duration,
        str::to_owned,
    );
}

#[test]
fn versions() {
    assert_column(
        include_str!("recorded/versions.tsv"),
        1,
        RayVersion::parse,
        str::to_owned,
    );
}

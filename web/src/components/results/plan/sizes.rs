//! How large each cluster is at its least, now and at its most.

use std::collections::BTreeSet;

use rayward_core::plan::{Amounts, At, ClusterSizes, Size};
use yew::prelude::*;

use super::parts::{MOST_CLUSTERS, bounded};
use crate::components::widgets::{cell, column};

pub const ALL: [(At, &str); 3] = [
    (At::Min, "Minimum"),
    (At::Desired, "Desired"),
    (At::Max, "Maximum"),
];

pub fn view(clusters: &[ClusterSizes]) -> Html {
    bounded(clusters, MOST_CLUSTERS, "workload", |_| false, table)
}

/// Whether a cluster has more than one size.
pub fn varies(ClusterSizes { total, .. }: &ClusterSizes) -> bool {
    let pods = total.desired.pods;
    total.min.pods != pods || total.max.as_ref().is_none_or(|most| most.pods != pods)
}

fn table(cluster: &ClusterSizes) -> Html {
    let ClusterSizes {
        name,
        total,
        groups,
        ..
    } = cluster;
    let resources: BTreeSet<_> = groups
        .iter()
        .flat_map(|group| group.each.iter())
        .map(|(resource, _)| resource)
        .collect();
    let row = |title: &'static str, size: Option<&Size>| {
        let cells = size.map(|size| {
            let amounts = resources.iter().map(|resource| {
                let amount = Amounts::readable(resource, size.resources.of(resource));
                cell(resource, amount.into())
            });
            html!(<>{cell("pods", size.pods.into())}{for amounts}</>)
        });
        let unbounded =
            || html!(<td colspan={(resources.len() + 1).to_string()}>{"no upper bound"}</td>);
        html!(<tr><th scope="row">{title}</th>{cells.unwrap_or_else(unbounded)}</tr>)
    };
    let rows = ALL.map(|(at, title)| match at {
        At::Min => row(title, Some(&total.min)),
        At::Desired => row(title, Some(&total.desired)),
        At::Max => row(title, total.max.as_ref()),
    });
    html! {
        <div class="table" tabindex="0">
            <table>
                <thead>
                    <tr>
                        <th>{format!("Size of {name}")}</th>
                        <th>{"pods"}</th>
                        {for resources.iter().map(|resource| column(resource))}
                    </tr>
                </thead>
                <tbody>
                    if varies(cluster) { {for rows} } else { {row("Always", Some(&total.desired))} }
                </tbody>
            </table>
        </div>
    }
}

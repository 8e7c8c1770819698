//! How large each cluster is at its least, now and at its most.

use std::collections::BTreeSet;

use rayward_core::plan::{Amounts, ClusterSizes, Size};
use yew::prelude::*;

use crate::components::widgets::{cell, column};

pub fn view(clusters: &[ClusterSizes]) -> Html {
    clusters.iter().map(table).collect()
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
    let pods = total.desired.pods;
    let is_fixed =
        total.min.pods == pods && total.max.as_ref().is_some_and(|most| most.pods == pods);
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
                    if is_fixed {
                        {row("Always", Some(&total.desired))}
                    } else {
                        {row("At least", Some(&total.min))}
                        {row("As applied", Some(&total.desired))}
                        {row("At most", total.max.as_ref())}
                    }
                </tbody>
            </table>
        </div>
    }
}

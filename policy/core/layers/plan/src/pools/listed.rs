//! Reads the list in which users describe the pools of autoscalers other than Karpenter.

use rayward_base::kube::Quantity;
use rayward_base::tree::Field;
use rayward_kuberay::model::{Object, View};

use super::labels::Condition;
use super::pool::{Autoscaler, NODES, Pool};
use crate::Cause;
use crate::input::Form;
use crate::placement::read_taints;

/// The `kind` of such a list.
pub(crate) const POOL_LIST: &str = "NodePools";
const API_VERSION: &str = "rayward.io/v1";

pub(super) fn read(list: Field<'_>, form: &mut Form<'_>) -> Vec<Pool> {
    form.allow_only(list, &["apiVersion", "kind", "metadata", "pools"]);
    let object = Object::over(list);
    // `check` knows its neighbours by these, and would pass over a list without them.
    let is_named = list.get("apiVersion").text() == API_VERSION
        && object.kind().text() == POOL_LIST
        && object.metadata().name().is_set();
    if !is_named {
        let message = format!(
            "a list of pools needs `apiVersion: {API_VERSION}`, `kind: {POOL_LIST}` and a \
             `metadata.name`"
        );
        form.refuse(list.get("apiVersion"), message);
    }
    let entries = form.items(list.get("pools")).into_iter();
    entries.map(|entry| read_pool(list, entry, form)).collect()
}

fn read_pool(list: Field<'_>, entry: Field<'_>, form: &mut Form<'_>) -> Pool {
    let keys = ["name", "labels", "taints", "allocatable", "maxNodes"];
    form.allow_only(entry, &keys);
    let name = form.text(entry.get("name")).unwrap_or_default();
    if name.is_empty() {
        form.refuse(entry.get("name"), "this pool has no `name`");
    }
    let origin = Cause::new(list, entry.get("name"));
    let mut pool = Pool::new(name, Autoscaler::Other, origin);

    for (key, value) in form.entries(entry.get("labels")) {
        let mut choices: Vec<_> = value.items().collect();
        if choices.is_empty() {
            choices.push(value);
        }
        let values = choices.into_iter().filter_map(|choice| form.text(choice));
        pool.require(key, Condition::In(values.collect()));
    }
    pool.taints = read_taints(entry.get("taints"), form);
    let allocatable = entry.get("allocatable").set();
    pool.allocatable = allocatable.map(|amounts| form.amounts(amounts));
    if let Some(most) = form.count(entry.get("maxNodes")) {
        pool.limits = [(NODES, Quantity::whole(most))].into_iter().collect();
    }
    pool
}

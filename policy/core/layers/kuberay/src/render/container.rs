//! Small edits that KubeRay makes to containers and Pods.

use rayward_base::settings::{Change, Target};
use rayward_base::tree::{Node, Origin, Text, Value, node};

use crate::model::{Container, EnvVar, Pod, PodSpec, View};

/// An env entry with a value. Go leaves an empty one out.
pub(super) fn env(name: &'static str, value: impl Into<Node>) -> Node {
    env_of_node(Text::new_static(name), value.into())
}

fn env_of_node(name: Text, value: Node) -> Node {
    if value.str() == Some("") {
        return node!({"name": name});
    }
    node!({"name": name, "value": value})
}

/// An env entry that reads a field of its Pod.
pub(super) fn field_env(name: &'static str, path: &'static str) -> Node {
    let [name, path] = [name, path].map(Text::new_static);
    node!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}})
}

/// Appends env entries, even where the container has their names. The later entry wins at run time.
pub(super) fn add_env(container: &mut Node, entries: impl IntoIterator<Item = Node>, why: &Origin) {
    for entry in entries {
        container.entry("env").push(entry.because(why));
    }
}

/// Appends the env entries whose names the container lacks.
pub(super) fn default_env(
    container: &mut Node,
    entries: impl IntoIterator<Item = Node>,
    why: &Origin,
) {
    for entry in entries {
        let name = EnvVar::of(&entry).name().text();
        if Container::of(container).env().named(name).is_none() {
            add_env(container, [entry], why);
        }
    }
}

pub(super) fn add_mount(container: &mut Node, mount: Node, why: &Origin) {
    container.entry("volumeMounts").push(mount.because(why));
}

pub(super) fn read_only_mount(name: &str, path: &str) -> Node {
    node!({"name": name, "mountPath": path, "readOnly": true})
}

/// Appends a volume, unless the Pod has one of that name.
pub(super) fn default_volume(pod: &mut Node, volume: Node, why: &Origin) {
    let name = volume.field().get("name").text();
    if Pod::of(pod).spec().volumes().named(name).is_none() {
        pod.entry("spec").entry("volumes").push(volume.because(why));
    }
}

/// The Pod's `containers` or `initContainers`, to edit.
pub(super) fn containers<'a>(pod: &'a mut Node, list: &str) -> &'a mut [Node] {
    if !pod.field().get("spec").get(list).has_content() {
        return &mut [];
    }
    pod.entry("spec")
        .entry(list)
        .items_mut()
        .map_or(&mut [], |items| items)
}

/// Those of them that have this name.
pub(super) fn named<'a>(
    pod: &'a mut Node,
    list: &str,
    name: &'a str,
) -> impl Iterator<Item = &'a mut Node> + use<'a> {
    containers(pod, list)
        .iter_mut()
        .filter(move |container| Container::of(container).name().str() == Some(name))
}

/// The Pod's first container, to edit. Without one there is no Pod to speak of: the spec is
/// poisoned, and ignores edits.
pub(super) fn first(pod: &mut Node) -> &mut Node {
    let spec = pod.entry("spec");
    if !PodSpec::of(spec).containers().has_content() {
        spec.value = Value::Poisoned;
        return spec;
    }
    spec.entry("containers")
        .item_mut(0)
        .expect("the list is not empty")
}

/// Requests and limits, each as CPU and memory.
pub(super) fn resources(requests: [&str; 2], limits: [&str; 2]) -> Node {
    let amounts = |[cpu, memory]: [&str; 2]| node!({"cpu": cpu, "memory": memory});
    node!({"limits": (amounts(limits)), "requests": (amounts(requests))})
}

/// The command that runs a container's one argument as a script. `options` are further letters
/// after `-c`, such as `e`.
pub(super) fn bash(options: &str, target: &Target) -> Node {
    if !target.has(Change::LoginShellIsOptional) {
        return node!(["/bin/bash", "-lc", "--"]);
    }
    let login = if target.operator().login_shell {
        "l"
    } else {
        ""
    };
    node!(["/bin/bash", (["-c", options, login].concat()), "--"])
}

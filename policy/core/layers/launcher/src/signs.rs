//! Tells a VM cluster file from the variables of other tools, which share a few of its keys.
//!
//! Keys alone do not settle it: an inventory has a `cluster_name` and a `head_node` too. So a key
//! counts as a sign only if its value is of Ray's sort, and keys that Ray does not know count
//! against the file.

use rayward_base::finding::suggest;
use rayward_base::tree::Node;
use rayward_text::shape::Shape;

use super::shape::CLUSTER;

/// The keys that older versions of Ray took.
const OLD_KEYS: [&str; 5] = [
    "head_node",
    "worker_nodes",
    "initial_workers",
    "autoscaling_mode",
    "target_utilization_fraction",
];
/// Keys by which the configuration of a node shows its cloud.
const NODE_KEYS: [&str; 4] = [
    "InstanceType",
    "ImageId",
    "machineType",
    "azure_arm_parameters",
];
/// Keys by which `auth` and `docker` show that they are Ray's.
const AUTH_KEYS: [&str; 2] = ["ssh_user", "ssh_private_key"];
const DOCKER_KEYS: [&str; 1] = ["container_name"];

/// Whether a document is a VM cluster file, perhaps with a misspelt or missing key.
pub fn recognise(root: &Node) -> bool {
    // Most documents are Kubernetes objects, whose keys need not be searched for slips.
    if root.get("kind").is_some() {
        return false;
    }
    let entries = root.entries().iter().map(|(key, value)| Entry {
        key,
        words: words_of(key, value),
    });
    is_cluster_file(&entries.collect::<Vec<_>>())
}

/// Whether a text that does not parse looks like a VM cluster file, by the keys at the top of one
/// of its documents.
pub fn has_signs(text: &str) -> bool {
    text.split("\n---")
        .any(|document| is_cluster_file(&scan(document)))
}

/// A top-level key, with the keys and strings below it in the order written.
struct Entry<'a> {
    key: &'a str,
    words: Vec<&'a str>,
}

fn words_of<'a>(key: &str, value: &'a Node) -> Vec<&'a str> {
    let mut words = Vec::new();
    // What stands under another tool's key is never looked at, and may be large.
    if rays_key(key).is_some() {
        collect_words(value, &mut words);
    }
    words
}

fn collect_words<'a>(node: &'a Node, words: &mut Vec<&'a str>) {
    words.extend(node.str());
    for item in node.items() {
        collect_words(item, words);
    }
    for (key, value) in node.entries() {
        words.push(key);
        collect_words(value, words);
    }
}

/// Reads the entries of a document by its indentation alone.
fn scan(document: &str) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut top_indent = None;
    for line in document.trim_start_matches('\u{feff}').lines() {
        let code = line.split('#').next().unwrap_or_default();
        let content = code.trim_start();
        let indent = code.len() - content.len();
        let mut words = content
            .split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c))
            .filter(|w| !w.is_empty());
        let starts_with_key = content
            .trim_start_matches(['"', '\''])
            .starts_with(char::is_alphabetic);
        if starts_with_key && indent <= *top_indent.get_or_insert(indent) {
            entries.push(Entry {
                key: words.next().unwrap_or_default(),
                words: Vec::new(),
            });
        }
        if let Some(entry) = entries.last_mut() {
            entry.words.extend(words);
        }
    }
    entries
}

fn is_cluster_file(entries: &[Entry]) -> bool {
    // A Kubernetes object.
    if entries.iter().any(|entry| entry.key == "kind") {
        return false;
    }
    let rays: Vec<_> = entries
        .iter()
        .filter_map(|entry| Some((rays_key(entry.key)?, entry)))
        .collect();
    if rays.iter().any(|(key, entry)| is_rays_alone(key, entry)) {
        return true;
    }
    let has_provider = rays
        .iter()
        .any(|(key, entry)| *key == "provider" && entry.has_any(&["type", "region"]));
    let signs: usize = rays
        .iter()
        .map(|(key, entry)| weight(key, entry, has_provider))
        .sum();
    let foreign = entries.iter().filter(|entry| rays_key(entry.key).is_none());
    // A key that belongs further down is a slip in a file that has a provider of Ray's sort.
    let foreign = foreign
        .filter(|entry| !(has_provider && belongs_further_down(entry.key)))
        .count();
    // It takes two signs, and one more for each key that is not Ray's.
    rays.len() >= 2 && signs >= 2 + foreign
}

/// The top-level key of Ray's that `key` is, or is a slip for.
fn rays_key(key: &str) -> Option<&'static str> {
    suggest(key, CLUSTER.keys().chain(OLD_KEYS))
}

fn belongs_further_down(key: &str) -> bool {
    ["provider", "auth"].iter().any(|outer| {
        CLUSTER
            .member(outer)
            .is_some_and(|shape| shape.member(key).is_some())
    })
}

/// Whether no other tool has such an entry.
fn is_rays_alone(key: &str, entry: &Entry) -> bool {
    match key {
        "head_start_ray_commands" | "worker_start_ray_commands" => true,
        "available_node_types" => entry.has_any(&["node_config"]) || entry.has_any(&NODE_KEYS),
        _ => false,
    }
}

/// How much an entry says for the file. `key` is its key as Ray spells it.
fn weight(key: &str, entry: &Entry, has_provider: bool) -> usize {
    let is_sign = match key {
        "provider" => return provider_weight(entry),
        "available_node_types" => {
            entry.words.is_empty() || entry.has_any(&["resources", "min_workers", "max_workers"])
        }
        "head_node" | "worker_nodes" => entry.has_any(&NODE_KEYS),
        "head_node_type" => entry.words.len() == 1,
        "auth" => entry.has_any(&AUTH_KEYS),
        "docker" => entry.has_any(&DOCKER_KEYS),
        // Many tools have these.
        "max_workers" | "min_workers" | "idle_timeout_minutes" => has_provider,
        "metadata" | "auth_mode" | "autoscaling_mode" => false,
        _ => true,
    };
    is_sign.into()
}

/// A `type` that Ray knows counts double, and a slip for one counts once.
fn provider_weight(provider: &Entry) -> usize {
    let Some(Shape::Choice(known)) = CLUSTER
        .member("provider")
        .and_then(|shape| shape.member("type"))
    else {
        return 0;
    };
    let mut weight = 0;
    for pair in provider.words.windows(2) {
        let key = pair[0];
        let value = pair[1];
        // Azure's Kubernetes service is one letter away from `aws`.
        if suggest(key, ["type"]).is_none() || value == "aks" {
            continue;
        }
        match suggest(value, known.iter().copied()) {
            Some(name) if name.eq_ignore_ascii_case(value) => return 2,
            Some(_) => weight = 1,
            None => {}
        }
    }
    weight
}

impl Entry<'_> {
    fn has_any(&self, wanted: &[&str]) -> bool {
        self.words.iter().any(|word| wanted.contains(word))
    }
}

/// The keys of which every VM cluster file has one, or a slip for one.
pub fn telling_keys() -> impl Iterator<Item = &'static str> {
    let current = CLUSTER.members().iter().map(|member| member.key);
    // Many files have these words. The first counts for nothing, the others only by their own keys.
    let is_telling = |key: &&str| !matches!(*key, "metadata" | "auth" | "docker");
    let top_keys = current.chain(OLD_KEYS).filter(is_telling);
    top_keys.chain(AUTH_KEYS).chain(DOCKER_KEYS)
}

//! Reports the keys and values of a VM cluster file that do not fit their shape.

use std::ops::Range;

use rayward_base::finding::{Finding, Fix, Focus, Locate, Patch, Report, Rule, quote, rules};
use rayward_base::tree::{Field, Node, Place, Text, Value, node};
use rayward_text::shape::{self, Member, Reporter, Shape, Type, UnknownKey};
use rayward_text::yaml::template::{FILL_IT_IN, UNRENDERED_PLACEHOLDER, placeholder};

use super::repair::repair;
use super::shape::RUN_INSTANCES;

rules! {
    /// A VM cluster file has a key that Ray, or EC2, does not know.
    ///
    /// `ray up` refuses unknown keys everywhere but in `provider` and `node_config`. On AWS, a
    /// `node_config` goes to boto3 as the arguments of RunInstances. For a worker type that happens
    /// on the head, after `ray up` has succeeded, so the only sign is that no worker arrives.
    UNKNOWN_FIELD = "unknown-launcher-field", Launcher, Error {
        mirrors: "Ray autoscaler validate_config",
        scope: Launcher,
        bad: r"
available_node_types:
  worker:
    node_config:
      EbsOptimised: true",
        good: r"
available_node_types:
  worker:
    node_config:
      EbsOptimized: true",
    }

    /// A value in a VM cluster file is not of the sort that its field takes.
    ///
    /// Resources are whole numbers, with memory in bytes. Labels and tags are strings. Ray reads
    /// the file with PyYAML, to which `1e9` is a string and a key with nothing after it is null.
    INVALID_VALUE = "invalid-launcher-value", Launcher, Error {
        mirrors: "Ray autoscaler validate_config",
        scope: Launcher,
        bad: r"
available_node_types:
  worker:
    resources:
      memory: 8Gi",
        good: r"
available_node_types:
  worker:
    resources:
      memory: 8589934592",
    }

    /// A VM cluster file lacks a field that the launcher cannot do without.
    ///
    /// Ray's defaults fill in only whole top-level keys. A `provider` block of your own inherits
    /// nothing, not even the region.
    MISSING_FIELD = "missing-launcher-field", Launcher, Error {
        mirrors: "Ray autoscaler fillout_defaults",
        scope: File,
        bad: "cluster_name: demo\nprovider:\n  type: aws",
        good: "cluster_name: demo\nprovider:\n  type: aws\n  region: us-west-2",
    }
}

/// What comes of a fault that `ray up` itself meets.
pub(super) const STOPS: &str = "`ray up` will stop";

/// Reports `field` if it is absent. `why` ends the sentence "… is missing".
pub(super) fn require<'r>(
    field: Field,
    why: &str,
    report: &'r mut Report,
) -> Option<&'r mut Finding> {
    if !field.is_absent() {
        return None;
    }
    let key = quote(field.place().last_key().unwrap_or_default());
    let finding = report.add(&MISSING_FIELD, field, format!("{key} is missing{why}"));
    Some(finding.help(format!("add {key}")))
}

/// Checks a tree against a shape, and words the faults.
pub(super) struct ShapeCheck<'a> {
    /// Whose shape it is: "Ray" or "EC2".
    pub owner: &'static str,
    /// What comes of a fault.
    pub outcome: &'static str,
    pub report: &'a mut Report,
}

impl ShapeCheck<'_> {
    /// Checks `node`, which stands in a map of the shape `outer`, and poisons what is reported.
    pub fn check(&mut self, node: &mut Node, shape: &Shape, outer: Option<&Shape>) {
        shape::check(node, shape, outer, self);
    }

    fn add(&mut self, rule: &'static Rule, at: &Place, fault: &str) -> &mut Finding {
        self.report
            .add(rule, at, format!("{fault}; {}", self.outcome))
    }
}

impl Reporter for ShapeCheck<'_> {
    fn wrong_type(&mut self, node: &Node, shape: &Shape) {
        let place = node.locate();
        if let Some(range) = unfilled_placeholder(node) {
            let written = if place.is_secret() {
                "this placeholder".into()
            } else {
                quote(&node.field().text()[range.clone()])
            };
            let fault = format!("{written} was never filled in");
            self.add(&UNRENDERED_PLACEHOLDER, &place, &fault)
                .focus(Focus::Within(range))
                .help(FILL_IT_IN);
            return;
        }

        let name = quote(
            place
                .ancestors()
                .find_map(Place::last_key)
                .unwrap_or_default(),
        );
        let subject = if place.last_key().is_some() {
            name
        } else {
            format!("an entry of {name}")
        };
        let found = describe_found(node, shape);
        let wanted = shape.describe();
        let fault = format!("{subject} is {found}, but must be {wanted}");
        let finding = self.add(&INVALID_VALUE, &place, &fault);
        finding.help(format!("write {wanted}"));
        if let Some(fix) = repair(node, shape) {
            finding
                .help(fix.title[..1].to_lowercase() + &fix.title[1..])
                .fix(fix);
        }
    }

    fn unknown_key(
        &mut self,
        mut key: UnknownKey<'_>,
        shape: &Shape,
        outer: Option<&Shape>,
    ) -> Option<Vec<Text>> {
        let fault = format!("{} knows no field {} here", self.owner, quote(key.name));
        let finding = self
            .add(&UNKNOWN_FIELD, &key.field().place(), &fault)
            .on_key();
        if let Some(advice) = advice(key.name, shape) {
            finding.help(advice);
            return None;
        }
        if let Some(home) = home_below(key.name, shape) {
            let form = if key.name == "SubnetId" {
                ", as the list `SubnetIds`"
            } else {
                ""
            };
            finding
                .help(format!("it belongs under `{}`{form}", home.key))
                .fix(move_below(key, home));
            return Some(vec![home.key.into(), key.name.into()]);
        }
        if outer.is_some_and(|outer| outer.member(key.name).is_some()) {
            let fix = key
                .map
                .place()
                .parent()
                .map(|parent| move_to(key, parent.key(key.name)));
            finding.help("it belongs one level up").fix(fix);
            return None;
        }

        // Ray overwrites the `SubnetId` of a `node_config`, so a slip for it is better mended to
        // `SubnetIds`.
        let is_node_config = outer.is_some_and(|outer| outer.member("node_config").is_some());
        if is_node_config && key.meant == Some("SubnetId") {
            key.meant = Some("SubnetIds");
        }
        finding
            .help(key.suggestion().unwrap_or_else(|| "remove it".into()))
            .fix(rename(key, shape));
        let meant = key.meant.filter(|meant| shape.member(meant).is_some())?;
        Some(vec![meant.into()])
    }

    fn missing_key(&mut self, field: Field<'_>) {
        require(field, &format!("; {}", self.outcome), self.report);
    }
}

/// Where a string holds a placeholder that a templating tool should have replaced.
fn unfilled_placeholder(node: &Node) -> Option<Range<usize>> {
    let text = node.field().text();
    let range = placeholder(text)?;
    // Inside a command, `${NAME}` is the shell's, and may hold a secret as its default.
    let key = node.origin.place.last_key().unwrap_or_default();
    let is_command = key.ends_with("commands") || key.ends_with("options");
    if is_command && range.len() < text.len() {
        return None;
    }
    Some(range)
}

/// What a value is, in contrast to the `shape` that does not admit it.
fn describe_found(node: &Node, shape: &Shape) -> String {
    match (&node.value, shape) {
        (Value::Str(word), Shape::Choice(_)) => {
            // The choices outside `provider` are about credentials, and one may have been written
            // in their place.
            let parent_key = node.origin.place.parent().and_then(Place::last_key);
            if parent_key == Some("provider") {
                quote(word)
            } else {
                "another word".into()
            }
        }
        (Value::Int(_) | Value::Float(_), _) if shape.value_type().is_numeric() => {
            format!("the number {}", node.to_json())
        }
        (value, _) => Type::describe_value(value).into(),
    }
}

/// The member of `shape` that takes `key`, one level further down.
fn home_below<'s>(key: &str, shape: &'s Shape) -> Option<&'s Member> {
    // Ray's schema leaves `node_config` open, so its keys are looked up among EC2's.
    let is_argument = RUN_INSTANCES.member(key).is_some() || key == "SubnetIds";
    shape.members().iter().find(|member| {
        member.shape.member(key).is_some() || (is_argument && member.key == "node_config")
    })
}

/// Moves an entry into `home`, if its place there is free and its value would do.
fn move_below(key: UnknownKey<'_>, home: &Member) -> Option<Fix> {
    let map = key.map.node()?;
    if !key.map.get(home.key).get(key.name).is_absent() {
        return None;
    }
    // An image in a `docker` of its own would lack a container's name, and the reverse.
    if home.key == "docker" && map.get("docker").is_none() {
        return None;
    }
    if let Some(wanted) = home
        .shape
        .member(key.name)
        .or(RUN_INSTANCES.member(key.name))
        && !wanted.admits(map.get(key.name)?)
    {
        return None;
    }
    Some(move_to(key, map.locate().key(home.key).key(key.name)))
}

fn move_to(key: UnknownKey<'_>, to: Place) -> Fix {
    let from = key.field().place();
    Fix::guess("Move it there", [Patch::Move { from, to }])
}

/// Gives an entry the key that was meant, if its value would do there.
fn rename(key: UnknownKey<'_>, shape: &Shape) -> Option<Fix> {
    let map = key.map.node()?;
    let new_name = key.new_name().filter(|name| map.get(name).is_none())?;
    let value = map.get(key.name)?;
    let mut patches = Vec::new();
    if new_name == "SubnetIds" && value.str().is_some() {
        patches.push(Patch::Set(value.locate(), node!([value])));
    } else if shape
        .member(new_name)
        .is_some_and(|wanted| !wanted.admits(value))
    {
        return None;
    }
    patches.push(Patch::Rename(value.locate(), new_name.into()));
    Some(Fix::guess(format!("Rename it to `{new_name}`"), patches))
}

/// What to do about a key of a map of this `shape` that would be of no use nearby either.
fn advice(key: &str, shape: &Shape) -> Option<&'static str> {
    let is_top_level = shape.member("provider").is_some();
    let is_node_type = shape.member("node_config").is_some();
    match key {
        "VpcId" => {
            Some("Ray takes the VPC from `SubnetIds` or `SecurityGroupIds`: set one of those")
        }
        "initial_workers" => Some("Ray no longer has it: set `min_workers` on a node type"),
        "autoscaling_mode" | "target_utilization_fraction" => {
            Some("Ray no longer has it: `upscaling_speed` sets the pace")
        }
        "subnet_id" if is_top_level => {
            Some("on AWS, put `SubnetIds: [...]` in the `node_config` of each node type")
        }
        "tags" if is_top_level => {
            Some("put tags in the `node_config` of each node type, under the cloud's name for them")
        }
        "MinCount" | "MaxCount" if is_node_type => Some("write `min_workers` and `max_workers`"),
        _ => None,
    }
}

//! Checks a Serve config or a runtime environment against its table, and words the faults.

use rayward_base::finding::{Finding, Fix, Locate, Report, Rule, Severity, quote, suggest};
use rayward_base::tree::{Field, Node, Place, Step, Text, Value};
use rayward_ray::Ray;
use rayward_ray::schemas::{self, APPLICATION, LLM_CONFIG, OLDEST, STRICT_SINCE};
use rayward_text::shape::{self, Member, Numbers, Others, Reporter, Shape, Type, UnknownKey};
use rayward_text::yaml;

use super::document::{Document, is_name};
use super::llm::INVALID_LLM_CONFIG;
use super::runtime_env::{INVALID_RUNTIME_ENV, UNKNOWN_RUNTIME_ENV_KEY};
use super::serve_config::{INVALID_SERVE_CONFIG, UNKNOWN_SERVE_KEY};

/// The part of Ray that reads a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reader {
    Serve,
    LlmBuilder,
    RuntimeEnv,
}

impl Reader {
    /// Reports a value that it refuses, or the placeholder in it that is to blame.
    pub fn refuses<'r>(
        self,
        document: &Document<'_>,
        report: &'r mut Report,
        at: Field<'_>,
        fault: &str,
        help: &str,
    ) -> &'r mut Finding {
        if yaml::template::placeholder(at.text()).is_some() {
            return document.unfilled_placeholder(report, at);
        }
        let (rule, outcome) = self.refusal();
        document
            .add(report, rule, at, format!("{fault}, so {outcome}"))
            .help(help)
    }

    /// The rule for what it refuses, and what comes of that.
    fn refusal(self) -> (&'static Rule, &'static str) {
        match self {
            Self::Serve => (&INVALID_SERVE_CONFIG, "Serve refuses the config"),
            Self::LlmBuilder => (&INVALID_LLM_CONFIG, "the application is not deployed"),
            Self::RuntimeEnv => (&INVALID_RUNTIME_ENV, "Ray refuses the runtime environment"),
        }
    }

    fn rule_for_ignored_keys(self) -> &'static Rule {
        match self {
            Self::Serve | Self::LlmBuilder => &UNKNOWN_SERVE_KEY,
            Self::RuntimeEnv => &UNKNOWN_RUNTIME_ENV_KEY,
        }
    }
}

/// Checks a copy of a part of the document. What is reported is then gone from it, or poisoned.
pub(super) fn check(
    ray: Ray<'_>,
    document: &Document<'_>,
    node: &mut Node,
    (reader, shape): (Reader, &'static Shape),
    report: &mut Report,
) {
    let mut reporter = ShapeCheck {
        document,
        release: schemas::release(ray.version()),
        reader,
        shape,
        depth: node.locate().steps().len(),
        report,
    };
    shape::check(node, shape, None, &mut reporter);
}

struct ShapeCheck<'a> {
    document: &'a Document<'a>,
    release: Option<u64>,
    /// The reader and the shape of the checked node.
    reader: Reader,
    shape: &'static Shape,
    /// How many steps lead to that node.
    depth: usize,
    report: &'a mut Report,
}

impl Reporter for ShapeCheck<'_> {
    fn release(&self) -> Option<u64> {
        self.release
    }

    fn wrong_type(&mut self, node: &Node, shape: &Shape) {
        let place = node.locate();
        let reader = self.reader_of(place.parent());
        let is_converted = match reader {
            Reader::RuntimeEnv => is_empty_list(node) && place.last_key() == Some("env_vars"),
            _ => was_converted(node, shape),
        };
        let is_strict = self.release.is_some_and(|release| release >= STRICT_SINCE);
        if is_converted && (reader == Reader::RuntimeEnv || !is_strict) {
            return;
        }

        let wanted = shape.describe();
        let fault = format!(
            "{} {}",
            self.subject(&place),
            contrast(node, shape, &wanted)
        );
        let fix = repair(self.document, node, shape);
        let help = match &fix {
            Some(fix) => fix.title[..1].to_lowercase() + &fix.title[1..],
            None => format!("write {wanted}"),
        };
        let is_sure = !is_converted && self.is_in_every_release(&place);
        let finding = reader
            .refuses(self.document, self.report, node.field(), &fault, &help)
            .fix(fix);
        if !is_sure {
            finding.at_most(Severity::Warning);
        }
    }

    fn unknown_key(
        &mut self,
        mut key: UnknownKey<'_>,
        shape: &Shape,
        outer: Option<&Shape>,
    ) -> Option<Vec<Text>> {
        let is_refused = self.refuses_others(shape);
        if !is_refused && holds_anchors(key.name) {
            return None;
        }
        let offered = shape.members().iter();
        let offered = offered.filter(|member| member.is_offered_in(self.release));
        key.meant = suggest(key.name, offered.map(|member| member.key));
        let advice = self.advise(key, shape, outer);

        // Where the key stands for one that is required, to drop it is to fail.
        let meant = advice.meant.first().and_then(|first| shape.entry(first));
        let is_needed = meant.is_some_and(|it| it.required && key.map.get(it.key).is_absent());
        // A key without a value may be the piece of a value that a comma cut off.
        let shown = if is_name(key.name) && key.field().is_set() {
            format!("the key {}", quote(key.name))
        } else {
            "this key".to_owned()
        };
        let fault = match (shape.entry(key.name), self.release) {
            (Some(_), Some(release)) => format!("Ray 2.{release} does not know {shown}"),
            _ => format!("Ray does not know {shown} here"),
        };
        let place = key.map.place();
        let reader = self.reader_of(Some(&place));
        let (rule, message) = if is_refused || is_needed {
            let (rule, outcome) = reader.refusal();
            (rule, format!("{fault}, so {outcome}"))
        } else {
            let rule = reader.rule_for_ignored_keys();
            (rule, format!("{fault}, and ignores it"))
        };
        // A later release may know more keys. But none does without a required one, or takes a slip
        // that a fix can mend.
        let is_known_release = self.release.is_some_and(|it| it <= schemas::LATEST);
        let is_sure = self.is_in_every_release(&place)
            && (is_needed || is_known_release || advice.fix.is_some());
        let finding = self
            .document
            .add(self.report, rule, key.field(), message)
            .focus(yaml::key_within(key.field()))
            .help(advice.help)
            .fix(advice.fix);
        if !is_sure {
            finding.at_most(Severity::Warning);
        }
        (!advice.meant.is_empty()).then(|| advice.meant.into_iter().map(Text::from).collect())
    }

    fn missing_key(&mut self, field: Field<'_>) {
        let place = field.place();
        let key = quote(place.last_key().unwrap_or_default());
        let is_sure = self.is_in_every_release(&place);
        let (fault, help) = (format!("{key} is missing"), format!("add {key}"));
        let reader = self.reader_of(place.parent());
        let finding = reader.refuses(self.document, self.report, field, &fault, &help);
        if !is_sure {
            finding.at_most(Severity::Warning);
        }
    }
}

/// What to do about an unknown key.
struct Advice {
    help: String,
    fix: Option<Fix>,
    /// The keys that lead from its map to where it was meant to be, if that is below the map.
    meant: Vec<&'static str>,
}

impl Advice {
    fn only(help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            fix: None,
            meant: Vec::new(),
        }
    }
}

impl ShapeCheck<'_> {
    /// For each step from the checked node to a place, its member, if the table lists it by name.
    fn members_to(&self, place: &Place) -> Vec<Option<&'static Member>> {
        let mut shape = Some(self.shape);
        let mut members = Vec::new();
        for step in place.steps().into_iter().skip(self.depth) {
            members.push(match step {
                Step::Key(key) => shape.and_then(|shape| shape.entry(key)),
                Step::Index(_) => None,
            });
            shape = shape.and_then(|shape| shape.below(step));
        }
        members
    }

    /// Who reads the entries of the map or list at a place.
    fn reader_of(&self, place: Option<&Place>) -> Reader {
        let members = place
            .map(|place| self.members_to(place))
            .unwrap_or_default();
        if members.iter().flatten().any(|it| it.key == "runtime_env") {
            return Reader::RuntimeEnv;
        }
        self.reader
    }

    /// Whether the place is read whichever release the image really holds.
    fn is_in_every_release(&self, place: &Place) -> bool {
        let is_lasting = |member: &Member| member.since.is_none() && member.until.is_none();
        self.release.is_none_or(|release| release >= OLDEST)
            && self.members_to(place).into_iter().flatten().all(is_lasting)
    }

    fn refuses_others(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Map { others, .. } => match *others {
                Others::Refused => true,
                Others::RefusedSince(first) => self.release.is_some_and(|it| it >= first),
                Others::Ignored | Others::Taken(_) => false,
            },
            _ => false,
        }
    }

    /// A place in words. It names no key of the user's own, since `{TOKEN=secret}` is all key.
    fn subject(&self, place: &Place) -> String {
        let members = self.members_to(place);
        let Some(named) = members.iter().flatten().next_back() else {
            return "the document".into();
        };
        if matches!(members.last(), Some(Some(_))) {
            quote(named.key)
        } else {
            format!("an entry of {}", quote(named.key))
        }
    }

    fn advise(&self, key: UnknownKey<'_>, shape: &Shape, outer: Option<&Shape>) -> Advice {
        if let Some(member) = shape.entry(key.name) {
            return self.advise_on_other_release(key, member, shape);
        }
        let map = key.map.place();
        if let Some(advice) = self.advise_move(key, &map, shape) {
            return advice;
        }
        if let Some((outer, parent)) = outer.zip(map.parent()) {
            if let Some(member) = self.offered(outer, key.name) {
                let fix = self.move_fix(key, parent.key(key.name), member);
                let help = "it belongs one level up";
                return Advice {
                    fix,
                    ..Advice::only(help)
                };
            }
            if let Some(advice) = self.advise_move(key, parent, outer) {
                return Advice {
                    meant: Vec::new(),
                    ..advice
                };
            }
        }
        if let Some(member) = key.meant.and_then(|meant| shape.entry(meant)) {
            return self.advise_rename(key, member);
        }
        let is_application = std::ptr::eq(shape.members(), APPLICATION.members());
        Advice::only(match key.name {
            name if is_application
                && (name == "llm_configs" || LLM_CONFIG.entry(name).is_some()) =>
            {
                "the settings of a model belong under `args`"
            }
            "placement_group_bundles" | "placement_group_strategy" | "max_replicas_per_node"
                if self.reader == Reader::LlmBuilder =>
            {
                "a model is placed by its `placement_group_config`"
            }
            _ => "remove it, or move it to the level where it belongs",
        })
    }

    fn advise_on_other_release(&self, key: UnknownKey<'_>, old: &Member, shape: &Shape) -> Advice {
        if let Some(since) = old.since.filter(|since| self.release < Some(*since)) {
            return Advice::only(format!("it needs Ray 2.{since} or later"));
        }
        let Some(successor) = old.successor.and_then(|name| shape.entry(name)) else {
            return Advice::only("Ray no longer has it: remove it");
        };
        // A successor that is a map of options does not take the old value as it stands.
        if !successor.shape.members().is_empty() {
            let help = format!("Ray no longer has it: use `{}`", successor.key);
            return Advice::only(help);
        }
        self.advise_rename(key, successor)
    }

    fn advise_rename(&self, key: UnknownKey<'_>, meant: &Member) -> Advice {
        let fix = self.document.rename(key.map, key.name, meant.key);
        Advice {
            help: format!("did you mean `{}`?", meant.key),
            fix: fix.filter(|_| would_take(meant, key.field())),
            meant: vec![meant.key],
        }
    }

    /// Advises to move a key into a map that is one or two levels below the one at `place`.
    fn advise_move(&self, key: UnknownKey<'_>, place: &Place, shape: &Shape) -> Option<Advice> {
        let children = shape.members().iter();
        let children = children.filter(|child| child.is_offered_in(self.release));
        let near = children.clone().map(|child| (vec![child.key], child.shape));
        let far = children.flat_map(|child| {
            let grandchildren = child.shape.members().iter();
            grandchildren.map(|inner| (vec![child.key, inner.key], inner.shape))
        });
        let (mut path, member) = near
            .chain(far)
            .find_map(|(path, home)| Some((path, self.offered(home, key.name)?)))?;
        let help = format!("it belongs under `{}`", path.join("."));
        path.push(member.key);
        let to = path.iter().fold(place.clone(), |place, key| place.key(key));
        Some(Advice {
            help,
            fix: self.move_fix(key, to, member),
            meant: path,
        })
    }

    fn offered(&self, shape: &Shape, key: &str) -> Option<&'static Member> {
        shape.entry(key).filter(|it| it.is_offered_in(self.release))
    }

    fn move_fix(&self, key: UnknownKey<'_>, to: Place, member: &Member) -> Option<Fix> {
        if !would_take(member, key.field()) {
            return None;
        }
        self.document.move_entry(key.field(), to)
    }
}

/// Whether a key is, by its looks, only there to hold anchors.
fn holds_anchors(key: &str) -> bool {
    key.starts_with(['_', '.']) || key.starts_with("x-")
}

fn would_take(member: &Member, value: Field<'_>) -> bool {
    value.node().is_some_and(|node| member.shape.admits(node))
}

fn is_empty_list(node: &Node) -> bool {
    matches!(&node.value, Value::List(items) if items.is_empty())
}

/// Whether Serve made the value fit the shape, before [`STRICT_SINCE`].
fn was_converted(node: &Node, shape: &Shape) -> bool {
    let field = node.field();
    shape.forms().iter().any(|form| match (form, &node.value) {
        (Shape::Leaf(Type::String), Value::Bool(_) | Value::Int(_) | Value::Float(_)) => true,
        (Shape::Number(numbers), Value::Float(number)) => (numbers.contain)(number.trunc()),
        (Shape::Number(numbers), Value::Str(_)) => {
            field.place().last_key() == Some("num_replicas")
                && Numbers::read(field).is_some_and(numbers.contain)
        }
        _ => form.value_type() == Type::Map && (is_empty_list(node) || field.str() == Some("")),
    })
}

/// The end of a sentence on a value that is not the `wanted` one. It never shows the value.
fn contrast(node: &Node, shape: &Shape, wanted: &str) -> String {
    let is_right_type = |form: &Shape| form.value_type().admits(node);
    if shape.forms().iter().any(is_right_type) {
        return format!("is not {wanted}");
    }
    let found = Type::describe_value(&node.value);
    format!("is {found}, but must be {wanted}")
}

/// What a value that `shape` does not admit was meant to be.
fn repair(document: &Document<'_>, node: &Node, shape: &Shape) -> Option<Fix> {
    let field = node.field();
    shape.forms().iter().find_map(|form| match form {
        // Where a list or a map would do too, the string is a file's name, which no number is.
        Shape::Leaf(Type::String) if shape.forms().len() == 1 => document.quote(field),
        Shape::Choice(words) => {
            let word = field.str()?;
            let meant = suggest(word, words.iter().copied())?;
            let letters = |word: &str| word.replace(['-', '_'], "").to_lowercase();
            let patch = document.replace(field, meant.into())?;
            let fix = Fix::safe(format!("Write `{meant}`"), [patch]);
            Some(fix.only_safe_if(letters(word) == letters(meant)))
        }
        Shape::Number(numbers) => {
            let number: i64 = field.str()?.parse().ok()?;
            let patch = document.replace(field, number.to_string())?;
            (numbers.contain)(number as f64).then(|| Fix::safe("Remove the quotes", [patch]))
        }
        _ => None,
    })
}

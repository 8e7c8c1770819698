//! What the cursor stands on: a key or a value, at which path of which Ray resource.

use rayward_text::shape::Type;

use super::outline::{Entry, Level, Outline, bare};
use crate::Settings;
use crate::kube::Kind;
use crate::model::RayVersion;
use crate::ray::image::Image;
use crate::ray::schemas;
use crate::schema::{ApiVersion, Schema};
use crate::settings::Release;
use crate::tree::{Place, Span, Step};

pub(super) struct Cursor<'a> {
    /// The word under it, without quotes.
    pub word: Span,
    /// The path of the map that the word is a key of, or else of the value that it is.
    pub path: Vec<Step>,
    pub on_key: bool,
    /// Whether the word stands in brackets.
    pub in_flow: bool,
    /// The column of its line's key.
    pub column: usize,
    /// The other keys of its map.
    pub siblings: Vec<&'a str>,
    /// The schema of the resource that it is in, and how many steps of the path lead to that
    /// resource.
    pub resource: Option<(Schema, usize)>,
    /// Whether its document has nothing yet that says what it is.
    pub undecided: bool,
    pub document: Span,
    /// The `import_path` of the nearest map around it that has one, as a Serve application does.
    pub import_path: Option<&'a str>,
    /// The release of Ray that its document names.
    pub ray_release: Option<u64>,
}

impl<'a> Cursor<'a> {
    /// `None` in a comment.
    pub fn at(text: &'a str, offset: usize, settings: &Settings) -> Option<Self> {
        let offset = text.floor_char_boundary(offset);
        let outline = Outline::around(text, offset);
        let line = &outline.lines[outline.current];
        let column = line.column;
        let before = text.get(outline.line.start + column..offset)?;
        if before.starts_with('#') || before.contains(" #") {
            return None;
        }
        let levels = outline.levels();
        let resource = enclosing_resource(&outline, &levels, settings);
        let siblings: Vec<_> = outline
            .entries(outline.current, column)
            .filter(|entry| entry.line != outline.current)
            .collect();
        let is_ray =
            |entry: &Entry| entry.key == "apiVersion" && entry.value.starts_with("ray.io/");
        let undecided = levels.is_empty() && (siblings.is_empty() || siblings.iter().any(is_ray));
        let import_path = import_path(&outline, &levels);
        let mut cursor = Self {
            word: word(text, outline.line.start + column, offset),
            path: levels.into_iter().map(|level| level.step).collect(),
            on_key: true,
            in_flow: false,
            column,
            siblings: siblings.iter().map(|entry| entry.key).collect(),
            resource,
            undecided,
            document: outline.document.clone().into(),
            import_path,
            ray_release: schemas::release(ray_version(&outline)),
        };
        // Past the colon of its line's key, the cursor is in that key's value.
        if let Some((key, _)) = line.entry
            && let Some(value) = before.get(key.len() + ": ".len()..)
        {
            cursor.enter(key);
            cursor.follow_brackets(value);
        } else {
            cursor.follow_brackets(before);
        }
        Some(cursor)
    }

    fn enter(&mut self, key: &str) {
        self.path.push(Step::Key(bare(key).into()));
        self.on_key = false;
    }

    /// Goes on into the brackets that are still open at the end of `value`.
    fn follow_brackets(&mut self, value: &'a str) {
        if !value.trim_start().starts_with(['{', '[']) {
            return;
        }
        let mut open: Vec<Bracket> = Vec::new();
        for piece in value.split_inclusive(['{', '[', '}', ']', ',', ':']) {
            let depth = self.path.len();
            match (piece.chars().next_back(), open.last_mut()) {
                (Some('{'), _) => open.push(Bracket {
                    depth,
                    is_map: true,
                    keys: Vec::new(),
                }),
                (Some('['), _) => {
                    open.push(Bracket {
                        depth,
                        is_map: false,
                        keys: Vec::new(),
                    });
                    self.path.push(Step::Index(0));
                }
                (Some('}' | ']'), Some(bracket)) => {
                    self.path.truncate(bracket.depth);
                    open.pop();
                }
                (Some(','), Some(bracket)) if bracket.is_map => self.path.truncate(bracket.depth),
                // A later colon, as in `image: ray:2.9`, is part of the value.
                (Some(':'), Some(bracket)) if bracket.awaits_key(depth) => {
                    let key = &piece[..piece.len() - 1];
                    bracket.keys.push(bare(key));
                    self.enter(key);
                }
                _ => {}
            }
        }
        let map = open
            .pop()
            .filter(|bracket| bracket.awaits_key(self.path.len()));
        self.in_flow = true;
        self.on_key = map.is_some();
        self.siblings = map.map(|map| map.keys).unwrap_or_default();
    }

    /// A key with its colon, and what leads on to a value of this type.
    pub fn key_to_insert(&self, key: &str, value_type: Type) -> String {
        let below = format!("\n{:width$}", "", width = self.column + 2);
        match value_type {
            Type::List if !self.in_flow => format!("{key}:{below}- "),
            Type::Map if !self.in_flow => format!("{key}:{below}"),
            _ => format!("{key}: "),
        }
    }

    /// The schema at the path without its last `up` steps.
    pub fn schema(&self, up: usize) -> Option<Schema> {
        let (root, depth) = self.resource?;
        root.at(self.path.get(depth..self.path.len().checked_sub(up)?)?)
    }

    /// The path without its last `up` steps.
    pub fn place(&self, up: usize) -> Place {
        let steps = &self.path[..self.path.len().saturating_sub(up)];
        steps.iter().fold(Place::root(None), |place, step| {
            place.child(step.clone(), None)
        })
    }

    /// The keys of the path inside the resource, from the last to the first.
    pub fn keys_up(&self) -> Vec<&str> {
        let inside = &self.path[self.resource.map_or(0, |(_, depth)| depth)..];
        inside
            .iter()
            .rev()
            .filter_map(|step| {
                if let Step::Key(key) = step {
                    Some(key.as_str())
                } else {
                    None
                }
            })
            .collect()
    }
}

/// A `{` or `[` that is still open.
struct Bracket<'a> {
    /// The length of the path to it.
    depth: usize,
    is_map: bool,
    /// The keys in it so far.
    keys: Vec<&'a str>,
}

impl Bracket<'_> {
    /// Whether a key comes next, when the path has this length.
    fn awaits_key(&self, depth: usize) -> bool {
        self.is_map && self.depth == depth
    }
}

/// The schema of the outermost Ray resource around the cursor, and the number of `levels` above it.
/// It need not be the document itself: a `List` holds resources too.
fn enclosing_resource(
    outline: &Outline,
    levels: &[Level],
    settings: &Settings,
) -> Option<(Schema, usize)> {
    let release = settings.release();
    for (depth, level) in levels.iter().enumerate() {
        if matches!(level.step, Step::Key(_))
            && let Some(schema) = schema_of_map(outline, level.line, level.column, release)
        {
            return Some((schema, depth));
        }
    }
    let column = outline.lines[outline.current].column;
    let schema = schema_of_map(outline, outline.current, column, release)?;
    Some((schema, levels.len()))
}

/// The schema of the map that has a key at this line and column, if its `kind` is one of Ray's.
fn schema_of_map(
    outline: &Outline,
    line: usize,
    column: usize,
    release: Release,
) -> Option<Schema> {
    let value_of = |key: &str| {
        let entry = outline
            .entries(line, column)
            .find(|entry| entry.key == key)?;
        Some(entry.value)
    };
    let kind = Kind::named(value_of("kind")?)?;
    let version = value_of("apiVersion").and_then(ApiVersion::named);
    Schema::of(kind, version.unwrap_or(ApiVersion::V1), release)
}

fn import_path<'a>(outline: &Outline<'a>, levels: &[Level]) -> Option<&'a str> {
    let keys = levels
        .iter()
        .filter(|level| matches!(level.step, Step::Key(_)));
    let own = (outline.current, outline.lines[outline.current].column);
    let mut maps = keys
        .map(|level| (level.line, level.column))
        .chain([own])
        .rev();
    maps.find_map(|(line, column)| {
        let mut entries = outline.entries(line, column);
        Some(entries.find(|entry| entry.key == "import_path")?.value)
    })
}

/// The version in the first tag of a Ray image, or else in `rayVersion`.
fn ray_version(outline: &Outline) -> Option<RayVersion> {
    let values_of = |name: &'static str| {
        let entries = outline.lines.iter().filter_map(|line| line.entry);
        let named = entries.filter(move |(key, _)| bare(key) == name);
        named.map(|(_, value)| bare(value))
    };
    let of_image = values_of("image").find_map(|image| Image::new(image).release());
    RayVersion::parse(of_image.or_else(|| values_of("rayVersion").next())?)
}

/// The word around `offset`. It starts no earlier than `floor`, so a list's dash is no part of it.
fn word(text: &str, floor: usize, offset: usize) -> Span {
    let is_part = |c: char| c.is_alphanumeric() || "-_./".contains(c);
    let start = floor + text[floor..offset].trim_end_matches(is_part).len();
    let end = text.len() - text[offset..].trim_start_matches(is_part).len();
    (start..end).into()
}

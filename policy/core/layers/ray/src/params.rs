//! What `ray start` receives of a group's parameters, once KubeRay and bash have passed them on.

use rayward_base::tree::Field;
use rayward_kuberay::model::RayVersion;
use rayward_kuberay::render::RayGroup;

use crate::RayNode;
use crate::flags::Flag;
use crate::shell::{self, Syntax};

/// The variable in which KubeRay offers the line that it generated.
pub const GENERATED_LINE: &str = "KUBERAY_GEN_RAY_START_CMD";

/// What becomes of one parameter between KubeRay and `ray start`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passed {
    /// It is absent, or KubeRay leaves it out.
    Nothing,
    /// The flag alone.
    Bare,
    /// The flag with this value.
    Value(String),
    /// A value that is known only at run time, or poisoned.
    Unknown,
    /// The shell makes several words of it, or finds a syntax error.
    Split,
    /// The shell ends the command, or redirects it, in the middle of the value.
    Cut,
    /// The shell expands `{a,b}` to the same flag twice, and Ray takes the last.
    Repeated,
}

impl<'a> RayNode<'a> {
    /// Whether the container runs the generated line, directly or through its variable.
    pub fn runs_generated_line(self) -> bool {
        *self.cache.runs_generated_line.get_or_init(|| {
            let names_variable = |word: Field<'_>| word.text().contains(GENERATED_LINE);
            self.group.runs_ray_start || self.container().words().any(names_variable)
        })
    }

    /// Why a fault in the generated line may never bite.
    pub fn generated_line_doubt(self) -> Option<&'static str> {
        if let Some(doubt) = self.group.creation.doubt() {
            return Some(doubt);
        }
        if self.has_command() || !self.group.runs_ray_start {
            return Some("if the container's own command leads to that line");
        }
        None
    }

    /// What `ray start` receives of one parameter.
    pub fn passed(self, name: &str) -> &'a Passed {
        let params = self.group.params.field();
        let Some(index) = self.group.params.position(name) else {
            // A poisoned map may have held any parameter.
            return if params.get(name).is_absent() {
                &Passed::Nothing
            } else {
                &Passed::Unknown
            };
        };
        &self.cache.passed.get_or_init(|| pass_all(self.group))[index]
    }

    /// The whole number that a flag is given, if it is given one.
    pub fn number(self, name: &str) -> Option<i64> {
        self.number_or(name, None)
    }

    /// The whole number that a flag is given, or `default` if it is not passed. `None` if it is not
    /// known.
    pub fn number_or(self, name: &str, default: impl Into<Option<i64>>) -> Option<i64> {
        match self.passed(name) {
            Passed::Nothing => default.into(),
            Passed::Value(text) => parse_integer(text)?.try_into().ok(),
            _ => None,
        }
    }

    /// Whether `ray start` reads this group's `temp-dir`. Before Ray 2.55 a worker drops it, and
    /// uses the head's.
    ///
    /// `None` if that depends on a version of Ray which the manifest does not name.
    pub fn reads_temp_dir(self) -> Option<bool> {
        if self.is_head() {
            return Some(true);
        }
        Some(self.version()? >= RayVersion(2, 55, 0))
    }
}

/// A whole number as leniently as Python reads one.
pub fn parse_integer(text: &str) -> Option<i128> {
    let plain = text.parse::<i64>().map(i128::from);
    plain.or_else(|_| text.trim().replace('_', "").parse()).ok()
}

/// What becomes of each of a group's final parameters, in their order.
fn pass_all(group: &RayGroup) -> Vec<Passed> {
    let params = group.params.field().entries();
    let count = params.len();
    params
        .enumerate()
        .map(|(index, (name, field))| pass(group, name, field, index + 1 == count))
        .collect()
}

fn pass(group: &RayGroup, name: &str, field: Field<'_>, is_last: bool) -> Passed {
    if field.is_absent() {
        return Passed::Nothing;
    }
    let Some(value) = field.str() else {
        return Passed::Unknown;
    };

    // KubeRay takes `true` and `false` for a switch, except for a few flags that it knows to need
    // the word. The generated line shows which it did.
    let keeps_word =
        || Flag::named(name).is_some() && group.ray_start.contains(&format!(" --{name}="));
    if value.eq_ignore_ascii_case("true") && !keeps_word() {
        return Passed::Bare;
    }
    if value.eq_ignore_ascii_case("false") && !keeps_word() {
        return Passed::Nothing;
    }

    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._:/-".contains(&byte);
    if value.bytes().all(is_plain) {
        return Passed::Value(value.to_owned());
    }
    // A line break ends the command, which cuts nothing off after the last parameter.
    if is_last {
        return read_by_shell(value.trim_end_matches('\n'));
    }
    read_by_shell(value)
}

/// What bash makes of `--flag=value`.
fn read_by_shell(value: &str) -> Passed {
    // The `=` keeps the value in the middle of a word, where `#` starts no comment.
    let word = format!("={value}");
    let tokens = shell::scan(&word);

    // `shlex` does not read `$'…'`, and a last backslash joins the value to what follows it.
    let is_beyond_shlex = word.contains("$'") || word.ends_with('\\');
    if is_beyond_shlex || tokens.iter().any(|token| token.kind.is_dynamic()) {
        return Passed::Unknown;
    }
    let cuts = |kind| {
        matches!(
            kind,
            Syntax::Separator(_) | Syntax::Redirect | Syntax::Comment
        )
    };
    if tokens.iter().any(|token| cuts(token.kind)) {
        return Passed::Cut;
    }
    match shlex::split(&word).as_deref() {
        Some([only]) if tokens.is_empty() => Passed::Value(only[1..].to_owned()),
        Some([_]) if tokens.iter().all(|token| token.kind == Syntax::Braces) => Passed::Repeated,
        // `4 --verbose` adds a flag, which `ray start` may well take.
        Some([_, next, ..]) if next.starts_with('-') => Passed::Unknown,
        _ => Passed::Split,
    }
}

//! When one name is probably a slip for another.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use rayward_base::tree::Text;

use crate::ObjectKind;

/// Words that tell versions of one thing apart on purpose.
const VARIANT_WORDS: &str = "dev development test testing stage staging stg prod production prd qa \
                             uat local old new blue green cpu gpu tpu aws gcp azure eks gke aks \
                             kind small large";

/// No object has a longer name.
const LONGEST_NAME: usize = 253;

/// The names of one kind, arranged so that those near a given name are found without a scan.
///
/// Two spellings that are one edit apart become equal when at most one letter is left out of each:
/// `token` and `tokne` both give `tokn`. So each name is filed under all such forms.
#[derive(Clone, Debug)]
pub(crate) struct NearNames {
    /// Words that only repeat the kind. People add and drop them: `redis`, `redis-svc`.
    kind_words: &'static str,
    by_form: HashMap<u64, Vec<Text>>,
}

impl NearNames {
    pub fn new<'a>(kind: ObjectKind, names: impl Iterator<Item = &'a Text>) -> Self {
        let kind_words = match kind.name {
            "Secret" => "secret secrets",
            "ConfigMap" => "configmap config cm",
            "PersistentVolumeClaim" => "pvc claim",
            "ServiceAccount" => "sa serviceaccount service account",
            // The usual chart for Redis names its Service `redis-master`.
            "Service" => "svc service master",
            "LocalQueue" => "queue localqueue lq",
            _ => "",
        };
        let mut near = Self {
            kind_words,
            by_form: HashMap::default(),
        };
        for name in names {
            for form in near.forms(name) {
                near.by_form.entry(form).or_default().push(name.clone());
            }
        }
        near
    }

    /// The other names that are near this one, in the order of the alphabet.
    pub fn of(&self, name: &str) -> Vec<&Text> {
        let mut names = Vec::new();
        for form in self.forms(name) {
            names.extend(self.by_form.get(&form).into_iter().flatten());
        }
        names.sort_unstable();
        names.dedup();
        names.retain(|other| self.is_slip(name, other));
        names
    }

    /// Hashes of a name's telling words, and of its letters, whole and with each one left out. Its
    /// digits go into every hash, so `job-1` to `job-5000` never meet.
    fn forms(&self, name: &str) -> Vec<u64> {
        if name.len() > LONGEST_NAME {
            return Vec::new();
        }
        let spelling: String = words(without_hash(name)).collect();
        let (digits, letters): (Vec<u8>, Vec<u8>) = spelling.bytes().partition(u8::is_ascii_digit);
        let hash = |letters: &[u8]| FixedState::default().hash_one((&digits, letters));
        let mut forms = Vec::with_capacity(letters.len() + 2);
        forms.extend([hash(self.telling_words(name).as_bytes()), hash(&letters)]);
        // The gap moves from the first letter to the last.
        let mut with_gap = letters.get(1..).unwrap_or_default().to_vec();
        for (gap, letter) in letters.iter().enumerate() {
            forms.push(hash(&with_gap));
            if let Some(slot) = with_gap.get_mut(gap) {
                *slot = *letter;
            }
        }
        forms
    }

    fn is_slip(&self, name: &str, other: &str) -> bool {
        // Two hashes are two generations of one object.
        if name == other || (without_hash(name) != name && without_hash(other) != other) {
            return false;
        }
        let telling = self.telling_words(name);
        (!telling.is_empty() && telling == self.telling_words(other)) || is_typo(name, other)
    }

    /// The words by which a name differs from others of its kind, run together.
    fn telling_words(&self, name: &str) -> String {
        let telling = words(without_hash(name)).filter(|word| !is_listed(self.kind_words, word));
        telling.collect::<String>().replace("credentials", "creds")
    }
}

/// Whether two names differ by punctuation or by one letter, and not on purpose.
fn is_typo(name: &str, other: &str) -> bool {
    let ours: Vec<_> = words(name).collect();
    let theirs: Vec<_> = words(other).collect();
    if strsim::osa_distance(&ours.concat(), &theirs.concat()) > 1 {
        return false;
    }
    let only_ours = words_not_in(&ours, &theirs);
    let only_theirs = words_not_in(&theirs, &ours);
    if is_listed(VARIANT_WORDS, &only_ours) && is_listed(VARIANT_WORDS, &only_theirs) {
        return false;
    }
    // In a short word one letter is the meaning: `team-a` and `team-b`, `data-ro` and `data-rw`.
    // Only swapped letters are a typo there: `svc` and `scv`.
    let is_short = only_ours.len().max(only_theirs.len()) <= 3;
    let has_same_letters = only_ours.len() == only_theirs.len()
        && only_ours.chars().all(|letter| only_theirs.contains(letter));
    !is_short || has_same_letters
}

/// Whether two files are named as versions of one file, like `ray-cluster.yaml` and
/// `ray-cluster.large.yaml`, or `dev.yaml` and `prod.yaml`. `train.yaml` and `evaluate.yaml` are
/// not.
pub(crate) fn are_versions_of_one_file(path: &str, other: &str) -> bool {
    let ours = words_of_file(path);
    let theirs = words_of_file(other);
    let fewest = ours.len().min(theirs.len());
    let shared = ours.iter().filter(|word| theirs.contains(word)).count();
    fewest == 0 || shared * 2 > fewest
}

fn words_of_file(path: &str) -> Vec<String> {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    words(stem)
        .filter(|word| !is_listed(VARIANT_WORDS, word))
        .collect()
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(['-', '_', '.', ' '])
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

fn words_not_in(words: &[String], others: &[String]) -> String {
    words
        .iter()
        .filter(|word| !others.contains(word))
        .map(String::as_str)
        .collect()
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// A name without the hash that kustomize appends to what it generates. kustomize adds the hash to
/// references too, but only in kinds that it knows, and Ray's are not among them.
fn without_hash(name: &str) -> &str {
    const HASH_LETTERS: &str = "2456789bcdfghkmt";
    let is_hash = |word: &str| word.len() == 10 && word.chars().all(|c| HASH_LETTERS.contains(c));
    match name.rsplit_once('-') {
        Some((stem, last)) if is_hash(last) => stem,
        _ => name,
    }
}

//! Finds the word that a misspelt one was meant to be.

/// The most edits that make a slip.
pub const MOST_EDITS: usize = 3;

/// The candidate that `word` is most likely a slip for. Case, `-` and `_` make no difference.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(word, &mut candidates.into_iter())
}

fn closest<'a>(word: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = fold(word);
    let letters = Letters::of(&word);
    let mut best = None;
    let mut most_edits = edits_allowed(word.len());
    for candidate in candidates {
        // Folding leaves the letters of ASCII as they are, so most candidates need none.
        if candidate.is_ascii() && !letters.may_be_slip_for(Letters::of(candidate)) {
            continue;
        }
        let folded = fold(candidate);
        if folded == word {
            return Some(candidate);
        }
        if !letters.may_be_slip_for(Letters::of(&folded)) {
            continue;
        }
        let edits = strsim::osa_distance(&word, &folded);
        if edits <= most_edits {
            best = Some(candidate);
            // Of two that are equally close, the first wins.
            most_edits = edits - 1;
        }
    }
    best
}

fn fold(text: &str) -> String {
    let mut folded = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().flat_map(char::to_lowercase).collect()
    };
    if folded.bytes().any(is_joiner) {
        folded.retain(|c| !matches!(c, '-' | '_'));
    }
    folded
}

fn is_joiner(byte: u8) -> bool {
    matches!(byte, b'-' | b'_')
}

/// One for every four letters. A word of one or two letters gets none.
pub fn edits_allowed(length: usize) -> usize {
    if length <= 2 {
        return 0;
    }
    (length / 4).clamp(1, MOST_EDITS)
}

/// The letters of a word without their order, which rule out most slips cheaply.
#[derive(Clone, Copy, Debug, Default)]
pub struct Letters {
    /// In the low half a bit for each of `a` to `z`, and in the high half for each that repeats.
    set: u64,
    /// The word's length in bytes, without `-` and `_`.
    pub length: usize,
}

/// For each byte that is a letter, its bit.
static LETTER_BITS: [u32; 256] = {
    let mut bits = [0; 256];
    let mut letter = 0;
    while letter < 26 {
        bits[b'a' as usize + letter] = 1 << letter;
        bits[b'A' as usize + letter] = 1 << letter;
        letter += 1;
    }
    bits
};

impl Letters {
    /// Those of a whole word.
    pub fn of(word: &str) -> Self {
        let mut letters = Self::default();
        word.bytes().for_each(|byte| letters.add(byte));
        letters
    }

    /// Takes in the next byte of the word.
    #[inline]
    pub fn add(&mut self, byte: u8) {
        let letter = u64::from(LETTER_BITS[usize::from(byte)]);
        self.set |= letter | ((self.set & letter) << u32::BITS);
        self.length += usize::from(!is_joiner(byte));
    }

    /// False only if the word is no slip for `name`. One edit brings in one letter at most, and
    /// takes out one at most.
    #[inline]
    pub fn may_be_slip_for(self, name: Self) -> bool {
        let edits = edits_allowed(self.length);
        // Each step clears one bit, which is quicker than to count them all.
        let without_one = |letters: u64, _| letters & letters.wrapping_sub(1);
        let are_few = |letters: u64| (0..edits).fold(letters, without_one) == 0;
        are_few(name.set & !self.set)
            && are_few(self.set & !name.set)
            && self.length.abs_diff(name.length) <= edits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_near_words() {
        let fields = ["minReplicas", "maxReplicas", "replicas"];
        assert_eq!(suggest("min_replica", fields), Some("minReplicas"));
        assert_eq!(suggest("template", fields), None);
    }
}

//! Keys that are known when rayward is compiled.
//!
//! A check looks up thousands of keys. The common ones have numbers, and are compared by those.

/// The keys that most manifests or rendered objects have. The list decides only the speed.
const COMMON: &str = "\
    annotations apiVersion appProtocol args autoscalerOptions blockOwnerDeletion clusterIP command \
    configMap containerPort containers controller cpu emptyDir enableInTreeAutoscaling entrypoint \
    env envFrom exec failureThreshold fieldPath fieldRef generateName groupName headGroupSpec \
    httpGet image imagePullPolicy initContainers initialDelaySeconds items key kind labels \
    lifecycle limits livenessProbe maxReplicas medium memory metadata minReplicas mountPath name \
    namespace nodeSelector numOfHosts ownerReferences path periodSeconds port ports preStop \
    protocol rayClusterConfig rayClusterSpec rayStartParams rayVersion readinessProbe replicas \
    requests resources restartPolicy runtimeEnvYAML secretKeyRef securityContext selector \
    serveConfigV2 serviceAccountName sizeLimit spec submissionMode successThreshold template \
    timeoutSeconds tolerations type uid value valueFrom volumeMounts volumes workerGroupSpecs ";

const SLOTS: usize = 256;
/// Each common key, in the slot of its hash or the next that is free. The slot is its number.
static TABLE: [Option<Key>; SLOTS] = {
    let mut table = [None; SLOTS];
    let mut rest = COMMON;
    let mut length = 0;
    while length < rest.len() {
        if rest.as_bytes()[length] != b' ' {
            length += 1;
            continue;
        }
        let text = rest.split_at(length).0;
        let mut slot = hash(text) % SLOTS;
        while table[slot].is_some() {
            slot = (slot + 1) % SLOTS;
        }
        table[slot] = Some(Key::numbered(text, slot as u16));
        rest = rest.split_at(length + 1).1;
        length = 0;
    }
    table
};

/// A constant key, with all that makes it quick to find. [`key!`](crate::key) makes one.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    text: &'static str,
    number: u16,
    bucket: u8,
}

/// The [`Key`] of a constant string, worked out by the compiler.
#[macro_export]
macro_rules! key {
    ($text:expr) => {
        &const { $crate::tree::Key::new($text) }
    };
}

impl Key {
    /// Each key falls into one of so many buckets. A map notes where each of them starts.
    pub const BUCKETS: usize = 64;
    /// The number of every key that is not common.
    const UNNUMBERED: u16 = u16::MAX;

    /// The key with this text.
    pub const fn new(text: &'static str) -> Self {
        match Self::common(text) {
            Some(key) => *key,
            None => Self::numbered(text, Self::UNNUMBERED),
        }
    }

    const fn numbered(text: &'static str, number: u16) -> Self {
        Self {
            text,
            number,
            bucket: Self::bucket_of(text) as u8,
        }
    }

    /// The common key with this text, if there is one.
    #[inline]
    pub(super) const fn common(text: &str) -> Option<&'static Self> {
        let mut slot = hash(text) % SLOTS;
        while let Some(key) = &TABLE[slot] {
            if is_same(key.text.as_bytes(), text.as_bytes()) {
                return Some(key);
            }
            slot = (slot + 1) % SLOTS;
        }
        None
    }

    /// The bucket of any key.
    #[inline(always)]
    pub const fn bucket_of(text: &str) -> usize {
        hash(text) % Self::BUCKETS
    }

    /// Its text.
    #[inline(always)]
    pub const fn text(&self) -> &'static str {
        self.text
    }

    /// Its bucket.
    #[inline(always)]
    pub const fn bucket(&self) -> usize {
        self.bucket as usize % Self::BUCKETS
    }

    #[inline(always)]
    pub(super) const fn number(&self) -> u16 {
        self.number
    }

    #[inline(always)]
    pub(super) const fn is_common(&self) -> bool {
        self.number != Self::UNNUMBERED
    }
}

/// It has no loop, so the compiler works it out for any literal. With these factors, few fields of
/// one Kubernetes type share a bucket.
#[inline(always)]
const fn hash(text: &str) -> usize {
    let bytes = text.as_bytes();
    let (Some(first), Some(last)) = (bytes.first(), bytes.last()) else {
        return 0;
    };
    let middle = bytes[bytes.len() / 2] as usize;
    bytes
        .len()
        .wrapping_mul(11)
        .wrapping_add(*first as usize * 18 + middle * 2 + *last as usize)
}

/// `==`, which a constant cannot use. It takes four bytes at a time.
#[inline]
const fn is_same(mut ours: &[u8], mut theirs: &[u8]) -> bool {
    if ours.len() != theirs.len() {
        return false;
    }
    while let (Some((one, our_rest)), Some((other, their_rest))) =
        (ours.split_first_chunk(), theirs.split_first_chunk())
    {
        if u32::from_ne_bytes(*one) != u32::from_ne_bytes(*other) {
            return false;
        }
        (ours, theirs) = (our_rest, their_rest);
    }
    while let ([one, our_rest @ ..], [other, their_rest @ ..]) = (ours, theirs) {
        if *one != *other {
            return false;
        }
        (ours, theirs) = (our_rest, their_rest);
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::Text;

    #[test]
    fn a_text_is_a_key_exactly_if_their_letters_agree() {
        let near = |word: &str| [format!("{word}s"), word[1..].into(), word.replace('e', "x")];
        let mut words: Vec<String> = COMMON.split_whitespace().flat_map(near).collect();
        words.extend(COMMON.split(' ').map(String::from));
        let words: Vec<&str> = words.into_iter().map(|word| &*word.leak()).collect();
        for word in &words {
            let (read, constant) = (Text::from(*word), Text::new_static(word));
            assert_eq!(read.as_str(), *word);
            assert_eq!(read.bucket(), Key::bucket_of(word));
            for other in &words {
                assert_eq!(read.is(&Key::new(other)), word == other, "{word}, {other}");
                let read = Text::from(*other);
                assert_eq!(constant == read, word == other);
            }
        }
        assert!(
            COMMON
                .split_whitespace()
                .all(|word| Key::new(word).is_common())
        );
    }
}

//! Versions of Ray.

use std::fmt;

/// A Ray version as major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RayVersion(pub u64, pub u64, pub u64);

impl RayVersion {
    /// Reads a version as KubeRay does: an optional `v`, two or more numbers joined by dots, then
    /// anything.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start_matches([' ', '\t', '\n', '\r', '\x0c']);
        let text = text.strip_prefix('v').unwrap_or(text);
        // KubeRay's pattern lets anything follow the numbers, but for a line break.
        if text.bytes().any(|byte| byte == b'\n') {
            return None;
        }
        let mut numbers = [0; 3];
        let mut count = 0;
        let mut rest = Some(text);
        while let Some(part) = rest {
            let (digits, after) =
                part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
            if digits.is_empty() {
                break;
            }
            // Only the major number may not have a leading zero: `2.09` is read, and `02.9` is not.
            if count == 0 && digits.len() > 1 && digits.starts_with('0') {
                return None;
            }
            let number = digits.parse().ok()?;
            if let Some(slot) = numbers.get_mut(count) {
                *slot = number;
            }
            count += 1;
            rest = after.strip_prefix('.');
        }
        let [major, minor, patch] = numbers;
        (count >= 2).then_some(Self(major, minor, patch))
    }
}

impl fmt::Display for RayVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

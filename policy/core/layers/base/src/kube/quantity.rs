//! Kubernetes quantities: `500m`, `4Gi`, `2e9`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul};

const NANO: i128 = 1_000_000_000;
/// Decimal suffixes from 10^-9 up, in steps of a thousand.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// Binary suffixes from 1 up, in steps of 1024.
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// The most significant digits that are read exactly.
const EXACT_DIGITS: usize = 27;
/// The largest power of ten that an `i128` holds.
const LARGEST_POWER: u64 = 38;

/// The sort of suffix: `2k`, `2Ki` or `2e3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// An amount, exact to 10^-9 and saturating near 10^29. It prints as Kubernetes would, in the
/// notation it came in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

/// The parts of a quantity's text.
struct Spelling<'a> {
    negative: bool,
    /// The whole part without leading zeros (or `0`), then the fraction.
    digits: Cow<'a, str>,
    fraction_digits: usize,
    notation: Notation,
    /// The power of 1024 in binary notation, else of ten.
    power: i32,
}

impl<'a> Spelling<'a> {
    fn read(text: &'a str) -> Option<Self> {
        if text.is_empty() {
            return None;
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (notation, power) = read_suffix(suffix)?;
        let whole = match whole.trim_start_matches('0') {
            "" => "0",
            significant => significant,
        };
        let digits = if fraction.is_empty() {
            whole.into()
        } else {
            [whole, fraction].concat().into()
        };
        Some(Self {
            negative: text.starts_with('-'),
            digits,
            fraction_digits: fraction.len(),
            notation,
            power,
        })
    }

    /// The power of ten that `digits` is multiplied by.
    fn scale(&self) -> i64 {
        let power_of_ten = match self.notation {
            Notation::Binary => 0,
            Notation::Decimal | Notation::Exponent => i64::from(self.power),
        };
        power_of_ten - self.fraction_digits as i64
    }

    /// What is finer than 10^-9 rounds away from zero.
    fn quantity(&self) -> Quantity {
        let significant = self.digits.trim_start_matches('0');
        let (kept, dropped) = significant.split_at(significant.len().min(EXACT_DIGITS));
        let mut amount = kept.parse::<i128>().unwrap_or(0);
        if dropped.bytes().any(|digit| digit != b'0') {
            amount += 1;
        }
        if self.notation == Notation::Binary {
            amount = amount.saturating_mul(1 << (10 * self.power));
        }
        // The power of ten that turns `amount` into nanos.
        let shift = self.scale() + 9 + dropped.len() as i64;
        let factor = 10_i128.pow(shift.unsigned_abs().min(LARGEST_POWER) as u32);
        let mut nanos = if shift < 0 {
            div_up(amount, factor)
        } else {
            amount.saturating_mul(factor)
        };
        let mut notation = self.notation;
        if notation == Notation::Binary {
            // Kubernetes caps a binary amount at 2^63 - 1, and prints one below 1 as a decimal.
            nanos = nanos.min(i128::from(i64::MAX) * NANO);
            if nanos > 0 && nanos < NANO {
                notation = Notation::Decimal;
            }
        }
        Quantity {
            nanos: if self.negative { -nanos } else { nanos },
            notation,
        }
    }

    /// Whether Go keeps the amount in a machine word, rather than in a big decimal.
    fn is_small(&self) -> bool {
        match self.notation {
            Notation::Binary => {
                self.scale() == 0 && self.digits.len() as i32 + self.power * 3 <= 14
            }
            _ => self.digits.len() <= 18 && self.scale() >= -9,
        }
    }

    /// Kubernetes hands back the text that it read when a quick test takes it for canonical, as
    /// with `1.500`.
    fn survives_decoding(&self) -> bool {
        let digits = &self.digits;
        match self.notation {
            Notation::Binary => {
                self.is_small() && digits.parse::<u64>().is_ok_and(|number| number % 8 != 0)
            }
            _ => {
                self.is_small()
                    && self.scale() % 3 == 0
                    && !digits.ends_with("000")
                    && !digits.starts_with('0')
            }
        }
    }
}

/// The notation of a suffix, and its power as [`Spelling`] has it.
fn read_suffix(suffix: &str) -> Option<(Notation, i32)> {
    if let Some(index) = DECIMAL.iter().position(|known| *known == suffix) {
        return Some((Notation::Decimal, decimal_power(index)));
    }
    if let Some(index) = BINARY.iter().position(|known| *known == suffix) {
        return Some((Notation::Binary, index as i32));
    }
    // Go reads the exponent as 64 bits, and keeps the low 32.
    let exponent: i64 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
    Some((Notation::Exponent, exponent as i32))
}

/// The power of ten that lies this many steps of a thousand above 10^-9.
fn decimal_power(steps: usize) -> i32 {
    steps as i32 * 3 - 9
}

/// Divides by `base` while nothing remains, at most `max_steps` times. Returns what is left, and
/// the number of steps.
fn factor_out(mut amount: i128, base: i128, max_steps: usize) -> (i128, usize) {
    let mut steps = 0;
    while steps < max_steps && amount % base == 0 {
        amount /= base;
        steps += 1;
    }
    (amount, steps)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Division that rounds away from zero.
fn div_up(amount: i128, divisor: i128) -> i128 {
    amount / divisor + (amount % divisor).signum()
}

impl Quantity {
    /// Reads a quantity as Kubernetes' Go code does, which is laxer than the pattern in a CRD.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_usual(text).or_else(|| Some(Spelling::read(text)?.quantity()))
    }

    /// A whole number with one of the usual suffixes, which needs no rounding and no cap.
    fn parse_usual(text: &str) -> Option<Self> {
        let (digits, suffix) = split_digits(text);
        let (unit, notation) = match suffix {
            "" => (NANO, Notation::Decimal),
            "m" => (NANO / 1000, Notation::Decimal),
            "G" => (NANO * 1_000_000_000, Notation::Decimal),
            "Mi" => (NANO << 20, Notation::Binary),
            "Gi" => (NANO << 30, Notation::Binary),
            _ => return None,
        };
        let nanos = i128::from(digits.parse::<u32>().ok()?) * unit;
        Some(Self { nanos, notation })
    }

    /// The text that comes back after Go has decoded and encoded `text`: `2000m` gives `2`.
    pub fn canonical(text: &str) -> Option<Cow<'_, str>> {
        let spelling = Spelling::read(text)?;
        if spelling.survives_decoding() {
            return Some(text.into());
        }
        let quantity = spelling.quantity();
        if quantity.nanos.abs() == i128::MAX {
            return Some(text.into());
        }
        Some(quantity.to_string().into())
    }

    /// A whole number.
    pub fn whole(number: i64) -> Self {
        Self {
            nanos: i128::from(number) * NANO,
            notation: Notation::Decimal,
        }
    }

    /// The amount in units of 10^-9.
    pub fn nanos(self) -> i128 {
        self.nanos
    }

    /// The amount in thousandths, rounded up.
    pub fn millis(self) -> i128 {
        div_up(self.nanos, 1_000_000)
    }

    /// The amount, rounded up to a whole number.
    pub fn ceil(self) -> i64 {
        div_up(self.nanos, NANO).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        (self.nanos / NANO) as f64 + (self.nanos % NANO) as f64 / 1e9
    }

    /// The float that Go's `AsApproximateFloat64` gives: digits times a power of ten, so `0.3` is
    /// not quite 0.3.
    pub fn approximate(text: &str) -> Option<f64> {
        let spelling = Spelling::read(text)?;
        let quantity = spelling.quantity();
        // Go rounds a big decimal to nanos, so those are its digits.
        if !spelling.is_small() {
            return Some(quantity.nanos as f64 * 1e-9);
        }
        if spelling.notation == Notation::Binary {
            return Some(quantity.to_f64());
        }
        let digits: f64 = spelling.digits.parse().ok()?;
        let signed = if spelling.negative { -digits } else { digits };
        // Parsing gives the float nearest to the power of ten, which `powi` does not promise.
        let power_of_ten: f64 = format!("1e{}", spelling.scale()).parse().ok()?;
        Some(signed * power_of_ten)
    }

    /// Whether the amount is zero.
    pub fn is_zero(self) -> bool {
        self.nanos == 0
    }

    /// Whether the amount is below zero.
    pub fn is_negative(self) -> bool {
        self.nanos < 0
    }

    /// Whether the amount has no fraction.
    pub fn is_whole(self) -> bool {
        self.nanos % NANO == 0
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        // A binary amount that has a fraction or is below 1Ki is printed as a decimal one.
        if self.notation == Notation::Binary && self.is_whole() && self.nanos.abs() >= 1024 * NANO {
            let (amount, steps) = factor_out(self.nanos / NANO, 1024, BINARY.len() - 1);
            return write!(f, "{amount}{}", BINARY[steps]);
        }
        if self.notation == Notation::Exponent {
            let (amount, steps) = factor_out(self.nanos, 1000, usize::MAX);
            return match decimal_power(steps) {
                0 => write!(f, "{amount}"),
                power => write!(f, "{amount}e{power}"),
            };
        }
        let (amount, steps) = factor_out(self.nanos, 1000, DECIMAL.len() - 1);
        write!(f, "{amount}{}", DECIMAL[steps])
    }
}

/// The sum takes the notation of its first term that is not zero.
impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let notation = if self.is_zero() {
            other.notation
        } else {
            self.notation
        };
        Self {
            nanos: self.nanos.saturating_add(other.nanos).max(-i128::MAX),
            notation,
        }
    }
}

impl Mul<i64> for Quantity {
    type Output = Self;

    fn mul(self, count: i64) -> Self {
        Self {
            nanos: self.nanos.saturating_mul(count.into()).max(-i128::MAX),
            ..self
        }
    }
}

impl std::iter::Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_are_read_as_any_other() {
        for digits in ["0", "1", "007", "1536", "4294967295"] {
            for suffix in ["", "m", "G", "Mi", "Gi"] {
                let text = format!("{digits}{suffix}");
                let usual = Quantity::parse_usual(&text).unwrap();
                let general = Spelling::read(&text).unwrap().quantity();
                assert_eq!(
                    (usual.nanos, usual.notation),
                    (general.nanos, general.notation)
                );
            }
        }
    }
}

//! Numbers, read from their digits. At the 1.7e15 microseconds since 1970, a float has steps of 250 ns.

/// Microseconds as whole nanoseconds, rounded to nearest. `None` for what is no number, or too large.
#[inline]
pub fn nanoseconds(microseconds: &[u8]) -> Option<i64> {
    scaled(microseconds, 3)
}

/// Also one that is written as `7.0`.
#[inline]
pub fn integer(text: &[u8]) -> Option<i128> {
    let text = text.strip_suffix(b".0").unwrap_or(text);
    let (sign, digits) = split_sign(text);
    if digits.is_empty() {
        return None;
    }
    let mut value: u64 = 0;
    for &digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        value = value.checked_mul(10)?.checked_add((digit - b'0').into())?;
    }
    Some(i128::from(sign) * i128::from(value))
}

/// The decimal number times ten to the power of `places`.
#[inline]
pub fn scaled(text: &[u8], places: i64) -> Option<i64> {
    /// Beyond it, any number is either zero or too large.
    const LARGEST_EXPONENT: i128 = 400;
    let (sign, unsigned) = split_sign(text);
    let (whole, rest) = split_digits(unsigned);
    let (fraction, rest) = match rest {
        [b'.', after @ ..] => split_digits(after),
        _ => (&[][..], rest),
    };
    let exponent = match rest {
        [] => 0,
        [b'e' | b'E', b'+', digits @ ..] | [b'e' | b'E', digits @ ..] => integer(digits)?,
        _ => return None,
    };
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let shift = places + exponent.clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT) as i64;
    let Ok(kept) = usize::try_from(whole.len() as i64 + shift) else {
        return Some(0);
    };
    let digit_at = |position: usize| {
        let digit = match position.checked_sub(whole.len()) {
            None => whole.get(position),
            Some(in_fraction) => fraction.get(in_fraction),
        };
        digit.map_or(0, |digit| i64::from(digit - b'0'))
    };
    let mut value: i64 = 0;
    for position in 0..kept {
        value = value.checked_mul(10)?.checked_add(digit_at(position))?;
    }
    let rounding = i64::from(digit_at(kept) >= 5);
    Some(sign * value.checked_add(rounding)?)
}

#[inline]
fn split_sign(text: &[u8]) -> (i64, &[u8]) {
    match text {
        [b'-', rest @ ..] => (-1, rest),
        _ => (1, text),
    }
}

#[inline]
fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    text.split_at(count)
}

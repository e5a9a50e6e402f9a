//! The units that profilers write, and the factors between them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Time,
    Bytes,
}

/// What a unit measures, and how many seconds or bytes one of it is.
pub fn parse(unit: &str) -> Option<(Dimension, f64)> {
    let unit = unit.trim();
    // Score-P writes a scaled unit as `10^-9 s` or `2^10 bytes`.
    let Some((scale, name)) = unit.split_once(' ') else {
        return parse_name(unit);
    };
    let (base, exponent) = scale.split_once('^')?;
    let factor = match base {
        // `powi` would not give the nearest number to a negative power of ten.
        "10" => format!("1e{exponent}").parse().ok()?,
        "2" => 2f64.powi(exponent.parse().ok()?),
        _ => return None,
    };
    let (dimension, size) = parse_name(name.trim_start())?;
    Some((dimension, factor * size)).filter(|(_, size)| size.is_normal())
}

fn parse_name(name: &str) -> Option<(Dimension, f64)> {
    let name = name.to_lowercase();
    // Units of one or two letters, such as `ms`, have no plural.
    let singular = if name.chars().count() > 2 {
        name.strip_suffix('s').unwrap_or(&name)
    } else {
        &name
    };
    Some(match singular {
        "h" | "hour" => (Dimension::Time, 3600.0),
        "min" | "minute" => (Dimension::Time, 60.0),
        "s" | "sec" | "second" => (Dimension::Time, 1.0),
        "ms" | "msec" | "millisec" | "millisecond" => (Dimension::Time, 1e-3),
        // With the micro sign, and with the Greek letter.
        "us" | "\u{b5}s" | "\u{3bc}s" | "usec" | "microsec" | "microsecond" => {
            (Dimension::Time, 1e-6)
        }
        "ns" | "nsec" | "nanosec" | "nanosecond" => (Dimension::Time, 1e-9),
        "ps" | "psec" | "picosecond" => (Dimension::Time, 1e-12),
        "b" | "byte" => (Dimension::Bytes, 1.0),
        "kb" | "kbyte" | "kilobyte" => (Dimension::Bytes, 1e3),
        "mb" | "mbyte" | "megabyte" => (Dimension::Bytes, 1e6),
        "gb" | "gbyte" | "gigabyte" => (Dimension::Bytes, 1e9),
        "kib" | "kibibyte" => (Dimension::Bytes, 1024.0),
        "mib" | "mebibyte" => (Dimension::Bytes, 1024.0 * 1024.0),
        "gib" | "gibibyte" => (Dimension::Bytes, 1024.0 * 1024.0 * 1024.0),
        _ => return None,
    })
}

/// Whether the unit says only that things are counted.
pub fn is_count(unit: &str) -> bool {
    matches!(unit, "occ" | "#")
}

/// What a value in `from` is multiplied by to be in `to`.
pub fn conversion(from: &str, to: &str) -> Option<f64> {
    if from == to {
        return Some(1.0);
    }
    let (from_dimension, from_size) = parse(from)?;
    let (to_dimension, to_size) = parse(to)?;
    if from_dimension == to_dimension {
        Some(from_size / to_size)
    } else {
        None
    }
}

/// Splits `CPUTIME (usec)` into its name and unit. Parentheses that hold no known unit stay in the name.
pub fn split_suffix(name: &str) -> (&str, &str) {
    name.strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" ("))
        .filter(|(_, unit)| parse(unit).is_some())
        .unwrap_or((name, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_powers_are_units() {
        for unit in ["microseconds", "Microsecond", "10^-6 s", "10^3 ns"] {
            assert!(
                (conversion(unit, "usec").unwrap() - 1.0).abs() < 1e-12,
                "{unit}"
            );
        }
        assert_eq!(conversion("2^10 bytes", "B"), Some(1024.0));
        assert_eq!(["10^999 s", "10^-3 J", "3 s"].map(parse), [None; 3]);
    }
}

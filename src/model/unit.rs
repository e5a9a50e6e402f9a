//! The units that profilers write, and the factors between them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Time,
    Bytes,
}

/// What a unit measures, and how many seconds or bytes one of it is.
pub fn parse(unit: &str) -> Option<(Dimension, f64)> {
    Some(match unit.to_lowercase().as_str() {
        "h" => (Dimension::Time, 3600.0),
        "min" => (Dimension::Time, 60.0),
        "s" | "sec" | "second" | "seconds" => (Dimension::Time, 1.0),
        "ms" | "msec" => (Dimension::Time, 1e-3),
        "us" | "µs" | "usec" => (Dimension::Time, 1e-6),
        "ns" | "nsec" => (Dimension::Time, 1e-9),
        "b" | "byte" | "bytes" => (Dimension::Bytes, 1.0),
        "kb" => (Dimension::Bytes, 1e3),
        "mb" => (Dimension::Bytes, 1e6),
        "gb" => (Dimension::Bytes, 1e9),
        "kib" => (Dimension::Bytes, 1024.0),
        "mib" => (Dimension::Bytes, 1024.0 * 1024.0),
        "gib" => (Dimension::Bytes, 1024.0 * 1024.0 * 1024.0),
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
    let ((from_dimension, from_size), (to_dimension, to_size)) = (parse(from)?, parse(to)?);
    (from_dimension == to_dimension).then_some(from_size / to_size)
}

/// Splits `CPUTIME (usec)` into its name and unit. Parentheses that hold no known unit stay in the name.
pub fn split_suffix(name: &str) -> (&str, &str) {
    name.strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" ("))
        .filter(|(_, unit)| parse(unit).is_some())
        .unwrap_or((name, ""))
}

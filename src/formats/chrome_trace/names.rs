//! The names of slices, without what keeps equal ones apart.

use super::json::decode;

const STEP: &str = "ProfilerStep";

pub struct Name {
    pub text: String,
    /// The number of the iteration that a slice of this name spans.
    pub step: Option<u64>,
}

impl Name {
    /// Kineto numbers its steps and names Python objects by their addresses. Without both, steps and processes merge.
    pub fn of(raw: &[u8], is_kineto: bool) -> Self {
        let stored = decode(raw);
        let step = if is_kineto {
            step_number(&stored)
        } else {
            None
        };
        let text = if stored.is_empty() {
            "(unnamed)".to_owned()
        } else if step.is_some() {
            STEP.to_owned()
        } else if is_kineto {
            without_addresses(&stored)
        } else {
            stored.into_owned()
        };
        Self { text, step }
    }
}

fn step_number(name: &str) -> Option<u64> {
    name.strip_prefix(STEP)?.strip_prefix('#')?.parse().ok()
}

fn without_addresses(name: &str) -> String {
    const MARK: &str = " at 0x";
    let mut parts = name.split(MARK);
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let after_address = part.trim_start_matches(|letter: char| letter.is_ascii_hexdigit());
        if after_address.len() == part.len() {
            kept.push_str(MARK);
        }
        kept.push_str(after_address);
    }
    kept
}

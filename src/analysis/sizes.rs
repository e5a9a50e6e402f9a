//! How many messages there are of each size, in bins that double.

use serde::{Deserialize, Serialize};

/// The first bin holds what is empty. Bin k after it holds the sizes from 2^(k-1) to 2^k - 1 bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SizeHistogram(Vec<SizeBin>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SizeBin {
    pub count: u64,
    pub bytes: u64,
}

impl SizeHistogram {
    #[inline]
    pub fn add(&mut self, bytes: u64) {
        let position = (u64::BITS - bytes.leading_zeros()) as usize;
        if position >= self.0.len() {
            self.0.resize(position + 1, SizeBin::default());
        }
        let bin = &mut self.0[position];
        bin.count += 1;
        bin.bytes = bin.bytes.saturating_add(bytes);
    }

    pub fn bin(&self, position: usize) -> SizeBin {
        self.0.get(position).copied().unwrap_or_default()
    }

    /// The bins that hold anything, with their positions.
    pub fn filled(&self) -> impl Iterator<Item = (usize, SizeBin)> {
        let bins = self.0.iter().copied().enumerate();
        bins.filter(|(_, bin)| bin.count > 0)
    }

    pub fn total(&self) -> SizeBin {
        let mut total = SizeBin::default();
        for bin in &self.0 {
            total.count += bin.count;
            total.bytes = total.bytes.saturating_add(bin.bytes);
        }
        total
    }
}

/// The smallest and the largest size that the bin at this position holds.
pub fn bin_limits(position: usize) -> [u64; 2] {
    if position == 0 {
        return [0, 0];
    }
    let least = 1 << (position - 1).min(63);
    [least, least - 1 + least]
}

/// The size at which a bin starts: `0 B`, `512 B`, `4 KiB`.
pub fn bin_start(position: usize) -> String {
    const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    match position.checked_sub(1) {
        Some(power) => format!("{} {}", 1 << (power % 10), UNITS[(power / 10).min(6)]),
        None => "0 B".to_owned(),
    }
}

/// `4 KiB to under 8 KiB`
pub fn bin_name(position: usize) -> String {
    if position < 2 {
        return bin_start(position);
    }
    format!(
        "{} to under {}",
        bin_start(position),
        bin_start(position + 1)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_of_two_starts_its_bin() {
        let mut sizes = SizeHistogram::default();
        for bytes in [0, 1, 1023, 1024, 2047, u64::MAX] {
            sizes.add(bytes);
        }
        let found: Vec<_> = sizes
            .filled()
            .map(|(position, bin)| (bin_limits(position), bin.count, bin.bytes))
            .collect();
        let expected = [
            ([0, 0], 1, 0),
            ([1, 1], 1, 1),
            ([512, 1023], 1, 1023),
            ([1024, 2047], 2, 3071),
            ([1 << 63, u64::MAX], 1, u64::MAX),
        ];
        assert_eq!(found, expected);
        assert_eq!(bin_name(10), "512 B to under 1 KiB");
    }
}

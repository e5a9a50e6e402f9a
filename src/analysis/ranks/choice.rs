//! Which ranks the user has chosen.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::formula::SyntaxError;
use crate::model::{RankId, RankTable};
use crate::order::OrderBy;

/// Numbers as users type them: `0-3,17`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NumberSet(Vec<RangeInclusive<u32>>);

impl NumberSet {
    fn of_ranges(mut ranges: Vec<RangeInclusive<u32>>) -> Self {
        ranges.order_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end().saturating_add(1);
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        Self(ranges)
    }

    /// For people, in a line however large it is: `0-3, 17`, `0, 2, 4 … 4094`, `1, 5-7, 9 and 80 more`.
    pub fn brief(&self) -> String {
        const MOST_RANGES: usize = 8;
        let spelt =
            |ranges: &[RangeInclusive<u32>]| Self(ranges.to_vec()).to_string().replace(',', ", ");
        let ranges = &self.0;
        if ranges.len() <= MOST_RANGES {
            return spelt(ranges);
        }
        let step = |pair: &[RangeInclusive<u32>]| {
            [
                pair[1].start() - pair[0].start(),
                pair[1].end() - pair[0].end(),
            ]
        };
        let [stride, _] = step(ranges);
        if ranges.windows(2).all(|pair| step(pair) == [stride; 2]) {
            return format!(
                "{} … {}",
                spelt(&ranges[..3]),
                spelt(&ranges[ranges.len() - 1..])
            );
        }
        // A count takes as much room as a few more numbers.
        if ranges.len() <= MOST_RANGES + 2 {
            return spelt(ranges);
        }
        let (listed, others) = ranges.split_at(MOST_RANGES);
        let more: u64 = others
            .iter()
            .map(|range| u64::from(range.end() - range.start()) + 1)
            .sum();
        format!("{} and {more} more", spelt(listed))
    }

    pub fn contains(&self, number: u32) -> bool {
        let after = self.0.partition_point(|range| *range.start() <= number);
        after > 0 && self.0[after - 1].contains(&number)
    }
}

impl FromIterator<u32> for NumberSet {
    fn from_iter<I: IntoIterator<Item = u32>>(numbers: I) -> Self {
        Self::of_ranges(numbers.into_iter().map(|number| number..=number).collect())
    }
}

impl FromStr for NumberSet {
    type Err = SyntaxError;

    fn from_str(text: &str) -> std::result::Result<Self, SyntaxError> {
        let mut ranges = Vec::new();
        let mut start = 0;
        for item in text.split(',') {
            let error = |message: &str| SyntaxError {
                span: start..start + item.len(),
                message: message.to_owned(),
            };
            let number = |digits: &str| {
                digits
                    .trim()
                    .parse()
                    .map_err(|_| error("expected a number, or a range such as 0-3"))
            };
            let (first, last) = item.split_once(['-', '–']).unwrap_or((item, item));
            let range = number(first)?..=number(last)?;
            if range.is_empty() {
                return Err(error("this range runs backwards"));
            }
            ranges.push(range);
            start += item.len() + 1;
        }
        Ok(Self::of_ranges(ranges))
    }
}

impl fmt::Display for NumberSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.0.iter().enumerate() {
            write!(out, "{}{}", if index > 0 { "," } else { "" }, range.start())?;
            if range.end() > range.start() {
                write!(out, "-{}", range.end())?;
            }
        }
        Ok(())
    }
}

/// A rank is chosen if it is in every set that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RankChoice {
    /// By position in the rank table.
    pub positions: Option<NumberSet>,
    pub processes: Option<NumberSet>,
    pub threads: Option<NumberSet>,
}

impl RankChoice {
    pub fn is_everything(&self) -> bool {
        *self == Self::default()
    }

    /// `None` where every rank is chosen. `largest_count` is that of the largest run under study,
    /// since a position may lie beyond the end of a smaller one.
    pub fn apply(&self, ranks: &RankTable, largest_count: usize) -> Result<Option<Vec<RankId>>> {
        if self.is_everything() {
            return Ok(None);
        }
        if ranks.is_empty() {
            return Err(Error::new(
                "ranks cannot be chosen, since this run has no per-rank values",
            ));
        }
        let last_position = self
            .positions
            .as_ref()
            .and_then(|set| set.0.last())
            .map(|range| *range.end());
        if let Some(beyond) = last_position.filter(|&last| last as usize >= largest_count) {
            return Err(Error::new(format!("there is no rank at position {beyond}"))
                .advise(format!("Positions run from 0 to {}.", largest_count - 1)));
        }
        let allows =
            |set: &Option<NumberSet>, number| set.as_ref().is_none_or(|set| set.contains(number));
        let chosen: Vec<RankId> = (ranks.ids())
            .filter(|&rank| {
                let place = ranks.coordinates(rank);
                allows(&self.positions, rank.0)
                    && allows(&self.processes, place.process)
                    && allows(&self.threads, place.thread)
            })
            .collect();
        if chosen.is_empty() {
            let processes: NumberSet = ranks
                .ids()
                .map(|rank| ranks.coordinates(rank).process)
                .collect();
            let threads: NumberSet = ranks
                .ids()
                .map(|rank| ranks.coordinates(rank).thread)
                .collect();
            return Err(
                Error::new("none of this run's ranks is chosen").advise(format!(
                    "It has processes {processes} and threads {threads}."
                )),
            );
        }
        if chosen.len() == ranks.len() {
            return Ok(None);
        }
        Ok(Some(chosen))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Coordinates;

    #[test]
    fn sets_are_read_in_any_order_and_written_tidily() {
        let set: NumberSet = "17, 2-3,0 - 2,4".parse().unwrap();
        assert_eq!(set.to_string(), "0-4,17");
        assert!(set.contains(4) && set.contains(17) && !set.contains(5));
    }

    #[test]
    fn errors_point_at_the_item() {
        for (text, span) in [
            ("0-3,x", 4..5),
            ("1,5-2", 2..5),
            ("", 0..0),
            ("1,,2", 2..2),
            ("99999999999", 0..11),
        ] {
            assert_eq!(text.parse::<NumberSet>().unwrap_err().span, span, "{text}");
        }
    }

    #[test]
    fn numbers_may_have_gaps_and_repeat() {
        let threads = [0, 0, 1, 500, 502].map(|thread| Coordinates {
            thread,
            ..Coordinates::default()
        });
        let ranks = RankTable::new(threads, Vec::new());
        let choose = |threads: &str| {
            RankChoice {
                threads: threads.parse().ok(),
                ..RankChoice::default()
            }
            .apply(&ranks, 5)
        };
        assert_eq!(
            choose("0,501-502"),
            Ok(Some(vec![RankId(0), RankId(1), RankId(4)]))
        );
        assert_eq!(
            choose("7").unwrap_err().advice(),
            Some("It has processes 0 and threads 0-1,500,502.")
        );
    }
}

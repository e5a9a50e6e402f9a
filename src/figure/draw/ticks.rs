//! Round ticks, as many as their labels leave room for.

use super::axis::{Axis, Labeller, Marking};
use crate::figure::font::Font;
use crate::figure::number::Style;

pub type Tick = (f64, String);

/// Where ticks are to go.
#[derive(Clone, Copy)]
pub struct Ruler {
    pub length: f32,
    pub font: Font,
    pub vertical: bool,
    /// Longer labels are shortened.
    pub widest_label: f32,
}

impl Ruler {
    /// What a label takes along the axis, with its share of the gaps.
    fn room(&self, label: &str) -> f32 {
        if self.vertical {
            1.15 * self.font.size
        } else {
            self.font.width(label).min(self.widest_label) + 0.9 * self.font.size
        }
    }

    /// More ticks than this would crowd the axis, even where their labels fit.
    fn comfortable_count(&self) -> f64 {
        f64::from(self.length / (self.font.size * if self.vertical { 2.2 } else { 3.4 }))
            .clamp(2.5, if self.vertical { 7.0 } else { 10.0 })
    }
}

impl Axis {
    pub(in crate::figure) fn ticks(&self, ruler: Ruler) -> Vec<Tick> {
        let fits = |ticks: &Vec<Tick>| self.thinned(ticks, ruler).len() == ticks.len();
        match &self.marking {
            Marking::Listed(ticks) => self.thinned(ticks, ruler),
            Marking::Items {
                count,
                period,
                label,
            } => self
                .item_ticks(*count, *period, label, ruler)
                .find(fits)
                .unwrap_or_default(),
            Marking::Numbers { unit, whole } => {
                let factor = self.format(unit).scale(1.0);
                let low = self.low * factor;
                let high = self.high * factor;
                let stored = |ticks: Vec<Tick>| {
                    ticks
                        .into_iter()
                        .map(|(value, label)| (value / factor, label))
                        .collect()
                };
                let least_step = ((high - low) / ruler.comfortable_count()).max(if *whole {
                    factor
                } else {
                    0.0
                });
                if self.log && high / low > 6.0 {
                    let few =
                        |ticks: &Vec<Tick>| ticks.len() as f64 <= ruler.comfortable_count() * 1.3;
                    let lowest = if *whole { low.max(factor) } else { low };
                    return log_ticks(lowest, high)
                        .map(stored)
                        .filter(few)
                        .find(fits)
                        .unwrap_or_default();
                }
                let ticks_at = |step| stored(linear_ticks(low, high, step));
                let ticks = round_steps(least_step)
                    .take(8)
                    .map(ticks_at)
                    .find(fits)
                    .unwrap_or_default();
                if ticks.len() >= 2 || *whole {
                    return ticks;
                }
                // One tick alone gives no scale.
                let finer = round_steps(least_step / 2.5)
                    .next()
                    .map(ticks_at)
                    .unwrap_or_default();
                let mut pairs = ticks.iter().flat_map(|only| {
                    let below = finer.first().map(|first| vec![first.clone(), only.clone()]);
                    let above = finer.last().map(|last| vec![only.clone(), last.clone()]);
                    below.into_iter().chain(above)
                });
                pairs.find(fits).unwrap_or_else(|| ticks.clone())
            }
        }
    }

    /// Those within the range whose labels keep clear of the one before.
    fn thinned(&self, ticks: &[Tick], ruler: Ruler) -> Vec<Tick> {
        let slack = (self.high - self.low) * 1e-9;
        let mut free_from = f32::NEG_INFINITY;
        let has_room = |(value, label): &&Tick| {
            let center = self.fraction(*value) as f32 * ruler.length;
            let half = ruler.room(label) / 2.0;
            let is_kept = (self.low - slack..=self.high + slack).contains(value)
                && center - half >= free_from;
            if is_kept {
                free_from = center + half;
            }
            is_kept
        };
        ticks.iter().filter(has_room).cloned().collect()
    }

    /// Ever sparser choices of items.
    fn item_ticks(
        &self,
        count: usize,
        period: usize,
        label: &Labeller,
        ruler: Ruler,
    ) -> impl Iterator<Item = Vec<Tick>> {
        let first = self.low.ceil().max(0.0) as usize;
        let end = ((self.high + 1.0).max(0.0) as usize).min(count);
        let shown = end.saturating_sub(first) as f64;
        let could_name_all = shown <= f64::from(ruler.length / ruler.room("0"));
        let within_groups = (2..period.min(1024)).filter(move |step| period.is_multiple_of(*step));
        let of_few = if count / period <= 16 { 1..5 } else { 1..1 };
        let groups = of_few
            .chain(round_steps(1.0).take(24).map(|step| step as usize))
            .map(move |step| step.saturating_mul(period));
        let sparse = within_groups
            .chain(groups)
            .filter(move |&step| shown / step as f64 <= ruler.comfortable_count() * 1.3);
        let steps = could_name_all.then_some(1).into_iter().chain(sparse);
        steps.map(move |step| {
            (first.next_multiple_of(step)..end)
                .step_by(step)
                .map(|item| (item as f64, label(item)))
                .collect()
        })
    }
}

/// 1, 2, 5, 10, 20 and so on, from the first that is at least `least`.
pub fn round_steps(least: f64) -> impl Iterator<Item = f64> {
    let first = least.log10().floor().clamp(-300.0, 300.0) as i32;
    let steps =
        (first..308).flat_map(|exponent| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(exponent)));
    steps.filter(move |&step| step >= least * (1.0 - 1e-9))
}

fn linear_ticks(low: f64, high: f64, step: f64) -> Vec<Tick> {
    let first = (low / step - 1e-9).ceil();
    let last = (high / step + 1e-9).floor();
    let values = (0..=(last - first).min(64.0) as i64).map(|index| (first + index as f64) * step);
    let label =
        |value: f64| Style::Typeset.fixed(value, if value == 0.0 { 0 } else { decimals_of(step) });
    values.map(|value| (value, label(value))).collect()
}

fn decimals_of(step: f64) -> usize {
    (-(step.log10() + 1e-9).floor()).clamp(0.0, 15.0) as usize
}

/// Ever sparser choices: 1, 2 and 5 of each decade, each decade, every second one and so on.
fn log_ticks(low: f64, high: f64) -> impl Iterator<Item = Vec<Tick>> {
    let decades = low.log10().floor().max(-300.0) as i32..=high.log10().floor().min(300.0) as i32;
    let as_powers = low < 1e-4 || high >= 1e6;
    let fine: [(&[f64], i32); 2] = [(&[1.0, 2.0, 5.0], 1), (&[1.0, 3.0], 1)];
    fine.into_iter()
        .chain([1, 2, 3, 5, 10, 20, 50, 100].map(|stride| (&[1.0][..], stride)))
        .map(move |(digits, stride)| {
            let tick = |digit: f64, exponent: i32| {
                let value = digit * 10f64.powi(exponent);
                let power = Style::Typeset.power_of_ten(exponent);
                match as_powers {
                    false => (value, Style::Typeset.fixed(value, decimals_of(value))),
                    true if digit == 1.0 => (value, power),
                    true => (value, format!("{digit}×{power}")),
                }
            };
            let exponents = decades.clone().filter(|exponent| exponent % stride == 0);
            let ticks = exponents
                .flat_map(|exponent| digits.iter().map(move |&digit| tick(digit, exponent)));
            ticks
                .filter(|(value, _)| (low..=high).contains(value))
                .collect()
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, length: f32) -> Vec<String> {
        let ruler = Ruler {
            length,
            font: Font::regular(7.0),
            vertical: false,
            widest_label: 60.0,
        };
        axis.ticks(ruler)
            .into_iter()
            .map(|(_, label)| label)
            .collect()
    }

    #[test]
    fn ticks_are_round_in_the_unit_that_the_heading_names() {
        let axis = Axis::values("Time", "usec", [3_100.0, 9_200.0], false);
        assert_eq!(axis.heading(), "Time (ms)");
        assert_eq!(labels(&axis, 200.0), ["0", "2", "4", "6", "8"]);
    }

    #[test]
    fn a_short_axis_still_has_two_ticks() {
        let found = labels(&Axis::values("", "", [-456.0, 114.0], false), 65.0);
        assert_eq!(found, ["−400", "0"]);
    }

    #[test]
    fn nanoseconds_an_hour_in_get_distinct_labels() {
        let found = labels(&Axis::span("Time", "s", 3600.0, 3_600.000_000_1), 200.0);
        assert!(found.len() >= 2 && found[0] != found[1], "{found:?}");
    }

    #[test]
    fn a_logarithmic_axis_skips_zeros_and_ticks_at_decades() {
        assert_eq!(
            labels(&Axis::values("", "", [0.0, 0.01, 100.0], true), 150.0),
            ["0.01", "0.1", "1", "10", "100"]
        );
    }

    #[test]
    fn ticks_of_a_hybrid_run_fall_on_first_threads() {
        let axis =
            Axis::items("", 135, |rank| format!("{}.{}", rank / 5, rank % 5)).in_groups_of(5);
        assert_eq!(
            labels(&axis, 200.0),
            ["0.0", "5.0", "10.0", "15.0", "20.0", "25.0"]
        );
    }

    #[test]
    fn any_range_has_an_end() {
        for (low, high) in [
            (0.0, 0.0),
            (f64::NAN, 1.0),
            (-1e308, 1e308),
            (0.0, 5e-324),
            (1e300, 1e301),
            (1.0, 1.0 + 1e-15),
        ] {
            for log in [false, true] {
                assert!(labels(&Axis::values("", "s", [low, high], log), 200.0).len() < 20);
                assert!(labels(&Axis::span("", "", low, high), 0.0).len() < 20);
            }
        }
    }
}

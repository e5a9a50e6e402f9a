//! Some lines of the machine's tree, each with a bar to its ranks' mean that goes on faintly to their maximum.
//!
//! Bars show what one rank has, and no sums. So all levels share one scale, and a node with more ranks looks no slower.

use serde::{Deserialize, Serialize};

use super::distribution::{Side, Subject};
use crate::analysis::ranks::machine::Level;
use crate::analysis::ranks::outline::{MachineLine, PartValue};
use crate::figure::number::Style::Typeset;
use crate::figure::{Align, Axis, Canvas, Data, Datum, Figure, Frame, Key, Layer, Look, Paint};

/// Of the bar from the mean to the maximum.
pub const FAINT: f32 = 0.35;

/// How the ranks' values become that of a process or a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Total {
    Sum,
    Min,
    Max,
    /// It is evaluated on its inputs' totals.
    Formula,
    None,
}

impl Total {
    /// `None` where a column of totals would say nothing new.
    pub fn heading(self) -> Option<&'static str> {
        match self {
            Self::Sum => Some("Sum"),
            Self::Min => Some("Min"),
            Self::Formula => Some("Overall"),
            Self::Max | Self::None => None,
        }
    }

    pub fn remark(self) -> Option<&'static str> {
        match self {
            Self::Sum => None,
            Self::Min | Self::Max | Self::None => Some("This metric does not add up over ranks."),
            Self::Formula => Some("Overall is the formula of its inputs' totals."),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MachinePage {
    pub subject: Subject,
    /// The runs that have values, each with words for its ranks: `81 of 135 ranks`.
    pub sides: Vec<(Side, String)>,
    pub is_comparison: bool,
    pub total: Total,
    /// What the tree lacks, and why.
    pub notes: Vec<String>,
    /// The first line, wherever the page starts.
    pub whole: MachineLine,
    /// The levels below the whole machine.
    pub levels: Vec<Level>,
    pub down_to: Level,
    /// Of all pages together.
    pub line_count: usize,
    /// How many parts the limit for each branch leaves out.
    pub unlisted: usize,
    /// The position of `lines` among all.
    pub first: usize,
    pub lines: Vec<MachineLine>,
}

impl MachinePage {
    /// The lowest and the highest value of any rank.
    pub fn extremes(&self) -> [f64; 2] {
        let values = || self.whole.values.iter().flatten();
        [
            values().map(|value| value.min).fold(f64::NAN, f64::min),
            values().map(|value| value.max).fold(f64::NAN, f64::max),
        ]
    }

    /// The mean over all ranks of the side at this position.
    pub fn mean(&self, side: usize) -> f64 {
        self.whole.values[side].map_or(f64::NAN, |value| value.mean)
    }

    /// By what share a mean lies above that of all ranks, or with several runs above that of the first run.
    pub fn excess(&self, line: &MachineLine) -> Option<f64> {
        let last = (*line.values.last()?)?;
        let reference = match line.values[..] {
            [_] if line.level == Level::Machine => return None,
            [_] => self.mean(0),
            _ => line.values[0]?.mean,
        };
        (reference > 0.0).then(|| last.mean / reference - 1.0)
    }

    pub fn describe_line(&self, line: &MachineLine) -> String {
        let mut text = line.name.clone();
        if let (Level::Thread, Some(process)) = (line.level, line.process) {
            text += &format!(" of process {process}");
        }
        if let (Level::Process | Level::Thread, Some(node)) = (line.level, &line.node) {
            text += &format!(" on {node}");
        }
        for ((side, _), value) in self.sides.iter().zip(&line.values) {
            text.push('\n');
            if self.is_comparison {
                text += &format!("{}: ", side.label);
            }
            text += &value.map_or("not in this run".to_owned(), |value| {
                self.describe_value(value)
            });
        }
        text
    }

    fn describe_value(&self, value: PartValue) -> String {
        let amount = |value: f64| Typeset.quantity(value, &self.subject.unit);
        if value.ranks == 1 {
            return amount(value.mean);
        }
        let mut text = format!(
            "{}, mean {}, from {} to {}",
            Typeset.counted(value.ranks, "rank"),
            amount(value.mean),
            amount(value.min),
            amount(value.max)
        );
        if let (Total::Sum | Total::Formula, Some(heading)) = (self.total, self.total.heading()) {
            text += &format!(", {} {}", heading.to_lowercase(), amount(value.total));
        }
        text
    }

    fn legend(&self, look: &Look) -> Vec<(Key, String)> {
        let mut entries = Vec::new();
        let mut color = look.ink.subdued;
        for (side, extent) in &self.sides {
            if self.is_comparison {
                entries.push((Key::fill(side.color()), format!("{}, {extent}", side.label)));
            } else {
                color = side.color();
                entries.push((Key::fill(color), format!("mean, of {extent}")));
            }
        }
        let faint = Paint {
            color,
            opacity: FAINT,
        };
        entries.push((Key::Fill(faint), "up to the maximum".to_owned()));
        let hidden = self.unlisted + self.line_count - self.lines.len();
        if hidden > 0 {
            entries.push((
                Key::None,
                format!("{} more not shown", Typeset.count(hidden)),
            ));
        }
        entries
    }

    fn draw_side(&self, lane: usize, frame: &Frame, canvas: &mut Canvas<'_>) {
        let color = self.sides[lane].0.color();
        let thickness = 0.72 / self.sides.len() as f64;
        let mut means = Vec::new();
        let mut maxima = Vec::new();
        for (row, line) in self.lines.iter().enumerate() {
            let Some(value) = line.values[lane].filter(|value| !value.mean.is_nan()) else {
                continue;
            };
            let top = row as f64 - 0.36 + lane as f64 * thickness;
            means.push([[0.0, top], [value.mean, top + thickness]]);
            if value.max > value.mean {
                maxima.push([[value.mean, top], [value.max, top + thickness]]);
            }
        }
        canvas.layer(
            frame,
            &Layer::Bars(
                maxima,
                Paint {
                    color,
                    opacity: FAINT,
                },
            ),
        );
        canvas.layer(frame, &Layer::Bars(means, color.into()));
    }
}

impl Figure for MachinePage {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.legend(&self.legend(canvas.look));
        let font = canvas.font();
        let indent = canvas.em();
        let left = canvas.area.left;
        let name_width = |line: &MachineLine| line.depth as f32 * indent + font.width(&line.name);
        let widest = self.lines.iter().map(name_width).fold(0.0, f32::max);
        let names_width = widest.min(canvas.area.width() * 0.45) + 1.0;
        canvas.area.left += names_width;

        let title = format!("{}, per rank", self.subject.quantity);
        let x = Axis::values(&title, &self.subject.unit, self.extremes(), false);
        let y = Axis::listed("", -0.5, self.lines.len() as f64 - 0.5, Vec::new()).reversed();
        let frame = canvas.axes(&x, &y);
        // Where the lines are lower than their names, only every so many has one.
        let step = (1.1 * canvas.em() * self.lines.len() as f32 / frame.rect.height()).ceil();
        for (row, line) in self
            .lines
            .iter()
            .enumerate()
            .step_by((step as usize).max(1))
        {
            let inset = line.depth as f32 * indent;
            let at = [left + inset, frame.y.at(row as f64)];
            let color = canvas.look.ink.text;
            canvas.text(&line.name, at, Align::Start, names_width - inset, color);
        }
        for lane in 0..self.sides.len() {
            self.draw_side(lane, &frame, canvas);
        }
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        let line = 0.8 + 0.5 * self.sides.len() as f32;
        Some((line * self.lines.len() as f32 + 7.0) * look.font_size)
    }

    fn data(&self) -> Data<'_> {
        let number = |number: Option<u32>| Datum::Number(number.map_or(f64::NAN, f64::from));
        let mut rows = Vec::new();
        for (lane, (side, _)) in self.sides.iter().enumerate() {
            for line in &self.lines {
                let Some(value) = line.values[lane] else {
                    continue;
                };
                let mut row = vec![
                    side.label.as_str().into(),
                    line.level_name().into(),
                    line.node.as_deref().unwrap_or_default().into(),
                    number(line.process),
                    number(line.thread),
                    value.ranks.into(),
                ];
                row.extend([value.total, value.min, value.mean, value.max].map(Datum::from));
                row.push(self.subject.unit.as_str().into());
                rows.push(row);
            }
        }
        Data::new(&COLUMNS, rows.into_iter())
    }
}

/// Of the tree as CSV.
pub const COLUMNS: [&str; 11] = [
    "run", "level", "node", "process", "thread", "ranks", "total", "min", "mean", "max", "unit",
];

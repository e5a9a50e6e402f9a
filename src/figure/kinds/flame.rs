//! A flame graph: each row of a view as a bar below its parent, as wide as its cost.

use serde::{Deserialize, Serialize};

use super::distribution::{Side, Subject};
use crate::analysis::bound::Bound;
use crate::analysis::compare::changes::Change;
use crate::analysis::table::RowKey;
use crate::figure::color::{self, Rgb};
use crate::figure::draw::canvas::LINE_HEIGHT;
use crate::figure::font::Font;
use crate::figure::number::Style::Typeset;
use crate::figure::words::fit_name;
use crate::figure::{
    Align, Axis, Canvas, Data, Datum, Figure, Key, Look, Rect, Spot, Stretch, Text,
};
use crate::model::Category;

/// Heights of a level in units of the font size.
const LEVEL: f32 = 1.5;
const TALLEST_LEVEL: f32 = 1.9;

/// The room for the axis below the bars.
const AXIS: f32 = 3.7;

#[derive(Serialize, Deserialize)]
pub struct Bar {
    pub key: RowKey,
    pub short_name: String,
    pub full_name: String,
    /// `file:line`, or nothing.
    pub place: String,
    /// `None` for what is not a function: the root, a loop.
    pub function: Option<(Rgb, Category)>,
    pub depth: usize,
    /// Its position among the bars. The top bar has none.
    pub parent: Option<usize>,
    /// In the unit of the metric, from the left edge of the top bar.
    pub start: f64,
    pub width: f64,
    /// The width of all its children, with those too thin to have a bar.
    pub below: f64,
    /// In the first and the last side, which are the same unless the graph is differential. `None` where absent.
    pub values: [Option<f64>; 2],
    /// `None` where the values are exact.
    pub bound: Option<Bound>,
    pub is_found: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Flame {
    pub subject: Subject,
    /// One, or two for a differential graph.
    pub sides: Vec<Side>,
    /// Level by level, and never empty. The first is the row that the graph is zoomed to.
    pub bars: Vec<Bar>,
    /// The whole program's value in each side.
    pub totals: [f64; 2],
    pub is_searching: bool,
    /// Deeper rows exist, but were not read.
    pub is_cut: bool,
    /// Some children add up to more than their parent, as maxima over ranks do, and are narrowed to fit.
    pub is_squeezed: bool,
}

/// Full colour at half and at twice the cost, and a visible tint from a few percent on.
fn change_color(ratio: f64, neutral: Rgb) -> Rgb {
    let doublings = ratio.log2();
    color::diverging(doublings.signum() * doublings.abs().powf(0.7), neutral)
}

impl Bar {
    fn ratio(&self) -> f64 {
        self.values[1].unwrap_or(0.0) / self.values[0].unwrap_or(0.0)
    }

    /// `+12.5 %`, `new` or `gone`
    fn change(&self) -> String {
        match self.values {
            [Some(0.0), Some(_)] => "from 0".to_owned(),
            values => Typeset.relative(Change(values)),
        }
    }
}

impl Flame {
    pub fn is_differential(&self) -> bool {
        self.sides.len() > 1
    }

    fn levels(&self) -> usize {
        self.bars.last().map_or(0, |bar| bar.depth + 1)
    }

    /// The parent (`levels` −1), the widest child (1), or with `levels` 0 the bar so many `places` to the right.
    pub fn neighbour(&self, bar: usize, levels: isize, places: isize) -> Option<usize> {
        let Bar {
            depth,
            start,
            width,
            ..
        } = self.bars[bar];
        let is_at_level = |other: &Bar| Some(other.depth) == depth.checked_add_signed(levels);
        match levels {
            0 => bar
                .checked_add_signed(places)
                .filter(|&other| self.bars.get(other).is_some_and(is_at_level)),
            ..0 => self
                .bars
                .iter()
                .rposition(|other| is_at_level(other) && other.start < start + width / 2.0),
            _ => self
                .bars
                .iter()
                .position(|other| is_at_level(other) && other.start == start),
        }
    }

    pub fn is_within(&self, bar: &Bar, stretch: Stretch) -> bool {
        stretch.overlaps(
            bar.start / self.bars[0].width,
            (bar.start + bar.width) / self.bars[0].width,
        )
    }

    pub fn axis(&self) -> Axis {
        let mean = if self.is_differential() {
            ", mean of both runs"
        } else {
            ""
        };
        let bounds = match self.bars.iter().find_map(|bar| bar.bound) {
            Some(bound) => format!(" ({} where extremes are summed)", bound.title()),
            None => String::new(),
        };
        Axis::span(
            &format!("{}{mean}{bounds}", self.subject.quantity),
            &self.subject.unit,
            0.0,
            self.bars[0].width,
        )
    }

    /// Down to the last that has more than hairlines.
    fn visible_levels(&self, look: &Look) -> usize {
        let least = self.bars[0].width * f64::from(0.25 * look.font_size / look.width);
        let is_visible = |bar: &&Bar| {
            bar.width >= least * look.zoom[0].width() && self.is_within(bar, look.zoom[0])
        };
        self.bars
            .iter()
            .rfind(is_visible)
            .map_or(self.levels(), |bar| bar.depth + 1)
    }

    pub fn legend(&self, look: &Look) -> Vec<(Key, String)> {
        let mut legend: Vec<(Key, String)> = Vec::new();
        if self.is_differential() {
            let steps = [
                (0.5, "half"),
                (0.9, "−10 %"),
                (1.0, "equal"),
                (1.1, "+10 %"),
                (2.0, "double"),
            ];

            legend.extend(steps.map(|(ratio, label)| {
                (
                    Key::fill(change_color(ratio, look.ink.neutral())),
                    label.to_owned(),
                )
            }));
        } else {
            let names = [
                (Category::Other, "functions"),
                (Category::Mpi, "MPI"),
                (Category::OpenMp, "OpenMP"),
                (Category::Pgas, "PGAS"),
                (Category::Threads, "threads"),
                (Category::Gpu, "GPU"),
                (Category::GpuRuntime, "GPU runtime"),
                (Category::Io, "I/O"),
                (Category::Measurement, "measurement"),
            ];
            let shown = || {
                self.bars[1..]
                    .iter()
                    .filter(|bar| self.is_within(bar, look.zoom[0]))
            };
            let is_shown = |category| {
                shown()
                    .chain(&self.bars[..1])
                    .any(|bar| bar.function.is_some_and(|function| function.1 == category))
            };
            let present = names
                .into_iter()
                .filter(|&(category, _)| is_shown(category));
            legend.extend(
                present.map(|(category, name)| {
                    (Key::fill(color::category(category)), name.to_owned())
                }),
            );
            if shown().any(|bar| bar.function.is_none()) {
                legend.push((Key::fill(look.ink.neutral()), "loops".to_owned()));
            }
        }
        if self.is_squeezed {
            legend.push((
                Key::None,
                "parts that exceed their whole are narrowed".to_owned(),
            ));
        }
        legend
    }

    /// The height that the bars alone would like.
    pub fn bars_height(&self, look: &Look) -> f32 {
        (self.visible_levels(look) as f32 * LEVEL + if self.is_cut { LINE_HEIGHT } else { 0.0 })
            * look.font_size
    }

    /// The most height that the bars make use of.
    pub fn roomy_height(&self, look: &Look) -> f32 {
        self.bars_height(look) * TALLEST_LEVEL / LEVEL
    }

    /// Levels get lower and their text smaller to fit in `rect`, and then the deepest are left out.
    pub fn draw_bars(&self, canvas: &mut Canvas<'_>, rect: Rect) {
        let em = canvas.em();
        let levels = self.visible_levels(canvas.look);
        let lowest = 1.3 * (0.55 * em).max(em.min(5.0));
        let is_cut = self.is_cut || levels as f32 * lowest > rect.height();
        let room = rect.height() - if is_cut { LINE_HEIGHT * em } else { 0.0 };
        let height = (room / levels as f32).clamp(lowest, TALLEST_LEVEL * em);
        let shown = levels.min((room / height + 0.01) as usize);
        let across = self
            .axis()
            .part(canvas.look.zoom[0])
            .scale(rect.left, rect.right);
        let place = |depth: usize, from: f64, to: f64| {
            let top = rect.top + depth as f32 * height;
            Rect {
                left: across.at(from),
                top,
                right: across.at(to),
                bottom: top + height,
            }
        };
        // For each bar that is drawn, where its drawn children end.
        let mut ends: Vec<Option<f64>> = vec![None; self.bars.len()];
        for (index, bar) in self
            .bars
            .iter()
            .enumerate()
            .take_while(|(_, bar)| bar.depth < shown)
        {
            let own = place(bar.depth, bar.start, bar.start + bar.width);
            if own.width() * canvas.look.density >= 1.0 {
                ends[index] = Some(bar.start);
                bar.parent
                    .inspect(|&parent| ends[parent] = Some(bar.start + bar.width));
                canvas.item(own, index);
                self.draw_bar(bar, own, canvas);
            }
        }
        // A blank there would pass for the parent's own cost.
        for (bar, end) in self
            .bars
            .iter()
            .zip(ends)
            .filter(|(bar, _)| bar.depth + 1 < shown)
        {
            let rest = end.map(|end| place(bar.depth + 1, end, bar.start + bar.below));
            if let Some(rest) = rest.filter(|rest| rest.width() * canvas.look.density >= 1.0) {
                let ink = canvas.look.ink;
                canvas.rect(
                    Rect {
                        bottom: rest.bottom - canvas.hairline(),
                        ..rest
                    },
                    ink.paper.mix(ink.text, 0.07),
                );
            }
        }
        if is_cut {
            let at = [rect.left, rect.top + shown as f32 * height + 0.7 * em];
            canvas.text(
                "Deeper levels are not shown",
                at,
                Align::Start,
                rect.width(),
                canvas.look.ink.subdued,
            );
        }
    }

    fn draw_bar(&self, bar: &Bar, place: Rect, canvas: &mut Canvas<'_>) {
        let ink = canvas.look.ink;
        let gap = canvas.hairline();
        let own = match bar.function {
            _ if self.is_differential() => change_color(bar.ratio(), ink.neutral()),
            Some((color, _)) => color,
            None => ink.neutral(),
        };
        let is_faded = self.is_searching && !bar.is_found;
        let fill = if is_faded {
            own.mix(ink.paper, 0.78)
        } else {
            own
        };
        canvas.rect(
            Rect {
                right: place.right - gap.min(place.width() / 3.0),
                bottom: place.bottom - gap,
                ..place
            },
            fill,
        );

        let font = Font::regular(canvas.em().min(place.height() / 1.3));
        let padding = 0.3 * font.size;
        let y = place.center()[1] - gap / 2.0;
        let color = if is_faded { ink.subdued } else { fill.ink() };
        let text = |text: &str, x, align| Text {
            text: text.to_owned(),
            at: [x, y],
            align,
            font,
            color,
            upright: false,
        };
        let mut room = place.width() - 2.0 * padding - gap;
        if self.is_differential() {
            let change = bar.change();
            let needed = font.width(&change) + font.size;
            if room > needed + font.width(&bar.short_name).min(9.0 * font.size) {
                canvas.fitted(
                    text(&change, place.right - padding - gap, Align::End),
                    needed,
                );
                room -= needed;
            }
        }
        if room > 2.4 * font.size || room >= font.width(&bar.short_name) {
            canvas.fitted(
                text(
                    &fit_name(font, &bar.short_name, room),
                    place.left + padding,
                    Align::Start,
                ),
                room,
            );
        }
    }
}

impl Figure for Flame {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.legend(&self.legend(canvas.look));
        // The axis stays close below a graph of few levels.
        let most = self.roomy_height(canvas.look) + AXIS * canvas.em();
        canvas.area.bottom = canvas.area.bottom.min(canvas.area.top + most);
        // A magnified stretch counts from its own left edge, or its place would read as a cost.
        let mut axis = self.axis();
        let start = canvas.look.zoom[0].from * self.bars[0].width;
        axis.low -= start;
        axis.high -= start;
        let frame = canvas.axes(&axis, &Axis::listed("", 0.0, 1.0, Vec::new()));
        self.draw_bars(canvas, frame.rect);
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        let mut canvas = Canvas::new(look);
        let top = canvas.area.top;
        canvas.legend(&self.legend(look));
        Some(canvas.area.top - top + self.bars_height(look) + AXIS * look.font_size)
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let bar = self.bars.get(spot.item?)?;
        let unit = &self.subject.unit;
        let mut lines = vec![
            Font::regular(1.0).fit(&bar.full_name, 200.0),
            bar.place.clone(),
        ];
        for (index, side) in self.sides.iter().enumerate() {
            let run = if self.is_differential() {
                format!("{}: ", side.label)
            } else {
                String::new()
            };
            lines.push(match bar.values[index] {
                Some(value) => format!(
                    "{run}{}, {} of the total",
                    Typeset.bounded(Typeset.quantity(value, unit), bar.bound),
                    Typeset.percent(value / self.totals[index])
                ),
                None => format!("{run}absent"),
            });
        }
        if self.is_differential() {
            let [a, b] = bar.values.map(|value| value.unwrap_or(0.0));
            lines.push(format!(
                "Change {} ({})",
                Typeset.signed_quantity(b - a, unit),
                bar.change()
            ));
        }
        lines.retain(|line| !line.is_empty());
        Some(lines.join("\n"))
    }

    fn data(&self) -> Data<'_> {
        let values: &[&str] = if self.is_differential() {
            &["a", "b"]
        } else {
            &["value"]
        };
        let has_notes = self.bars.iter().any(|bar| bar.bound.is_some());
        let last: &[&str] = if has_notes {
            &["unit", "notes"]
        } else {
            &["unit"]
        };
        let rows = self.bars.iter().map(move |bar| {
            let fixed: [Datum; 4] = [
                bar.depth.into(),
                bar.full_name.as_str().into(),
                bar.start.into(),
                bar.width.into(),
            ];
            let own = bar.values[..self.sides.len()]
                .iter()
                .map(|value| value.unwrap_or(f64::NAN).into());
            let mut fields: Vec<Datum> = fixed
                .into_iter()
                .chain(own)
                .chain([self.subject.unit.as_str().into()])
                .collect();
            if has_notes {
                fields.push(bar.bound.map_or("", Bound::name).into());
            }
            fields
        });
        Data::new(
            &[&["depth", "name", "start", "width"], values, last].concat(),
            rows,
        )
    }
}

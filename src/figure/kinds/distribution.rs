//! One row's values on the ranks of one or more runs: what the rank plots have in common.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::analysis::ranks::choice::RankChoice;
use crate::analysis::ranks::groups::{Grouping, Groups};
use crate::analysis::statistics::Statistics;
use crate::figure::color::{self, Rgb};
use crate::figure::draw::axis::Labeller;
use crate::figure::number::Style::Typeset;
use crate::figure::words::capitalised;
use crate::figure::{Axis, Canvas, Datum, Figure, Frame, Key, Layer, Look};
use crate::model::{RankId, RankKind, RankRole, RankTable};

/// What is plotted, in words.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subject {
    /// The row's short name.
    pub row: String,
    /// `Time, inclusive`
    pub quantity: String,
    /// The file's own.
    pub unit: String,
}

/// What the axis of values spans.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum ValueAxis {
    /// From zero, so that heights can be compared
    #[default]
    Zero,
    /// From the lowest value to the highest, which shows a spread of a few percent
    Spread,
}

/// A run as a figure names and colours it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Side {
    /// Its position in the comparison.
    pub run: usize,
    /// How many runs are open.
    pub run_count: usize,
    pub label: String,
}

impl Side {
    pub fn color(&self) -> Rgb {
        color::run(self.run, self.run_count)
    }
}

/// The places along an axis of ranks, which several runs share.
#[derive(Clone)]
pub struct Slots {
    pub title: &'static str,
    pub count: usize,
    /// How many neighbours belong to one process.
    pub period: usize,
    pub label: Labeller,
}

impl Slots {
    pub fn axis(&self) -> Axis {
        let label = self.label.clone();
        Axis::items(self.title, self.count, move |slot| label(slot)).in_groups_of(self.period)
    }
}

/// The ranks, processes or nodes of one run that a plot shows.
pub struct Points {
    pub side: Side,
    pub table: Arc<RankTable>,
    pub grouping: Grouping,
    pub groups: Groups,
    /// For each group; ascending.
    pub slots: Vec<u32>,
}

impl Points {
    /// `p3.t1`, `3` or a node's name.
    pub fn label(&self, point: usize) -> String {
        group_label(&self.table, self.groups.members(point)[0], self.grouping)
    }

    /// `rank p3.t1 on node17`
    pub fn name(&self, point: usize) -> String {
        let name = format!("{} {}", self.grouping.noun(), self.label(point));
        match self.node(point) {
            Some(node) if self.grouping != Grouping::Node => format!("{name} on {node}"),
            _ => name,
        }
    }

    pub fn node(&self, point: usize) -> Option<&str> {
        self.table.node_name(self.groups.members(point)[0])
    }

    /// `256 ranks`, `3 of 512 ranks`, `2 GPU streams` or `4 nodes`
    pub fn extent(&self) -> String {
        let counted = self.groups.all_members().len();
        let all = self.table.len();
        let ranks = format!(
            "{} of {}",
            Typeset.count(counted),
            Typeset.counted(all, "rank")
        );
        let groups = Typeset.counted(self.groups.count(), self.grouping.noun());
        let is_stream = |&rank: &RankId| self.table.coordinates(rank).kind == RankKind::Gpu;
        match (self.grouping, counted < all) {
            (Grouping::Rank, true) if self.groups.all_members().iter().all(is_stream) => {
                Typeset.counted(counted, "GPU stream")
            }
            (Grouping::Rank, true) if self.are_all_masters_of_threads() => {
                Typeset.counted(counted, "master thread")
            }
            (_, false) => groups,
            (Grouping::Rank, true) => ranks,
            (_, true) => format!("{groups}, {ranks}"),
        }
    }

    /// Whether the plot shows every master thread, and leaves out their workers.
    fn are_all_masters_of_threads(&self) -> bool {
        let masters = self
            .table
            .ids()
            .filter(|&rank| self.table.role(rank) == RankRole::Master);
        masters.eq(self.groups.all_members().iter().copied())
            && self
                .table
                .ids()
                .any(|rank| self.table.role(rank) == RankRole::Worker)
    }

    /// The run, the rank and the node, for a row of CSV.
    pub(super) fn fields(&self, point: usize) -> Vec<Datum> {
        let label = match self.grouping {
            Grouping::Rank => self.table.label(self.groups.members(point)[0]),
            _ => self.label(point),
        };
        let node =
            (self.grouping != Grouping::Node).then(|| self.node(point).unwrap_or_default().into());
        [self.side.label.as_str().into(), label.into()]
            .into_iter()
            .chain(node)
            .collect()
    }
}

/// The names of `Points::fields`, and then the rest.
pub(super) fn header(grouping: Grouping, rest: &[&'static str]) -> Vec<&'static str> {
    let node = (grouping != Grouping::Node).then_some("node");
    ["run", grouping.noun()]
        .into_iter()
        .chain(node)
        .chain(rest.iter().copied())
        .collect()
}

pub fn group_label(table: &RankTable, member: RankId, grouping: Grouping) -> String {
    let place = table.coordinates(member);
    match (grouping, table.node_name(member)) {
        (Grouping::Rank, _) => table.short_label(member),
        (Grouping::Process, _) => place.process.to_string(),
        (Grouping::Node, Some(name)) => name.to_owned(),
        (Grouping::Node, None) => place.node.unwrap_or(0).to_string(),
    }
}

/// Ranks that the user has picked in a figure: the points of a run, and the positions of some.
pub type Picked<'a> = Vec<(&'a Points, Vec<usize>)>;

pub fn choice_of(picked: &Picked<'_>) -> Option<RankChoice> {
    let ranks = |points: &Points, some: &[usize]| {
        some.iter()
            .flat_map(|&point| points.groups.members(point))
            .copied()
            .collect()
    };
    let picked: Vec<_> = picked
        .iter()
        .map(|(points, some)| (&*points.table, ranks(points, some)))
        .collect();
    crate::analysis::ranks::groups::choice_of(&picked)
}

pub struct Series {
    pub points: Arc<Points>,
    /// For each point; NaN where unknown.
    pub values: Vec<f64>,
    pub statistics: Statistics,
    /// The points with the largest values, largest first.
    pub slowest: Vec<usize>,
    /// How many of the values are not known.
    pub unknown: usize,
    /// Where a logarithmic axis begins.
    pub(super) least_positive: f64,
}

impl Series {
    const SLOWEST_NAMED: usize = 3;

    pub fn new(points: Arc<Points>, mut values: Vec<f64>) -> Self {
        values
            .iter_mut()
            .filter(|value| value.is_infinite())
            .for_each(|value| *value = f64::NAN);
        let statistics = Statistics::of(
            &values,
            &(0..values.len()).map(RankId::new).collect::<Vec<_>>(),
        );
        let mut slowest: Vec<usize> = Vec::new();
        for (point, &value) in values
            .iter()
            .enumerate()
            .filter(|(_, value)| **value > statistics.mean)
        {
            slowest.insert(
                slowest.partition_point(|&slower| values[slower] >= value),
                point,
            );
            slowest.truncate(Self::SLOWEST_NAMED);
        }
        let least_positive = values
            .iter()
            .copied()
            .filter(|&value| value > 0.0)
            .fold(f64::NAN, f64::min);
        let unknown = values.iter().filter(|value| value.is_nan()).count();
        Self {
            points,
            values,
            statistics,
            slowest,
            unknown,
            least_positive,
        }
    }

    pub fn side(&self) -> &Side {
        &self.points.side
    }

    /// Enough of the values to lay out an axis.
    pub(super) fn extremes(&self) -> [f64; 3] {
        [
            self.statistics.min,
            self.least_positive,
            self.statistics.max,
        ]
    }
}

pub struct Distribution {
    pub subject: Subject,
    /// The row as each run names it: a line or a loop can have moved.
    pub names: Vec<String>,
    pub grouping: Grouping,
    pub slots: Slots,
    /// Of the runs that have values.
    pub series: Vec<Series>,
    /// The other runs, each with a few words on why it has none.
    pub absent: Vec<(Side, &'static str)>,
}

impl Distribution {
    pub fn title(&self, only_run: Option<usize>) -> String {
        only_run
            .and_then(|run| self.names.get(run))
            .unwrap_or(&self.subject.row)
            .clone()
    }

    pub fn is_comparison(&self) -> bool {
        self.series.len() + self.absent.len() > 1
    }

    /// The series of one run, or of all, with their positions.
    pub fn shown(&self, only_run: Option<usize>) -> impl Iterator<Item = (usize, &Series)> {
        self.series
            .iter()
            .enumerate()
            .filter(move |(_, series)| only_run.is_none_or(|run| series.side().run == run))
    }

    /// Runs with different numbers of ranks are compared by shares.
    pub(super) fn counts_differ(&self) -> bool {
        self.series
            .windows(2)
            .any(|pair| pair[0].values.len() != pair[1].values.len())
    }

    pub(super) fn value_axis(&self, span: ValueAxis, look: &Look) -> Axis {
        let Subject { quantity, unit, .. } = &self.subject;
        let values = self.series.iter().flat_map(Series::extremes);
        if span == ValueAxis::Spread && !look.log {
            Axis::spread(quantity, unit, values)
        } else {
            Axis::values(quantity, unit, values, look.log)
        }
    }

    /// `Ranks`, `Processes` or `Nodes`
    pub(super) fn plural(&self) -> &'static str {
        ["Ranks", "Processes", "Nodes"][self.grouping as usize]
    }

    pub(super) fn legend(
        &self,
        only_run: Option<usize>,
        look: &Look,
        key: impl Fn(&Side) -> Key,
    ) -> Vec<(Key, String)> {
        let entry = |(_, series): (usize, &Series)| {
            if self.is_comparison() {
                (
                    key(series.side()),
                    format!("{}, {}", series.side().label, series.points.extent()),
                )
            } else {
                (key(series.side()), series.points.extent())
            }
        };
        let mut entries: Vec<(Key, String)> = self.shown(only_run).map(entry).collect();
        let mean = match entries[..] {
            [_] => self
                .shown(only_run)
                .next()
                .map(|(_, series)| guide_color(series.side(), look)),
            _ => None,
        };
        entries.push((
            Key::Dashed(mean.unwrap_or(look.ink.subdued)),
            "mean".to_owned(),
        ));
        let absent = self
            .absent
            .iter()
            .filter(|(side, _)| only_run.is_none_or(|run| side.run == run));
        entries.extend(absent.map(|(side, why)| {
            (
                Key::fill(look.ink.neutral()),
                format!("{}: {why}", side.label),
            )
        }));
        entries
    }

    /// What a hover says of one point.
    pub(super) fn describe(&self, series: &Series, point: usize) -> String {
        let run = if self.is_comparison() {
            format!("{}\n", series.side().label)
        } else {
            String::new()
        };
        let value = series.values[point];
        let mean = series.statistics.mean;
        let against_mean = if mean > 0.0 {
            format!("\n{} × the mean", Typeset.ratio(value / mean))
        } else {
            String::new()
        };
        format!(
            "{run}{}\n{}{against_mean}",
            capitalised(&series.points.name(point)),
            Typeset.amount(value, &self.subject.unit)
        )
    }
}

/// Of the run's hue, but clear against its own dots and bars.
pub(super) fn guide_color(side: &Side, look: &Look) -> Rgb {
    side.color().mix(look.ink.text, 0.45)
}

/// The zigzag of an axis that is cut, along the foot of the plot.
fn draw_break(frame: &Frame, canvas: &mut Canvas<'_>) {
    let tooth = 0.3 * canvas.em();
    let count = (frame.rect.width() / tooth) as usize;
    let corner = |step: usize| {
        let height = if step.is_multiple_of(2) { 0.0 } else { tooth };
        [
            frame.rect.left + step as f32 * tooth,
            frame.rect.bottom - height,
        ]
    };
    let corners: Vec<_> = (0..=count).map(corner).collect();
    canvas.line(corners, canvas.axis_stroke());
}

/// A rank plot between two axes, in parts, so that the window can zoom it and point into it.
pub trait RankChart: Figure {
    /// The same for every `only_run`, so that plots side by side share their scale.
    fn axes(&self, look: &Look) -> (Axis, Axis);

    fn legend(&self, only_run: Option<usize>, look: &Look) -> Vec<(Key, String)>;

    /// What lies within the frame, reduced to its pixels.
    fn layers(&self, only_run: Option<usize>, frame: &Frame, look: &Look) -> Vec<Layer>;

    /// What lies between the lower and the upper corner.
    fn within(&self, only_run: Option<usize>, corners: [[f64; 2]; 2]) -> Picked<'_>;

    /// Without its distribution.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// Whether `within` heeds the corners' heights.
    fn picks_by_height(&self) -> bool {
        true
    }

    /// Draws the legend and the axes, and leaves the layers to the caller.
    fn lay_out(&self, only_run: Option<usize>, canvas: &mut Canvas<'_>) -> (Frame, Vec<Layer>) {
        let (x, y) = &self.axes(canvas.look);
        let shown = y.clone().part(canvas.look.zoom[1]);
        let lacks_zero = !shown.log && (shown.low > 0.0 || shown.high < 0.0);
        let mut legend = self.legend(only_run, canvas.look);
        if lacks_zero {
            // It comes first, since a long legend loses its end.
            legend.insert(0, (Key::None, "Axis not from zero".to_owned()));
        }
        canvas.legend(&legend);
        let frame = canvas.axes(x, y);
        if lacks_zero {
            draw_break(&frame, canvas);
        }
        (frame, self.layers(only_run, &frame, canvas.look))
    }

    fn draw_whole(&self, only_run: Option<usize>, canvas: &mut Canvas<'_>) {
        let (frame, layers) = self.lay_out(only_run, canvas);
        layers.iter().for_each(|layer| canvas.layer(&frame, layer));
    }
}

//! A heat map with a lane for each thread or for each row of a view, and a panel for each run.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::distribution::{Picked, Series, Slots, Subject, header};
use crate::figure::color::Rgb;
use crate::figure::draw::canvas::LINE_HEIGHT;
use crate::figure::draw::tips::TipGrid;
use crate::figure::number::Style::Typeset;
use crate::figure::words::capitalised;
use crate::figure::{Axis, Canvas, Data, Figure, Look, Rect, Scene, Spot, Tip};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MapLayout {
    /// One row of the view on every process and thread
    Threads,
    /// The largest rows below it on every rank
    Rows,
}

pub struct Lane {
    pub label: String,
    pub series: Series,
}

pub struct Panel {
    /// The run's name, where there are several.
    pub label: String,
    pub columns: Slots,
    /// Never empty.
    pub lanes: Vec<Lane>,
}

pub struct Map {
    pub subject: Subject,
    pub layout: MapLayout,
    pub panels: Vec<Panel>,
}

impl Map {
    fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.panels.iter().flat_map(|panel| &panel.lanes)
    }

    /// From the smallest value to the largest of all panels.
    fn color_axis(&self, log: bool) -> Axis {
        let all = || self.lanes().map(|lane| &lane.series);
        let low = all()
            .map(|series| {
                if log {
                    series.least_positive
                } else {
                    series.statistics.min
                }
            })
            .fold(f64::NAN, f64::min);
        let high = all()
            .map(|series| series.statistics.max)
            .fold(f64::NAN, f64::max);
        let axis = Axis::span(
            &self.subject.quantity,
            &self.subject.unit,
            if low == high && !log {
                low.min(0.0)
            } else {
                low
            },
            high,
        );
        if log { axis.logarithmic() } else { axis }
    }

    /// What lies between the lower and the upper corner of a panel. A map of rows picks whole columns.
    pub fn within(&self, panel: usize, [low, high]: [[f64; 2]; 2]) -> Picked<'_> {
        let touches = |index: usize, axis: usize| {
            (low[axis] - 0.5..high[axis] + 0.5).contains(&(index as f64))
        };
        let lanes = self.panels.iter().enumerate().flat_map(|(position, own)| {
            own.lanes
                .iter()
                .enumerate()
                .map(move |(row, lane)| (position, row, lane))
        });
        let picked = lanes
            .filter(|&(_, row, _)| self.layout == MapLayout::Threads || row == 0)
            .map(|(position, row, lane)| {
                let points = &*lane.series.points;
                let is_touched =
                    position == panel && (self.layout == MapLayout::Rows || touches(row, 1));
                (
                    points,
                    (0..points.slots.len())
                        .filter(|&point| is_touched && touches(points.slots[point] as usize, 0))
                        .collect(),
                )
            });
        picked.collect()
    }

    fn draw_panel(&self, panel: &Panel, scale: &Axis, canvas: &mut Canvas<'_>) {
        canvas.note(&panel.label);
        let labels: Vec<String> = panel.lanes.iter().map(|lane| lane.label.clone()).collect();
        let title = if self.layout == MapLayout::Threads {
            "Thread"
        } else {
            ""
        };
        let lanes = Axis::items(title, labels.len(), move |lane| labels[lane].clone());
        let frame = canvas.axes(
            &panel.columns.axis(),
            &if self.layout == MapLayout::Rows {
                lanes.reversed()
            } else {
                lanes
            },
        );
        // A cell of one device pixel can vanish when a viewer scales the figure.
        let slots = frame.x.items();
        let lanes = &panel.lanes[frame.y.items()];
        let columns = slots
            .len()
            .min(canvas.look.pixels(frame.rect.width()).div_ceil(2))
            .max(1);
        let rows = lanes
            .len()
            .min(canvas.look.pixels(frame.rect.height()).div_ceil(2))
            .max(1);
        let color = |value| canvas.look.ink.heat(value, scale);
        let mut colors: Vec<Rgb> = most_unusual(lanes, slots, columns, rows)
            .into_iter()
            .map(color)
            .collect();
        if self.layout == MapLayout::Threads {
            colors = colors.chunks(columns).rev().flatten().copied().collect();
        }
        canvas.cells(frame.rect, columns, colors);
    }
}

/// Where several values share a cell, the one furthest from its lane's mean, so that no outlier is lost.
fn most_unusual(lanes: &[Lane], slots: Range<usize>, columns: usize, rows: usize) -> Vec<f64> {
    let mut cells = vec![(f64::NAN, -1.0); columns * rows];
    let per_slot = columns as f64 / slots.len() as f64;
    for (position, Lane { series, .. }) in lanes.iter().enumerate() {
        let row = &mut cells[position * rows / lanes.len() * columns..][..columns];
        let placed = series
            .points
            .slots
            .iter()
            .map(|&slot| slot as usize)
            .zip(&series.values);
        for (slot, &value) in placed.filter(|(slot, _)| slots.contains(slot)) {
            let cell = &mut row[(((slot - slots.start) as f64 + 0.5) * per_slot) as usize];
            let distance = (value - series.statistics.mean).abs();
            if distance > cell.1 {
                *cell = (value, distance);
            }
        }
    }
    cells.into_iter().map(|(value, _)| value).collect()
}

impl Figure for Map {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let scale = self.color_axis(canvas.look.log);
        let ink = canvas.look.ink;
        canvas.color_bar(&scale, |fraction| ink.magnitude(fraction));
        let whole = canvas.area;
        let height = whole.height() / self.panels.len() as f32;
        for (position, panel) in self.panels.iter().enumerate() {
            let top = whole.top + position as f32 * height;
            canvas.area = Rect {
                top,
                bottom: top + height,
                ..whole
            };
            self.draw_panel(panel, &scale, canvas);
        }
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        let lanes = self.panels.iter().map(|panel| panel.lanes.len()).max()?;
        let lanes = if self.layout == MapLayout::Rows {
            lanes
        } else {
            lanes.min(8)
        };
        let needed =
            (lanes as f32 * 1.25 + 3.8 + LINE_HEIGHT) * self.panels.len() as f32 * look.font_size;
        (needed > look.height - 3.0 * look.font_size).then_some(needed)
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let [column, row] = spot.at?.map(|value| value.round() as usize);
        let Lane { label, series } = self.panels.get(spot.frame)?.lanes.get(row)?;
        let point = series.points.slots.binary_search(&(column as u32)).ok()?;
        let row = if self.layout == MapLayout::Rows {
            format!("{label}\n")
        } else {
            String::new()
        };
        Some(format!(
            "{row}{}\n{}",
            capitalised(&series.points.name(point)),
            Typeset.amount(series.values[point], &self.subject.unit)
        ))
    }

    /// Of ranks that share a cell, the one furthest from its lane's mean is described, as it is the one drawn.
    fn tips(&self, scene: &Scene) -> Vec<Tip> {
        let mut tips = Vec::new();
        for (position, (panel, &frame)) in self.panels.iter().zip(&scene.frames).enumerate() {
            let grid = TipGrid::new(frame);
            let mut cells: Vec<Option<([usize; 2], f64)>> = vec![None; grid.cell_count()];
            for (row, Lane { series, .. }) in panel.lanes.iter().enumerate() {
                for (&slot, value) in series.points.slots.iter().zip(&series.values) {
                    let item = [slot as usize, row];
                    let Some(cell) = grid.cell_of(item) else {
                        continue;
                    };
                    // An unknown value counts as the mean.
                    let distance = (value - series.statistics.mean).abs().max(0.0);
                    if cells[cell].is_none_or(|(_, furthest)| distance > furthest) {
                        cells[cell] = Some((item, distance));
                    }
                }
            }
            for (cell, chosen) in cells.into_iter().enumerate() {
                if let Some((item, _)) = chosen {
                    let at = item.map(|index| index as f64);
                    tips.extend(Tip::describing(self, position, at, grid.area(cell)));
                }
            }
        }
        tips
    }

    fn data(&self) -> Data<'_> {
        let rows = self.lanes().flat_map(move |Lane { label, series }| {
            let name = if self.layout == MapLayout::Rows {
                label
            } else {
                &self.subject.row
            };
            series
                .values
                .iter()
                .enumerate()
                .map(move |(point, &value)| {
                    let rest = [
                        name.as_str().into(),
                        value.into(),
                        self.subject.unit.as_str().into(),
                    ];
                    series
                        .points
                        .fields(point)
                        .into_iter()
                        .chain(rest)
                        .collect()
                })
        });
        let grouping = self
            .lanes()
            .next()
            .map(|lane| lane.series.points.grouping)
            .unwrap_or_default();
        Data::new(&header(grouping, &["name", "value", "unit"]), rows)
    }
}

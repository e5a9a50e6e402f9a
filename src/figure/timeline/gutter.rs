//! The labels left of the rows: a column each for the nodes, the processes and the threads.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::content::Timeline;
use super::layout::Layout;
use crate::analysis::timeline::Cell;
use crate::analysis::timeline::arrangement::Group;
use crate::analysis::timeline::lineup::{LineKind, node_of, process_of};
use crate::figure::color::Rgb;
use crate::figure::font::Font;
use crate::figure::{Align, Canvas, Look, Mark, Rect, Stroke, Text};
use crate::model::{Coordinates, RankAxis, RankId, RankKind, TraceRowId};

/// Lengths in units of the font size.
const GAP: f32 = 0.5;
const CHEVRON: f32 = 1.0;
const LABEL_HEIGHT: f32 = 1.1;
/// The width of a counter's value beside its track.
const TRACK_TICK: f32 = 4.8;
/// Names of nodes that need a larger share of the width are turned upright.
const WIDEST_NODES: f32 = 0.12;

/// The label of a node or a process, which folds and opens it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupLabel {
    pub rect: Rect,
    pub group: Group,
    pub is_folded: bool,
}

/// The widths of the columns, each with the gap to its right. They suit all lines, so nothing moves while scrolling.
pub(super) struct Gutter<'a> {
    timeline: &'a Timeline,
    em: f32,
    node: f32,
    process: f32,
    thread: f32,
    has_upright_nodes: bool,
}

impl<'a> Gutter<'a> {
    pub fn of(timeline: &'a Timeline, look: &Look) -> Self {
        let em = look.font_size;
        let mut gutter = Self {
            timeline,
            em,
            node: 0.0,
            process: 0.0,
            thread: 0.0,
            has_upright_nodes: false,
        };
        let lineup = &timeline.lines.lineup;
        let count = lineup.lines.len();
        let widest = |label: &dyn Fn(usize) -> String| {
            let sample = (0..count).rev().step_by(count / 256 + 1);
            let widths = sample.map(|line| Font::regular(em).width(&label(line)));
            widths.fold(0.0, f32::max) + GAP * em
        };
        let first = |line| lineup.drawn_in(line)[0];
        let mut node = widest(&|line| gutter.node_name(first(line)).to_owned());
        let process = widest(&|line| gutter.process_label(first(line)));
        let innermost = widest(&|line| gutter.innermost_label(line));
        let chevron = if timeline.is_interactive {
            CHEVRON * em
        } else {
            0.0
        };
        if lineup.has_nodes {
            gutter.has_upright_nodes = node > WIDEST_NODES * look.width;
            if gutter.has_upright_nodes {
                node = (LABEL_HEIGHT + GAP) * em;
            }
            gutter.node = node + chevron + GAP * em;
        }
        if gutter.axis() == RankAxis::Hybrid {
            gutter.process = process + chevron + GAP * em;
        }
        gutter.thread = innermost;
        gutter
    }

    pub fn width(&self) -> f32 {
        // The axis keeps a gap of its own.
        let labels = self.node + self.process + self.thread - GAP * self.em;
        if self.timeline.tracks.is_empty() {
            labels
        } else {
            labels.max(TRACK_TICK * self.em)
        }
    }

    fn axis(&self) -> RankAxis {
        self.timeline.summary.trace.rows().axis()
    }

    fn coordinates(&self, row: TraceRowId) -> Coordinates {
        self.timeline
            .summary
            .trace
            .rows()
            .coordinates(RankId(row.0))
    }

    fn first_row(&self, line: usize) -> TraceRowId {
        self.timeline.lines.drawn_in(line)[0]
    }

    /// Without its domain, unless it is an address.
    fn node_name(&self, row: TraceRowId) -> &str {
        let table = self.timeline.summary.trace.rows();
        let name = table.node_name(RankId(row.0)).unwrap_or("?");
        match name.split_once('.') {
            Some((host, _)) if host.contains(char::is_alphabetic) => host,
            _ => name,
        }
    }

    fn process_label(&self, row: TraceRowId) -> String {
        format!("p{}", self.coordinates(row).process)
    }

    /// Of a line among all, in view or not.
    fn innermost_label(&self, line: usize) -> String {
        let lineup = &self.timeline.lines.lineup;
        let rows = lineup.drawn_in(line);
        let place = self.coordinates(rows[0]);
        match (lineup.lines[line].kind, self.axis(), place.kind) {
            (LineKind::FoldedProcess | LineKind::FoldedNode, ..) => format!("×{}", rows.len()),
            (_, RankAxis::Hybrid, RankKind::Cpu) => format!("t{}", place.thread),
            (_, RankAxis::Hybrid, RankKind::Gpu) => format!("gpu{}", place.thread),
            (_, RankAxis::Hybrid, RankKind::Metric) => "metrics".to_owned(),
            _ => self.timeline.summary.row_label(rows[0]),
        }
    }

    /// The runs of neighbouring lines in view that have the same key.
    fn runs<K: PartialEq>(&self, key: impl Fn(Coordinates) -> K) -> Vec<Range<usize>> {
        let key_of = |line| key(self.coordinates(self.first_row(line)));
        let mut runs: Vec<Range<usize>> = Vec::new();
        for line in 0..self.timeline.lines.count() {
            match runs.last_mut() {
                Some(run) if key_of(run.start) == key_of(line) => run.end = line + 1,
                _ => runs.push(line..line + 1),
            }
        }
        runs
    }

    fn nodes(&self) -> Vec<Range<usize>> {
        if self.node == 0.0 {
            return Vec::new();
        }
        self.runs(|place| place.node)
    }

    fn processes(&self) -> Vec<Range<usize>> {
        if self.process == 0.0 {
            return Vec::new();
        }
        let mut runs = self.runs(|place| place.process);
        runs.retain(|run| self.timeline.lines.kind(run.start) != LineKind::FoldedNode);
        runs
    }

    fn cell(&self, layout: &Layout, lines: &Range<usize>, inset: f32, width: f32) -> Rect {
        let [top, bottom] = layout.edges(lines, self.timeline.lines.count());
        let right = layout.rows.left - inset;
        Rect {
            left: right - width,
            top,
            right,
            bottom,
        }
    }

    fn node_cell(&self, layout: &Layout, lines: &Range<usize>) -> Rect {
        self.cell(layout, lines, self.thread + self.process, self.node)
    }

    fn process_cell(&self, layout: &Layout, lines: &Range<usize>) -> Rect {
        self.cell(layout, lines, self.thread, self.process)
    }

    /// Those that are tall enough to point at. A process of one row has nothing to fold.
    pub fn group_labels(&self, layout: &Layout) -> Vec<GroupLabel> {
        let table = self.timeline.summary.trace.rows();
        let kind = |lines: &Range<usize>| self.timeline.lines.kind(lines.start);
        let is_tall = |rect: &Rect| rect.height() >= LABEL_HEIGHT * self.em;
        let mut labels = Vec::new();
        for lines in self.nodes() {
            let rect = self.node_cell(layout, &lines);
            if is_tall(&rect) {
                labels.push(GroupLabel {
                    rect,
                    group: node_of(table, self.first_row(lines.start)),
                    is_folded: kind(&lines) == LineKind::FoldedNode,
                });
            }
        }
        for lines in self.processes() {
            let rect = self.process_cell(layout, &lines);
            let is_folded = kind(&lines) == LineKind::FoldedProcess;
            if is_tall(&rect) && (is_folded || lines.len() > 1) {
                labels.push(GroupLabel {
                    rect,
                    group: process_of(table, self.first_row(lines.start)),
                    is_folded,
                });
            }
        }
        labels
    }

    /// Where one process or node ends and the next begins, as far as the eye could tell them apart.
    pub fn borders(&self, layout: &Layout) -> Vec<f32> {
        let is_roomy = |runs: &Vec<Range<usize>>| {
            runs.len() > 1 && layout.rows.height() / runs.len() as f32 >= LABEL_HEIGHT * self.em
        };
        let has_groups = |runs: &Vec<Range<usize>>| runs.iter().any(|run| run.len() > 1);
        let levels = [self.processes(), self.nodes()].into_iter();
        let runs = levels.filter(is_roomy).filter(has_groups).flatten();
        let tops = runs.filter(|run| run.start > 0);
        tops.map(|run| layout.edges(&run, self.timeline.lines.count())[0])
            .collect()
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout) {
        let notable = self.notable_lines();
        self.draw_nodes(canvas, layout);
        self.draw_processes(canvas, layout, &notable);
        self.draw_innermost(canvas, layout, &notable);
        if self.timeline.is_interactive {
            for label in self.group_labels(layout) {
                self.draw_chevron(canvas, &label);
            }
        }
    }

    fn draw_nodes(&self, canvas: &mut Canvas<'_>, layout: &Layout) {
        let ink = canvas.look.ink;
        let mut column = Column::new(layout, self.em);
        for lines in thinned(self.nodes(), layout, self.em) {
            let rect = self.node_cell(layout, &lines);
            let name = self.node_name(self.first_row(lines.start));
            let right = rect.right - 2.0 * GAP * self.em;
            self.draw_bracket(canvas, rect, &lines);
            if !self.has_upright_nodes {
                column.put(canvas, name, [right, rect.center()[1]], ink.text);
            } else if canvas.font().width(name) <= rect.height() {
                canvas.mark(Mark::Text(Text {
                    text: name.replace(char::is_control, " "),
                    at: [right - 0.5 * self.em, rect.center()[1]],
                    align: Align::Middle,
                    font: canvas.font(),
                    color: ink.text,
                    upright: true,
                }));
            }
        }
    }

    fn draw_processes(&self, canvas: &mut Canvas<'_>, layout: &Layout, notable: &[usize]) {
        let processes = self.processes();
        let holding = |line: &usize| processes.iter().find(|run| run.contains(line)).cloned();
        let first: Vec<Range<usize>> = notable.iter().filter_map(holding).collect();
        let mut column = Column::new(layout, self.em);
        for lines in first.into_iter().chain(thinned(processes, layout, self.em)) {
            let rect = self.process_cell(layout, &lines);
            let label = self.process_label(self.first_row(lines.start));
            let at = [rect.right - 2.0 * GAP * self.em, rect.center()[1]];
            if column.put(canvas, &label, at, canvas.look.ink.text) {
                self.draw_bracket(canvas, rect, &lines);
            }
        }
    }

    /// The lines that stand out are labelled first, and then round positions as far as they fit.
    fn draw_innermost(&self, canvas: &mut Canvas<'_>, layout: &Layout, notable: &[usize]) {
        let ink = canvas.look.ink;
        let lines = &self.timeline.lines;
        let mut stride = stride(lines.count(), layout, self.em);
        if stride > 1 && self.processes().len() > 1 {
            // Every other thread's number would say nothing.
            stride = 0;
        }
        let round = (0..lines.count()).filter(|line| stride > 0 && line % stride == 0);
        let notable = notable.iter().map(|&line| (line, ink.text));
        let mut column = Column::new(layout, self.em);
        for (line, color) in notable.chain(round.map(|line| (line, ink.subdued))) {
            let rect = self.cell(layout, &(line..line + 1), GAP * self.em, 0.0);
            let label = self.innermost_label(lines.positions.start + line);
            column.put(canvas, &label, rect.center(), color);
        }
    }

    fn draw_bracket(&self, canvas: &mut Canvas<'_>, cell: Rect, lines: &Range<usize>) {
        if lines.len() > 1 && cell.height() >= LABEL_HEIGHT * self.em {
            let x = cell.right - GAP * self.em;
            let inset = 0.2 * self.em;
            let stroke = canvas.axis_stroke();
            canvas.line([[x, cell.top + inset], [x, cell.bottom - inset]], stroke);
        }
    }

    /// It points right where the group is folded, and down where it is open, as in a tree.
    fn draw_chevron(&self, canvas: &mut Canvas<'_>, label: &GroupLabel) {
        let corners = if label.is_folded {
            [[-0.5, -1.0], [0.5, 0.0], [-0.5, 1.0]]
        } else {
            [[-1.0, -0.5], [0.0, 0.5], [1.0, -0.5]]
        };
        let x = label.rect.left + 0.35 * self.em;
        let y = label.rect.center()[1];
        let size = 0.27 * self.em;
        let stroke = Stroke::solid(canvas.look.ink.subdued, canvas.look.guide_line());
        canvas.line(
            corners.map(|[dx, dy]| [x + dx * size, y + dy * size]),
            stroke,
        );
    }

    /// Those that the selection is about, and in a nearly blank picture those that are not blank.
    fn notable_lines(&self) -> Vec<usize> {
        let Timeline {
            selected,
            lines,
            lanes,
            ..
        } = self.timeline;
        let rows = selected.first().map(|subject| subject.rows());
        let rows = rows.into_iter().flatten();
        let mut notable: Vec<usize> = rows.flat_map(|row| lines.edges(row)).collect();
        if lanes.count() == lines.count() && lanes.is_nearly_blank() {
            for (line, lane) in lanes.iter().enumerate() {
                if !lane.iter().all(Cell::is_blank) {
                    notable.push(line);
                }
            }
        }
        notable
    }
}

/// Of so many labels along the rows, one in how many has room.
fn stride(count: usize, layout: &Layout, em: f32) -> usize {
    let needed = LABEL_HEIGHT * em * count as f32 / layout.rows.height();
    (needed.ceil() as usize).next_power_of_two()
}

fn thinned(
    runs: Vec<Range<usize>>,
    layout: &Layout,
    em: f32,
) -> impl Iterator<Item = Range<usize>> + use<> {
    let stride = stride(runs.len(), layout, em);
    runs.into_iter().step_by(stride)
}

/// Labels that end at one edge, of which none may touch another.
struct Column {
    highest: f32,
    least_distance: f32,
    taken: Vec<f32>,
}

impl Column {
    fn new(layout: &Layout, em: f32) -> Self {
        Self {
            // The label of a thin first line would reach into the heading.
            highest: layout.rows.top + 0.3 * em,
            least_distance: 0.95 * em,
            taken: Vec::new(),
        }
    }

    /// False where the place is taken.
    fn put(&mut self, canvas: &mut Canvas<'_>, label: &str, [x, y]: [f32; 2], color: Rgb) -> bool {
        let y = y.max(self.highest);
        let is_free = self
            .taken
            .iter()
            .all(|other| (other - y).abs() > self.least_distance);
        if is_free {
            canvas.text(label, [x, y], Align::End, x, color);
            self.taken.push(y);
        }
        is_free
    }
}

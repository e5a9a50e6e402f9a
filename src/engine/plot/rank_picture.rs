//! The pane beside the tree: its picture, the numbers beneath it, and the ranks that are picked in it.

use std::sync::Arc;

use super::iterations::iterations;
use super::machine::ranks_in_part;
use super::ranks::{OverRanks, RankFigure, RankFigureOf, distribution};
use super::requests::figure;
use crate::analysis::ranks::choice::RankChoice;
use crate::analysis::ranks::groups::{self, Grouping};
use crate::engine::clusters::ClustersOf;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::figure::kinds::distribution::{Picked, Series, choice_of};
use crate::figure::number::Style::Typeset;
use crate::figure::{Canvas, Drawing, Look, Scene, Size};
use crate::model::RankTable;
use crate::progress::Progress;
use crate::protocol::plot::{
    ChooseGroup, ChoosePicked, CountPicked, NamedPoint, Pick, Plot, RankFacts, RankFactsOf,
    RankGroup, RankPicture, RankPictureOf, RankShape, RunSpread,
};

impl Query for RankFactsOf {
    type Answer = RankFacts;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankFacts> {
        let Self(plot) = self;
        plot.of.check_only_run()?;
        let grouping = grouping(plot);
        let values = distribution(&plot.of, grouping, engine, progress)?;
        let has_iterations = iterations(&plot.of, engine, progress).is_ok();
        let (title, shape) = title_and_shape(plot, engine, progress).unwrap_or_else(|why| {
            let shape = RankShape::Nothing {
                cause: why.cause().to_owned(),
                advice: why.advice().unwrap_or_default().to_owned(),
            };
            (values.title(plot.of.only_run), shape)
        });
        // Being cancelled is no reason for having nothing to draw.
        progress.check()?;
        Ok(RankFacts {
            title,
            shape,
            unit: values.subject.unit.clone(),
            grouping,
            is_comparison: values.is_comparison(),
            runs: values.series.iter().map(spread).collect(),
            has_iterations,
        })
    }
}

fn grouping(plot: &Plot) -> Grouping {
    OverRanks::of(&plot.options).map_or(Grouping::Rank, |kind| kind.options().group)
}

/// `None` for a kind that does not show ranks.
fn rank_figure(
    plot: &Plot,
    engine: &Engine,
    progress: &Progress,
) -> Result<Option<Arc<RankFigure>>> {
    let Some(kind) = OverRanks::of(&plot.options) else {
        return Ok(None);
    };
    engine
        .get(&RankFigureOf(plot.of.clone(), kind), progress)
        .map(Some)
}

fn title_and_shape(
    plot: &Plot,
    engine: &Engine,
    progress: &Progress,
) -> Result<(String, RankShape)> {
    let shape = match rank_figure(plot, engine, progress)?.as_deref() {
        Some(RankFigure::Chart(chart)) => RankShape::Chart {
            picks_by_height: chart.picks_by_height(),
        },
        Some(RankFigure::Map(map)) => RankShape::Map(map.layout),
        Some(RankFigure::Band(_)) => RankShape::Band,
        None => RankShape::Other,
    };
    let any_look = Look::print(Size::default());
    Ok((figure(plot, &any_look, engine, progress)?.title(), shape))
}

fn spread(series: &Series) -> RunSpread {
    let points = &series.points;
    let named = |&point: &usize| NamedPoint {
        point,
        label: points.label(point),
        name: points.name(point),
        node: points.node(point).map(str::to_owned),
    };
    RunSpread {
        side: points.side.clone(),
        points: series.values.len(),
        statistics: series.statistics,
        first_label: points.label(0),
        slowest: series.slowest.iter().map(named).collect(),
    }
}

impl Query for RankPictureOf {
    type Answer = RankPicture;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankPicture> {
        let Self(plot, look) = self;
        let facts = engine.get(&RankFactsOf(plot.clone()), progress)?;
        let mut picture = RankPicture {
            facts: (*facts).clone(),
            drawing: None,
            layers: Vec::new(),
        };
        if matches!(facts.shape, RankShape::Nothing { .. }) {
            return Ok(picture);
        }
        let drawing = if let Some(RankFigure::Chart(chart)) =
            rank_figure(plot, engine, progress)?.as_deref()
        {
            let mut canvas = Canvas::new(look);
            (_, picture.layers) = chart.lay_out(plot.of.only_run, &mut canvas);
            Drawing::new(&**chart, canvas.finish())
        } else {
            let figure = figure(plot, look, engine, progress)?;
            Drawing::new(&*figure, Scene::of(&*figure, look))
        };
        picture.drawing = Some(Arc::new(drawing));
        Ok(picture)
    }

    /// The layers have about a point for each tip, and are small beside them.
    fn weight(picture: &RankPicture) -> usize {
        picture.drawing.as_deref().map_or(0, Drawing::heap_bytes)
    }
}

/// Lends the picked ranks to `read`.
fn with_picked<T>(
    plot: &Plot,
    pick: Pick,
    engine: &Engine,
    progress: &Progress,
    read: impl FnOnce(&Picked<'_>) -> Result<T>,
) -> Result<T> {
    match pick {
        Pick::Box { panel, corners } => match rank_figure(plot, engine, progress)?.as_deref() {
            Some(RankFigure::Chart(chart)) => read(&chart.within(plot.of.only_run, corners.0)),
            Some(RankFigure::Map(map)) => read(&map.within(panel, corners.0)),
            Some(RankFigure::Band(_)) | None => read(&Vec::new()),
        },
        Pick::Point { run, point } => {
            let values = distribution(&plot.of, grouping(plot), engine, progress)?;
            let mut picked = Vec::new();
            for series in &values.series {
                let has_it = series.side().run == run && point < series.values.len();
                let points = if has_it { vec![point] } else { Vec::new() };
                picked.push((&*series.points, points));
            }
            read(&picked)
        }
    }
}

impl Query for CountPicked {
    type Answer = String;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<String> {
        with_picked(&self.0, self.1, engine, progress, |picked| {
            let noun = picked
                .first()
                .map_or("rank", |(points, _)| points.grouping.noun());
            let count = picked.iter().map(|(_, some)| some.len()).sum();
            Ok(Typeset.counted(count, noun))
        })
    }
}

impl Query for ChoosePicked {
    type Answer = RankChoice;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankChoice> {
        with_picked(&self.0, self.1, engine, progress, |picked| {
            let choice = choice_of(picked).ok_or_else(|| Error::new("No rank lies in that box"))?;
            for (points, _) in picked {
                check_has_any(&choice, &points.table, &points.side.label)?;
            }
            Ok(choice)
        })
    }
}

impl Query for ChooseGroup {
    type Answer = RankChoice;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankChoice> {
        let Self(of, group) = self;
        let study = engine.get(&ResolvedStudy(of.study.clone()), progress)?;
        let by_run = match *group {
            RankGroup::MachinePart(part) => ranks_in_part(of, part, engine, progress)?,
            RankGroup::Kind { run, kind } => {
                let found = engine.get(&ClustersOf::new(&of.study, run, &of.metric), progress)?;
                let mut by_run = vec![Vec::new(); study.runs.len()];
                if let Some(cluster) = found.clusters.get(kind) {
                    by_run[run].clone_from(&cluster.members);
                }
                by_run
            }
        };
        let tables = study.runs.iter().map(|run| &*run.experiment.ranks);
        let picked: Vec<_> = tables.zip(by_run).collect();
        let choice = groups::choice_of(&picked).ok_or_else(|| Error::new("It has no ranks"))?;
        for run in &study.runs {
            check_has_any(&choice, &run.experiment.ranks, &run.label)?;
        }
        Ok(choice)
    }
}

fn check_has_any(choice: &RankChoice, table: &RankTable, run: &str) -> Result<()> {
    if choice.apply(table, usize::MAX).is_err() {
        let cause = format!("{run} has none of these ranks, and a choice holds for all runs");
        return Err(Error::new(cause));
    }
    Ok(())
}

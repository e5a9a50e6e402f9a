//! One row's values on the ranks of every run: in order, sorted, or as a histogram.

use std::sync::Arc;

use super::band::band;
use super::iterations::iterations;
use super::layout::{grouped_subject, layout, series};
use super::map::MapOf;
use super::scaling::curve;
use super::{Plot, PlotKind, name_in_run, side};
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::figure::kinds::distribution::{Distribution, RankChart};
use crate::figure::kinds::histogram::Histogram;
use crate::figure::kinds::map::Map;
use crate::figure::kinds::ranks::Ranks;
use crate::figure::{Figure, Look};
use crate::progress::Progress;

/// Only a plot's study, view, row, metric, scope and grouping matter to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct DistributionOf(Plot);

impl Query for DistributionOf {
    type Answer = Distribution;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Distribution> {
        let plot = &self.0;
        let (table, row) = plot.locate(engine, progress)?;
        let layout = layout(plot, (&table, &[row]), plot.scope_of(row), engine, progress)?;
        let (scope, mut all, mut absent) = (plot.scope_of(row), Vec::new(), Vec::new());
        for run in 0..table.runs().len() {
            match layout.points.iter().find(|points| points.side.run == run) {
                _ if table.rows.side(row, run).is_none() => {
                    absent.push((side(&table, run), "lacks this row"))
                }
                _ if table.measure(run, &plot.metric, scope)?.is_none() => {
                    absent.push((side(&table, run), "lacks this metric"))
                }
                None => absent.push((side(&table, run), "no per-rank values")),
                Some(points) => match series(&table, row, points, &plot.metric, scope, progress)? {
                    unknown if unknown.statistics.max.is_nan() => {
                        absent.push((side(&table, run), "unknown on every rank"))
                    }
                    known => all.push(known),
                },
            }
        }
        let subject = grouped_subject(plot, &table, row, scope)?;
        let names = (0..table.runs().len())
            .map(|run| name_in_run(&table, row, run))
            .collect();
        Ok(Distribution {
            subject,
            names,
            grouping: plot.grouping,
            slots: layout.slots.clone(),
            series: all,
            absent,
        })
    }

    fn weight(distribution: &Distribution) -> usize {
        distribution
            .series
            .iter()
            .map(|series| size_of_val(&series.values[..]))
            .sum()
    }
}

/// All that the window shows of a row's ranks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RankPlotOf(pub Plot);

pub struct RankPlot {
    pub distribution: Arc<Distribution>,
    pub body: Body,
    pub has_iterations: bool,
}

pub enum Body {
    Chart(Arc<dyn RankChart>),
    Map(Arc<Map>),
    /// The iterations, or the band where there are no per-rank values.
    Other(Arc<dyn Figure>),
    /// Why there is nothing to draw.
    Nothing(Error),
}

impl Query for RankPlotOf {
    type Answer = RankPlot;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankPlot> {
        let plot = &self.0;
        let shared = Plot {
            kind: PlotKind::Ranks,
            only_run: None,
            bins: None,
            map: None,
            top: None,
            ..plot.clone()
        };
        let distribution = engine.get(&DistributionOf(shared), progress)?;
        let iterations = iterations(plot, engine, progress);
        let has_iterations = iterations.is_ok();
        let body = match plot.kind {
            PlotKind::Scaling => Ok(Body::Other(Arc::new(curve(plot, engine, progress)?))),
            PlotKind::Iterations => iterations.map(|figure| Body::Other(Arc::new(figure))),
            _ if distribution.series.is_empty() => {
                band(plot, engine, progress).map(|band| Body::Other(Arc::new(band)))
            }
            PlotKind::Map => engine.get(&MapOf(plot.clone()), progress).map(Body::Map),
            PlotKind::Sorted => Ok(Body::Chart(Arc::new(Ranks::sorted(
                distribution.clone(),
                plot.only_run,
            )))),
            PlotKind::Histogram => Ok(Body::Chart(Arc::new(Histogram::new(
                distribution.clone(),
                plot.only_run,
                plot.bins,
            )))),
            _ => Ok(Body::Chart(Arc::new(Ranks::in_order(
                distribution.clone(),
                plot.only_run,
            )))),
        };
        progress.check()?;
        Ok(RankPlot {
            distribution,
            body: body.unwrap_or_else(Body::Nothing),
            has_iterations,
        })
    }

    fn weight(plot: &RankPlot) -> usize {
        DistributionOf::weight(&plot.distribution)
    }
}

pub(super) fn figure(
    plot: &Plot,
    _: &Look,
    engine: &Engine,
    progress: &Progress,
) -> Result<Arc<dyn Figure>> {
    Ok(
        match &engine.get(&RankPlotOf(plot.clone()), progress)?.body {
            Body::Chart(chart) => chart.clone(),
            Body::Map(map) => map.clone(),
            Body::Other(figure) => figure.clone(),
            Body::Nothing(why) => return Err(why.clone()),
        },
    )
}

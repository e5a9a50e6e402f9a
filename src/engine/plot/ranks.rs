//! One row's values on the ranks of every run: in order, sorted, by kind, or as a histogram.

use std::sync::Arc;

use super::band::band;
use super::layout::{grouped_subject, layout, series};
use super::map::MapOf;
use super::plotted::{MakeFigure, name_in_run, side};
use crate::analysis::ranks::groups::Grouping;
use crate::engine::clusters::ClustersOf;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::kinds::band::Band;
use crate::figure::kinds::distribution::{Distribution, RankChart};
use crate::figure::kinds::histogram::Histogram;
use crate::figure::kinds::kind_bands::KindBands;
use crate::figure::kinds::map::Map;
use crate::figure::kinds::ranks::Ranks;
use crate::figure::{Figure, Look};
use crate::progress::Progress;
use crate::protocol::plot::{
    HistogramPlot, KindsPlot, MapPlot, PlotOptions, Plotted, RankOptions, RanksPlot, SortedPlot,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct DistributionOf(Plotted, Grouping);

impl Query for DistributionOf {
    type Answer = Distribution;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Distribution> {
        let Self(of, grouping) = self;
        let (table, row) = of.locate(engine, progress)?;
        let layout = layout(
            of,
            *grouping,
            (&table, &[row]),
            of.scope_of(row),
            engine,
            progress,
        )?;
        let (scope, mut all, mut absent) = (of.scope_of(row), Vec::new(), Vec::new());
        for run in 0..table.runs().len() {
            match layout.points.iter().find(|points| points.side.run == run) {
                _ if table.rows.side(row, run).is_none() => {
                    absent.push((side(&table, run), "lacks this row"))
                }
                _ if table.measure(run, &of.metric, scope)?.is_none() => {
                    absent.push((side(&table, run), "lacks this metric"))
                }
                None => absent.push((side(&table, run), "no per-rank values")),
                Some(points) => match series(&table, row, points, &of.metric, scope, progress)? {
                    unknown if unknown.statistics.max.is_nan() => {
                        absent.push((side(&table, run), "unknown on every rank"))
                    }
                    known => all.push(known),
                },
            }
        }
        let subject = grouped_subject(of, *grouping, &table, row, scope)?;
        let names = (0..table.runs().len())
            .map(|run| name_in_run(&table, row, run))
            .collect();
        Ok(Distribution {
            subject,
            names,
            grouping: *grouping,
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

/// Of all runs, so that plots of single ones share a scale.
pub fn distribution(
    of: &Plotted,
    grouping: Grouping,
    engine: &Engine,
    progress: &Progress,
) -> Result<Arc<Distribution>> {
    let of_all_runs = Plotted {
        only_run: None,
        ..of.clone()
    };
    engine.get(&DistributionOf(of_all_runs, grouping), progress)
}

/// What a plot over ranks turns out to be.
#[derive(Clone)]
pub enum RankFigure {
    Chart(Arc<dyn RankChart>),
    Map(Arc<Map>),
    /// There is no value for each rank.
    Band(Arc<Band>),
}

impl RankFigure {
    pub fn figure(&self) -> Arc<dyn Figure> {
        match self {
            Self::Chart(chart) => chart.clone(),
            Self::Map(map) => map.clone(),
            Self::Band(band) => band.clone(),
        }
    }
}

/// The plots over ranks. Sorting and binning take a while, so their figures are kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum OverRanks {
    InOrder(RanksPlot),
    Sorted(SortedPlot),
    Kinds(KindsPlot),
    Histogram(HistogramPlot),
    Map(MapPlot),
}

impl OverRanks {
    pub fn of(options: &PlotOptions) -> Option<Self> {
        match options.clone() {
            PlotOptions::Ranks(own) => Some(Self::InOrder(own)),
            PlotOptions::Sorted(own) => Some(Self::Sorted(own)),
            PlotOptions::Histogram(own) => Some(Self::Histogram(own)),
            PlotOptions::Kinds(own) => Some(Self::Kinds(own)),
            PlotOptions::Map(own) => Some(Self::Map(own)),
            _ => None,
        }
    }

    pub fn options(&self) -> RankOptions {
        match self {
            Self::InOrder(own) => own.ranks.clone(),
            Self::Sorted(own) => own.ranks.clone(),
            Self::Kinds(_) => RankOptions::default(),
            Self::Histogram(own) => own.ranks.clone(),
            Self::Map(own) => own.ranks.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RankFigureOf(pub Plotted, pub OverRanks);

impl Query for RankFigureOf {
    type Answer = RankFigure;

    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankFigure> {
        let Self(of, kind) = self;
        let options = kind.options();
        let values = distribution(of, options.group, engine, progress)?;
        if values.series.is_empty() {
            let band = band(of, options.rows.get(), engine, progress)?;
            return Ok(RankFigure::Band(Arc::new(band)));
        }
        let chart: Arc<dyn RankChart> = match kind {
            OverRanks::InOrder(own) => {
                Arc::new(Ranks::in_order(values, of.only_run, own.axis.y_axis))
            }
            OverRanks::Sorted(own) => Arc::new(Ranks::sorted(values, of.only_run, own.axis.y_axis)),
            OverRanks::Kinds(own) => {
                let bands = kind_bands(of, &values, engine, progress)?;
                Arc::new(Ranks::by_kind(values, of.only_run, own.axis.y_axis, bands))
            }
            OverRanks::Histogram(own) => Arc::new(Histogram::new(values, of.only_run, own.bins)),
            OverRanks::Map(own) => {
                let map = engine.get(&MapOf(of.clone(), own.clone()), progress)?;
                return Ok(RankFigure::Map(map));
            }
        };
        Ok(RankFigure::Chart(chart))
    }

    fn weight(figure: &RankFigure) -> usize {
        match figure {
            RankFigure::Chart(chart) => chart.heap_bytes(),
            RankFigure::Map(_) | RankFigure::Band(_) => 0,
        }
    }
}

fn kind_bands(
    of: &Plotted,
    values: &Distribution,
    engine: &Engine,
    progress: &Progress,
) -> Result<KindBands> {
    let mut found = Vec::new();
    for (position, series) in values.shown(of.only_run) {
        let query = ClustersOf::new(&of.study, series.side().run, &of.metric);
        found.push((position, engine.get(&query, progress)?));
    }
    let mut kinds = Vec::new();
    for (position, of_run) in &found {
        let members = of_run.clusters.iter().map(|cluster| &cluster.members[..]);
        kinds.push((*position, members.collect()));
    }
    Ok(KindBands::new(values, &kinds))
}

impl MakeFigure for KindsPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let query = RankFigureOf(of.clone(), OverRanks::Kinds(self.clone()));
        Ok(engine.get(&query, progress)?.figure())
    }
}

impl MakeFigure for RanksPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let query = RankFigureOf(of.clone(), OverRanks::InOrder(self.clone()));
        Ok(engine.get(&query, progress)?.figure())
    }
}

impl MakeFigure for SortedPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let query = RankFigureOf(of.clone(), OverRanks::Sorted(self.clone()));
        Ok(engine.get(&query, progress)?.figure())
    }
}

impl MakeFigure for HistogramPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let query = RankFigureOf(of.clone(), OverRanks::Histogram(self.clone()));
        Ok(engine.get(&query, progress)?.figure())
    }
}

impl MakeFigure for MapPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        // Only the window's pane shows a band in place of a map that has no ranks.
        Ok(engine.get(&MapOf(of.clone(), self.clone()), progress)?)
    }
}

//! Small experiments for tests, drawn as text.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Category, Combine, ContextId, Coordinates, Experiment, Function, Kind, Measure, Metric, Origin,
    RankId, RankTable, Scope, Site, StandIn, StoredId, Symbols, Tree, TreeBuilder, Values,
};
use crate::error::Result;
use crate::progress::Progress;

/// An experiment with one metric, `time`. A line of the drawing is a context, indented below its
/// parent and followed by its own cost on each rank:
///
/// ```text
/// main              1 1
///   solve@12        4 2     a function, called from line 12
///     loop:20       0 0
///       line:21     3 3
///     inlined:dot   1 0     also macro:NAME, entry:NAME, and ~NAME for code without a symbol
/// ```
pub fn experiment(drawing: &str) -> Experiment {
    let mut symbols = Symbols::default();
    let file = symbols.add_file("/src/app.c");
    let module = symbols.add_module("/bin/app");
    let mut functions = FxHashMap::default();
    let mut builder = TreeBuilder::new(None, 0);
    let mut own: Vec<Vec<f64>> = vec![Vec::new()];
    let mut open: Vec<(usize, ContextId)> = Vec::new();
    for text in drawing.lines().filter(|text| !text.trim().is_empty()) {
        let indent = text.len() - text.trim_start().len();
        open.retain(|&(above, _)| above < indent);
        let mut words = text.split_whitespace();
        let word = words.next().unwrap();
        let (word, call_line) = word
            .split_once('@')
            .map_or((word, 0), |(word, line)| (word, line.parse().unwrap()));
        let (kind, name) = match word.split_once(':') {
            Some(("loop", line)) => (Kind::Loop, line),
            Some(("line", line)) => (Kind::Line, line),
            Some(("inlined", name)) => (Kind::Inlined, name),
            Some(("macro", name)) => (Kind::Macro, name),
            Some(("entry", name)) => (Kind::Entry, name),
            _ => (Kind::Function, word),
        };
        let mut site = Site {
            kind,
            file,
            ..Site::default()
        };
        if matches!(kind, Kind::Loop | Kind::Line) {
            site.line = name.parse().unwrap();
        } else {
            let category = match name.split_once('_') {
                Some(("MPI", _)) => Category::Mpi,
                Some(("gpu", _)) => Category::Gpu,
                _ => Category::Other,
            };
            let stand_in = if name.starts_with('~') {
                Some(StandIn::Anonymous)
            } else {
                None
            };
            let function = Function {
                name: name.into(),
                file,
                module,
                category,
                stand_in,
                ..Function::default()
            };
            site.function = *functions
                .entry((name, kind))
                .or_insert_with(|| symbols.add_function(function));
            site.call_file = file;
            site.call_line = call_line;
        }
        let parent = open.last().map_or(ContextId::ROOT, |&(_, context)| context);
        open.push((
            indent,
            builder.push(parent, site, Some(StoredId(own.len() as u32))),
        ));
        own.push(words.map(|number| number.parse().unwrap()).collect());
    }
    let rank_count = own.iter().map(Vec::len).max().unwrap_or(0).max(1);
    let own = (0..rank_count)
        .map(|rank| {
            own.iter()
                .map(|row| row.get(rank).copied().unwrap_or(0.0))
                .collect()
        })
        .collect();
    let tree = Arc::new(builder.finish(symbols));
    let ranks = (0..rank_count as u32).map(|process| Coordinates {
        process,
        ..Coordinates::default()
    });
    Experiment {
        origin: Origin::default(),
        metrics: vec![Metric {
            name: "time".into(),
            unit: "s".into(),
            ..Metric::default()
        }],
        ranks: Arc::new(RankTable::new(ranks, Vec::new())),
        values: Arc::new(OwnCosts {
            tree: tree.clone(),
            own,
        }),
        tree,
        trace: None,
        warnings: Vec::new(),
    }
}

struct OwnCosts {
    tree: Arc<Tree>,
    /// By rank, then by context.
    own: Vec<Vec<f64>>,
}

impl OwnCosts {
    fn of_rank(&self, scope: Scope, rank: usize) -> Vec<f64> {
        let mut column = self.own[rank].clone();
        match scope {
            Scope::Inclusive => self.tree.accumulate(&mut column),
            Scope::Exclusive => self.tree.gather_exclusive(&mut column),
        }
        column
    }
}

impl Values for OwnCosts {
    fn column(&self, measure: Measure, ranks: Option<&[RankId]>, _: &Progress) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; self.tree.count()];
        for rank in (0..self.own.len())
            .filter(|&rank| ranks.is_none_or(|ranks| ranks.contains(&RankId::new(rank))))
        {
            sums.iter_mut()
                .zip(self.of_rank(measure.scope, rank))
                .for_each(|(sum, value)| *sum += value);
        }
        Ok(sums)
    }

    fn series(&self, measure: Measure, contexts: &[ContextId], _: &Progress) -> Result<Vec<f64>> {
        let columns = (0..self.own.len()).map(|rank| self.of_rank(measure.scope, rank));
        Ok(columns
            .map(|column| Combine::Sum.fold(contexts.iter().map(|context| column[context.index()])))
            .collect())
    }

    fn is_rank_major(&self) -> bool {
        true
    }
}

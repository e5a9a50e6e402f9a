//! Hiding rows. A hidden row's cost moves to the nearest row that remains, so no total changes.

mod exclusive;
mod pattern;
mod reshape;
mod values;

use std::sync::Arc;

pub use self::pattern::{Filter, Hide};
use self::pattern::{Matches, matches};
pub use self::reshape::ContextMap;
use crate::error::{Error, Result};
use crate::model::{Experiment, Values};
use crate::progress::Progress;

/// The experiment without the hidden rows, and where each context went. It has no trace.
pub fn apply(
    experiment: &Experiment,
    filters: &[Filter],
    progress: &Progress,
) -> Result<(Experiment, Arc<ContextMap>)> {
    if filters
        .iter()
        .any(|filter| filter.pattern.trim().is_empty())
    {
        return Err(Error::new("a filter's pattern is empty")
            .advise("Give a name such as MPI_Wait or a pattern such as MPI_*."));
    }
    progress.begin("Filtering", 0);
    let Matches {
        hidden,
        has_matched,
    } = matches(&experiment.tree, filters);
    let (tree, mut map) = reshape::reshape(&experiment.tree, &hidden, progress)?;
    map.has_matched = has_matched;
    let map = Arc::new(map);
    let exclusive = Arc::new(exclusive::terms(&experiment.tree, &tree, &map, &hidden));
    let mut source = experiment.clone();
    let repetitions = std::mem::take(&mut source.origin.repetitions);
    let filter = |values| -> Arc<dyn Values> {
        Arc::new(values::Filtered {
            source: Experiment {
                values,
                ..source.clone()
            },
            map: map.clone(),
            exclusive: exclusive.clone(),
        })
    };
    let mut filtered = Experiment {
        tree: Arc::new(tree),
        values: filter(source.values.clone()),
        trace: None,
        ..source.clone()
    };
    filtered.origin.repetitions = repetitions.wrapped(filter);
    Ok((filtered, map))
}

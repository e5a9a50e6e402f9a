//! The options that make a scaling study.

use std::num::NonZeroUsize;

use clap::Args;

use crate::analysis::table::ScalingKind;
use crate::error::{Error, Result};
use crate::figure::number::Style;
use crate::protocol::Study;
use crate::protocol::study::ScalingChoice;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Scaling")]
pub struct ScalingOptions {
    /// The runs solve the same problem
    #[arg(long, conflicts_with = "weak")]
    strong: bool,

    /// The problem grows with the number of workers
    #[arg(long)]
    weak: bool,

    /// The number of workers of each run: 4,16 [default: its working CPU threads]
    #[arg(long, value_name = "COUNTS", value_delimiter = ',')]
    workers: Vec<NonZeroUsize>,
}

impl ScalingOptions {
    /// Makes the study a scaling study, if one was asked for.
    pub fn apply(&self, study: &mut Study) -> Result<()> {
        let kind = match (self.strong, self.weak) {
            (true, _) => ScalingKind::Strong,
            (_, true) => ScalingKind::Weak,
            _ if self.workers.is_empty() => return Ok(()),
            _ => {
                return Err(
                    Error::new("--workers needs a scaling study").advise("Add --strong or --weak.")
                );
            }
        };
        if !self.workers.is_empty() && self.workers.len() != study.runs.len() {
            let counts = Style::Plain.counted(self.workers.len(), "count");
            return Err(Error::new(format!(
                "--workers has {counts} for {} runs",
                study.runs.len()
            ))
            .advise("Give one for each path."));
        }
        // A path that is given twice is two runs, each with its own count.
        study.tell_copies_apart();
        let workers = study
            .runs
            .iter()
            .zip(&self.workers)
            .map(|(run, count)| (run.id(), count.get()));
        study.scaling = Some(ScalingChoice {
            workers: workers.collect(),
            ..ScalingChoice::new(kind)
        });
        Ok(())
    }
}

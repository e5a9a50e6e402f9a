//! The options that say which changes a run time is predicted for.

use clap::Args;

use crate::protocol::row_path::RowPath;
use crate::protocol::rows::Target;
use crate::protocol::what_if::{Code, Improvement, Speedup, WhatIf};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "What if")]
pub struct WhatIfOptions {
    /// This function and all that it calls take the same time on every rank that runs them; repeatable
    #[arg(long, value_name = "NAME")]
    balance: Vec<String>,

    /// This function and all that it calls are K times as fast, apart from MPI's calls; repeatable
    #[arg(long, value_name = "NAME=K", value_parser = with_speedup)]
    faster: Vec<(String, Speedup)>,

    /// MPI's calls take no time, apart from waiting for other ranks
    #[arg(long)]
    ideal_network: bool,

    /// As --balance, for any row of any view: top-down:main/solve
    #[arg(long, value_name = "PATH")]
    balance_row: Vec<RowPath>,

    /// As --faster, for any row of any view
    #[arg(long, value_name = "PATH=K", value_parser = path_with_speedup)]
    faster_row: Vec<(RowPath, Speedup)>,
}

impl WhatIfOptions {
    pub fn what_if(&self) -> WhatIf {
        let function = |name: &String| Code::Named(Target::Function(name.clone()));
        let row = |path: &RowPath| Code::Named(Target::Path(path.clone()));
        let balanced = self
            .balance
            .iter()
            .map(function)
            .chain(self.balance_row.iter().map(row));
        let mut changes: Vec<_> = balanced.map(|code| (code, Improvement::Balanced)).collect();
        for (name, speedup) in &self.faster {
            changes.push((function(name), Improvement::Faster(*speedup)));
        }
        for (path, speedup) in &self.faster_row {
            changes.push((row(path), Improvement::Faster(*speedup)));
        }
        WhatIf {
            changes,
            has_ideal_network: self.ideal_network,
        }
    }
}

/// The name may hold an equals sign itself, as `operator=` does.
fn with_speedup(text: &str) -> Result<(String, Speedup), String> {
    let (name, times) = text
        .rsplit_once('=')
        .ok_or("expected a factor after an equals sign, such as solve=2")?;
    Ok((name.trim().to_owned(), times.parse()?))
}

fn path_with_speedup(text: &str) -> Result<(RowPath, Speedup), String> {
    let (path, speedup) = with_speedup(text)?;
    Ok((path.parse()?, speedup))
}

//! A name for any row of any view, for those that neither `--context` nor `--function` can reach.

use std::fmt;
use std::str::FromStr;

use crate::analysis::table::RowKey;
use crate::analysis::view::{Anchor, Aspect, FlatLevel, ViewKind};
use crate::engine::Engine;
use crate::engine::study::TableOf;
use crate::error::{Error, Result};
use crate::model::ContextId;
use crate::progress::Progress;
use crate::protocol::Study;

const VIEWS: [(&str, ViewKind); 7] = [
    ("top-down", ViewKind::TopDown),
    ("bottom-up", ViewKind::BottomUp),
    ("modules", ViewKind::Flat(FlatLevel::Module)),
    ("files", ViewKind::Flat(FlatLevel::File)),
    ("functions", ViewKind::Flat(FlatLevel::Function)),
    ("names", ViewKind::Flat(FlatLevel::Name)),
    ("loops", ViewKind::Flat(FlatLevel::Loop)),
];

/// `VIEW:RUN:CONTEXT[:ASPECT]`, with the run's and the context's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowAddress {
    view: ViewKind,
    run: usize,
    anchor: Anchor,
}

impl RowAddress {
    #[cfg(feature = "gui")]
    pub fn of(study: &Study, view: ViewKind, key: RowKey) -> Self {
        Self { view, run: study.runs.iter().position(|source| source.id() == key.run).unwrap_or(0), anchor: key.anchor }
    }

    pub fn find(self, study: &Study, engine: &Engine, progress: &Progress) -> Result<(ViewKind, RowKey)> {
        let missing =
            || Error::new(format!("there is no row {self}")).advise("Copy the command from the export dialog again.");
        let key = RowKey { run: study.runs.get(self.run).ok_or_else(missing)?.id(), anchor: self.anchor };
        let table = engine.get(&TableOf(study.clone(), self.view), progress)?;
        // A row lies no more levels away than its run has contexts, and finding it allocates for each.
        let (Aspect::Caller(levels) | Aspect::Within(levels)) = self.anchor.aspect else {
            return table.locate(key)?.map(|_| (self.view, key)).ok_or_else(missing);
        };
        let is_possible = (levels as usize) < table.runs()[self.run].whole.tree.count();
        if is_possible && table.locate(key)?.is_some() { Ok((self.view, key)) } else { Err(missing()) }
    }
}

impl fmt::Display for RowAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = VIEWS.iter().find(|(_, view)| *view == self.view).map_or("", |(name, _)| name);
        write!(out, "{view}:{}:{}", self.run, self.anchor.context.0)?;
        match self.anchor.aspect {
            Aspect::Itself => Ok(()),
            Aspect::Caller(levels) => write!(out, ":caller:{levels}"),
            Aspect::Within(levels) => write!(out, ":within:{levels}"),
            Aspect::Module => out.write_str(":module"),
            Aspect::File => out.write_str(":file"),
        }
    }
}

impl FromStr for RowAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let parse = || {
            let parts: Vec<&str> = text.split(':').collect();
            let [view, run, context, aspect @ ..] = &parts[..] else { return None };
            let aspect = match aspect {
                [] => Aspect::Itself,
                ["caller", levels] => Aspect::Caller(levels.parse().ok()?),
                ["within", levels] => Aspect::Within(levels.parse().ok()?),
                ["module"] => Aspect::Module,
                ["file"] => Aspect::File,
                _ => return None,
            };
            let anchor = Anchor { context: ContextId(context.parse().ok()?), aspect };
            Some(Self { view: VIEWS.iter().find(|(name, _)| name == view)?.1, run: run.parse().ok()?, anchor })
        };
        parse().ok_or("expected an address from the export dialog, such as bottom-up:0:17:caller:1")
    }
}

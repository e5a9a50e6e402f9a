//! Which file to show for a row: that of which run, and the callee's or the call site's.

use std::path::{Path, PathBuf};

use super::locate;
use super::margin::MarginOf;
use super::places::PlacesOf;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::source::{
    FileText, Margin, MarginBeside, Places, RowSource, ShownFile, SourceOf, SourcePlace, SourceText,
};

struct Choice {
    run: usize,
    places: Places,
    file: Option<ChosenFile>,
}

struct ChosenFile {
    place: SourcePlace,
    is_call: bool,
    /// `None` where it is not found.
    path: Option<PathBuf>,
}

impl SourceOf {
    fn choose(&self, engine: &Engine, progress: &Progress) -> Result<Choice> {
        let query = PlacesOf {
            study: self.study.clone(),
            view: self.view,
            row: self.row,
            metric: self.metric.clone(),
        };
        let by_run = engine.get(&query, progress)?;
        let mut run = self.run;
        if self.takes_any_run && !by_run.get(run).is_some_and(|places| places.has_row) {
            run = by_run.iter().position(|places| places.has_row).unwrap_or(0);
        }
        let study = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let (Some(places), Some(studied)) = (by_run.get(run), study.runs.get(run)) else {
            return Ok(Choice {
                run,
                places: Places::default(),
                file: None,
            });
        };
        let located: Vec<PathBuf> = self
            .located
            .iter()
            .filter(|(id, _)| *id == studied.id)
            .map(|(_, folder)| folder.clone())
            .collect();
        let look_up = |place: &Option<SourcePlace>, is_call: bool| -> Result<Option<ChosenFile>> {
            let Some(place) = place.clone() else {
                return Ok(None);
            };
            let path = self.find(
                &place.file,
                &located,
                &studied.experiment.origin.folder,
                progress,
            )?;
            Ok(Some(ChosenFile {
                place,
                is_call,
                path,
            }))
        };
        let file = match (look_up(&places.code, false)?, look_up(&places.call, true)?) {
            (Some(code), Some(call)) => {
                let only_call_is_there = code.path.is_none() && call.path.is_some();
                let takes_call = self
                    .wants_call
                    .unwrap_or(places.is_call || only_call_is_there);
                Some(if takes_call { call } else { code })
            }
            (code, call) => code.or(call),
        };
        Ok(Choice {
            run,
            places: places.clone(),
            file,
        })
    }

    fn find(
        &self,
        recorded: &str,
        located: &[PathBuf],
        folder: &Path,
        progress: &Progress,
    ) -> Result<Option<PathBuf>> {
        let nearby = locate::in_folders(recorded, located, progress)?;
        match nearby.or_else(|| locate::as_recorded(recorded, folder)) {
            Some(path) => Ok(Some(path)),
            None => locate::in_folders(recorded, &self.remembered, progress),
        }
    }
}

impl Query for SourceOf {
    type Answer = RowSource;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowSource> {
        let Choice { run, places, file } = self.choose(engine, progress)?;
        let shown = file.map(|file| ShownFile {
            place: file.place,
            is_call: file.is_call,
            text: match file.path.map(|path| SourceText::read(&path)) {
                Some(Ok(text)) => FileText::Found(text.into()),
                Some(Err(error)) => FileText::Unreadable(error.into_data()),
                None => FileText::Missing,
            },
        });
        Ok(RowSource { run, places, shown })
    }
}

impl Query for MarginBeside {
    type Answer = Margin;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Margin> {
        let Choice { run, file, .. } = self.0.choose(engine, progress)?;
        let Some(ChosenFile {
            place,
            path: Some(_),
            ..
        }) = file
        else {
            return Ok(Margin::default());
        };
        let query = MarginOf {
            study: self.0.study.clone(),
            run,
            file: place.file,
            metric: self.0.metric.clone(),
        };
        Ok((*engine.get(&query, progress)?).clone())
    }
}

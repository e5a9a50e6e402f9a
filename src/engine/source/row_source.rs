//! Which file to show for a row: that of which run, the callee's or the call site's, and its other version.

use std::path::PathBuf;
use std::sync::Arc;

use super::locate;
use super::places::PlacesOf;
use crate::analysis::run::Run;
use crate::analysis::source::alignment::{align, has_moved_functions};
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::model::base_name;
use crate::progress::Progress;
use crate::protocol::source::{
    FileText, NoDiff, OtherVersion, Places, RowSource, ShownFile, SourceOf, SourcePlace, SourceText,
};

struct ChosenFile {
    place: SourcePlace,
    is_call: bool,
    /// `None` where it is not found.
    path: Option<PathBuf>,
}

impl ChosenFile {
    fn read(self) -> ShownFile {
        ShownFile {
            place: self.place,
            is_call: self.is_call,
            text: match self.path.map(|path| SourceText::read(&path)) {
                Some(Ok(text)) => FileText::Found(text.into()),
                Some(Err(error)) => FileText::Unreadable(error.into_data()),
                None => FileText::Missing,
            },
        }
    }
}

/// A run, and where the row is in its source.
#[derive(Clone, Copy)]
struct RowInRun<'a> {
    position: usize,
    run: &'a Run,
    places: &'a Places,
}

impl SourceOf {
    fn choose(&self, row: RowInRun<'_>, progress: &Progress) -> Result<Option<ChosenFile>> {
        let look_up = |place: &Option<SourcePlace>, is_call: bool| -> Result<Option<ChosenFile>> {
            let Some(place) = place.clone() else {
                return Ok(None);
            };
            let path = self.find(&place.file, row.run, progress)?;
            Ok(Some(ChosenFile {
                place,
                is_call,
                path,
            }))
        };
        let places = row.places;
        Ok(
            match (look_up(&places.code, false)?, look_up(&places.call, true)?) {
                (Some(code), Some(call)) => {
                    let only_call_is_there = code.path.is_none() && call.path.is_some();
                    let takes_call = self
                        .wants_call
                        .unwrap_or(places.is_call || only_call_is_there);
                    Some(if takes_call { call } else { code })
                }
                (code, call) => code.or(call),
            },
        )
    }

    fn find(&self, recorded: &str, run: &Run, progress: &Progress) -> Result<Option<PathBuf>> {
        let own = self.located.iter().filter(|(id, _)| *id == run.id);
        let located: Vec<PathBuf> = own.map(|(_, folder)| folder.clone()).collect();
        let nearby = locate::in_folders(recorded, &located, progress)?;
        match nearby.or_else(|| locate::as_recorded(recorded, &run.experiment.origin.folder)) {
            Some(path) => Ok(Some(path)),
            None => locate::in_folders(recorded, &self.remembered, progress),
        }
    }

    fn other_version(
        &self,
        shown: &ShownFile,
        text: &SourceText,
        [own, other]: [RowInRun<'_>; 2],
        progress: &Progress,
    ) -> Result<std::result::Result<OtherVersion, NoDiff>> {
        let Some(file) = counterpart(shown, other) else {
            return Ok(Err(NoDiff::NotFound));
        };
        let path = self.find(file, other.run, progress)?;
        let Some(Ok(other_text)) = path.map(|path| SourceText::read(&path)) else {
            return Ok(Err(NoDiff::NotFound));
        };
        let recorded = [(own, shown.place.file.as_str()), (other, file)];
        let symbols = recorded.map(|(row, file)| (&**row.run.experiment.tree.symbols(), file));
        if other_text.path == text.path && has_moved_functions(symbols) {
            return Ok(Err(NoDiff::OneFileForTwoVersions));
        }
        let mut texts = [&text.lines[..], &other_text.lines];
        if other.position < own.position {
            texts.reverse();
        }
        let lines = align(texts);
        // A renamed file keeps most of its lines.
        let kept = lines.iter().filter(|line| !line.contains(&None)).count();
        if base_name(file) != base_name(&shown.place.file) && 2 * kept < lines.len() {
            return Ok(Err(NoDiff::OtherFile));
        }
        Ok(Ok(OtherVersion {
            run: other.position,
            file: file.to_owned(),
            text: Arc::new(other_text),
            lines,
        }))
    }
}

/// The recorded path of the shown file in another run. Code that is new or gone is in a file that both may have.
fn counterpart<'a>(shown: &ShownFile, other: RowInRun<'a>) -> Option<&'a str> {
    let place = if shown.is_call {
        &other.places.call
    } else {
        &other.places.code
    };
    if let Some(place) = place {
        return Some(&place.file);
    }
    let own = &shown.place.file;
    let likeness = |file: &&str| {
        let names = file.rsplit('/').zip(own.rsplit('/'));
        names.take_while(|(one, other)| one == other).count()
    };
    let files = other
        .run
        .experiment
        .tree
        .symbols()
        .files()
        .iter()
        .map(|file| &**file);
    files.filter(|file| likeness(file) > 0).max_by_key(likeness)
}

impl Query for SourceOf {
    type Answer = RowSource;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RowSource> {
        let query = PlacesOf {
            study: self.study.clone(),
            view: self.view,
            row: self.row,
            metric: self.metric.clone(),
        };
        let by_run = engine.get(&query, progress)?;
        let study = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let row_in = |position: usize| {
            Some(RowInRun {
                position,
                run: study.runs.get(position)?,
                places: by_run.get(position)?,
            })
        };
        let mut run = self.run;
        if self.takes_any_run && !by_run.get(run).is_some_and(|places| places.has_row) {
            run = by_run.iter().position(|places| places.has_row).unwrap_or(0);
        }
        let Some(mut own) = row_in(run) else {
            return Ok(RowSource {
                run,
                places: Places::default(),
                shown: None,
                other: None,
            });
        };
        let against = self
            .against
            .map(|against| if run == against { self.run } else { against });
        let mut other = against.and_then(row_in);

        let is_found =
            |file: &Option<ChosenFile>| file.as_ref().is_some_and(|file| file.path.is_some());
        let mut file = self.choose(own, progress)?;
        if !is_found(&file)
            && let Some(other) = &mut other
        {
            let others_file = self.choose(*other, progress)?;
            if is_found(&others_file) {
                file = others_file;
                std::mem::swap(&mut own, other);
            }
        }
        let mut source = RowSource {
            run: own.position,
            places: own.places.clone(),
            shown: file.map(ChosenFile::read),
            other: None,
        };
        if let (Some(shown), Some(other)) = (&source.shown, other)
            && let FileText::Found(text) = &shown.text
        {
            source.other = Some(self.other_version(shown, text, [own, other], progress)?);
        }
        Ok(source)
    }
}

//! From the stored contexts to the shown tree.
//!
//! A call is stored as a line with the callee below it, and shown as one row beside that line:
//!
//! ```text
//! main                 main
//!   line 11     5        line 11      1     dropped if nothing is left
//!     solve     4        11: solve    4
//! ```

use super::block::Block;
use super::deductions::Deductions;
use super::file::{Record, Table};
use super::ids::IdMap;
use super::line_costs::LineCosts;
use super::meta::{Meta, StoredMetric};
use super::symbols::SymbolReader;
use crate::error::Result;
use crate::model::{ContextId, FileId, Kind, Site, StoredId, Tree, TreeBuilder};
use crate::parallel;
use crate::progress::Progress;

const SECTION: u64 = 3;
const FIXED_SIZE: usize = 32;
const STEP: u64 = 1 << 14;

pub struct ShownTree {
    pub tree: Tree,
    pub ids: IdMap,
    /// Each line that has a row, with the calls that moved out of it.
    pub calls: Deductions,
}

/// A context's record, with all of its extra words.
#[derive(Clone, Copy)]
struct Stored<'a>(Record<'a>);

impl<'a> Stored<'a> {
    /// Takes the first record from a run of siblings.
    #[inline]
    fn split(siblings: &mut &'a [u8]) -> Option<Self> {
        let size = FIXED_SIZE + 8 * usize::from(*siblings.get(23)?);
        let (record, rest) = siblings.split_at_checked(size)?;
        *siblings = rest;
        Some(Self(Record(record)))
    }

    fn all(mut siblings: &'a [u8]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || Self::split(&mut siblings))
    }

    fn id(self) -> u32 {
        self.0.u32(16)
    }

    #[inline]
    fn kind(self) -> Kind {
        match (self.0.u8(22), self.0.u8(21)) {
            (0, 0) => Kind::Macro,
            (0, 2) => Kind::Inlined,
            (0, _) => Kind::Function,
            (1, _) => Kind::Loop,
            (2, _) => Kind::Line,
            (_, 0) => Kind::Address,
            (_, _) => Kind::Instruction,
        }
    }

    /// Whether it leaves the line that it is stored under.
    #[inline]
    fn moves_up(self) -> bool {
        matches!(self.kind(), Kind::Function | Kind::Inlined)
    }

    /// The words for function, file, line, module and offset; zero where the flags say there is none.
    #[inline]
    fn words(self) -> Option<[u64; 5]> {
        let mut stored = self.0.0[FIXED_SIZE..].as_chunks::<8>().0.iter();
        let mut words = [0; 5];
        for (word, flag) in words.iter_mut().zip([1, 2, 2, 4, 4]) {
            if self.0.u8(20) & flag != 0 {
                *word = u64::from_le_bytes(*stored.next()?);
            }
        }
        Some(words)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Take {
    All,
    Staying,
    /// The calls on a line that has this row.
    MovingFrom(ContextId),
}

/// Siblings that are still to be placed.
struct Pending<'a> {
    siblings: &'a [u8],
    parent: ContextId,
    take: Take,
    call_site: (FileId, u32),
}

struct Walk<'a> {
    meta: &'a Meta<'a>,
    lines: LineCosts<'a>,
    symbols: SymbolReader<'a>,
    builder: TreeBuilder,
    ids: IdMap,
    calls: Vec<(ContextId, ContextId)>,
    pending: Vec<Pending<'a>>,
    steps: u64,
}

pub fn read<'a>(
    meta: &'a Meta<'a>,
    metrics: &[StoredMetric],
    summary: &'a Block<'a>,
    progress: &Progress,
) -> Result<ShownTree> {
    let most_contexts =
        meta.file.section(SECTION)?.1.min(meta.file.bytes.size()) / FIXED_SIZE as u64;
    if meta.file.bytes.size() / FIXED_SIZE as u64 >= IdMap::MOST_CONTEXTS {
        return Err(meta
            .file
            .bytes
            .error("it is larger than the limit of 64 GiB"));
    }
    let (lines, symbols) = parallel::join(
        || LineCosts::new(metrics, summary, progress),
        || SymbolReader::new(meta),
    );
    let mut walk = Walk {
        meta,
        lines: lines?,
        symbols: symbols?,
        builder: TreeBuilder::new(Some(StoredId(0)), most_contexts as usize + 1),
        ids: IdMap::new(most_contexts as usize),
        calls: Vec::new(),
        pending: Vec::new(),
        steps: 0,
    };
    walk.ids.insert(0, ContextId::ROOT, true);
    // Most records have two extra words.
    progress.begin("Reading contexts", most_contexts * 2 / 3);
    let header = meta.section_header(SECTION, 11, "the section of contexts")?;
    let entries = Table::new(header.u64(0), header.u16(8), header.u8(10));
    for entry in meta.records(entries, FIXED_SIZE as u64, "the table of entry points")? {
        walk.enter(entry)?;
        walk.descend(progress)?;
    }
    let tree = walk.builder.finish(walk.symbols.finish());
    progress.check()?;
    Ok(ShownTree {
        tree,
        ids: walk.ids,
        calls: Deductions::new(walk.calls),
    })
}

impl<'a> Walk<'a> {
    fn enter(&mut self, entry: Record<'a>) -> Result<()> {
        let name = match entry.u16(20) {
            0 => "<partial unwind>".into(),
            1 => "<program root>".into(),
            2 => "<thread root>".into(),
            _ => self.meta.text(entry.u64(24))?,
        };
        let site = Site {
            kind: Kind::Entry,
            function: self.symbols.placeholder(&name),
            ..Site::default()
        };
        let context = self.add_row(ContextId::ROOT, site, entry.u32(16))?;
        self.schedule(
            self.children(entry)?,
            context,
            Take::All,
            Default::default(),
        );
        Ok(())
    }

    /// Ends on any file: ids are distinct, so no record is placed twice.
    fn descend(&mut self, progress: &Progress) -> Result<()> {
        while let Some(run) = self.pending.last_mut() {
            let Some(stored) = Stored::split(&mut run.siblings) else {
                return Err(self
                    .meta
                    .file
                    .damaged("a context's record is longer than the room for it"));
            };
            let Pending {
                parent,
                take,
                call_site,
                ..
            } = *run;
            if run.siblings.is_empty() {
                self.pending.pop();
            }
            if take == Take::All || stored.moves_up() != (take == Take::Staying) {
                self.place(stored, parent, take, call_site)?;
            }
            self.steps += 1;
            if self.steps.is_multiple_of(STEP) {
                progress.advance(STEP)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn place(
        &mut self,
        stored: Stored<'a>,
        parent: ContextId,
        take: Take,
        call_site: (FileId, u32),
    ) -> Result<()> {
        let site = self.site(stored, call_site)?;
        let children = self.children(stored.0)?;
        if site.kind != Kind::Line {
            let context = self.add_row(parent, site, stored.id())?;
            if let Take::MovingFrom(line) = take {
                self.calls.push((line, context));
            }
            self.schedule(children, context, Take::All, Default::default());
        } else if self.keeps_cost(stored, children) {
            let line = self.add_row(parent, site, stored.id())?;
            self.schedule(
                children,
                parent,
                Take::MovingFrom(line),
                (site.file, site.line),
            );
            self.schedule(children, line, Take::Staying, (site.file, site.line));
        } else {
            self.name(stored.id(), parent, false)?;
            self.schedule(children, parent, Take::All, (site.file, site.line));
        }
        Ok(())
    }

    #[inline]
    fn site(&mut self, stored: Stored<'_>, call_site: (FileId, u32)) -> Result<Site> {
        let Some([function, file, line, module, offset]) = stored.words() else {
            return Err(self.meta.file.damaged(format!(
                "context {} lacks fields that it declares",
                stored.id()
            )));
        };
        let mut site = Site {
            kind: stored.kind(),
            file: self.symbols.file(file)?,
            line: line as u32,
            ..Site::default()
        };
        match site.kind {
            Kind::Loop | Kind::Line => return Ok(site),
            Kind::Instruction | Kind::Address => {
                site.function = self.symbols.instruction(module, offset)?
            }
            _ if file == 0 => {
                (site.function, site.file, site.line) = self.symbols.function(function)?
            }
            _ => site.function = self.symbols.function(function)?.0,
        }
        if site.kind != Kind::Address {
            (site.call_file, site.call_line) = call_site;
        }
        Ok(site)
    }

    #[inline]
    fn keeps_cost(&self, line: Stored<'_>, children: &[u8]) -> bool {
        let calls = || {
            Stored::all(children)
                .filter(|child| child.moves_up())
                .map(Stored::id)
        };
        self.lines.keeps_cost(
            line.id(),
            || Stored::all(children).all(Stored::moves_up),
            calls,
        )
    }

    #[inline(always)]
    fn children(&self, context: Record<'_>) -> Result<&'a [u8]> {
        match context.u64(0) {
            0 => Ok(&[]),
            size => self
                .meta
                .range(context.u64(8), size, "a context's children"),
        }
    }

    #[inline]
    fn schedule(
        &mut self,
        siblings: &'a [u8],
        parent: ContextId,
        take: Take,
        call_site: (FileId, u32),
    ) {
        if !siblings.is_empty() {
            self.pending.push(Pending {
                siblings,
                parent,
                take,
                call_site,
            });
        }
    }

    #[inline(always)]
    fn add_row(&mut self, parent: ContextId, site: Site, id: u32) -> Result<ContextId> {
        let context = self.builder.push(parent, site, Some(StoredId(id)));
        self.name(id, context, true)?;
        Ok(context)
    }

    #[inline]
    fn name(&mut self, id: u32, context: ContextId, has_row: bool) -> Result<()> {
        if self.ids.insert(id, context, has_row) {
            Ok(())
        } else {
            Err(self
                .meta
                .file
                .damaged(format!("context {id} occurs twice in the tree")))
        }
    }
}

//! `meta.db` in memory, and its small sections: title, kinds of identifier and metrics.

use std::borrow::Cow;

use super::file::{DbFile, Record, Table};
use crate::error::Result;
use crate::formats::common::limits::Allowance;

const GENERAL: u64 = 0;
const IDENTIFIER_NAMES: u64 = 1;
const METRICS: u64 = 2;

/// Values name their metric in 16 bits.
const MOST_VALUE_IDS: u64 = 1 << 16;

pub struct Meta<'a> {
    pub file: &'a DbFile,
    content: Cow<'a, [u8]>,
    names: Allowance,
}

/// The ids under which one metric's scopes are stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScopeIds {
    /// A context and all below it.
    pub execution: Option<u16>,
    /// A context and what it reaches without a call.
    pub function: Option<u16>,
    /// As `function`, but a loop leaves out its inner loops.
    pub lexical: Option<u16>,
}

#[derive(Clone, Debug, Default)]
pub struct StoredMetric {
    pub name: String,
    pub in_threads: ScopeIds,
    /// Of the plain sum over threads. These ids are a number space of their own.
    pub in_summary: ScopeIds,
}

#[derive(Clone, Copy)]
enum StoredScope {
    Execution,
    Function,
    Lexical,
    Other,
}

impl ScopeIds {
    fn set(&mut self, scope: StoredScope, id: u16) {
        match scope {
            StoredScope::Execution => self.execution = Some(id),
            StoredScope::Function => self.function = Some(id),
            StoredScope::Lexical => self.lexical = Some(id),
            StoredScope::Other => {}
        }
    }

    pub fn exclusive(self) -> Option<u16> {
        self.lexical.or(self.function)
    }

    pub fn is_empty(self) -> bool {
        self.execution.or(self.exclusive()).is_none()
    }
}

impl<'a> Meta<'a> {
    pub fn new(file: &'a DbFile) -> Result<Self> {
        let content = file.bytes.all()?;
        Ok(Self {
            file,
            content,
            names: Allowance::for_names(file.bytes.size()),
        })
    }

    /// Counts one more use of a name of this length.
    pub fn repeat_name(&self, length: usize) -> Result<()> {
        self.names
            .spend(length)
            .map_err(|error| error.about(self.file.bytes.path()))
    }

    #[inline]
    pub fn range(&self, start: u64, size: u64, what: &str) -> Result<&[u8]> {
        self.file.bytes.check_range(start, size, what)?;
        Ok(&self.content[start as usize..(start + size) as usize])
    }

    pub fn section_header(&self, number: u64, size: u64, what: &str) -> Result<Record<'_>> {
        self.range(self.file.section(number)?.0, size, what)
            .map(Record)
    }

    pub fn records(
        &self,
        table: Table,
        least_stride: u64,
        what: &str,
    ) -> Result<impl ExactSizeIterator<Item = Record<'_>> + use<'_>> {
        self.file.check_table(table, least_stride, what)?;
        Ok(table.records(self.range(table.start, table.count * table.stride, what)?))
    }

    /// The string at `pointer`; empty where that is null.
    pub fn text(&self, pointer: u64) -> Result<Cow<'_, str>> {
        if pointer == 0 {
            return Ok(Cow::Borrowed(""));
        }
        let rest = self.range(
            pointer,
            (self.content.len() as u64).saturating_sub(pointer),
            "a name",
        )?;
        let length = memchr::memchr(0, rest).ok_or_else(|| {
            self.file
                .damaged(format!("the name at byte {pointer} has no end"))
        })?;
        self.repeat_name(length)?;
        Ok(String::from_utf8_lossy(&rest[..length]))
    }

    pub fn title(&self) -> Result<String> {
        Ok(self
            .text(self.section_header(GENERAL, 8, "the title")?.u64(0))?
            .into_owned())
    }

    /// `NODE`, `RANK`, `THREAD` and the like, by their number in this database.
    pub fn identifier_names(&self) -> Result<Vec<String>> {
        let what = "the table of identifier names";
        let header = self.section_header(IDENTIFIER_NAMES, 9, what)?;
        let names = self.records(Table::new(header.u64(0), header.u8(8), 8u8), 8, what)?;
        names
            .map(|name| Ok(self.text(name.u64(0))?.into_owned()))
            .collect()
    }

    pub fn metrics(&self) -> Result<Vec<StoredMetric>> {
        let header = self.section_header(METRICS, 27, "the section of metrics")?;
        let records = self.records(
            Table::new(header.u64(0), header.u32(8), header.u8(12)),
            32,
            "the metric table",
        )?;
        let scope_table = Table::new(header.u64(16), header.u16(24), header.u8(26));
        let scopes = self.scopes(scope_table)?;
        let scope_of = |record: Record<'_>| match scope_table.position(record.u64(0)) {
            Some(position) => Ok(scopes[position]),
            None => Err(self
                .file
                .damaged("a metric refers to a scope that does not exist")),
        };
        let mut metrics = Vec::new();
        let mut ids = 0;
        for record in records {
            let instances = Table::new(record.u64(8), record.u16(24), header.u8(13));
            let summaries = Table::new(record.u64(16), record.u16(26), header.u8(14));
            ids += instances.count.max(summaries.count).max(1);
            if ids > 2 * MOST_VALUE_IDS {
                return Err(self
                    .file
                    .damaged("it declares more metrics than values can name"));
            }
            let mut metric = StoredMetric {
                name: self.text(record.u64(0))?.into_owned(),
                ..StoredMetric::default()
            };
            for instance in self.records(instances, 16, "a metric's table of scopes")? {
                metric.in_threads.set(scope_of(instance)?, instance.u16(8));
            }
            for summary in self.records(summaries, 24, "a metric's table of statistics")? {
                let is_plain_sum = summary.u8(16) == 0 && self.text(summary.u64(8))? == "$$";
                if is_plain_sum {
                    metric.in_summary.set(scope_of(summary)?, summary.u16(18));
                }
            }
            metrics.push(metric);
        }
        Ok(metrics)
    }

    fn scopes(&self, table: Table) -> Result<Vec<StoredScope>> {
        let scope = |record: Record<'_>| {
            Ok(match (record.u8(8), &*self.text(record.u64(0))?) {
                (2, _) => StoredScope::Execution,
                (3, name) if record.u8(9) == 0 || name == "function" => StoredScope::Function,
                (_, "lex_aware") => StoredScope::Lexical,
                _ => StoredScope::Other,
            })
        };
        self.records(table, 16, "the table of scopes")?
            .map(scope)
            .collect()
    }
}

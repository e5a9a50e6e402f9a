//! Writes `meta.db`.

use std::cmp::Reverse;
use std::io;
use std::path::Path;

use rankscope::internal::demo::recording::Recording;
use rankscope::internal::{FileId, Kind, ModuleId, Site, Symbols, Tree};

use super::ids::ValueScope;
use super::output::Output;
use super::stored_tree::StoredTree;

/// A kind's number is its position.
const IDENTIFIER_KINDS: [&str; 7] = [
    "SUMMARY",
    "NODE",
    "RANK",
    "THREAD",
    "GPUDEVICE",
    "GPUCONTEXT",
    "GPUSTREAM",
];

pub fn write(recording: &Recording, stored: &StoredTree, path: &Path) -> io::Result<()> {
    let mut out = Output::create(path, b"meta", 8)?;
    let general = [out.text(&recording.title)?, out.text("")?];
    let start = out.words(general)?;
    out.end_section(0, start);

    let names = IDENTIFIER_KINDS
        .iter()
        .map(|name| out.text(name))
        .collect::<io::Result<Vec<u64>>>()?;
    let names = out.words(names)?;
    let start = out.words([names, IDENTIFIER_KINDS.len() as u64])?;
    out.end_section(1, start);

    write_metrics(&mut out, recording)?;
    let tables = write_symbols(&mut out, recording.tree.symbols())?;
    write_contexts(&mut out, &recording.tree, stored, &tables)?;
    out.finish(b"_meta.db")
}

fn write_metrics(out: &mut Output, recording: &Recording) -> io::Result<()> {
    let start = out.begin_section(4)?;
    let identity = out.text("$$")?;
    let mut scopes = Vec::new();
    for (name, kind, bit) in [
        ("function", 3, 0),
        ("lex_aware", 0, 255),
        ("execution", 2, 255),
    ] {
        scopes.extend([out.text(name)?, kind | bit << 8]);
    }
    let scopes = out.words(scopes)?;
    let scope_at = |scope: ValueScope| scopes + 16 * scope as u64;
    let mut metrics = Vec::new();
    for (metric, (name, _)) in recording.metrics.iter().enumerate() {
        let instances =
            ValueScope::ALL.map(|scope| [scope_at(scope), scope.id(metric, false).into()]);
        let sums = ValueScope::ALL.map(|scope| {
            [
                scope_at(scope),
                identity,
                u64::from(scope.id(metric, true)) << 16,
            ]
        });
        metrics.extend([
            out.text(name)?,
            out.words(instances.concat())?,
            out.words(sums.concat())?,
            3 | 3 << 16,
        ]);
    }
    let metrics = out.words(metrics)?;
    let sizes = recording.metrics.len() as u64 | 32 << 32 | 16 << 40 | 24 << 48;
    out.end_section(2, start);
    out.fill(start, &[metrics, sizes, scopes, 3 | 16 << 16])
}

/// Where the tables begin. They leave out entry 0 of `Symbols`, which a null pointer stands for.
struct Tables {
    modules: u64,
    files: u64,
    functions: u64,
}

fn pointer(table: u64, stride: u64, id: u32) -> u64 {
    id.checked_sub(1)
        .map_or(0, |position| table + stride * u64::from(position))
}

fn write_symbols(out: &mut Output, symbols: &Symbols) -> io::Result<Tables> {
    let strings = out.position();
    let last_module = symbols
        .functions()
        .iter()
        .map(|function| function.module.0)
        .max()
        .unwrap_or(0);
    let mut paths = |paths: Vec<&str>| {
        paths
            .iter()
            .map(|path| Ok([0, out.text(path)?]))
            .collect::<io::Result<Vec<_>>>()
    };
    let modules = paths(
        (1..=last_module)
            .map(|module| symbols.module(ModuleId(module)))
            .collect(),
    )?;
    let files = paths(symbols.files()[1..].iter().map(|file| &**file).collect())?;
    let functions = &symbols.functions()[1..];
    let names = functions
        .iter()
        .map(|function| out.text(&function.name))
        .collect::<io::Result<Vec<u64>>>()?;
    out.end_section(4, strings);

    let modules = out.table(5, &[], &modules)?;
    let files = out.table(6, &[], &files)?;
    let records = functions.iter().zip(names).map(|(function, name)| {
        [
            name,
            pointer(modules, 16, function.module.0),
            0,
            pointer(files, 16, function.file.0),
            function.line.into(),
        ]
    });
    Ok(Tables {
        modules,
        files,
        functions: out.table(7, &[], &records.collect::<Vec<_>>())?,
    })
}

/// Children are written before their parent, which then knows where they are.
fn write_contexts(
    out: &mut Output,
    tree: &Tree,
    stored: &StoredTree,
    tables: &Tables,
) -> io::Result<()> {
    let start = out.begin_section(2)?;
    let mut ids: Vec<u32> = (1..stored.parents.len() as u32).collect();
    ids.sort_by_cached_key(|&id| {
        Reverse((
            stored.depth_order(tree, stored.parents[id as usize]),
            stored.parents[id as usize],
        ))
    });
    let mut children = vec![[0; 2]; stored.parents.len()];
    for siblings in ids.chunk_by(|&a, &b| stored.parents[a as usize] == stored.parents[b as usize])
    {
        let parent = stored.parents[siblings[0] as usize];
        let first = out.position();
        for &id in siblings {
            out.words(children[id as usize])?;
            out.words(record(id, &stored.site(tree, id), tree.symbols(), tables))?;
        }
        children[parent as usize] = [out.position() - first, first];
    }
    out.end_section(3, start);
    out.fill(start, &[children[0][1], (children[0][0] / 32) | (32 << 16)])
}

/// A context's record from its id on.
fn record(id: u32, site: &Site, symbols: &Symbols, tables: &Tables) -> Vec<u64> {
    let function = symbols.function(site.function);
    let source = |file: FileId| vec![pointer(tables.files, 16, file.0), site.line.into()];
    let (flags, lexical_type, extra) = match site.kind {
        Kind::Root | Kind::Entry => {
            let entry_type = match &*function.name {
                "<partial unwind>" => 0,
                "<thread root>" => 2,
                _ => 1,
            };
            return vec![u64::from(id) | entry_type << 32, 0];
        }
        Kind::Function | Kind::Inlined | Kind::Macro => {
            (1, 0, vec![pointer(tables.functions, 40, site.function.0)])
        }
        Kind::Loop => (2, 1, source(site.file)),
        Kind::Line => (2, 2, source(site.file)),
        Kind::Instruction | Kind::Address => {
            let offset = function
                .name
                .rsplit_once("@0x")
                .and_then(|(_, digits)| u64::from_str_radix(digits, 16).ok());
            (
                4,
                3,
                vec![
                    pointer(tables.modules, 16, function.module.0),
                    offset.unwrap_or(0),
                ],
            )
        }
    };
    let relation = if site.kind == Kind::Inlined {
        2
    } else {
        u8::from(site.kind.is_frame())
    };
    let description = u32::from_le_bytes([flags, relation, lexical_type, extra.len() as u8]);
    [
        vec![
            u64::from(id) | u64::from(description) << 32,
            (relation == 0).into(),
        ],
        extra,
    ]
    .concat()
}

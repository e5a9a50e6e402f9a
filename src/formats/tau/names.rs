//! The names of lines, such as `main [{a.c} {3,1}-{9,1}] => MPI_Send()`, as paths of functions.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::formats::common::hpctoolkit_functions::category_of_symbol;
use crate::formats::common::runtime_names::{has_mpi_prefix, mpi_phase};
use crate::formats::common::source_files::add_file;
use crate::model::{Category, FileId, Function, FunctionId, StandIn, Symbols, base_name};

const SAMPLE: &str = "[SAMPLE]";
const UNWIND: &str = "[UNWIND]";
/// They only gather the samples of a timer or a function.
const HEADINGS: [&str; 2] = ["[CONTEXT]", "[SUMMARY]"];
const THROTTLED: &str = "[THROTTLED]";

/// A position in `Names::paths`.
pub type NameId = u32;

/// The outermost frames come first.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct CallPath {
    /// At least one.
    pub timers: Vec<FunctionId>,
    /// Empty for a timer's line. A sample measures the time of its timer again.
    pub sampled: Vec<FunctionId>,
}

#[derive(Default)]
pub struct Names {
    pub symbols: Symbols,
    pub paths: IndexSet<CallPath, FxBuildHasher>,
    /// The timers that TAU stopped measuring.
    pub throttled: BTreeSet<String>,
    pub has_phases: bool,
    /// All threads have much the same lines.
    by_text: FxHashMap<String, Option<NameId>>,
    functions: FxHashMap<(String, FileId, u32), FunctionId>,
    files: FxHashMap<String, FileId>,
}

impl Names {
    pub fn path(&self, name: NameId) -> &CallPath {
        &self.paths[name as usize]
    }

    /// `None` for a line that repeats the cost of others.
    pub fn add(&mut self, text: &str, groups: &str) -> Option<NameId> {
        if let Some(&known) = self.by_text.get(text) {
            return known;
        }
        self.has_phases |= groups.contains("TAU_PHASE");
        let path = self.parse(text, groups);
        let name = path.map(|path| self.paths.insert_full(path).0 as NameId);
        self.by_text.insert(text.to_owned(), name);
        name
    }

    fn parse(&mut self, text: &str, groups: &str) -> Option<CallPath> {
        if groups.contains("TAU_PARAM") || groups.contains("TAU_CALLSITE") {
            return None;
        }
        let frames: Vec<&str> = text.split(" => ").map(str::trim).collect();
        let is_heading = |frame: &str| HEADINGS.iter().any(|tag| frame.starts_with(tag));
        let is_sampled = |frame: &str| frame.starts_with(SAMPLE) || frame.starts_with(UNWIND);
        let is_timer = |frame: &str| !is_heading(frame) && !is_sampled(frame);
        let is_whole_sample = is_timer(frames.first()?) && frames.last()?.starts_with(SAMPLE);
        if !is_whole_sample && !frames.iter().all(|frame| is_timer(frame)) {
            return None;
        }
        let mut path = CallPath::default();
        for (position, frame) in frames.iter().enumerate() {
            if is_sampled(frame) {
                path.sampled.push(self.sampled_function(frame));
            } else if is_timer(frame) {
                // The groups are those of the last frame.
                let is_last = position + 1 == frames.len();
                path.timers
                    .push(self.timer(frame, if is_last { groups } else { "" }));
            }
        }
        Some(path)
    }

    fn timer(&mut self, frame: &str, groups: &str) -> FunctionId {
        let frame = Frame::parse(frame);
        if frame.is_throttled {
            self.throttled.insert(frame.name.clone());
        }
        let category = timer_category(&frame, groups);
        let file = match frame.file {
            "" => FileId::default(),
            path => *self
                .files
                .entry(path.to_owned())
                .or_insert_with(|| add_file(&mut self.symbols, path)),
        };
        self.function(frame.name, file, frame.line, category)
    }

    /// It has no place, so that the samples of a function's lines merge.
    fn sampled_function(&mut self, frame: &str) -> FunctionId {
        let (_, callee) = frame
            .rsplit_once("[@]")
            .unwrap_or(("", &frame[SAMPLE.len()..]));
        let symbol = Frame::parse(callee).name;
        let category = category_of_symbol(&symbol);
        self.function(format!("{SAMPLE} {symbol}"), FileId::default(), 0, category)
    }

    fn function(
        &mut self,
        name: String,
        file: FileId,
        line: u32,
        category: Category,
    ) -> FunctionId {
        let entry = self.functions.entry((name, file, line));
        *entry.or_insert_with_key(|(name, ..)| {
            self.symbols.add_function(Function {
                name: name.as_str().into(),
                file,
                line,
                category,
                mpi_phase: mpi_phase(name),
                // TAU names a thread after its start function, and finds no symbol for that of a library's thread.
                is_system: name.starts_with("addr=<"),
                is_sample: name.starts_with(SAMPLE),
                stand_in: (name == ".TAU application").then_some(StandIn::Program),
                ..Function::default()
            })
        })
    }
}

struct Frame<'a> {
    name: String,
    file: &'a str,
    line: u32,
    is_throttled: bool,
}

impl<'a> Frame<'a> {
    /// A place is `[{file} {12,1}-{40,1}]` or `[{file} {12}]`.
    fn parse(text: &'a str) -> Self {
        let placed = text.split_once("[{").and_then(|(before, rest)| {
            let (file, rest) = rest.split_once("} {")?;
            let (lines, after) = rest.split_once("}]")?;
            Some((before, file, lines, after))
        });
        let (before, file, lines, after) = placed.unwrap_or((text, "", "", ""));
        let first_number = lines.split(|letter: char| !letter.is_ascii_digit()).next();
        let name = format!("{before} {after}");
        let words = name.replace(THROTTLED, " ");
        Self {
            name: words.split_whitespace().collect::<Vec<_>>().join(" "),
            file,
            line: first_number.and_then(|it| it.parse().ok()).unwrap_or(0),
            is_throttled: name.contains(THROTTLED),
        }
    }
}

fn timer_category(frame: &Frame<'_>, groups: &str) -> Category {
    let is_in = |group: &str| groups.split('|').any(|own| own.trim() == group);
    // TAU wraps the start function of every thread, and so those of MPI's progress threads.
    let file = base_name(frame.file);
    let is_in_mpi_library = file.starts_with("opal_") || file.starts_with("pmix_");
    if is_in("MPI") || has_mpi_prefix(&frame.name) || is_in_mpi_library {
        Category::Mpi
    } else if is_in("TAU_IO") {
        Category::Io
    } else if is_openmp_runtime(&frame.name) {
        Category::OpenMp
    } else {
        category_of_symbol(&frame.name)
    }
}

/// The events of OMPT and of OPARI2. The body of a parallel region, a loop or a task is the program's own work.
fn is_openmp_runtime(name: &str) -> bool {
    const OMPT: [&str; 6] = [
        "barrier",
        "wait",
        "sync_region",
        "thread_type",
        "idle",
        "mutex",
    ];
    const OPARI: [&str; 4] = [
        "(barrier enter/exit)",
        "(parallel fork/join)",
        "(critical enter/exit)",
        "(atomic enter/exit)",
    ];
    let Some(event) = name.strip_prefix("OpenMP_") else {
        return OPARI.iter().any(|kind| name.contains(kind));
    };
    let kind = event
        .split([' ', ':'])
        .next()
        .unwrap_or(event)
        .to_lowercase();
    OMPT.iter().any(|word| kind.contains(word))
}

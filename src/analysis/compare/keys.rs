//! A key for each context that is equal in both runs where the code is the same.

use rustc_hash::FxHashMap;

use super::functions::{Class, Functions};
use super::lines::{Mark, Tags, align, by_line};
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::model::{ContextId, FileId, Kind, Site, Tree, base_name};
use crate::parallel;
use crate::progress::Progress;

/// What a context is, wherever it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum What {
    Frame(Class),
    Macro(Class),
    Address(Class),
    /// These hold the number of their file's name.
    Loop(u32),
    Line(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub what: What,
    /// Its own line or that of its call, as the first run numbers it.
    pub line: u32,
}

/// Marks a line of the second run that the first lacks.
const UNALIGNED: u32 = 1 << 31;

/// One piece of code within one function, in all of that function's contexts.
#[derive(Clone, Copy)]
struct Place {
    host: Class,
    file_name: u32,
    file: FileId,
    key: Key,
    is_orphan: bool,
}

impl Place {
    fn group(&self) -> (Class, u32) {
        (self.host, self.file_name)
    }

    /// `callees` is sorted, and has all that its group calls in either run.
    fn mark(&self, callees: &[What]) -> Mark {
        let tags = match self.key.what {
            What::Line(_) => Tags::STATEMENT,
            What::Loop(_) => Tags::LOOP,
            callee => Tags::numbered(callees.partition_point(|&other| other < callee)),
        };
        Mark {
            line: self.key.line,
            tags,
        }
    }
}

/// By context.
pub struct Keys {
    keys: Vec<Key>,
    is_orphan: Vec<bool>,
}

impl Keys {
    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.keys) + vec_bytes(&self.is_orphan)
    }

    #[inline]
    pub fn get(&self, context: ContextId) -> Key {
        self.keys[context.index()]
    }

    /// Whether its line is unknown, or the other run has no such code there in any context. Only such code
    /// can have moved: otherwise the other run merely did not reach it in this context.
    pub fn is_orphan(&self, context: ContextId) -> bool {
        self.is_orphan[context.index()]
    }
}

pub fn build(trees: [&Tree; 2], functions: &Functions, progress: &Progress) -> Result<[Keys; 2]> {
    let mut numbers = FxHashMap::default();
    let file_names = trees.map(|tree| {
        let number = |path| {
            let next = numbers.len() as u32;
            *numbers.entry(base_name(path)).or_insert(next)
        };
        tree.symbols()
            .files()
            .iter()
            .map(|path| &**path)
            .map(number)
            .collect::<Vec<u32>>()
    });
    let files_of = |class: &[Option<_>; 2]| {
        let file = |side: usize| {
            Some(trees[side].symbols().function(class[side]?).file)
                .filter(|&file| file != FileId(0))
        };
        Some([file(0)?, file(1)?])
    };
    let homes: Vec<Option<[FileId; 2]>> = functions.members.iter().map(files_of).collect();
    let of_side = |side: usize| {
        // A function that moved to another file takes its lines along.
        let file_name = |host: Class, file: FileId| match homes[host.index()] {
            Some(home) if home[side] == file => file_names[0][home[0].index()],
            _ => file_names[side][file.index()],
        };
        Places::of(trees[side], &functions.classes[side], file_name)
    };
    let (mut a, mut b) = parallel::join(|| of_side(0), || of_side(1));
    progress.check()?;
    align_places(&mut a.sorted, &mut b.sorted, functions, &file_names[0]);
    progress.check()?;
    Ok(parallel::join(|| a.finish(), || b.finish()).into())
}

struct Places {
    /// In the order of host, file and line.
    sorted: Vec<Place>,
    /// By context.
    place_of: Vec<u32>,
}

/// A context's code within its host. It sorts as places do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Code {
    file_name_and_line: u64,
    what: What,
}

fn file_and_line(site: &Site) -> (FileId, u32) {
    if site.kind.is_caller() {
        (site.call_file, site.call_line)
    } else {
        (site.file, site.line)
    }
}

/// For each context, the function of the nearest frame or macro above it.
fn hosts(tree: &Tree, classes: &[Class]) -> Vec<Class> {
    let mut hosts = vec![Class(0); tree.count()];
    for context in tree.ids() {
        if let Some(parent) = tree.parent(context) {
            let site = tree.site(parent);
            hosts[context.index()] = if site.kind.is_caller() {
                classes[site.function.index()]
            } else {
                hosts[parent.index()]
            };
        }
    }
    hosts
}

impl Places {
    /// Contexts are dealt out to their hosts and sorted there. A hash table of all places would miss the
    /// processor's cache at nearly every context.
    fn of(tree: &Tree, classes: &[Class], file_name: impl Fn(Class, FileId) -> u32) -> Self {
        let hosts = hosts(tree, classes);
        let mut ends = vec![0; classes.iter().max().map_or(0, |class| class.index()) + 2];
        hosts.iter().for_each(|host| ends[host.index() + 1] += 1);
        (1..ends.len()).for_each(|host| ends[host] += ends[host - 1]);
        let mut dealt = vec![
            (
                Code {
                    file_name_and_line: 0,
                    what: What::Line(0)
                },
                ContextId::ROOT,
                FileId(0)
            );
            tree.count()
        ];
        for (context, host) in tree.ids().zip(hosts) {
            let site = tree.site(context);
            let (file, line) = file_and_line(site);
            let class = classes[site.function.index()];
            let file_name = file_name(host, file);
            let what = match site.kind {
                Kind::Loop => What::Loop(file_name),
                Kind::Line => What::Line(file_name),
                Kind::Macro => What::Macro(class),
                Kind::Address => What::Address(class),
                _ => What::Frame(class),
            };
            dealt[ends[host.index()]] = (
                Code {
                    file_name_and_line: u64::from(file_name) << 32 | u64::from(line),
                    what,
                },
                context,
                file,
            );
            ends[host.index()] += 1;
        }
        let mut places = Self {
            sorted: Vec::new(),
            place_of: vec![0; tree.count()],
        };
        let mut start = 0;
        for (host, end) in ends.into_iter().enumerate() {
            places.add(
                Class::new(host),
                &mut dealt[std::mem::replace(&mut start, end)..end],
            );
        }
        places
    }

    fn add(&mut self, host: Class, contexts: &mut [(Code, ContextId, FileId)]) {
        contexts.sort_unstable_by_key(|context| context.0);
        for alike in contexts.chunk_by(|a, b| a.0 == b.0) {
            let (
                Code {
                    file_name_and_line,
                    what,
                },
                _,
                file,
            ) = alike[0];
            let file_name = (file_name_and_line >> 32) as u32;
            let line = file_name_and_line as u32;
            alike
                .iter()
                .for_each(|context| self.place_of[context.1.index()] = self.sorted.len() as u32);
            self.sorted.push(Place {
                host,
                file_name,
                file,
                key: Key { what, line },
                is_orphan: true,
            });
        }
    }

    fn finish(self) -> Keys {
        let places = self
            .place_of
            .iter()
            .map(|&place| &self.sorted[place as usize]);
        let (keys, is_orphan) = places.map(|place| (place.key, place.is_orphan)).unzip();
        Keys { keys, is_orphan }
    }
}

/// The places of one function in one file, without those whose line is unknown.
fn groups(places: &mut [Place]) -> impl Iterator<Item = &mut [Place]> {
    let groups = places
        .chunk_by_mut(|a, b| a.group() == b.group() && (a.key.line == 0) == (b.key.line == 0));
    groups.filter(|group| group[0].key.line > 0)
}

/// Gives the second run's places the line numbers of the first.
fn align_places(a: &mut [Place], b: &mut [Place], functions: &Functions, file_names: &[u32]) {
    let files_in_first: FxHashMap<u32, FileId> =
        file_names.iter().copied().zip((0..).map(FileId)).collect();
    let mut firsts = groups(a).peekable();
    for second in groups(b) {
        let Place {
            file_name, file, ..
        } = second[0];
        while firsts
            .next_if(|first| first[0].group() < second[0].group())
            .is_some()
        {}
        if let Some(first) = firsts.next_if(|first| first[0].group() == second[0].group()) {
            align_group(first, second, functions);
            continue;
        }
        // The first run may have this code in another function, such as the one that it was inlined into.
        let files = files_in_first.get(&file_name).map(|&first| [first, file]);
        for Place { key, .. } in second {
            key.line = files
                .and_then(|files| functions.landmarks.carry_back(files, key.line))
                .unwrap_or(key.line);
        }
    }
}

fn align_group(first: &mut [Place], second: &mut [Place], functions: &Functions) {
    let all = first.iter().chain(&*second).map(|place| place.key.what);
    let mut callees: Vec<What> = all
        .filter(|what| !matches!(what, What::Line(_) | What::Loop(_)))
        .collect();
    callees.sort_unstable();
    callees.dedup();
    let [a, b] =
        [&first, &second].map(|places| by_line(places.iter().map(|place| place.mark(&callees))));
    let around = functions.landmarks.around(
        [first[0].file, second[0].file],
        a[0].line,
        a[a.len() - 1].line,
    );
    let [mut firsts, mut seconds] = [first, second].map(|places| {
        places
            .chunk_by_mut(|a, b| a.key.line == b.key.line)
            .collect::<Vec<_>>()
    });
    seconds
        .iter_mut()
        .flat_map(|line| line.iter_mut())
        .for_each(|place| place.key.line |= UNALIGNED);
    for (i, j) in align(&a, &b, around) {
        for place in seconds[j].iter_mut() {
            place.key.line = a[i].line;
            // Tags can collide, so it takes the very same code to be no orphan.
            if let Ok(partner) =
                firsts[i].binary_search_by_key(&place.key.what, |other| other.key.what)
            {
                (place.is_orphan, firsts[i][partner].is_orphan) = (false, false);
            }
        }
    }
}

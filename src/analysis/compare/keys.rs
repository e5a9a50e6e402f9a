//! A key for each context that is equal in both runs where the code is the same.

use rustc_hash::FxHashMap;

use super::functions::{Class, Functions};
use super::lines::{Mark, Tags, align, by_line};
use crate::model::{ContextId, FileId, Kind, Tree, base_name};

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

    fn mark(&self) -> Mark {
        let tags = match self.key.what {
            What::Line(_) => Tags::STATEMENT,
            What::Loop(_) => Tags::LOOP,
            named => Tags::named(named),
        };
        Mark { line: self.key.line, tags }
    }
}

pub struct Keys {
    /// By context.
    place_of: Vec<u32>,
    /// By place: the key, and whether it is an orphan.
    keys: Vec<(Key, bool)>,
}

impl Keys {
    #[inline]
    pub fn get(&self, context: ContextId) -> Key {
        self.keys[self.place_of[context.index()] as usize].0
    }

    /// Whether its line is unknown, or the other run has no such code there in any context. Only such code
    /// can have moved: otherwise the other run merely did not reach it in this context.
    pub fn is_orphan(&self, context: ContextId) -> bool {
        self.keys[self.place_of[context.index()] as usize].1
    }
}

pub fn build(trees: [&Tree; 2], functions: &Functions) -> [Keys; 2] {
    let mut numbers = FxHashMap::default();
    let file_names = trees.map(|tree| {
        let number = |path| {
            let next = numbers.len() as u32;
            *numbers.entry(base_name(path)).or_insert(next)
        };
        tree.symbols().files().iter().map(|path| &**path).map(number).collect::<Vec<u32>>()
    });
    let files_of = |class: &[Option<_>; 2]| {
        let file =
            |side: usize| Some(trees[side].symbols().function(class[side]?).file).filter(|&file| file != FileId(0));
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
    let (mut a, mut b) = rayon::join(|| of_side(0), || of_side(1));
    align_places(&mut a.sorted, &mut b.sorted, functions, &file_names[0]);
    [a.finish(), b.finish()]
}

struct Places {
    place_of: Vec<u32>,
    /// Each with its number, in the order of host, file and line.
    sorted: Vec<(Place, u32)>,
}

impl Places {
    fn of(tree: &Tree, classes: &[Class], file_name: impl Fn(Class, FileId) -> u32) -> Self {
        let mut numbers: FxHashMap<(Class, u32, Key), u32> = FxHashMap::default();
        let mut sorted = Vec::new();
        let mut place_of = Vec::with_capacity(tree.count());
        // The frames around the context in hand, each with the end of its subtree.
        let mut hosts: Vec<(usize, Class)> = Vec::new();
        for context in tree.ids() {
            while hosts.pop_if(|host| host.0 <= context.index()).is_some() {}
            let (site, host) = (tree.site(context), hosts.last().map_or(Class(0), |host| host.1));
            let class = classes[site.function.index()];
            let is_called = site.kind.is_frame() || site.kind == Kind::Macro;
            let (file, line) = if is_called { (site.call_file, site.call_line) } else { (site.file, site.line) };
            let file_name = file_name(host, file);
            let what = match site.kind {
                Kind::Loop => What::Loop(file_name),
                Kind::Line => What::Line(file_name),
                Kind::Macro => What::Macro(class),
                Kind::Address => What::Address(class),
                _ => What::Frame(class),
            };
            let key = Key { what, line };
            place_of.push(*numbers.entry((host, file_name, key)).or_insert_with(|| {
                sorted.push((Place { host, file_name, file, key, is_orphan: true }, sorted.len() as u32));
                sorted.len() as u32 - 1
            }));
            if is_called {
                hosts.push((tree.subtree(context).end, class));
            }
        }
        sorted.sort_unstable_by_key(|(place, _)| (place.group(), place.key.line));
        Self { place_of, sorted }
    }

    fn finish(self) -> Keys {
        let mut keys = vec![(Key { what: What::Frame(Class(0)), line: 0 }, true); self.sorted.len()];
        self.sorted.into_iter().for_each(|(place, number)| keys[number as usize] = (place.key, place.is_orphan));
        Keys { place_of: self.place_of, keys }
    }
}

/// The places of one function in one file, without those whose line is unknown.
fn groups(places: &mut [(Place, u32)]) -> impl Iterator<Item = &mut [(Place, u32)]> {
    let groups = places.chunk_by_mut(|a, b| a.0.group() == b.0.group() && (a.0.key.line == 0) == (b.0.key.line == 0));
    groups.filter(|group| group[0].0.key.line > 0)
}

/// Gives the second run's places the line numbers of the first.
fn align_places(a: &mut [(Place, u32)], b: &mut [(Place, u32)], functions: &Functions, file_names: &[u32]) {
    let files_in_first: FxHashMap<u32, FileId> = file_names.iter().copied().zip((0..).map(FileId)).collect();
    let mut firsts = groups(a).peekable();
    for second in groups(b) {
        let Place { file_name, file, .. } = second[0].0;
        while firsts.next_if(|first| first[0].0.group() < second[0].0.group()).is_some() {}
        if let Some(first) = firsts.next_if(|first| first[0].0.group() == second[0].0.group()) {
            align_group(first, second, functions);
            continue;
        }
        // The first run may have this code in another function, such as the one that it was inlined into.
        let files = files_in_first.get(&file_name).map(|&first| [first, file]);
        for (Place { key, .. }, _) in second {
            key.line = files.and_then(|files| functions.landmarks.carry_back(files, key.line)).unwrap_or(key.line);
        }
    }
}

fn align_group(first: &mut [(Place, u32)], second: &mut [(Place, u32)], functions: &Functions) {
    let [a, b] = [&first, &second].map(|places| by_line(places.iter().map(|place| place.0.mark())));
    let around = functions.landmarks.around([first[0].0.file, second[0].0.file], a[0].line, a[a.len() - 1].line);
    let mut partners = [vec![None; a.len()], vec![None; b.len()]];
    for (i, j) in align(&a, &b, around) {
        (partners[0][i], partners[1][j]) = (Some(b[j]), Some(a[i]));
    }
    for (side, places) in [first, second].into_iter().enumerate() {
        for (line, partner) in places.chunk_by_mut(|a, b| a.0.key.line == b.0.key.line).zip(&partners[side]) {
            for (place, _) in line {
                place.is_orphan = partner.is_none_or(|partner| !partner.tags.meets(place.mark().tags));
                if side == 1 {
                    place.key.line = partner.map_or(place.key.line | UNALIGNED, |partner| partner.line);
                }
            }
        }
    }
}

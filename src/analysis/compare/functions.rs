//! Which functions of two runs are the same function.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::lines::{Landmarks, Mark, Tags, align, by_line};
use super::spelling::{Spelling, canonical, holds_line, split_line};
use crate::model::{Category, FileId, Function, FunctionId, StandIn, Tree, base_name, index_type};
use crate::order::OrderBy;
use crate::parallel;

index_type! {
    /// A function of either run or both, with all the copies that the compiler made of it.
    Class
}

pub struct Functions {
    /// For each run, by `FunctionId`.
    pub classes: [Vec<Class>; 2],
    /// For each class, one of its functions in each run that has any.
    pub members: Vec<[Option<FunctionId>; 2]>,
    pub landmarks: Landmarks,
}

/// The functions of each run that go by one name.
type Namesakes = [Vec<FunctionId>; 2];

/// No stored name holds a NUL, so this one is free for the frame that is named after the executable.
const PROGRAM: &str = "\0";

pub fn pair(trees: [&Tree; 2]) -> Functions {
    let names: [_; 2] = parallel::join(|| used_names(trees[0]), || used_names(trees[1])).into();
    let mut positions = FxHashMap::default();
    let mut groups: Vec<(&str, Namesakes)> = Vec::new();
    for (side, names) in names.iter().enumerate() {
        for (function, name) in names {
            let position = *positions.entry(&**name).or_insert(groups.len());
            if position == groups.len() {
                groups.push((name, Namesakes::default()));
            }
            groups[position].1[side].push(*function);
        }
    }
    let has_line = |(name, members): &(&str, Namesakes)| {
        trees.iter().zip(members).any(|(tree, ids)| {
            ids.iter()
                .any(|&id| holds_line(name, tree.symbols().function(id)))
        })
    };
    let (with_line, mut plain): (Vec<_>, Vec<_>) = groups.into_iter().partition(has_line);
    join_spellings(trees, &mut plain);

    let by_device = plain
        .into_iter()
        .flat_map(|(_, namesakes)| split_by_device(trees, namesakes));
    let mut classes: Vec<Namesakes> = by_device
        .flat_map(|namesakes| split_by_file(trees, namesakes))
        .collect();
    let landmarks = Landmarks::new(classes.iter().filter_map(|class| landmark(trees, class)));
    classes.extend(join_shifted(trees, with_line, &landmarks));

    // Class 0 is that of rows without a function.
    let mut functions = Functions {
        classes: trees.map(|tree| vec![Class(0); tree.symbols().functions().len()]),
        members: vec![[Some(FunctionId(0)); 2]],
        landmarks,
    };
    for class in classes {
        for (side, members) in class.iter().enumerate() {
            members.iter().for_each(|id| {
                functions.classes[side][id.index()] = Class::new(functions.members.len())
            });
        }
        functions
            .members
            .push(class.map(|members| members.first().copied()));
    }
    functions
}

/// For each function of the second tree, the same function in the first.
pub fn counterparts(first: &Tree, second: &Tree) -> Vec<Option<FunctionId>> {
    let functions = pair([first, second]);
    let in_first = |class: &Class| functions.members[class.index()][0];
    functions.classes[1].iter().map(in_first).collect()
}

/// A file may define far more functions than ran.
fn used_names(tree: &Tree) -> Vec<(FunctionId, Cow<'_, str>)> {
    let symbols = tree.symbols();
    let mut is_used = vec![false; symbols.functions().len()];
    tree.ids()
        .for_each(|context| is_used[tree.site(context).function.index()] = true);
    let used = symbols
        .functions()
        .iter()
        .enumerate()
        .skip(1)
        .filter(|&(index, _)| is_used[index]);
    used.map(|(index, function)| {
        let name = match function.stand_in {
            Some(StandIn::Program) => PROGRAM.into(),
            _ => canonical(function, symbols.module(function.module)),
        };
        (FunctionId::new(index), name)
    })
    .collect()
}

/// Joins two names that one run each has, where they can only be two spellings of one function.
fn join_spellings(trees: [&Tree; 2], groups: &mut [(&str, Namesakes)]) {
    let has_own_names = |side: usize| {
        groups
            .iter()
            .any(|(_, members)| members[1 - side].is_empty())
    };
    if !has_own_names(0) || !has_own_names(1) {
        return;
    }
    let spell = |(name, members): &(&str, Namesakes)| {
        let is_label = |side: usize| {
            members[side]
                .iter()
                .any(|&id| trees[side].symbols().function(id).naming.is_label)
        };
        let is_runtime_call = |side: usize| {
            members[side]
                .iter()
                .any(|&id| trees[side].symbols().function(id).category == Category::GpuRuntime)
        };
        if is_label(0) || is_label(1) {
            Spelling::of_text(name)
        } else if let Some(call) = name.strip_prefix("hip")
            && (is_runtime_call(0) || is_runtime_call(1))
        {
            // HIP mirrors CUDA call by call, so one program makes the one or the other.
            Spelling::of(&format!("cuda{call}"))
        } else {
            Spelling::of(name)
        }
    };
    let spellings: Vec<Spelling> = groups.iter().map(spell).collect();
    let mut families: FxHashMap<&str, Family> = FxHashMap::default();
    for (position, (_, members)) in groups.iter().enumerate() {
        let family = families.entry(&spellings[position].plain_name).or_default();
        match members.iter().position(Vec::is_empty) {
            Some(lacking) => family.unpaired[1 - lacking].push(position),
            None => family.has_pairs = true,
        }
    }
    for [first, second] in families
        .values()
        .flat_map(|family| family.pairs(&spellings))
    {
        groups[first].1[1] = std::mem::take(&mut groups[second].1[1]);
    }
}

/// The overloads and template instances of one plain name.
#[derive(Default)]
struct Family {
    /// For each run, the positions of the names that the other run lacks.
    unpaired: [Vec<usize>; 2],
    /// Whether both runs have some of them under the very same name.
    has_pairs: bool,
}

impl Family {
    fn pairs(&self, spellings: &[Spelling]) -> Vec<[usize; 2]> {
        /// Namesakes are compared each with each.
        const MOST_COMPARED: usize = 64;
        let [firsts, seconds] = &self.unpaired;
        if let [first] = &firsts[..]
            && let [second] = &seconds[..]
            && !self.has_pairs
        {
            // Each run has just one: its signature has changed, or another compiler spells it.
            return vec![[*first, *second]];
        }
        let mut by_name: FxHashMap<&str, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, positions) in self.unpaired.iter().enumerate() {
            for &position in positions {
                by_name.entry(&spellings[position].name).or_default()[side].push(position);
            }
        }
        let only_match = |position: usize, others: &[usize]| {
            let mut matches = others
                .iter()
                .filter(|&&other| spellings[position].agrees_with(&spellings[other]));
            match (matches.next(), matches.next()) {
                (Some(&only), None) => Some(only),
                _ => None,
            }
        };
        let mut pairs = Vec::new();
        for [firsts, seconds] in by_name.values() {
            if firsts.len().max(seconds.len()) > MOST_COMPARED {
                continue;
            }
            for &first in firsts {
                if let Some(second) = only_match(first, seconds)
                    && only_match(second, firsts).is_some()
                {
                    pairs.push([first, second]);
                }
            }
        }
        pairs
    }
}

/// A GPU kernel has the name of the host function that launches it.
fn split_by_device(trees: [&Tree; 2], namesakes: Namesakes) -> Vec<Namesakes> {
    if namesakes.iter().all(|members| members.len() <= 1) {
        return vec![namesakes];
    }
    let mut kernels = Namesakes::default();
    let mut others = Namesakes::default();
    for (side, members) in namesakes.iter().enumerate() {
        let is_kernel =
            |id: &FunctionId| trees[side].symbols().function(*id).category == Category::Gpu;
        (kernels[side], others[side]) = members.iter().copied().partition(is_kernel);
    }
    let has_both = |side: usize| !kernels[side].is_empty() && !others[side].is_empty();
    if has_both(0) || has_both(1) {
        vec![kernels, others]
    } else {
        vec![namesakes]
    }
}

/// Static functions of one name are told apart by their files. A lone one may have moved to another file.
fn split_by_file(trees: [&Tree; 2], namesakes: Namesakes) -> Vec<Namesakes> {
    if namesakes.iter().all(|members| members.len() <= 1) {
        return vec![namesakes];
    }
    let mut by_file: BTreeMap<&str, Namesakes> = BTreeMap::new();
    for (side, members) in namesakes.iter().enumerate() {
        let symbols = trees[side].symbols();
        for &id in members {
            by_file
                .entry(base_name(symbols.file(symbols.function(id).file)))
                .or_default()[side]
                .push(id);
        }
    }
    let known = [0, 1].map(|side| {
        by_file
            .iter()
            .filter(|(file, ids)| !file.is_empty() && !ids[side].is_empty())
            .count()
    });
    if known.contains(&0) || known == [1, 1] {
        return vec![namesakes];
    }
    let (mut lonely, mut classes): (Vec<_>, Vec<_>) = by_file
        .into_values()
        .partition(|ids| ids.iter().any(Vec::is_empty));
    if let [one, other] = &mut lonely[..]
        && one[0].is_empty() != other[0].is_empty()
    {
        (0..2).for_each(|side| one[side].append(&mut other[side]));
    }
    classes.extend(lonely);
    classes
}

/// The first line of a function in both runs, where each run gives it exactly one.
fn landmark(trees: [&Tree; 2], class: &Namesakes) -> Option<([FileId; 2], [u32; 2])> {
    let start = |side: usize| {
        let functions = class[side]
            .iter()
            .map(|&id| trees[side].symbols().function(id));
        let mut starts = functions
            .filter(|function| function.line > 0)
            .map(|&Function { file, line, .. }| (file, line));
        starts
            .next()
            .filter(|&first| starts.all(|other| other == first))
    };
    let a = start(0)?;
    let b = start(1)?;
    Some(([a.0, b.0], [a.1, b.1]))
}

/// A name that holds a line, in one run.
struct Construct<'a> {
    line: u32,
    stem: &'a str,
    members: Vec<FunctionId>,
}

/// Pairs the names that hold their own line, which changes when code above them is edited.
fn join_shifted(
    trees: [&Tree; 2],
    groups: Vec<(&str, Namesakes)>,
    landmarks: &Landmarks,
) -> Vec<Namesakes> {
    let mut files: BTreeMap<&str, [Vec<Construct<'_>>; 2]> = BTreeMap::new();
    for (name, namesakes) in groups {
        let Some((stem, line)) = split_line(name) else {
            continue;
        };
        let file = stem.rsplit([' ', '@']).next().unwrap_or(stem);
        for (side, members) in namesakes
            .into_iter()
            .enumerate()
            .filter(|(_, members)| !members.is_empty())
        {
            files.entry(file).or_default()[side].push(Construct {
                line,
                stem,
                members,
            });
        }
    }
    let mut classes = Vec::new();
    for mut sides in files.into_values() {
        sides
            .iter_mut()
            .for_each(|constructs| constructs.order_by_key(|construct| construct.line));
        let lines_in_first = align_constructs(trees, &sides, landmarks);
        let mut joined: BTreeMap<(Result<u32, u32>, &str), Namesakes> = BTreeMap::new();
        for (side, constructs) in sides.into_iter().enumerate() {
            for Construct {
                line,
                stem,
                members,
            } in constructs
            {
                let place = if side == 0 {
                    Ok(line)
                } else {
                    lines_in_first.get(&line).copied().ok_or(line)
                };
                joined.entry((place, stem)).or_default()[side].extend(members);
            }
        }
        classes.extend(joined.into_values());
    }
    classes
}

/// For lines of the second run, the same lines in the first.
fn align_constructs(
    trees: [&Tree; 2],
    sides: &[Vec<Construct<'_>>; 2],
    landmarks: &Landmarks,
) -> FxHashMap<u32, u32> {
    if sides.iter().any(Vec::is_empty) {
        return FxHashMap::default();
    }
    let first = &sides[0][0];
    let last = &sides[0][sides[0].len() - 1];
    let other = &sides[1][0];
    let file = |side: usize, construct: &Construct<'_>| {
        trees[side].symbols().function(construct.members[0]).file
    };
    let mark = |construct: &Construct<'_>| Mark {
        line: construct.line,
        tags: Tags::named(construct.stem),
    };
    let [a, b] = sides
        .each_ref()
        .map(|constructs| by_line(constructs.iter().map(mark)));
    let around = landmarks.around([file(0, first), file(1, other)], first.line, last.line);
    align(&a, &b, around)
        .into_iter()
        .map(|(i, j)| (b[j].line, a[i].line))
        .collect()
}

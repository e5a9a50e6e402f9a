//! Each record's place in the call tree, its rank and its numbers.

use rustc_hash::FxHashMap;

use super::document::{Attribute, Datum, Document, Pair};
use crate::error::Result;
use crate::formats::common::hpctoolkit_functions::category_of_symbol;
use crate::formats::common::limits::at_most;
use crate::formats::common::path_tree::{PathId, PathTree};
use crate::formats::common::runtime_names::{is_mpi_call, mpi_phase};
use crate::model::{Category, Function, FunctionId, Naming, Symbols};
use crate::progress::Progress;

const MOST_CONTEXTS: usize = 1 << 24;

/// What an attribute says about a record.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Region,
    MpiCall,
    /// A frame of a sampled call stack.
    StackFrame,
    Kernel,
    /// Such as `memcpy`. It names what is no kernel.
    GpuActivity,
    Rank,
    Channel,
    Number,
    Nothing,
}

impl Role {
    fn of(attribute: &Attribute) -> Self {
        match &*attribute.name {
            _ if attribute.is_hidden => Self::Nothing,
            "source.function#callpath.address" => Self::StackFrame,
            "cupti.kernel.name" | "rocm.kernel.name" => Self::Kernel,
            "cupti.activity.kind" => Self::GpuActivity,
            "mpi.rank" => Self::Rank,
            "spot.channel" => Self::Channel,
            "mpi.function" if attribute.is_nested => Self::MpiCall,
            _ if attribute.is_nested => Self::Region,
            _ if attribute.is_numeric => Self::Number,
            _ => Self::Nothing,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Measured {
    /// The root stands for the time outside all regions.
    pub path: PathId,
    pub rank: Option<u32>,
    pub value: f64,
}

pub struct Regions {
    pub paths: PathTree,
    pub symbols: Symbols,
    /// By attribute, a value for each record that has one.
    pub numbers: Vec<Vec<Measured>>,
}

pub fn read(document: &Document, progress: &Progress) -> Result<Regions> {
    let roles: Vec<Role> = document.attributes.iter().map(Role::of).collect();
    let role = |pair: &Pair| roles[pair.attribute as usize];
    let mut pairs = Vec::new();
    let has_stacks = roles.contains(&Role::StackFrame) && {
        let mut found = false;
        for record in document.records() {
            document.expand(record, &mut pairs)?;
            found |= pairs.iter().any(|pair| role(pair) == Role::StackFrame);
        }
        found
    };
    let is_frame = |pair: &&Pair| match role(pair) {
        Role::StackFrame => true,
        Role::Region | Role::MpiCall => !has_stacks,
        _ => false,
    };

    let mut functions = Functions::default();
    let mut paths = PathTree::default();
    let mut numbers = vec![Vec::new(); roles.len()];
    // By attribute, the last record that had it.
    let mut seen_in = vec![usize::MAX; roles.len()];
    for (position, record) in document.records().enumerate() {
        progress.check()?;
        document.expand(record, &mut pairs)?;
        let last = |wanted: Role| pairs.iter().rfind(|pair| role(pair) == wanted);
        // The other channels measure the same time again, as a series.
        if last(Role::Channel).is_some_and(|pair| document.text(pair.datum) != "regionprofile") {
            continue;
        }
        let on_gpu = last(Role::Kernel).or(last(Role::GpuActivity));
        let mut path = PathId::ROOT;
        for pair in pairs.iter().filter(is_frame).chain(on_gpu) {
            path = paths.child(path, functions.add(document, pair.datum, role(pair)));
        }
        at_most(MOST_CONTEXTS, paths.count(), "call paths")?;
        let rank = last(Role::Rank).and_then(|pair| document.number(pair.datum));
        let rank = rank.map(|rank| rank as u32);
        for pair in pairs.iter().rev().filter(|pair| role(pair) == Role::Number) {
            let attribute = pair.attribute as usize;
            if seen_in[attribute] != position
                && let Some(value) = document.number(pair.datum)
            {
                seen_in[attribute] = position;
                numbers[attribute].push(Measured { path, rank, value });
            }
        }
    }
    Ok(Regions {
        paths,
        symbols: functions.symbols,
        numbers,
    })
}

/// Regions of one name are one function, whichever attribute marks them. A kernel is another than its launcher.
#[derive(Default)]
struct Functions {
    symbols: Symbols,
    by_name: FxHashMap<(String, bool), FunctionId>,
    /// Spares hashing a long name for each record.
    by_text: FxHashMap<(u32, bool), FunctionId>,
}

impl Functions {
    fn add(&mut self, document: &Document, datum: Datum, role: Role) -> FunctionId {
        let is_on_gpu = matches!(role, Role::Kernel | Role::GpuActivity);
        if let Datum::Text(text) = datum
            && let Some(&known) = self.by_text.get(&(text, is_on_gpu))
        {
            return known;
        }
        let name = document.text(datum).into_owned();
        let id = *self
            .by_name
            .entry((name, is_on_gpu))
            .or_insert_with_key(|(name, _)| self.symbols.add_function(function(name, role)));
        if let Datum::Text(text) = datum {
            self.by_text.insert((text, is_on_gpu), id);
        }
        id
    }
}

/// json-split does not say which regions are Caliper's wrappers. They are spelt as in C, while programs call their own
/// regions `MPI_Halo` or `MPI_WAIT`.
fn is_wrapped_call(name: &str) -> bool {
    name.starts_with("MPI_") && name.contains(char::is_lowercase) && is_mpi_call(name)
}

fn function(name: &str, role: Role) -> Function {
    let category = match (role, category_of_symbol(name)) {
        (Role::Kernel | Role::GpuActivity, _) => Category::Gpu,
        (Role::MpiCall, _) => Category::Mpi,
        (Role::Region, Category::Mpi) if !is_wrapped_call(name) => Category::Other,
        (_, by_name) => by_name,
    };
    Function {
        name: name.into(),
        category,
        mpi_phase: if category == Category::Mpi {
            mpi_phase(name)
        } else {
            None
        },
        naming: Naming {
            is_label: role == Role::Region,
            ..Naming::default()
        },
        ..Function::default()
    }
}

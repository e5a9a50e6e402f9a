//! Sorts a profile's call paths into the few classes that the hierarchy tells apart.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::activity::{BRANCHES, branch_of};
use super::threads::{Phase, Place};
use crate::formats::common::runtime_names::mpi_call;
use crate::formats::cubex::anchor::{Anchor, Region};
use crate::formats::cubex::tasks::is_task_root;
use crate::model::{Category, Function, Tree};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class {
    /// A position in `BRANCHES`.
    pub branch: usize,
    /// The name of the deepest count of MPI's file operations that it is part of.
    pub file_operation: Option<&'static str>,
    pub is_parallel_region: bool,
}

impl Class {
    fn of(region: &Region, function: &Function) -> Self {
        let branch = branch_of(region, function);
        Self {
            branch: position_of(branch),
            file_operation: file_operation(branch, region),
            is_parallel_region: region.role == "parallel" && function.category == Category::Other,
        }
    }

    /// Whether its time is part of the branch at this position.
    pub fn is_within(self, branch: usize) -> bool {
        let depth = BRANCHES[branch].0;
        branch <= self.branch
            && BRANCHES[branch + 1..=self.branch]
                .iter()
                .all(|&(below, ..)| below > depth)
    }
}

/// Of a name that `BRANCHES` has.
pub fn position_of(branch: &str) -> usize {
    let position = BRANCHES.iter().position(|&(_, name, _)| name == branch);
    debug_assert!(position.is_some(), "{branch}");
    position.unwrap_or(0)
}

pub struct Classes {
    pub distinct: IndexSet<Class, FxBuildHasher>,
    /// A position in `distinct`, by context.
    pub by_context: Vec<u16>,
    pub places: Vec<Place>,
}

impl Classes {
    /// `None` where the report does not say what its regions do, as one converted from Cube3.
    pub fn find(anchor: &Anchor, tree: &Tree) -> Option<Self> {
        let regions: FxHashMap<u32, &Region> = anchor
            .regions
            .iter()
            .map(|region| (region.id, region))
            .collect();
        let mut classes = Self {
            distinct: IndexSet::default(),
            by_context: vec![0],
            places: vec![Place {
                phase: Phase::Serial,
                is_computation: false,
            }],
        };
        let mut known = FxHashMap::default();
        let mut has_roles = false;
        for (path, context) in anchor.call_paths.iter().zip(tree.ids().skip(1)) {
            let region = regions.get(&path.region)?;
            let function = tree.function(context);
            let position = *known
                .entry((path.region, function.category))
                .or_insert_with(|| classes.distinct.insert_full(Class::of(region, function)).0);
            has_roles |= !matches!(&*region.role, "" | "unknown");

            let above = classes.places[tree.parent(context)?.index()].phase;
            let phase = if above != Phase::Serial || is_task_root(region) {
                Phase::Parallel
            } else if classes.distinct[position].is_parallel_region {
                Phase::Fork
            } else {
                Phase::Serial
            };
            classes.by_context.push(position as u16);
            classes.places.push(Place {
                phase,
                is_computation: matches!(function.category, Category::Other | Category::Io),
            });
        }
        if has_roles { Some(classes) } else { None }
    }
}

fn file_operation(branch: &str, region: &Region) -> Option<&'static str> {
    let names_any = |words: &[&str]| {
        let call = mpi_call(&region.name).unwrap_or_default();
        words.iter().any(|word| call.contains(word))
    };
    Some(match branch {
        "mpi_io_individual" if names_any(&["read"]) => "mpi_file_irops",
        "mpi_io_individual" => "mpi_file_iwops",
        "mpi_io_collective" if names_any(&["read"]) => "mpi_file_crops",
        "mpi_io_collective" => "mpi_file_cwops",
        "mpi_mgmt_file" if names_any(&["delete", "get", "seek"]) => "mpi_file_iops",
        "mpi_mgmt_file" => "mpi_file_cops",
        _ => return None,
    })
}

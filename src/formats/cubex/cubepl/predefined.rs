//! The variables through which a script sees the report.

use super::value::Value;
use crate::formats::cubex::anchor::{Anchor, Region};

#[derive(Clone, Copy)]
pub enum Predefined {
    CurrentCallPath,
    CurrentRegion,
    Count(fn(&Anchor) -> usize),
    /// By the call path's id.
    Callee,
    /// By the call path's id; -1 for a root.
    Caller,
    /// By the region's id.
    OfRegion(fn(&Region) -> &str),
}

impl Predefined {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "calculation::callpath::id" => Self::CurrentCallPath,
            "calculation::region::id" => Self::CurrentRegion,
            "cube::#callpaths" => Self::Count(|anchor| anchor.call_paths.len()),
            "cube::#regions" => Self::Count(|anchor| anchor.regions.len()),
            "cube::#locations" => Self::Count(|anchor| anchor.locations.len()),
            "cube::#locationgroups" => Self::Count(|anchor| anchor.groups.len()),
            "cube::callpath::calleeid" => Self::Callee,
            "cube::callpath::parent::id" => Self::Caller,
            "cube::region::name" => Self::OfRegion(|region| &region.name),
            "cube::region::mangled_name" => Self::OfRegion(|region| &region.mangled_name),
            "cube::region::paradigm" => Self::OfRegion(|region| &region.paradigm),
            "cube::region::role" => Self::OfRegion(|region| &region.role),
            "cube::region::mod" => Self::OfRegion(|region| &region.file),
            _ => return None,
        })
    }

    /// Cube gives such a variable a value, so it must not be taken for one that is unset.
    pub fn is_reserved(name: &str) -> bool {
        name.starts_with("cube::") || name.starts_with("calculation::")
    }

    pub fn is_of_current_call_path(self) -> bool {
        matches!(self, Self::CurrentCallPath | Self::CurrentRegion)
    }

    /// Those that are the same throughout, each with its index.
    pub fn elements(self, anchor: &Anchor) -> Vec<(u32, Value)> {
        let paths = &anchor.call_paths;
        match self {
            Self::CurrentCallPath | Self::CurrentRegion => Vec::new(),
            Self::Count(count) => vec![(0, Value::Number(count(anchor) as f64))],
            Self::Callee => paths
                .iter()
                .map(|path| (path.id, Value::Number(path.region.into())))
                .collect(),
            Self::Caller => paths
                .iter()
                .map(|path| {
                    let caller = path.parent.map_or(-1.0, |parent| paths[parent].id.into());
                    (path.id, Value::Number(caller))
                })
                .collect(),
            Self::OfRegion(field) => anchor
                .regions
                .iter()
                .map(|region| (region.id, Value::Text(field(region).into())))
                .collect(),
        }
    }
}

//! Which attributes are costs that add up, and in which unit.
//!
//! The name of an aggregated attribute is `op#op#base`, the last operation first.

use indexmap::IndexMap;

use super::document::Attribute;
use crate::model::{Metric, Scope, unit};
use crate::order::OrderBy;

pub const TIME: &str = "time";
const GPU_TIME: &str = "time (gpu)";

/// An attribute whose values add up.
pub struct Cost {
    /// A position in the document's attributes.
    pub attribute: usize,
    /// Of its metric.
    pub name: String,
    pub scope: Scope,
}

/// One for each metric, with `time` first. `is_used` tells the attributes that some record has a number of.
pub fn costs(attributes: &[Attribute], is_used: impl Fn(usize) -> bool) -> Vec<Cost> {
    let mut by_name = IndexMap::<String, Cost>::new();
    // A sum of inclusive values has extremes beside it, and exclusive values need no subtraction.
    let preference = |cost: &Cost| {
        if attributes[cost.attribute]
            .name
            .starts_with("sum#inclusive#")
        {
            2
        } else {
            usize::from(cost.scope == Scope::Exclusive)
        }
    };
    for (position, attribute) in attributes.iter().enumerate() {
        let Some((name, scope)) = metric_of(attribute) else {
            continue;
        };
        let cost = Cost {
            attribute: position,
            name,
            scope,
        };
        let known = by_name.get(&cost.name);
        if is_used(position) && known.is_none_or(|it| preference(&cost) > preference(it)) {
            by_name.insert(cost.name.clone(), cost);
        }
    }
    let mut costs: Vec<Cost> = by_name.into_values().collect();
    costs.order_by_key(|cost| cost.name != TIME);
    costs
}

fn operations_and_base(name: &str) -> (Vec<&str>, &str) {
    match name.rsplit_once('#') {
        Some((operations, base)) => (operations.split('#').collect(), base),
        None => (Vec::new(), name),
    }
}

fn metric_of(attribute: &Attribute) -> Option<(String, Scope)> {
    let (operations, base) = operations_and_base(&attribute.name);
    let is_bookkeeping = matches!(base, "mpi.rank" | "aggregate.slot")
        || ["loop.", "timeseries."]
            .iter()
            .any(|it| base.starts_with(it));
    if !attribute.is_numeric || attribute.is_hidden || is_bookkeeping {
        return None;
    }
    match &*attribute.name {
        TIME | GPU_TIME => return Some((attribute.name.clone(), Scope::Exclusive)),
        "time (inc)" => return Some((TIME.into(), Scope::Inclusive)),
        "Calls" | "Visits" => return Some(("visits".into(), Scope::Exclusive)),
        title if attribute.is_aliased => {
            return is_sum(title).then(|| (title.into(), Scope::Exclusive));
        }
        _ => {}
    }

    let known_name = match base {
        "time.duration" | "time.duration.ns" | "scount" => Some(TIME),
        "cupti.host.duration" | "rocm.host.duration" => Some(TIME),
        "cupti.activity.duration" | "rocm.activity.duration" => Some(GPU_TIME),
        "region.count" | "rc.count" => Some("visits"),
        "count" => Some("count"),
        _ => None,
    };
    let is_inclusive = |operation: &&str| matches!(*operation, "inclusive" | "iscale");
    let adds = |operation: &&str| matches!(*operation, "sum" | "scale") || is_inclusive(operation);
    let is_cost = !operations.is_empty() || known_name.is_some() || base.starts_with("papi.");
    if !is_cost || !operations.iter().all(adds) || base.contains('/') || base.contains("inclusive")
    {
        return None;
    }
    let name = known_name.or(attribute.alias.as_deref()).unwrap_or(base);
    let scope = if operations.iter().any(is_inclusive) {
        Scope::Inclusive
    } else {
        Scope::Exclusive
    };
    Some((name.into(), scope))
}

/// Whether a column's title leaves it possible that the values are sums.
fn is_sum(title: &str) -> bool {
    const STATISTICS: [&str; 6] = ["min", "max", "avg", "mean", "variance", "order"];
    let title = title.to_lowercase();
    let mut words = title.split(|letter: char| !letter.is_alphanumeric());
    !title.contains(['/', '%']) && !words.any(|word| STATISTICS.contains(&word))
}

impl Cost {
    fn is_time(&self) -> bool {
        self.name == TIME || self.name == GPU_TIME
    }

    /// How many of the stored values make one of the metric's unit. Old versions name no unit, and count whole
    /// microseconds.
    pub fn per_unit(&self, attribute: &Attribute, mut values: impl Iterator<Item = f64>) -> f64 {
        if !self.is_time() {
            return 1.0;
        }
        let name = &attribute.name;
        let (operations, base) = operations_and_base(name);
        let stated = attribute.unit.as_deref();
        if let Some(per_second) = stated.and_then(|unit| unit::conversion("s", unit)) {
            per_second.round().max(1.0)
        } else if base == "scount" || operations.iter().any(|it| it.ends_with("scale")) {
            1.0
        } else if name.ends_with(".ns") || name.contains("cupti.") || name.contains("rocm.") {
            1e9
        } else if values.all(|value| value.fract() == 0.0 || value.is_nan()) {
            1e6
        } else {
            1.0
        }
    }

    pub fn describe(&self, attribute: &Attribute) -> Metric {
        let (title, meaning) = match &*self.name {
            TIME => (Some("Time"), "Time in the marked regions"),
            GPU_TIME => (Some("GPU time"), "Time of kernels and copies on GPUs"),
            "visits" => (Some("Visits"), "How often a region was entered"),
            "count" => (Some("Snapshots"), "Samples or snapshots, not calls"),
            _ => (None, "A sum"),
        };
        Metric {
            name: self.name.clone(),
            title: title.map(Into::into),
            unit: if self.is_time() {
                "sec".into()
            } else {
                attribute.unit.clone().unwrap_or_default()
            },
            description: format!("{meaning}, from the attribute {}", attribute.name),
            on_gpu: self.name == GPU_TIME,
            ..Metric::default()
        }
    }
}

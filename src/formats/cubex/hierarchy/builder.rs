//! Lists the hierarchy's metrics, and says what each is the sum of.

use std::sync::Arc;

use super::activity::BRANCHES;
use super::classes::{Class, Classes, position_of};
use super::selection::{Part, Quantity, Selection};
use super::threads::{Gap, Threads};
use crate::formats::common::bare_calls::has_bare_mpi_calls;
use crate::formats::cubex::anchor::Anchor;
use crate::formats::cubex::sums::Sums;
use crate::formats::cubex::value_type::Number;
use crate::formats::cubex::values::Source;
use crate::model::{Content, Metric, MetricId, RankTable, Tree};

/// Idle threads and imbalance take a pass of their own over the time of every call path on every location.
const MOST_CELLS_UNASKED: usize = 2_000_000;

/// A metric before it has its place among the report's.
struct Planned {
    depth: usize,
    name: String,
    title: String,
    parts: Vec<Part>,
}

/// One root with all below it, in pre-order.
struct Family {
    /// In the metric chooser. Those without one come first.
    heading: Option<&'static str>,
    unit: String,
    members: Vec<Planned>,
}

/// Appends the hierarchy, if this is the raw profile or analysis of a parallel program.
pub fn add_hierarchy(
    anchor: &Anchor,
    tree: &Arc<Tree>,
    ranks: &RankTable,
    metrics: &mut Vec<Metric>,
    sources: &mut Vec<Source>,
) {
    let stored = |name: &str| {
        let position = metrics.iter().position(|metric| metric.name == name)?;
        match &sources[position] {
            Source::Sum(sums) => Some(sums.clone()),
            _ => None,
        }
    };
    let (Some(time), Some(visits)) = (stored("time"), stored("visits")) else {
        return;
    };
    // `cube_diff` names no creator, and makes the visits signed. A difference has no idle threads and no imbalance.
    let has_creator = anchor.attributes.iter().any(|(key, _)| key == "Creator");
    let is_measured = has_creator || matches!(visits.field.number, Number::Unsigned(_));
    let is_remapped = metrics.iter().any(|metric| metric.name == "execution");
    if !is_measured || is_remapped {
        return;
    }
    let Some(classes) = Classes::find(anchor, tree) else {
        return;
    };
    let threads = Arc::new(Threads::new(anchor, ranks, time.clone(), classes.places));
    let planner = Planner {
        classes: classes.distinct.into_iter().collect(),
        threads,
    };
    let computation = position_of("comp");
    let only_computes = |class: &Class| class.branch == computation;
    if planner.classes.iter().all(only_computes) && !planner.threads.has_peers() {
        return;
    }

    let seconds = &metrics[MetricId::MAIN.index()].unit;
    let mut families = vec![Family {
        heading: None,
        unit: seconds.clone(),
        members: planner.time(&time, stored("omp_management").as_ref()),
    }];
    if planner.threads.has_peers() {
        families.push(Family {
            heading: None,
            unit: seconds.clone(),
            members: planner.imbalance(),
        });
    }
    // Scalasca has no such metric, and counts fewer bytes in `bytes_sent`.
    if metrics.iter().any(|metric| metric.name == "bytes_received") {
        families.push(Family {
            heading: Some("Bytes transferred"),
            unit: "bytes".into(),
            members: planner.bytes(&stored),
        });
    }
    if planner.classes.iter().any(|it| it.file_operation.is_some()) {
        families.push(Family {
            heading: Some("MPI file operations"),
            unit: "occ".into(),
            members: planner.file_operations(&visits),
        });
    }

    let classes = Arc::new(classes.by_context);
    let is_large = tree.count().saturating_mul(ranks.len()) > MOST_CELLS_UNASKED;
    let compares_threads = |part: &Part| matches!(part.quantity, Quantity::Gap(..));
    for family in families {
        let is_taken = |planned: &Planned| metrics.iter().any(|it| it.name == planned.name);
        if family.members.iter().any(is_taken) {
            continue;
        }
        let mut ancestors: Vec<MetricId> = Vec::new();
        for planned in family.members {
            ancestors.truncate(planned.depth);
            let metric = describe(&planned, ancestors.last().copied(), tree);
            let heading = if planned.depth == 0 {
                family.heading
            } else {
                None
            };
            ancestors.push(MetricId::new(metrics.len()));
            metrics.push(Metric {
                unit: family.unit.clone(),
                costly: is_large && planned.parts.iter().any(compares_threads),
                group: heading.map(Into::into),
                ..metric
            });
            sources.push(Source::Computed(Box::new(Selection {
                tree: tree.clone(),
                classes: classes.clone(),
                locations: ranks.len(),
                parts: planned.parts,
            })));
        }
    }
}

fn describe(planned: &Planned, parent: Option<MetricId>, tree: &Tree) -> Metric {
    let name = &*planned.name;
    let is_between_calls = name == "comp" || name.starts_with("imbalance");
    let content = if is_between_calls && has_bare_mpi_calls(tree) {
        Content::Unavailable("the time between MPI's calls was not measured".into())
    } else if planned.parts.is_empty() {
        Content::Empty
    } else {
        Content::Stored
    };
    let description = match name {
        "total_time" => "The measured time, and the time in which OpenMP's workers had no work",
        "execution" => "The measured time, without the measurement's own pauses",
        "comp" => "Time in the program's own code, outside MPI and the other runtimes",
        "overhead" => "Time in which the measurement wrote its buffers or was switched off",
        "omp_idle_threads" => "Time in which a worker had no work, charged to where its master was",
        "omp_limited_parallelism" => {
            "Time that a master spent in a parallel region without a worker"
        }
        "imbalance" => "The distance of each thread's computation from the mean of its peers",
        _ => "",
    };
    Metric {
        name: name.into(),
        title: Some(planned.title.clone()),
        description: description.into(),
        content,
        parent,
        is_idle: name == "omp_idle_threads",
        is_breakdown: true,
        ..Metric::default()
    }
}

struct Planner {
    /// Those that the profile has.
    classes: Vec<Class>,
    threads: Arc<Threads>,
}

impl Planner {
    /// `None` where the profile has no such call path.
    fn part(&self, quantity: Quantity, counts_in: impl Fn(Class) -> bool) -> Option<Part> {
        let counts_in: Vec<bool> = self.classes.iter().copied().map(counts_in).collect();
        if !counts_in.contains(&true) {
            return None;
        }
        Some(Part {
            quantity,
            sign: 1.0,
            counts_in,
        })
    }

    fn within(&self, sums: &Sums, branch: usize) -> Option<Part> {
        self.part(Quantity::Stored(sums.clone()), |class| {
            class.is_within(branch)
        })
    }

    fn gap(&self, gap: Gap, counts_in: impl Fn(Class) -> bool) -> Option<Part> {
        if gap == Gap::Idle && !self.threads.has_workers() {
            return None;
        }
        self.part(Quantity::Gap(self.threads.clone(), gap), counts_in)
    }

    /// `management` is the part of parallel regions' time that Scalasca found to go into starting and ending threads.
    fn time(&self, time: &Sums, management: Option<&Sums>) -> Vec<Planned> {
        let computation = position_of("comp");
        let management = management.and_then(|sums| self.within(sums, computation));
        let mut members = Vec::new();
        // A paradigm that the run does not use is left out. An unused branch of another is zero.
        let mut is_paradigm_used = true;
        for (branch, &(depth, name, title)) in BRANCHES.iter().enumerate() {
            let mut parts: Vec<Part> = self.within(time, branch).into_iter().collect();
            parts.extend(match name {
                "total_time" | "omp_idle_threads" => self.gap(Gap::Idle, |_| true),
                "omp_limited_parallelism" => self.gap(Gap::Idle, |it| it.is_parallel_region),
                "omp_time" => management.clone(),
                "comp" => management.clone().map(|part| Part { sign: -1.0, ..part }),
                _ => None,
            });
            let is_always_listed = matches!(name, "execution" | "comp");
            if depth <= 2 {
                is_paradigm_used = !parts.is_empty() && !is_always_listed;
            }
            if is_always_listed || is_paradigm_used || !parts.is_empty() {
                members.push(planned(depth, name, title, parts));
            }
        }
        members
    }

    fn imbalance(&self) -> Vec<Planned> {
        let above = self.gap(Gap::AboveMean, |_| true);
        let below = self.gap(Gap::BelowMean, |_| true);
        let both = above.iter().chain(&below).cloned();
        vec![
            planned(0, "imbalance", "Computational imbalance", both),
            planned(1, "imbalance_above", "Overload", above),
            planned(1, "imbalance_below", "Underload", below),
        ]
    }

    fn bytes(&self, stored: &dyn Fn(&str) -> Option<Sums>) -> Vec<Planned> {
        const KINDS: [(&str, &str, &str); 3] = [
            ("p2p", "mpi_point2point", "Point-to-point bytes"),
            ("coll", "mpi_collective", "Collective bytes"),
            ("other", "mpi_request_handling", "Request bytes"),
        ];
        let mut members = vec![planned(0, "bytes", "Bytes transferred", None)];
        for (kind, branch, title) in KINDS {
            let sum = members.len();
            members.push(planned(1, &format!("bytes_{kind}"), title, None));
            for direction in ["sent", "received"] {
                let sums = stored(&format!("bytes_{direction}"));
                let part = sums.and_then(|sums| self.within(&sums, position_of(branch)));
                members[0].parts.extend(part.clone());
                members[sum].parts.extend(part.clone());
                let name = format!("bytes_{direction}_{kind}");
                members.push(planned(2, &name, &format!("{title} {direction}"), part));
            }
        }
        let one_sided: Vec<Part> = ["bytes_put", "bytes_get"]
            .into_iter()
            .filter_map(|name| self.within(&stored(name)?, 0))
            .collect();
        members[0].parts.extend(one_sided.clone());
        members.push(planned(1, "bytes_rma", "One-sided bytes", one_sided));
        members
    }

    fn file_operations(&self, visits: &Sums) -> Vec<Planned> {
        /// Each counts the operations whose names start like the last field.
        const COUNTS: [(usize, &str, &str, &str); 7] = [
            (0, "mpi_file_ops", "MPI file operations", "mpi_file_"),
            (1, "mpi_file_iops", "Individual operations", "mpi_file_i"),
            (2, "mpi_file_irops", "Individual reads", "mpi_file_ir"),
            (2, "mpi_file_iwops", "Individual writes", "mpi_file_iw"),
            (1, "mpi_file_cops", "Collective operations", "mpi_file_c"),
            (2, "mpi_file_crops", "Collective reads", "mpi_file_cr"),
            (2, "mpi_file_cwops", "Collective writes", "mpi_file_cw"),
        ];
        let count = |(depth, name, title, start): (usize, &str, &str, &str)| {
            let part = self.part(Quantity::Stored(visits.clone()), |class| {
                class.file_operation.is_some_and(|it| it.starts_with(start))
            });
            planned(depth, name, title, part)
        };
        COUNTS.into_iter().map(count).collect()
    }
}

fn planned(
    depth: usize,
    name: &str,
    title: &str,
    parts: impl IntoIterator<Item = Part>,
) -> Planned {
    Planned {
        depth,
        name: name.into(),
        title: title.into(),
        parts: parts.into_iter().collect(),
    }
}

//! Whether a larger run takes more steps than a smaller one, as far as the numbers of calls show.
//!
//! More steps multiply the calls of all the functions in a step by one factor. More neighbours multiply only those
//! that send and receive.

use crate::order::OrderBy;

/// A function that is called less often is part of the start or the end.
const LEAST_CALLS: f64 = 3.0;

/// Fewer further steps explain too little to be worth a word.
const LEAST_GROWTH: f64 = 1.1;

/// Factors are one if they differ by less than this. A step's functions may run once more or less than each other.
const TOLERANCE: f64 = 1.02;

const COLLECTIVES: [&str; 6] = [
    "allreduce",
    "barrier",
    "bcast",
    "reduce",
    "allgather",
    "alltoall",
];

pub struct Calls<'a> {
    pub name: &'a str,
    pub is_mpi: bool,
    /// Per process, in the smaller and in the larger run.
    pub counts: [f64; 2],
}

impl Calls<'_> {
    pub fn growth(&self) -> f64 {
        self.counts[1] / self.counts[0]
    }

    fn is_collective(&self) -> bool {
        let name = self.name.to_lowercase();
        self.is_mpi && COLLECTIVES.iter().any(|word| name.contains(word))
    }
}

/// The position of a function that is called once in each step, if the larger run takes more.
pub fn step_function(functions: &[Calls<'_>]) -> Option<usize> {
    let mut repeated: Vec<usize> = (0..functions.len())
        .filter(|&at| {
            let own = &functions[at];
            own.counts.iter().all(|&count| count >= LEAST_CALLS)
                && (!own.is_mpi || own.is_collective())
        })
        .collect();
    let growth = |at: usize| functions[at].growth();
    repeated.order_by(|&a, &b| growth(a).total_cmp(&growth(b)));
    let alike = |start: usize| {
        let later = &repeated[start..];
        &later[..later.partition_point(|&at| growth(at) <= growth(later[0]) * TOLERANCE)]
    };
    // Of equally many, those that grow least, so that nothing is claimed in doubt.
    let most = (0..repeated.len())
        .rev()
        .map(alike)
        .max_by_key(|all| all.len())?;
    if growth(most[0]) < LEAST_GROWTH || 3 * most.len() < repeated.len() {
        return None;
    }
    let fewest = most
        .iter()
        .map(|&at| functions[at].counts[0])
        .fold(f64::MAX, f64::min);
    let once = most
        .iter()
        .filter(|&&at| functions[at].counts[0] <= fewest * TOLERANCE);
    // A collective has the same short name in every build.
    once.copied()
        .min_by_key(|&at| (!functions[at].is_collective(), functions[at].name))
}

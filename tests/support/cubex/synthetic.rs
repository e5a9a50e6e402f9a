//! A report of any size, for benchmarks and tests.

use super::{Encoding, Metric, Report};

impl Report {
    /// A run of four threads per process with `visits`, `time` and `bytes_sent`: 24 bytes per call path and location.
    pub fn synthetic(call_paths: usize, locations: usize) -> Self {
        let mut depths = vec![0];
        for path in 1..call_paths {
            depths.push((depths[path - 1] + 1).min(1 + path * 7 % 11));
        }
        let mut sizes = vec![1.0; depths.len()];
        // The subtrees whose parent is still to come.
        let mut orphans = Vec::<usize>::new();
        for path in (0..depths.len()).rev() {
            while let Some(child) = orphans.pop_if(|child| depths[*child] > depths[path]) {
                sizes[path] += sizes[child];
            }
            orphans.push(path);
        }
        let load = |location: usize| 1.0 + (location % 13) as f64 / 16.0;
        let metric = |name, storage, value_type, value| Metric {
            name,
            depth: 0,
            storage,
            value_type,
            value,
        };
        Self {
            call_paths: depths
                .into_iter()
                .zip(0..)
                .map(|(depth, path)| (depth, format!("step_{}", path % 2000)))
                .collect(),
            processes: locations.div_ceil(4),
            threads: 4,
            metrics: vec![
                metric(
                    "visits",
                    "EXCLUSIVE",
                    "UINT64",
                    Box::new(|path, _| (1 + path % 100) as f64),
                ),
                metric(
                    "time",
                    "INCLUSIVE",
                    "DOUBLE",
                    Box::new(move |path, location| sizes[path] * load(location) / 1024.0),
                ),
                metric(
                    "bytes_sent",
                    "EXCLUSIVE",
                    "UINT64",
                    Box::new(|path, location| (8 * (path + location)) as f64),
                ),
            ],
            encoding: Encoding::default(),
        }
    }
}

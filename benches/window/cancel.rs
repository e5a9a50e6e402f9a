//! How long work goes on after it is cancelled.

use std::path::Path;
use std::time::{Duration, Instant};

use rankscope::internal::Progress;

use crate::support::tour::Tour;

/// A figure's name, the input `RUN`, and the command. `WHOLE` is `sparse-1m`.
const WORK: [(&str, &str, &str); 5] = [
    ("cancel-xml", "xml-1m", "tree RUN --view flat"),
    (
        "cancel-statistics",
        "mdb-2g",
        "tree RUN --stats --min-share 0",
    ),
    ("cancel-waits", "otf2-50m", "waits RUN"),
    ("cancel-comparison", "sparse-1m-variant", "diff WHOLE RUN"),
    (
        "cancel-contexts",
        "sparse-contexts-10m",
        "tree RUN --view bottom-up",
    ),
];

/// The work is cancelled at so many moments, spread evenly over its length.
const MOMENTS: u32 = 16;

/// For each kind of work, the longest delay in milliseconds.
pub fn delays(inputs: &Path) -> impl Iterator<Item = (&'static str, f64)> {
    WORK.into_iter().map(|(name, input, command)| {
        let mut tour = Tour::new(&inputs.join(input), &inputs.join("sparse-1m"), inputs);
        let mut length = || {
            let start = Instant::now();
            let (outcome, _runs) = tour.cancellable(command, &Progress::default());
            outcome.map(|()| start.elapsed()).unwrap()
        };
        let length = length().min(length());
        let moments = (0..MOMENTS).map(|moment| length * (2 * moment + 1) / (2 * MOMENTS));
        let delays: Vec<u128> = moments
            .map(|after| delay(&mut tour, command, after).as_millis())
            .collect();
        eprintln!("{name}: {length:.2?} of work, and delays of {delays:?} ms");
        (name, delays.into_iter().max().unwrap_or(0) as f64)
    })
}

fn delay(tour: &mut Tour, command: &str, after: Duration) -> Duration {
    let progress = Progress::default();
    std::thread::scope(|scope| {
        let canceller = scope.spawn(|| {
            std::thread::sleep(after);
            progress.cancel();
            Instant::now()
        });
        let _runs = tour.cancellable(command, &progress);
        Instant::now().saturating_duration_since(canceller.join().unwrap())
    })
}

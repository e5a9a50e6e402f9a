//! How long a prediction takes once the trace has been analysed, as it has when the window shows its causes.

use std::path::Path;
use std::time::Instant;

use rankscope::internal::protocol::causes::CausesOf;
use rankscope::internal::protocol::rows::Target;
use rankscope::internal::protocol::what_if::{
    Code, Improvement, PredictionOf, PreparePredictions, Speedup, WhatIf,
};
use rankscope::internal::{Engine, Progress, Study};

/// The names of the figures, each with its milliseconds.
pub fn delays(inputs: &Path) -> [(&'static str, f64); 4] {
    let engine = Engine::default();
    let progress = Progress::default();
    let study = Study::of([&inputs.join("otf2-50m")]);
    engine
        .get(&CausesOf::largest(study.clone(), 0), &progress)
        .unwrap();

    let time = |what_if: WhatIf| {
        let request = PredictionOf {
            study: study.clone(),
            run: 0,
            what_if,
        };
        let start = Instant::now();
        let prediction = engine.get(&request, &progress).unwrap();
        assert!(prediction.predicted < prediction.run_time);
        start.elapsed().as_secs_f64() * 1e3
    };
    let changed = |function: &str, improvement| {
        WhatIf::default().with(Code::Named(Target::Function(function.into())), improvement)
    };
    let twice_as_fast = Improvement::Faster(Speedup::TWICE);
    let ideal_network = WhatIf {
        has_ideal_network: true,
        ..WhatIf::default()
    };
    let usual = [
        changed("kernel_0", Improvement::Balanced),
        changed("kernel_1", twice_as_fast),
        changed("main", twice_as_fast),
        ideal_network,
    ];
    let unprepared = time(changed("step", twice_as_fast));

    let request = PreparePredictions {
        study: study.clone(),
        run: 0,
    };
    let start = Instant::now();
    engine.get(&request, &progress).unwrap();
    let preparing = start.elapsed().as_secs_f64() * 1e3;
    [
        ("what-if-unprepared", unprepared),
        ("what-if-preparing", preparing),
        ("what-if", usual.into_iter().map(time).fold(0.0, f64::max)),
        (
            "what-if-all-balanced",
            time(changed("main", Improvement::Balanced)),
        ),
    ]
}

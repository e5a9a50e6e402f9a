//! The first picture of a trace, which its reader samples while it opens it.

use rankscope::internal::protocol::Backend;
use rankscope::internal::protocol::preview::PreviewOf;
use rankscope::internal::protocol::summary::SummaryOf;
use rankscope::internal::{Engine, Look, Mark, Progress, Size, Study};

use crate::program::Program;
use crate::support::otf2::{Event, Layout, Writer};

#[test]
fn each_moment_shows_what_ran_then_however_many_calls_lie_between() {
    const LENGTH: u64 = 1_024_000;
    let program = Program::in_empty_folder();
    let layout = Layout {
        processes: 2,
        threads: 1,
        big_endian: false,
    };
    let mut writer = Writer::create(program.folder(), layout).unwrap();
    // Most calls are in the first quarter, and most of the time is in the one after them.
    for start in (0..LENGTH / 4).step_by(100) {
        writer.push(0, start, Event::Enter("work"));
        writer.push(0, start + 90, Event::Leave("work"));
    }
    writer.push(0, LENGTH / 4, Event::Enter("MPI_Barrier"));
    writer.push(0, LENGTH, Event::Leave("MPI_Barrier"));
    writer.push(1, LENGTH / 2, Event::Enter("work"));
    writer.push(1, LENGTH / 4 * 3, Event::Leave("work"));
    writer.finish().unwrap();

    let backend: &dyn Backend = &Engine::default();
    let study = Study::of([program.folder()]);
    let look = Look::print(Size::default());
    let preview = |source| {
        let request = PreviewOf {
            source,
            look: look.clone(),
            turn: 0,
        };
        backend.ask(request, &Progress::default()).unwrap()
    };
    let source = study.runs[0].clone();
    assert!(preview(Some(source.clone())).is_none());
    backend.ask(SummaryOf(study), &Progress::default()).unwrap();
    assert!(preview(None).is_none(), "nothing is being opened");

    let answer = preview(Some(source));
    let Some(Mark::Cells(cells)) = (*answer).as_ref().and_then(|scene| scene.marks.last()) else {
        panic!("the lanes are drawn last");
    };
    let work = cells.colors[0];
    let barrier = cells.colors[1023];
    let idle = look.ink.paper;
    assert!(work != barrier && work != idle && barrier != idle);
    let runs: Vec<_> = cells
        .colors
        .chunk_by(|a, b| a == b)
        .map(|run| (run[0], run.len()))
        .collect();
    assert_eq!(
        runs,
        [
            (work, 256),
            (barrier, 768),
            (idle, 512),
            (work, 256),
            (idle, 256)
        ]
    );
}

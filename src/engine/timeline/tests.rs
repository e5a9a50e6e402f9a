use std::path::Path;
use std::sync::Arc;

use super::parts::TraceSummaryOf;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::timeline::subject::{Subject, Visit};
use crate::analysis::waits::{Pattern, Wait};
use crate::bytes::Access;
use crate::engine::Engine;
use crate::figure::{Look, Size};
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::progress::Progress;
use crate::protocol::timeline::{
    Explain, TimelineChoice, TimelineOf, TimelinePicture, TimelineSource, TimelineTarget, Viewpoint,
};
use crate::protocol::{Source, Study};
use crate::support::otf2::{Event, Layout, Operation, Writer};

/// Every process computes for 600 ns and then stays in a barrier for 400 ns.
fn write_trace(folder: &Path, processes: usize) {
    let mut writer = Writer::create(
        folder,
        Layout {
            processes,
            threads: 1,
            big_endian: false,
        },
    )
    .unwrap();
    for row in 0..processes {
        writer.push(row, 0, Event::Enter("compute"));
        writer.push(row, 600, Event::Leave("compute"));
        writer.push(row, 600, Event::Enter("MPI_Barrier"));
        writer.push(row, 600, Event::CollectiveBegin);
        writer.push(
            row,
            1000,
            Event::CollectiveEnd {
                operation: Operation::Barrier,
                root: None,
                sent: 0,
                received: 0,
            },
        );
        writer.push(row, 1000, Event::Leave("MPI_Barrier"));
    }
    writer.finish().unwrap();
}

fn picture(engine: &Engine, study: Study, viewpoint: Viewpoint) -> Arc<TimelinePicture> {
    let choice = TimelineChoice {
        shows_critical_path: false,
        is_shifted: false,
        study,
        run: 0,
        viewpoint,
        layers: Layer::ALL.to_vec(),
        counters: Vec::new(),
        highlight: None,
        arrangement: Default::default(),
        metric: "time".into(),
        companions: Vec::new(),
        is_interactive: false,
    };
    let look = Look {
        density: 1.0,
        fits_height: false,
        ..Look::print(Size::Column)
    };
    engine
        .get(&TimelineOf(choice, look), &Progress::default())
        .unwrap()
}

#[test]
fn a_picture_does_not_grow_with_the_rows() {
    let reply_bytes = |processes| {
        let folder = tempfile::tempdir().unwrap();
        write_trace(folder.path(), processes);
        let picture = picture(
            &Engine::default(),
            Study::of([folder.path()]),
            Viewpoint::default(),
        );
        assert_eq!(picture.panels[0].chosen.count(), processes);
        serde_json::to_string(&picture).unwrap().len()
    };
    // Both have more rows than pixels. An id for each further row would take about 4 000 bytes.
    assert!(reply_bytes(1270) < reply_bytes(254) + 2000);
}

#[test]
fn a_serialised_picture_tells_what_is_at_a_point() {
    let folder = tempfile::tempdir().unwrap();
    write_trace(folder.path(), 12);
    let engine = Engine::default();
    let mut study = Study::of([folder.path()]);
    study.ranks.processes = "1,3,5,7,10".parse().ok();
    let viewpoint = Viewpoint {
        rows: Some(TraceRowId(2)..TraceRowId(8)),
        ..Viewpoint::default()
    };
    let sent = serde_json::to_string(&picture(&engine, study, viewpoint)).unwrap();
    let picture: TimelinePicture = serde_json::from_str(&sent).unwrap();
    let panel = &picture.panels[0];
    assert_eq!(panel.positions, 1..4);
    assert_eq!(panel.chosen.ranks_in(3..5), "7,10".parse().ok());

    let hit_map = panel.hit_map.as_ref().unwrap();
    let middle = hit_map.layout.rows.center()[1];
    assert_eq!(hit_map.row_at(middle).unwrap().short_label, "5");
    let title = |target| {
        let details = engine
            .get(
                &Explain(
                    TimelineSource::new(Source::new(folder.path()), false),
                    target,
                ),
                &Progress::default(),
            )
            .unwrap();
        details.as_ref().as_ref().unwrap().title.clone()
    };
    let computing = [hit_map.layout.x_within(300), middle];
    assert_eq!(hit_map.subject_at(computing), None);
    let (rows, frame) = hit_map.frame_at(computing).unwrap();
    assert_eq!(rows, [TraceRowId(5)]);
    assert_eq!(
        title(TimelineTarget::Pixel {
            rows,
            frame,
            time: 300,
            slack: hit_map.slack
        }),
        "compute"
    );
    let on_the_line = hit_map
        .subject_at([hit_map.layout.x_within(1000), middle])
        .unwrap();
    assert_eq!(
        title(TimelineTarget::Subject(on_the_line.clone())),
        "Collective barrier"
    );
}

#[test]
fn a_target_from_another_measurement_selects_nothing() {
    let folder = tempfile::tempdir().unwrap();
    write_trace(folder.path(), 2);
    let engine = Engine::default();
    let row = TraceRowId(1);
    let frame = ContextId(1);
    let wait = Wait {
        pattern: Pattern::LateSender,
        row,
        context: frame,
        start: 0,
        end: 9,
        late: row,
        subject: 7,
    };
    let subjects = [
        Subject::Visit(Visit {
            row,
            frame,
            span: 0..9,
            leaf: ContextId(99),
        }),
        Subject::Collective {
            position: 1,
            span: 600..1000,
        },
        Subject::Collective {
            position: 0,
            span: 0..9,
        },
        Subject::Wait(Wait {
            late: TraceRowId(2),
            ..wait
        }),
        Subject::Flush(row, Ticks::MIN..Ticks::MAX),
    ];
    let pixels = [
        TimelineTarget::Pixel {
            rows: vec![TraceRowId(2)],
            frame,
            time: 0,
            slack: 1,
        },
        TimelineTarget::Pixel {
            rows: vec![row],
            frame,
            time: Ticks::MAX,
            slack: 1,
        },
    ];
    let marks = |selected| {
        let viewpoint = Viewpoint {
            selected,
            ..Viewpoint::default()
        };
        picture(&engine, Study::of([folder.path()]), viewpoint)
            .scene
            .marks
            .clone()
    };
    for target in subjects
        .into_iter()
        .map(TimelineTarget::Subject)
        .chain(pixels)
    {
        assert!(marks(Some(target.clone())) == marks(None), "{target:?}");
    }
    // This wait has its rows and its call, and lacks only its message.
    assert!(marks(Some(TimelineTarget::Subject(Subject::Wait(wait)))) != marks(None));
}

#[test]
fn a_summary_larger_than_the_budget_serves_every_zoom() {
    const BUDGET: usize = 400 << 10;
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::create(
        folder.path(),
        Layout {
            processes: 1,
            threads: 1,
            big_endian: false,
        },
    )
    .unwrap();
    for call in 0..250_000 {
        writer.push(0, call * 10, Event::Enter("compute"));
        writer.push(0, call * 10 + 7, Event::Leave("compute"));
    }
    writer.finish().unwrap();
    let engine = Engine::with_budget(Access::Auto, BUDGET);
    let summary = engine
        .get(
            &TraceSummaryOf(TimelineSource::new(Source::new(folder.path()), false)),
            &Progress::default(),
        )
        .unwrap();
    assert!(summary.heap_bytes() > BUDGET);
    let first_summary = Arc::downgrade(&summary);
    drop(summary);
    for zoom in 1..20 {
        let viewpoint = Viewpoint {
            window: Some(0..2_000_000 / zoom),
            ..Viewpoint::default()
        };
        picture(&engine, Study::of([folder.path()]), viewpoint);
        assert!(engine.cached_bytes() > BUDGET);
        assert_eq!(first_summary.strong_count(), 1);
    }
}

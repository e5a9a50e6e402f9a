//! Takes a specimen of every format on the tour, whole and then with random damage.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rankscope::internal::Access;
use rankscope::internal::demo::random::Random;

use crate::support::specimens::{Family, Specimens};
use crate::support::tour::{Detail, STOPS, Tour};

/// `RANKSCOPE_MUTANTS` makes the test longer.
fn mutant_count() -> usize {
    std::env::var("RANKSCOPE_MUTANTS").map_or(150, |count| count.parse().unwrap())
}

/// Changes what is likely a count, an offset or an id, in binary or in text, or cuts a piece out.
fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
    let at = random.below(bytes.len());
    let digit = bytes[at..]
        .iter()
        .position(u8::is_ascii_digit)
        .map_or(at, |offset| at + offset);
    match random.below(6) {
        0 => bytes[at] ^= 1 << random.below(8),
        1 => bytes[at] = [0, 1, 0x7f, 0xff][random.below(4)],
        2 => bytes[at..]
            .iter_mut()
            .take(1 << random.below(4))
            .for_each(|byte| *byte = 0xff),
        3 => bytes[digit] = b'0' + random.below(10) as u8,
        4 => drop(bytes.splice(digit..digit, *b"429496729")),
        _ => drop(bytes.drain(at..bytes.len().min(at + random.below(64)))),
    }
}

/// Every stop for which the run has enough detail must answer, and every other one must refuse.
fn assert_whole_tour(tour: &mut Tour, detail: Detail) {
    let outcomes = tour.take(0..STOPS.len(), Access::Map).unwrap();
    let mut faults = Vec::new();
    for (&(needed, command), outcome) in STOPS.iter().zip(outcomes) {
        match outcome {
            Err(error) if needed <= detail => faults.push(format!("`{command}` fails: {error}")),
            Ok(()) if needed > detail => {
                faults.push(format!("`{command}` answers without {needed:?}"))
            }
            _ => {}
        }
    }
    assert!(faults.is_empty(), "with {detail:?}:\n{}", faults.join("\n"));
}

/// `details` says how much each specimen of the family holds.
fn survives_mutation(family: Family, details: &[Detail]) {
    let scratch = tempfile::tempdir().unwrap();
    let specimens = Specimens::write(family, scratch.path()).unwrap();
    let run = scratch.path().join("run");
    let whole = scratch.path().join("0").join(specimens.opened);
    let mut tour = Tour::new(&run.join(specimens.opened), &whole, scratch.path());
    assert_eq!(specimens.packed.len(), details.len());
    for (packed, &detail) in specimens.packed.iter().zip(details) {
        specimens.unpack(packed, &run).unwrap();
        assert_whole_tour(&mut tour, detail);
    }

    let count = mutant_count();
    let mut opened = 0;
    let mut failed = Vec::new();
    for seed in 0..count {
        let mut random = Random::new(seed as u64);
        let mut mutant = specimens.packed[seed % specimens.packed.len()].clone();
        for _ in 0..=random.below(2) {
            mutate(&mut mutant, &mut random);
        }
        specimens.unpack(&mutant, &run).unwrap();
        let stops = [seed, random.below(STOPS.len())];
        let access = [Access::Map, Access::Read][random.below(2)];
        match catch_unwind(AssertUnwindSafe(|| tour.take(stops, access))) {
            Ok(Ok(_)) => opened += 1,
            Ok(Err(error)) if error.path().is_some() => {}
            Ok(Err(error)) => {
                failed.push(format!("mutant {seed} is refused without a file: {error}"))
            }
            Err(_) => failed.push(format!("mutant {seed} panics")),
        }
    }
    assert_eq!(failed, [""; 0]);
    // If hardly any opened, the stops would go untested, and if all did, the mutations would be harmless.
    assert!(
        (count / 10..count).contains(&opened),
        "{opened} of {count} mutants opened"
    );
}

#[test]
fn values_of_any_size_and_sign_can_be_printed_and_plotted() {
    let scratch = tempfile::tempdir().unwrap();
    Specimens::write(Family::Sparse, scratch.path()).unwrap();
    let run = scratch.path().join("0");
    let mut tour = Tour::new(&run, &run, scratch.path());
    for formula in [
        "$0*1e-320",
        "-(10^$0)",
        "$0*4e306",
        "($0-33)*1e307",
        "1e15+$0/100",
    ] {
        for command in [
            "ranks RUN",
            "tree RUN --stats",
            "plot ranks RUN -o SVG",
            "plot histogram RUN -o SVG",
        ] {
            let derive = format!("--derive=x={formula}");
            assert_eq!(
                tour.command(command.split(' ').chain(["--metric=x", &derive])),
                Ok(()),
                "{formula}"
            );
        }
    }
}

#[test]
fn a_mutated_sparse_database_is_answered_or_refused() {
    survives_mutation(Family::Sparse, &[Detail::Trace]);
}

#[test]
fn a_mutated_xml_database_is_answered_or_refused() {
    survives_mutation(Family::Xml, &[Detail::Trace, Detail::Profile]);
}

#[test]
fn a_mutated_container_is_answered_or_refused() {
    survives_mutation(Family::FileDb2, &[Detail::Trace]);
}

#[test]
fn a_mutated_cube_report_is_answered_or_refused() {
    survives_mutation(Family::Cube, &[Detail::Ranks; 3]);
}

#[test]
fn a_mutated_timer_is_answered_or_refused() {
    survives_mutation(Family::Kamping, &[Detail::Ranks; 3]);
}

#[test]
fn a_mutated_trace_is_answered_or_refused() {
    survives_mutation(Family::Otf2, &[Detail::Events; 2]);
}

#[test]
fn a_mutated_chrome_trace_is_answered_or_refused() {
    survives_mutation(Family::Chrome, &[Detail::Trace; 2]);
}

#[test]
fn a_mutated_caliper_profile_is_answered_or_refused() {
    survives_mutation(Family::Caliper, &[Detail::Ranks; 2]);
}

#[test]
fn a_mutated_tau_profile_is_answered_or_refused() {
    survives_mutation(Family::Tau, &[Detail::Ranks; 3]);
}

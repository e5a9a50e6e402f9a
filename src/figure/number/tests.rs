use super::Style::{Plain, Typeset};
use super::*;

#[test]
fn a_column_has_one_unit_and_precision() {
    let format = NumberFormat::new("usec", 1_204_500_000.0);
    assert_eq!(format.header("CPUTIME (usec)"), "CPUTIME (s)");
    assert_eq!(
        [1_204_500_000.0, 981e6, 0.0].map(|value| format.value(value)),
        ["1\u{2009}204.5", "981.0", "0.0"]
    );
    assert_eq!(
        [12.1e6, -2.8e6].map(|change| format.signed(change)),
        ["+12.1", "−2.8"]
    );
    assert_eq!(format.styled(Plain).value(-1_204_500_000.0), "-1,204.5");
}

#[test]
fn tiny_and_unknown_values_never_read_as_zero() {
    let format = NumberFormat::new("s", 1204.5);
    assert_eq!(
        [1e-4, -1e-4, f64::NAN].map(|value| format.value(value)),
        ["<0.1", "−<0.1", UNKNOWN]
    );
    assert_eq!([1e-4, -1e-4].map(|change| format.signed(change)), ["≈0"; 2]);
    assert_eq!(
        [0.001, f64::INFINITY].map(|ratio| Plain.ratio(ratio)),
        ["1e-3", UNKNOWN]
    );
}

#[test]
fn a_quantity_takes_the_unit_that_suits_it() {
    for (value, unit, text) in [
        (0.01234, "sec", "12.3 ms"),
        (0.0, "usec", "0.00 s"),
        (2_500_000.0, "bytes", "2.50 MB"),
        (512.0, "B", "512 B"),
        (17.0, "occ", "17"),
        (0.25, "", "0.250"),
        (40_625_000.0, "", "40.6 ×10⁶"),
        (3.2e13, "", "32.0 ×10¹²"),
        (4.5e-7, "", "450 ×10⁻⁹"),
    ] {
        assert_eq!(Typeset.quantity(value, unit), text);
    }
}

#[test]
fn smaller_values_keep_the_unit_of_their_neighbours_while_they_can() {
    let beside = |unit, sums, own| {
        NumberFormat::new(unit, sums)
            .beside(unit, own)
            .with_unit(own)
    };
    assert_eq!(beside("s", 61.0, 0.35), "0.350 s");
    assert_eq!(beside("s", 61.0, 0.0035), "3.500 ms");
    assert_eq!(beside("", 3.4e9, 152_263_333.0), "152.26 ×10⁶");
}

#[test]
fn a_fraction_among_counts_keeps_its_decimals() {
    let format = NumberFormat::new("", 8.0);
    assert_eq!([8.0, 0.5].map(|value| format.value(value)), ["8", "0.500"]);
}

#[test]
fn shares_and_single_values() {
    assert_eq!(
        [0.814, 0.0001, -0.0001].map(|share| Plain.percent(share)),
        ["81.4%", "<0.1%", "~0%"]
    );
    assert_eq!(
        [0.01, -0.01].map(|share| Plain.signed_percent(share)),
        ["+1.0%", "-1.0%"]
    );
    assert_eq!(Plain.amount(0.000_031_470_168_780_171, "s"), "31.5 µs");
    assert_eq!(Plain.amount(16_777_217.0, "occ"), "16,777,217");
    let seconds = NumberFormat::new("s", 1204.5);
    assert_eq!(seconds.tiny(0.000_031_47).unwrap(), "31 µs");
    assert_eq!(seconds.tiny(0.06).unwrap(), "60 ms");
    assert_eq!(seconds.tiny(0.2), None);
    assert_eq!(
        [Plain.counted(1, "rank"), Plain.counted(2, "process")],
        ["1 rank", "2 processes"]
    );
}

//! Where values of known shapes are cut, and where not.

use fastrand::Rng;

use super::gap::boundary;

/// Nearly normal, with a deviation of 1.
fn noise(random: &mut Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}

fn groups(seed: u64, groups: &[(usize, f64)]) -> Vec<f64> {
    let mut random = Rng::with_seed(seed);
    let mut values = Vec::new();
    for &(count, centre) in groups {
        values.extend((0..count).map(|_| centre + noise(&mut random)));
    }
    values.sort_by(f64::total_cmp);
    values
}

#[test]
fn scatter_and_ramps_are_not_cut() {
    for seed in 0..50 {
        for count in [64, 4096] {
            assert_eq!(boundary(&groups(seed, &[(count, 100.0)]), 4.0), None);
        }
    }
    for count in 3..200 {
        let ramp: Vec<f64> = (0..count).map(f64::from).collect();
        assert_eq!(boundary(&ramp, 0.5), None, "{count}");
    }
}

#[test]
fn one_outlier_among_thousands_is_cut_off() {
    let values = groups(1, &[(4095, 100.0), (1, 112.0)]);
    assert_eq!(boundary(&values, 3.0), Some(4095));
    assert_eq!(boundary(&values, 20.0), None);
}

#[test]
fn large_groups_are_cut_even_where_their_tails_meet() {
    let cut = boundary(&groups(2, &[(3000, 100.0), (1000, 107.0)]), 3.0).unwrap();
    assert!(cut.abs_diff(3000) <= 3, "{cut}");
}

#[test]
fn evenly_spaced_groups_are_cut() {
    let values = groups(3, &[(100, 100.0), (100, 120.0), (100, 140.0), (100, 160.0)]);
    assert_eq!(boundary(&values, 3.0).unwrap() % 100, 0);
}

use super::Fit;

const SIZES: [f64; 5] = [4.0, 8.0, 16.0, 32.0, 64.0];

type Truth = fn(f64) -> f64;

const SHAPES: [(&str, Truth); 7] = [
    ("5", |_| 5.0),
    ("400 / p", |p| 400.0 / p),
    ("2 + 400 / p", |p| 2.0 + 400.0 / p),
    ("1 + 2 · log2(p)", |p| 1.0 + 2.0 * p.log2()),
    ("4.1 + 0.35 · p^(1/3)", |p| 4.1 + 0.35 * p.cbrt()),
    ("100 / p^0.8", |p| 100.0 * p.powf(-0.8)),
    ("1 + 300 / p + 0.05 · p", |p| 1.0 + 300.0 / p + 0.05 * p),
];

#[test]
fn exact_points_give_their_formula() {
    for (text, truth) in SHAPES {
        let fit = Fit::of(&SIZES.map(|p| (p, truth(p)))).unwrap();
        assert_eq!(fit.text("p"), text);
        let found = fit.at(1024.0).unwrap();
        assert!((found.value / truth(1024.0) - 1.0).abs() < 1e-6, "{text}");
    }
}

#[test]
fn intervals_hold_nine_in_ten_of_noisy_measurements() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noisy = |value: f64| {
        let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
        value * (0.05 * normal).exp()
    };
    for (text, truth) in SHAPES {
        let mut held = 0;
        for _ in 0..100 {
            let fit = Fit::of(&SIZES.map(|p| (p, noisy(truth(p))))).unwrap();
            let found = fit.at(128.0).unwrap();
            held += usize::from((found.low..=found.high).contains(&noisy(truth(128.0))));
        }
        assert!(held >= 90, "{text}: {held}");
    }
}

#[test]
fn noise_around_a_constant_stays_a_constant() {
    let points = [
        (4.0, 10.2),
        (8.0, 9.7),
        (16.0, 10.1),
        (32.0, 9.8),
        (64.0, 10.4),
    ];
    assert_eq!(Fit::of(&points).unwrap().text("p"), "10");
}

#[test]
fn a_cost_is_never_negative() {
    for values in [
        [9.0, 7.0, 3.0, 0.1],
        [5.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 0.0, 8.0],
    ] {
        let points: Vec<(f64, f64)> = SIZES.into_iter().zip(values).collect();
        for at in [1.0, 4096.0] {
            let found = Fit::of(&points).unwrap().at(at).unwrap();
            assert!(
                0.0 <= found.low && found.low <= found.value,
                "{values:?}: {found:?}"
            );
        }
    }
}

#[test]
fn repetitions_and_unknowns_add_no_point() {
    assert!(Fit::of(&[(1.0, 1.0), (1.0, 1.1), (2.0, 2.0), (4.0, f64::NAN)]).is_none());
}

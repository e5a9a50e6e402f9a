//! A cost as a function of one parameter, and its text.

/// `x^power · log2(x)^logs`. Terms order by how fast they grow.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Term {
    pub power: f64,
    pub logs: i32,
}

impl Term {
    pub const CONSTANT: Self = Self::new(0.0, 0);

    pub const fn new(power: f64, logs: i32) -> Self {
        Self { power, logs }
    }

    pub fn at(self, x: f64) -> f64 {
        x.powf(self.power) * x.log2().powi(self.logs)
    }

    /// What follows the coefficient: ` · p^(1/3)`, ` / p`, ` · log2(p)`.
    fn text(self, key: &str) -> String {
        let mut text = match self.power {
            0.0 => String::new(),
            1.0 => format!(" · {key}"),
            -1.0 => format!(" / {key}"),
            power if power < 0.0 => format!(" / {key}^{}", exponent_text(-power)),
            power => format!(" · {key}^{}", exponent_text(power)),
        };
        match self.logs {
            0 => {}
            1 => text += &format!(" · log2({key})"),
            logs => text += &format!(" · log2({key})^{logs}"),
        }
        text
    }
}

fn exponent_text(power: f64) -> String {
    let is_whole = |number: f64| (number - number.round()).abs() < 1e-9;
    if is_whole(power) {
        return format!("{power:.0}");
    }
    for denominator in [2.0, 3.0, 4.0] {
        if is_whole(power * denominator) {
            return format!("({:.0}/{denominator})", power * denominator);
        }
    }
    rounded(power)
}

/// To three significant digits.
fn rounded(number: f64) -> String {
    let scientific = format!("{number:.2e}");
    if number != 0.0 && !(1e-3..1e6).contains(&number.abs()) {
        return scientific;
    }
    scientific.parse().unwrap_or(number).to_string()
}

/// A sum of terms, each with its coefficient.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(pub Vec<(f64, Term)>);

impl Model {
    pub fn at(&self, x: f64) -> f64 {
        let terms = self.0.iter();
        terms.map(|(factor, term)| factor * term.at(x)).sum()
    }

    /// `4.1 + 0.35 · p^(1/3)`
    pub fn text(&self, key: &str) -> String {
        let mut text = String::new();
        for (factor, term) in &self.0 {
            text += match (text.is_empty(), *factor < 0.0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &rounded(factor.abs());
            text += &term.text(key);
        }
        text
    }
}

//! A parsed CubePL script.

use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use regex_lite::Regex;

use crate::model::Scope;
use crate::model::formula::Operator;

/// The variables and metrics that a report's scripts name. All scripts share them.
#[derive(Default)]
pub struct Names {
    pub variables: IndexSet<String>,
    pub metrics: IndexSet<String>,
}

/// A position in `Names::variables`.
pub type Variable = usize;

/// A position in `Names::metrics`.
pub type MetricName = usize;

pub struct Script {
    pub statements: Vec<Statement>,
    /// Those whose values it reads.
    pub metrics: IndexSet<MetricName>,
    /// Whether it asks for which call path it is evaluated.
    pub needs_call_path: bool,
}

pub enum Statement {
    Assign(Element, Term),
    Return(Term),
    /// The first branch whose condition holds is taken. That of `else` is 1.
    If(Vec<(Term, Vec<Statement>)>),
    While(Term, Vec<Statement>),
    /// Makes a metric zero everywhere.
    Void(MetricName),
}

/// Every variable is an array, and without an index its first element is meant.
pub struct Element {
    pub variable: Variable,
    pub index: Option<Box<Term>>,
}

pub enum Term {
    Number(f64),
    Text(Arc<str>),
    Element(Element),
    /// Without a scope, in the one that is being computed.
    Metric(MetricName, Option<Scope>),
    Call(Operator, Vec<Term>),
    Not(Box<Term>),
    /// Operators of one precedence, from left to right. A list keeps a long sum from nesting.
    Chain(Box<Term>, Vec<(Infix, Term)>),
    Matches(Box<Term>, Pattern),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Infix {
    Numeric(Operator),
    And,
    Or,
    Xor,
    SameText,
    SameTextInAnyCase,
}

pub struct Pattern {
    pub text: String,
    /// Compiled when first used, since most are for paradigms that the run does not have.
    pub compiled: OnceLock<Result<Regex, regex_lite::Error>>,
}

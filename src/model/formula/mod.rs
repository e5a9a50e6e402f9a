//! Formulas over metrics: those that files store, and those that users type.

mod expression;
mod operator;
mod parser;

pub use expression::{Expression, Operand};
pub use operator::Operator;
pub use parser::{Dialect, Reference, SyntaxError, parse};

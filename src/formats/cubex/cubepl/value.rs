//! What a term of a script stands for, and the arithmetic on that.

use std::sync::Arc;

use crate::model::formula::{Expression, Operand, Operator};

/// Of the formula that a script comes to. Evaluating it recurses.
const MOST_NODES: usize = 1000;
const MOST_DEPTH: usize = 48;

#[derive(Clone)]
pub enum Value {
    Number(f64),
    Text(Arc<str>),
    /// It depends on measured values, which are put in later.
    Formula(Box<Formula>),
}

#[derive(Clone)]
pub struct Formula {
    pub expression: Expression,
    pub nodes: usize,
    depth: usize,
}

impl Formula {
    fn leaf(expression: Expression) -> Self {
        Self {
            expression,
            nodes: 1,
            depth: 1,
        }
    }
}

impl Value {
    pub fn of_metric(operand: Operand) -> Self {
        Self::Formula(Box::new(Formula::leaf(Expression::Operand(operand))))
    }

    pub fn of_truth(holds: bool) -> Self {
        Self::Number(holds.into())
    }

    /// Text that is no number counts as 0.
    pub fn constant(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => Some(text.trim().parse().unwrap_or(0.0)),
            Self::Formula(_) => None,
        }
    }

    /// The steps that it takes to copy or compare it.
    pub fn size(&self) -> usize {
        match self {
            Self::Number(_) => 0,
            Self::Text(text) => text.len() / 32,
            Self::Formula(formula) => formula.nodes,
        }
    }

    pub fn into_formula(self) -> Formula {
        match self {
            Self::Formula(formula) => *formula,
            _ => Formula::leaf(Expression::Number(self.constant().unwrap_or(f64::NAN))),
        }
    }

    /// A mask of 0 or 1 leaves no trace in the result, so the call paths outside a mask read no values.
    pub fn combine(operator: Operator, left: Self, right: Self) -> Result<Self, String> {
        match (operator, left.constant(), right.constant()) {
            (Operator::Multiply | Operator::Divide, Some(0.0), _)
            | (Operator::Multiply, _, Some(0.0)) => Ok(Self::Number(0.0)),
            (_, Some(left), Some(right)) => {
                Ok(Self::Number(operator.apply([left, right].into_iter())))
            }
            (Operator::Multiply, Some(1.0), _) | (Operator::Add, Some(0.0), _) => Ok(right),
            (Operator::Multiply, _, Some(1.0))
            | (Operator::Add | Operator::Subtract, _, Some(0.0)) => Ok(left),
            // In CubePL even 0 / 0 is 0, as for the time per visit of a location without visits.
            (Operator::Divide, None, None) => {
                let quotient = Self::apply(operator, vec![left.clone(), right])?;
                Self::apply(Operator::If, vec![left, quotient, Self::Number(0.0)])
            }
            _ => Self::apply(operator, vec![left, right]),
        }
    }

    pub fn apply(operator: Operator, arguments: Vec<Self>) -> Result<Self, String> {
        let constants: Option<Vec<f64>> = arguments.iter().map(Self::constant).collect();
        if let Some(constants) = constants {
            return Ok(Self::Number(operator.apply(constants.into_iter())));
        }
        let is_sum = matches!(operator, Operator::Add | Operator::Subtract) && arguments.len() > 1;
        let mut expressions = Vec::new();
        let mut nodes = 1;
        let mut depth = 0;
        for argument in arguments.into_iter().map(Self::into_formula) {
            nodes += argument.nodes;
            match argument.expression {
                // (a + b) + c is one list, so that a long sum is not deep.
                Expression::Apply(inner, terms)
                    if is_sum && inner == operator && expressions.is_empty() && terms.len() > 1 =>
                {
                    expressions = terms;
                    depth = argument.depth;
                }
                expression => {
                    expressions.push(expression);
                    depth = depth.max(argument.depth + 1);
                }
            }
        }
        if nodes > MOST_NODES || depth > MOST_DEPTH {
            return Err(format!(
                "its formula is beyond the limit of {MOST_NODES} terms or {MOST_DEPTH} levels"
            ));
        }
        Ok(Self::Formula(Box::new(Formula {
            expression: Expression::Apply(operator, expressions),
            nodes,
            depth,
        })))
    }
}

//! Text to `Expression`, by precedence climbing, with the place of each error.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::expression::{Expression, Operand};
use super::operator::Operator;

/// Bounds the depth of every expression, so that evaluating one may recurse.
const MOST_OPERATORS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The usual mathematics: `^` binds to the right and before the sign, and non-zero is true.
    User,
    /// As hpcviewer reads a database's formulas: `^` binds to the left and after the sign, and zero is true.
    Stored,
}

/// How the text names a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<'a> {
    /// `time`, `"CPUTIME (sec)"`, `$time`
    Name(&'a str),
    /// `@time`
    TotalOf(&'a str),
    /// `$2`
    Number(usize),
    /// `@2`
    TotalOfNumber(usize),
    /// `#2`
    Order(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Bytes of the text; empty where something is missing.
    pub span: Range<usize>,
    pub message: String,
}

impl SyntaxError {
    /// The message, then the text with the place marked beneath it.
    pub fn marked(&self, text: &str) -> String {
        let width = |bytes: Range<usize>| text.get(bytes).map_or(0, UnicodeWidthStr::width);
        let indent = " ".repeat(width(0..self.span.start));
        let marker = "^".repeat(width(self.span.clone()).max(1));
        format!("{}\n  {text}\n  {indent}{marker}", self.message)
    }
}

type Parsed<T> = Result<T, SyntaxError>;

/// Gives the operand that a reference at some bytes of the text means, or says why there is none.
type Resolve<'a> = dyn FnMut(Reference<'_>, Range<usize>) -> Result<Operand, String> + 'a;

pub fn parse(text: &str, dialect: Dialect, resolve: &mut Resolve<'_>) -> Parsed<Expression> {
    let mut parser = Parser {
        text,
        position: 0,
        operators: 0,
        dialect,
        resolve,
    };
    let expression = parser.expression(0)?;
    match parser.peek() {
        None => Ok(expression),
        Some(')') => Err(parser.error_here("this parenthesis closes nothing")),
        Some(_) => Err(parser.error_here("expected an operator")),
    }
}

// How tightly operators bind.
const COMPARISON: u8 = 1;
const SUM: u8 = 2;
const PRODUCT: u8 = 3;
const POWER: u8 = 4;

/// Longer symbols come before their prefixes.
const INFIX: [(&str, Operator, u8); 12] = [
    ("==", Operator::Equal, COMPARISON),
    ("!=", Operator::NotEqual, COMPARISON),
    ("<=", Operator::LessOrEqual, COMPARISON),
    (">=", Operator::GreaterOrEqual, COMPARISON),
    ("<", Operator::Less, COMPARISON),
    (">", Operator::Greater, COMPARISON),
    ("+", Operator::Add, SUM),
    ("-", Operator::Subtract, SUM),
    ("−", Operator::Subtract, SUM),
    ("*", Operator::Multiply, PRODUCT),
    ("/", Operator::Divide, PRODUCT),
    ("^", Operator::Power, POWER),
];

struct Parser<'a> {
    text: &'a str,
    position: usize,
    operators: usize,
    dialect: Dialect,
    resolve: &'a mut Resolve<'a>,
}

impl<'a> Parser<'a> {
    /// Reads on until an operator binds less tightly than `min_precedence`.
    fn expression(&mut self, min_precedence: u8) -> Parsed<Expression> {
        let mut left = self.term()?;
        loop {
            self.skip_spaces();
            let found = INFIX
                .iter()
                .find(|(symbol, ..)| self.rest().starts_with(symbol));
            let Some(&(symbol, operator, precedence)) = found else {
                return Ok(left);
            };
            if precedence < min_precedence {
                return Ok(left);
            }
            self.count_operator()?;
            self.position += symbol.len();
            let binds_right = operator == Operator::Power && self.dialect == Dialect::User;
            let right = self.expression(if binds_right {
                precedence
            } else {
                precedence + 1
            })?;
            // In a stored formula zero is true.
            let operator = match (operator, self.dialect) {
                (Operator::Equal, Dialect::Stored) => Operator::NotEqual,
                _ => operator,
            };
            left = Expression::Apply(operator, vec![left, right]);
        }
    }

    fn term(&mut self) -> Parsed<Expression> {
        let next = self.peek();
        let start = self.position;
        match next {
            Some(sign @ ('-' | '−' | '+')) => {
                self.count_operator()?;
                self.position += sign.len_utf8();
                let value = match self.dialect {
                    Dialect::User => self.expression(POWER)?,
                    Dialect::Stored => self.term()?,
                };
                Ok(if sign == '+' {
                    value
                } else {
                    Expression::Apply(Operator::Subtract, vec![value])
                })
            }
            Some('(') => {
                self.count_operator()?;
                self.position += 1;
                let inner = self.expression(0)?;
                self.close(start)?;
                Ok(inner)
            }
            Some('0'..='9' | '.') => {
                let (number, length) = fast_float2::parse_partial(self.rest())
                    .map_err(|_| self.error_here("expected a number"))?;
                self.position += length;
                Ok(Expression::Number(number))
            }
            Some(sigil @ ('$' | '@' | '#')) => {
                self.position += 1;
                let quoted = self.rest().starts_with('"');
                let name = self.name()?;
                let number = if quoted { None } else { name.parse().ok() };
                let reference = match (sigil, number) {
                    ('$', Some(number)) => Reference::Number(number),
                    ('@', Some(number)) => Reference::TotalOfNumber(number),
                    (_, Some(number)) => Reference::Order(number),
                    ('@', None) => Reference::TotalOf(name),
                    (_, None) => Reference::Name(name),
                };
                self.operand(reference, start)
            }
            Some(first) if first == '"' || first == '_' || first.is_alphabetic() => {
                let name = self.name()?;
                if first != '"' && self.rest().trim_start().starts_with('(') {
                    self.call(name, start)
                } else {
                    self.operand(Reference::Name(name), start)
                }
            }
            _ => Err(self.error_here("expected a number, a metric or a parenthesis")),
        }
    }

    fn name(&mut self) -> Parsed<&'a str> {
        let rest = self.rest();
        if let Some(quoted) = rest.strip_prefix('"') {
            let length = quoted
                .find('"')
                .ok_or_else(|| self.error_here("this quote is never closed"))?;
            self.position += length + 2;
            return Ok(&quoted[..length]);
        }
        let is_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | ':');
        match rest.find(|letter| !is_part(letter)).unwrap_or(rest.len()) {
            0 => Err(self.error_here("expected a metric's name or number")),
            mut length => {
                // A run's letter before a name in quotes: B."CPUTIME (sec)"
                if rest[..length].ends_with('.')
                    && let Some(quoted) = rest[length..].strip_prefix('"')
                    && let Some(inner) = quoted.find('"')
                {
                    length += inner + 2;
                }
                self.position += length;
                Ok(&rest[..length])
            }
        }
    }

    fn operand(&mut self, reference: Reference<'_>, start: usize) -> Parsed<Expression> {
        let span = start..self.position;
        (self.resolve)(reference, span.clone())
            .map(Expression::Operand)
            .map_err(|message| SyntaxError { span, message })
    }

    fn call(&mut self, name: &str, start: usize) -> Parsed<Expression> {
        let known = Operator::FUNCTIONS
            .into_iter()
            .find(|(known, ..)| known.eq_ignore_ascii_case(name));
        let Some((_, operator, counts)) = known else {
            let message = format!(
                "there is no function {name}; put a metric's name in double quotes if it has spaces"
            );
            return Err(SyntaxError {
                span: start..self.position,
                message,
            });
        };
        self.count_operator()?;
        self.skip_spaces();
        let opening = self.position;
        self.position += 1;
        let mut arguments = Vec::new();
        if self.peek() != Some(')') {
            arguments.push(self.expression(0)?);
            while self.peek() == Some(',') {
                self.position += 1;
                arguments.push(self.expression(0)?);
            }
        }
        self.close(opening)?;
        if !counts.contains(&arguments.len()) {
            let wanted = match (*counts.start(), *counts.end()) {
                (1, 1) => "1 argument".to_owned(),
                (least, most) if least == most => format!("{least} arguments"),
                (least, usize::MAX) => format!("{least} or more arguments"),
                (least, most) => format!("{least} or {most} arguments"),
            };
            let message = format!("{name} takes {wanted}, not {}", arguments.len());
            return Err(SyntaxError {
                span: start..self.position,
                message,
            });
        }
        if operator == Operator::If && self.dialect == Dialect::Stored {
            arguments.swap(1, 2);
        }
        Ok(Expression::Apply(operator, arguments))
    }

    fn close(&mut self, opening: usize) -> Parsed<()> {
        match self.peek() {
            Some(')') => {
                self.position += 1;
                Ok(())
            }
            Some(_) => Err(self.error_here("expected an operator or a closing parenthesis")),
            None => Err(SyntaxError {
                span: opening..opening + 1,
                message: "this parenthesis is never closed".into(),
            }),
        }
    }

    fn count_operator(&mut self) -> Parsed<()> {
        self.operators += 1;
        if self.operators > MOST_OPERATORS {
            return Err(self.error_here(&format!(
                "a formula can have at most {MOST_OPERATORS} operators and parentheses"
            )));
        }
        Ok(())
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn skip_spaces(&mut self) {
        self.position = self.text.len() - self.rest().trim_start().len();
    }

    /// The next character after any white space, which is skipped.
    fn peek(&mut self) -> Option<char> {
        self.skip_spaces();
        self.rest().chars().next()
    }

    fn error_here(&self, message: &str) -> SyntaxError {
        let length = self.rest().chars().next().map_or(0, char::len_utf8);
        SyntaxError {
            span: self.position..self.position + length,
            message: message.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::MetricId;

    fn value(text: &str, dialect: Dialect) -> Parsed<f64> {
        let expression = parse(text, dialect, &mut |reference, _| match reference {
            Reference::Name("time" | "CPUTIME (sec)") | Reference::Number(0) => {
                Ok(Operand::Row(MetricId(0)))
            }
            Reference::TotalOfNumber(0) => Ok(Operand::Total(MetricId(0))),
            _ => Err("no such metric".into()),
        })?;
        Ok(expression.evaluate(&|operand| {
            if matches!(operand, Operand::Total(_)) {
                8.0
            } else {
                2.0
            }
        }))
    }

    #[test]
    fn users_get_the_usual_mathematics() {
        for (text, expected) in [
            ("1 + 2 * 3", 7.0),
            ("8 − 2 - 1", 5.0),
            ("2^3^2", 512.0),
            ("-2^2", -4.0),
            ("2^-1", 0.5),
            ("100*$0/@0", 25.0),
            ("\"CPUTIME (sec)\" * 1e3", 2000.0),
            ("IF(time > 1, 3, 1/0)", 3.0),
            (
                "stdev(1, 3) + avg(1, 2, 6) + choose(5, 2) + fact(3) + log(8, 2)",
                23.0,
            ),
        ] {
            assert_eq!(value(text, Dialect::User), Ok(expected), "{text}");
        }
    }

    #[test]
    fn stored_formulas_keep_hpcviewers_rules() {
        for (text, expected) in [
            ("2^3^2", 64.0),
            ("-2^2", 4.0),
            ("if(0,1,2)", 1.0),
            ("if($0 == 2, 1, 2)", 1.0),
        ] {
            assert_eq!(value(text, Dialect::Stored), Ok(expected), "{text}");
        }
    }

    #[test]
    fn what_is_undefined_stays_unknown() {
        for text in [
            "1/0",
            "0/0",
            "max(1, 1/0)",
            "1/(1/0)",
            "(0/0) < 1",
            "(0/0)^0",
            "sqrt(-1)",
        ] {
            assert!(value(text, Dialect::User).unwrap().is_nan(), "{text}");
        }
    }

    #[test]
    fn errors_point_at_their_place() {
        for (text, span) in [
            ("time + flops", 7..12),
            ("(1 + 2", 0..1),
            ("1 +", 3..3),
            ("1 é", 2..4),
            ("abs(1, 2)", 0..9),
        ] {
            assert_eq!(value(text, Dialect::User).unwrap_err().span, span, "{text}");
        }
        assert!(
            value(&"(".repeat(100_000), Dialect::User)
                .unwrap_err()
                .message
                .contains("at most")
        );
    }
}

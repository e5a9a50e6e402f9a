//! The text of a CubePL script becomes its statements.

use std::sync::OnceLock;

use indexmap::IndexSet;

use super::predefined::Predefined;
use super::syntax::{Element, Infix, MetricName, Names, Pattern, Script, Statement, Term};
use crate::model::Scope;
use crate::model::formula::Operator;

/// Of blocks and parentheses. It bounds the recursion of the parser and of the interpreter.
const MOST_NESTING: usize = 32;

/// From the loosest to the tightest. A spelling comes before those that it starts with.
const LEVELS: [&[(&str, Infix)]; 5] = [
    &[("and", Infix::And), ("or", Infix::Or), ("xor", Infix::Xor)],
    &[
        ("==", Infix::Numeric(Operator::Equal)),
        ("!=", Infix::Numeric(Operator::NotEqual)),
        ("<=", Infix::Numeric(Operator::LessOrEqual)),
        (">=", Infix::Numeric(Operator::GreaterOrEqual)),
        ("<", Infix::Numeric(Operator::Less)),
        (">", Infix::Numeric(Operator::Greater)),
        ("eq", Infix::SameText),
        ("seq", Infix::SameTextInAnyCase),
    ],
    &[
        ("+", Infix::Numeric(Operator::Add)),
        ("-", Infix::Numeric(Operator::Subtract)),
    ],
    &[
        ("*", Infix::Numeric(Operator::Multiply)),
        ("/", Infix::Numeric(Operator::Divide)),
    ],
    &[("^", Infix::Numeric(Operator::Power))],
];
const COMPARISON_LEVEL: usize = 1;
const POWER_LEVEL: usize = 4;

/// Each with the number of its arguments.
const FUNCTIONS: [(&str, Operator, usize); 9] = [
    ("min", Operator::Min, 2),
    ("max", Operator::Max, 2),
    ("abs", Operator::Abs, 1),
    ("sgn", Operator::Sign, 1),
    ("sqrt", Operator::Sqrt, 1),
    ("exp", Operator::Exp, 1),
    ("log", Operator::Ln, 1),
    ("floor", Operator::Floor, 1),
    ("ceil", Operator::Ceil, 1),
];

/// What is wrong, without the place.
type Parsed<T> = Result<T, String>;

/// A script is a block, or an expression whose value it returns.
pub fn parse(text: &str, names: &mut Names) -> Parsed<Script> {
    let mut parser = Parser {
        rest: text,
        nesting: 0,
        names,
        metrics: IndexSet::new(),
        needs_call_path: false,
    };
    match parser.script() {
        Ok(statements) => Ok(Script {
            statements,
            metrics: parser.metrics,
            needs_call_path: parser.needs_call_path,
        }),
        Err(cause) => {
            let before = &text[..text.len() - parser.rest.len()];
            let line = before.matches('\n').count() + 1;
            Err(format!("{cause} in line {line}"))
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    nesting: usize,
    names: &'a mut Names,
    metrics: IndexSet<MetricName>,
    needs_call_path: bool,
}

impl<'a> Parser<'a> {
    fn script(&mut self) -> Parsed<Vec<Statement>> {
        self.skip_space();
        let statements = if self.rest.starts_with('{') {
            self.block()?
        } else {
            vec![Statement::Return(self.expression()?)]
        };
        self.take(";");
        if !self.rest.is_empty() {
            return Err(self.unexpected("the end"));
        }
        Ok(statements)
    }

    fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.expect("{")?;
        self.nested(|parser| {
            let mut statements = Vec::new();
            while !parser.take("}") {
                statements.extend(parser.statement()?);
                parser.take(";");
            }
            Ok(statements)
        })
    }

    /// `None` for one that has no effect here.
    fn statement(&mut self) -> Parsed<Option<Statement>> {
        if self.take("return") {
            return Ok(Some(Statement::Return(self.expression()?)));
        }
        if self.take("global") {
            self.expect("(")?;
            self.word();
            self.expect(")")?;
            return Ok(None);
        }
        if self.take("while") {
            let condition = self.in_parentheses()?;
            return Ok(Some(Statement::While(condition, self.block()?)));
        }
        if self.take("if") {
            let mut branches = vec![(self.in_parentheses()?, self.block()?)];
            while self.take("elseif") {
                branches.push((self.in_parentheses()?, self.block()?));
            }
            if self.take("else") {
                branches.push((Term::Number(1.0), self.block()?));
            }
            return Ok(Some(Statement::If(branches)));
        }
        if self.take("cube::metric::set::") {
            return self.property();
        }
        if !self.take("${") {
            return Err(self.unexpected("a statement"));
        }
        let element = self.element()?;
        self.expect("=")?;
        Ok(Some(Statement::Assign(element, self.expression()?)))
    }

    fn property(&mut self) -> Parsed<Option<Statement>> {
        let name = self.word();
        self.expect("(")?;
        self.expect("\"")?;
        let key = self.until('"')?;
        self.expect(",")?;
        self.expect("\"")?;
        let value = self.until('"')?;
        self.expect(")")?;
        if key != "value" || value != "VOID" {
            return Ok(None);
        }
        let (metric, _) = self.names.metrics.insert_full(name.to_owned());
        Ok(Some(Statement::Void(metric)))
    }

    fn expression(&mut self) -> Parsed<Term> {
        self.nested(|parser| parser.chain(0))
    }

    fn in_parentheses(&mut self) -> Parsed<Term> {
        self.expect("(")?;
        let term = self.expression()?;
        self.expect(")")?;
        Ok(term)
    }

    fn chain(&mut self, level: usize) -> Parsed<Term> {
        let Some(operators) = LEVELS.get(level) else {
            return self.atom();
        };
        let first = self.chain(level + 1)?;
        if level == COMPARISON_LEVEL && self.take("=~") {
            return Ok(Term::Matches(Box::new(first), self.pattern()?));
        }
        let mut others = Vec::new();
        while let Some(&(_, infix)) = operators.iter().find(|(spelling, _)| self.take(spelling)) {
            others.push((infix, self.chain(level + 1)?));
        }
        if others.is_empty() {
            return Ok(first);
        }
        Ok(Term::Chain(Box::new(first), others))
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        self.expect("/")?;
        Ok(Pattern {
            text: self.until('/')?.to_owned(),
            compiled: OnceLock::new(),
        })
    }

    fn atom(&mut self) -> Parsed<Term> {
        if self.take("${") {
            return Ok(Term::Element(self.element()?));
        }
        if self.take("\"") {
            return Ok(Term::Text(self.until('"')?.into()));
        }
        if self.take("metric::") {
            return self.metric();
        }
        if self.take("not") {
            return Ok(Term::Not(Box::new(self.in_parentheses()?)));
        }
        if self.take("-") {
            let operand = self.nested(|parser| parser.chain(POWER_LEVEL))?;
            return Ok(Term::Call(Operator::Subtract, vec![operand]));
        }
        if self.rest.starts_with('(') {
            return self.in_parentheses();
        }
        if let Some(&(_, operator, count)) = FUNCTIONS.iter().find(|(name, ..)| self.take(name)) {
            self.expect("(")?;
            let mut arguments = vec![self.expression()?];
            while arguments.len() < count {
                self.expect(",")?;
                arguments.push(self.expression()?);
            }
            self.expect(")")?;
            return Ok(Term::Call(operator, arguments));
        }
        match fast_float2::parse_partial::<f64, _>(self.rest) {
            Ok((number, length)) if number.is_finite() => {
                self.rest = &self.rest[length..];
                Ok(Term::Number(number))
            }
            _ => Err(self.unexpected("a value")),
        }
    }

    /// After `${`.
    fn element(&mut self) -> Parsed<Element> {
        let name = self.until('}')?.trim();
        match Predefined::named(name) {
            Some(predefined) => self.needs_call_path |= predefined.is_of_current_call_path(),
            None if Predefined::is_reserved(name) => {
                return Err(format!("${{{name}}} is not supported"));
            }
            None => {}
        }
        let (variable, _) = self.names.variables.insert_full(name.to_owned());
        let mut index = None;
        if self.take("[") {
            index = Some(Box::new(self.expression()?));
            self.expect("]")?;
        }
        Ok(Element { variable, index })
    }

    /// After `metric::`.
    fn metric(&mut self) -> Parsed<Term> {
        self.take("context::");
        let name = self.until('(')?.trim();
        if ["fixed::", "call::", "get::", "set::"]
            .iter()
            .any(|form| name.starts_with(form))
        {
            return Err(format!("metric::{name} is not supported"));
        }
        let scope = if self.take("e") {
            Some(Scope::Exclusive)
        } else if self.take("i") {
            Some(Scope::Inclusive)
        } else {
            self.take("*");
            None
        };
        // A second flag is for the system tree, where values are always summed.
        if self.take(",") && !self.take("i") {
            self.expect("*")?;
        }
        self.expect(")")?;
        let (metric, _) = self.names.metrics.insert_full(name.to_owned());
        self.metrics.insert(metric);
        Ok(Term::Metric(metric, scope))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MOST_NESTING {
            return Err(format!(
                "nesting is deeper than the limit of {MOST_NESTING}"
            ));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with("//") {
            let (_, after) = self.rest.split_once('\n').unwrap_or_default();
            self.rest = after.trim_start();
        }
    }

    /// Moves past the token if it comes next. A keyword is no token where it only starts a longer word.
    fn take(&mut self, token: &str) -> bool {
        self.skip_space();
        let Some(after) = self.rest.strip_prefix(token) else {
            return false;
        };
        if token.ends_with(is_in_word) && after.starts_with(is_in_word) {
            return false;
        }
        self.rest = after;
        true
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.take(token) {
            Ok(())
        } else {
            Err(self.unexpected(token))
        }
    }

    fn word(&mut self) -> &'a str {
        self.skip_space();
        let after = self
            .rest
            .trim_start_matches(|letter| is_in_word(letter) || matches!(letter, ':' | '#'));
        let word = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        word
    }

    /// The text up to `end`, which is passed too.
    fn until(&mut self, end: char) -> Parsed<&'a str> {
        let (text, after) = self
            .rest
            .split_once(end)
            .ok_or_else(|| format!("{end} is missing"))?;
        self.rest = after;
        Ok(text)
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.rest.split_whitespace().next() {
            Some(next) => format!("{wanted} is expected in place of {next:.20}"),
            None => format!("{wanted} is missing"),
        }
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

//! Random recursive runs as lists of call stacks, on which every view's numbers are easy to define.

use fastrand::Rng;

use crate::analysis::filter::{Filter, Hide};
use crate::model::{Kind, Scope};

pub const RANKS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    /// As the row is named.
    pub name: String,
    pub call_line: u32,
}

/// A context's own cost on each rank.
#[derive(Clone, Debug)]
pub struct Stack {
    pub nodes: Vec<Node>,
    pub costs: [f64; RANKS],
}

/// The run as `fixture::experiment` reads it, and as stacks. Costs are whole, so every sum is exact.
pub fn random_run(random: &mut Rng) -> (String, Vec<Stack>) {
    let mut drawing = String::new();
    let mut stacks = Vec::new();
    let mut pending = vec![(
        "entry:start".to_owned(),
        vec![Node {
            kind: Kind::Entry,
            name: "start".into(),
            call_line: 0,
        }],
    )];
    while let Some((word, nodes)) = pending.pop() {
        let kind = nodes[nodes.len() - 1].kind;
        let has_cost = kind == Kind::Line || random.u8(..3) == 0;
        let costs = [(); RANKS].map(|()| {
            if has_cost && random.bool() {
                random.u8(1..50).into()
            } else {
                0.0
            }
        });
        drawing += &format!(
            "{}{word} {}\n",
            " ".repeat(nodes.len()),
            costs.map(|cost| cost.to_string()).join(" ")
        );
        let child_count = if kind == Kind::Line || nodes.len() > 6 {
            0
        } else {
            random.usize(usize::from(nodes.len() < 4)..4)
        };
        let mut children: Vec<(String, Node)> = (0..child_count)
            .map(|_| random_node(random, kind))
            .collect();
        children.sort_by(|a, b| a.0.cmp(&b.0));
        children.dedup();
        pending.extend(
            children
                .into_iter()
                .map(|(word, node)| (word, [&nodes[..], &[node]].concat())),
        );
        stacks.push(Stack { nodes, costs });
    }
    (drawing, stacks)
}

fn random_node(random: &mut Rng, parent: Kind) -> (String, Node) {
    let line = random.u32(1..3);
    let letter = random.char('a'..='c');
    let (word, kind, name, call_line) = match if parent == Kind::Entry {
        0
    } else {
        random.u8(..9)
    } {
        0..4 => (
            format!("{letter}@{line}"),
            Kind::Function,
            letter.to_string(),
            line,
        ),
        4 => (
            format!("inlined:i{letter}@{line}"),
            Kind::Inlined,
            format!("i{letter}"),
            line,
        ),
        5 => (format!("macro:m@{line}"), Kind::Macro, "m".to_owned(), line),
        6 => (
            format!("loop:{line}"),
            Kind::Loop,
            format!("loop at app.c: {line}"),
            0,
        ),
        _ => (
            format!("line:{line}"),
            Kind::Line,
            format!("app.c: {line}"),
            0,
        ),
    };
    (
        word,
        Node {
            kind,
            name,
            call_line,
        },
    )
}

pub fn random_filters(random: &mut Rng) -> Vec<Filter> {
    let mut names = vec!["a", "b", "ia", "m", "loop at app.c: 1", "app.c: 2"];
    random.shuffle(&mut names);
    names.truncate(random.usize(..4));
    let hides = [Hide::Row, Hide::Callees, Hide::RowAndCallees];
    names
        .into_iter()
        .map(|name| Filter {
            pattern: name.into(),
            hide: hides[random.usize(..3)],
            literal: true,
        })
        .collect()
}

pub fn filtered(stack: &Stack, filters: &[Filter]) -> Stack {
    let mut nodes = Vec::new();
    let mut hidden_call = None;
    for node in &stack.nodes {
        match filters
            .iter()
            .find(|filter| filter.pattern == node.name)
            .map(|filter| filter.hide)
        {
            Some(Hide::RowAndCallees) => break,
            Some(Hide::Row) if node.kind.is_frame() => {
                hidden_call = hidden_call.or(Some(node.call_line))
            }
            Some(Hide::Row) => {}
            hide => {
                let call_line = match hidden_call.take() {
                    Some(line) if node.kind.is_frame() => line,
                    _ => node.call_line,
                };
                nodes.push(Node {
                    call_line,
                    ..node.clone()
                });
                if hide == Some(Hide::Callees) {
                    break;
                }
            }
        }
    }
    Stack {
        nodes,
        costs: stack.costs,
    }
}

/// The cost on each rank of a row, which is told by a test for the beginnings of stacks that end in it.
pub fn series(stacks: &[Stack], scope: Scope, ends_in_row: impl Fn(&[Node]) -> bool) -> Vec<f64> {
    let counts = |nodes: &[Node]| {
        (1..=nodes.len()).any(|end| {
            let (head, rest) = nodes.split_at(end);
            let is_own = match head[end - 1].kind {
                Kind::Loop | Kind::Line => rest.iter().all(|node| node.kind == Kind::Line),
                _ => !rest.iter().any(|node| node.kind.is_frame()),
            };
            (scope == Scope::Inclusive || is_own) && ends_in_row(head)
        })
    };
    (0..RANKS)
        .map(|rank| {
            stacks
                .iter()
                .filter(|stack| counts(&stack.nodes))
                .map(|stack| stack.costs[rank])
                .sum()
        })
        .collect()
}

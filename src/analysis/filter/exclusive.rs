//! Each remaining context's exclusive value as a signed sum of original values.
//!
//! It starts from the stored exclusive values and adds only what has moved. Deriving it afresh from
//! inclusive values would change rows that no filter touches, since files round and omit.

use super::pattern::Hide;
use super::reshape::ContextMap;
use crate::cache::size::vec_bytes;
use crate::model::{ContextId, Kind, Scope, Tree};

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub context: ContextId,
    pub scope: Scope,
    pub subtracted: bool,
}

impl Term {
    fn inclusive(context: ContextId) -> Self {
        Self {
            context,
            scope: Scope::Inclusive,
            subtracted: false,
        }
    }

    fn exclusive(context: ContextId) -> Self {
        Self {
            context,
            scope: Scope::Exclusive,
            subtracted: false,
        }
    }

    fn negated(self) -> Self {
        Self {
            subtracted: !self.subtracted,
            ..self
        }
    }
}

/// The terms of every context of the filtered tree, end to end.
pub struct Terms {
    terms: Vec<Term>,
    starts: Vec<usize>,
}

impl Terms {
    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.terms) + vec_bytes(&self.starts)
    }

    pub fn of(&self, shown: ContextId) -> &[Term] {
        &self.terms[self.starts[shown.index()]..self.starts[shown.index() + 1]]
    }
}

pub fn terms(original: &Tree, shown: &Tree, map: &ContextMap, hidden: &[Option<Hide>]) -> Terms {
    let mut gains = gains(original, shown, map, hidden);
    gains.sort_by_key(|(receiver, _)| *receiver);
    let mut gains = gains.into_iter().peekable();
    let mut all = Terms {
        terms: Vec::new(),
        starts: vec![0],
    };
    for context in shown.ids() {
        let sources = map.sources(context);
        let gained = std::iter::from_fn(|| gains.next_if(|(receiver, _)| *receiver == context))
            .map(|(_, term)| term);
        if hidden[sources[0].index()] == Some(Hide::Callees) {
            gained.for_each(drop);
            all.terms
                .extend(sources.iter().copied().map(Term::inclusive));
        } else {
            all.terms
                .extend(sources.iter().copied().map(Term::exclusive).chain(gained));
        }
        all.starts.push(all.terms.len());
    }
    all
}

/// A hidden context, alone or with its subtree.
#[derive(Clone, Copy)]
struct Removal {
    context: ContextId,
    whole_subtree: bool,
}

/// What each remaining context gains from the removed ones.
fn gains(
    original: &Tree,
    shown: &Tree,
    map: &ContextMap,
    hidden: &[Option<Hide>],
) -> Vec<(ContextId, Term)> {
    let mut gains = Vec::new();
    let mut context = ContextId(1);
    while context.index() < original.count() {
        let below_collapsed = original
            .parent(context)
            .is_some_and(|above| hidden[above.index()] == Some(Hide::Callees));
        let whole_subtree = below_collapsed || hidden[context.index()] == Some(Hide::RowAndCallees);
        if whole_subtree || hidden[context.index()] == Some(Hide::Row) {
            let removal = Removal {
                context,
                whole_subtree,
            };
            let landing = map.shown(context);
            let calls = cost_of_calls(original, removal);
            let direct = direct_cost(original, removal);
            let mut is_direct = true;
            for receiver in std::iter::once(landing).chain(shown.ancestors(landing)) {
                let kind = shown.kind(receiver);
                let gained = match kind {
                    Kind::Loop | Kind::Line | Kind::Address if !is_direct => continue,
                    Kind::Loop | Kind::Line | Kind::Address => &direct,
                    _ => &calls,
                };
                gains.extend(gained.iter().map(|&term| (receiver, term)));
                // What lands on a line is direct cost of the loop around it too.
                is_direct &= matches!(kind, Kind::Line | Kind::Address);
                if kind.is_frame() {
                    break;
                }
            }
        }
        context = ContextId::new(if whole_subtree {
            original.subtree(context).end
        } else {
            context.index() + 1
        });
    }
    gains
}

/// What the enclosing frame did not already count as its own.
fn cost_of_calls(tree: &Tree, removal: Removal) -> Vec<Term> {
    if !removal.whole_subtree {
        return if tree.kind(removal.context).is_frame() {
            vec![Term::exclusive(removal.context)]
        } else {
            Vec::new()
        };
    }
    let mut outermost_frames = Vec::new();
    let mut remaining = tree.subtree(removal.context);
    while let Some(index) = remaining.next() {
        let context = ContextId::new(index);
        if tree.kind(context).is_frame() {
            outermost_frames.push(Term::inclusive(context));
            remaining.start = tree.subtree(context).end;
        }
    }
    outermost_frames
}

/// What an enclosing loop, which counts only its direct lines, did not already count.
fn direct_cost(
    tree: &Tree,
    Removal {
        context,
        whole_subtree,
    }: Removal,
) -> Vec<Term> {
    let is_line = |context| matches!(tree.kind(context), Kind::Line | Kind::Address);
    match (whole_subtree, is_line(context)) {
        (true, true) => tree.children(context).map(Term::inclusive).collect(),
        (true, false) => vec![Term::inclusive(context)],
        (false, true) => Vec::new(),
        (false, false) if tree.kind(context) == Kind::Loop => vec![Term::exclusive(context)],
        (false, false)
            if tree
                .children(context)
                .all(|child| is_line(child) || tree.kind(child).is_frame()) =>
        {
            vec![Term::exclusive(context)]
        }
        (false, false) => {
            let deeper = tree
                .children(context)
                .map(|child| Term::inclusive(child).negated());
            let lines = tree
                .children(context)
                .filter(|&child| is_line(child))
                .map(Term::exclusive);
            std::iter::once(Term::inclusive(context))
                .chain(deeper)
                .chain(lines)
                .collect()
        }
    }
}

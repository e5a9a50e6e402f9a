//! Rows that one run alone has, but whose contents the other has too: a wrapper frame, a new loop around
//! old calls, a function that was inlined or renamed.
//!
//! ```text
//! first run      second run      merged
//! main           main            main
//!   MAIN__         solve           MAIN__    the wrapper, only in the first run
//!     solve                          solve   its guest from the second run, paired
//! ```

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::What;
use super::similar::{Below, KeyedTree, Likeness, Unpaired, take_similar};
use crate::model::{ContextId, Kind};
use crate::order::OrderBy;

/// The most frames in a row that are looked through.
const MOST_FRAMES: u32 = 6;

pub struct Wrapping {
    /// The run that has the wrapper.
    pub side: usize,
    pub wrapper: ContextId,
    /// Its siblings in the other run that belong below it.
    pub guests: Vec<ContextId>,
}

/// `is_top` says that no function above these siblings is paired yet.
pub fn find(subjects: &[KeyedTree<'_>; 2], mut unpaired: Unpaired, is_top: bool) -> Vec<Wrapping> {
    let mut offers: Vec<(usize, Wrapping)> = (0..2)
        .flat_map(|side| offers(subjects, &unpaired, side))
        .collect();
    offers.order_by_key(|offer| Reverse(offer.0));
    let mut taken: [FxHashSet<ContextId>; 2] = Default::default();
    let mut wrappings = Vec::new();
    for (_, mut offer) in offers {
        offer
            .guests
            .retain(|guest| !taken[1 - offer.side].contains(guest));
        if !offer.guests.is_empty() && taken[offer.side].insert(offer.wrapper) {
            taken[1 - offer.side].extend(&offer.guests);
            wrappings.push(offer);
        }
    }
    for (side, contexts) in unpaired.iter_mut().enumerate() {
        let subject = &subjects[side];
        let may_be_renamed = |context| {
            subject.is_call(context) && (is_top || !subject.calls_common_function(context))
        };
        contexts.retain(|&context| !taken[side].contains(&context) && may_be_renamed(context));
    }
    wrappings.extend(renamed(subjects, unpaired, is_top));
    wrappings
}

/// Two different frames with the same callees stay two rows, one around the other, and their callees pair.
fn renamed(
    subjects: &[KeyedTree<'_>; 2],
    mut unpaired: Unpaired,
    is_top: bool,
) -> impl Iterator<Item = Wrapping> {
    let are_entries = |pair: [ContextId; 2]| {
        (0..2).all(|side| subjects[side].tree.kind(pair[side]) == Kind::Entry)
    };
    let mut pairs = Vec::new();
    if is_top {
        // Each profiler puts a frame of its own above `main`, and may see quite different functions below it.
        pairs = take_similar(
            &mut unpaired,
            |side, context| subjects[side].own_callees(context),
            |pair, _| !are_entries(pair),
        );
    }
    let accept = |pair, Likeness { shared, fraction }| {
        !are_entries(pair)
            && if is_top {
                fraction >= 0.25
            } else {
                shared >= 4 && fraction >= 0.6
            }
    };
    pairs.extend(take_similar(
        &mut unpaired,
        |side, context| subjects[side].callees(context),
        accept,
    ));
    pairs.into_iter().map(|[wrapper, guest]| Wrapping {
        side: 0,
        wrapper,
        guests: vec![guest],
    })
}

/// For each possible wrapper of one run: the guests that it would take, and about how many rows that pairs.
fn offers(
    subjects: &[KeyedTree<'_>; 2],
    unpaired: &Unpaired,
    side: usize,
) -> Vec<(usize, Wrapping)> {
    /// More siblings of one name than this are not offered to any one wrapper.
    const MOST_NAMESAKES: usize = 256;
    let own = &subjects[side];
    let other = &subjects[1 - side];
    // A guest is recognised by itself, and a loop also by the calls in it.
    let mut sought: FxHashMap<What, Vec<(ContextId, ContextId)>> = FxHashMap::default();
    for &guest in &unpaired[1 - side] {
        let inside = if other.is_call(guest) {
            Vec::new()
        } else {
            other.below(guest)
        };
        let calls = inside
            .iter()
            .filter(|below| below.frames_between == 0 && other.is_call(below.context));
        for sign in std::iter::once(guest).chain(calls.map(|below| below.context)) {
            sought
                .entry(other.keys.get(sign).what)
                .or_default()
                .push((guest, sign));
        }
    }
    let offer = |&wrapper: &ContextId| {
        let mut guests = FxHashSet::default();
        let mut is_proven = false;
        let mut tried = FxHashSet::default();
        for below in own
            .below(wrapper)
            .into_iter()
            .filter(|below| below.frames_between < MOST_FRAMES)
        {
            let key = own.keys.get(below.context);
            let Some(namesakes) = sought.get(&key.what) else {
                continue;
            };
            if !tried.insert(key) {
                continue;
            }
            for &(guest, sign) in namesakes.iter().take(MOST_NAMESAKES) {
                let is_same_place = key.line > 0 && key == other.keys.get(sign);
                if is_same_place || other.is_call(sign) {
                    guests.insert(guest);
                    is_proven =
                        is_proven || is_same_place || proves(own, other, wrapper, below, sign);
                }
            }
        }
        if !is_proven {
            return None;
        }
        let mut guests: Vec<ContextId> = guests.into_iter().collect();
        guests.sort_unstable();
        let rows: usize = guests
            .iter()
            .map(|&guest| other.tree.subtree(guest).len())
            .sum();
        Some((
            rows.min(own.tree.subtree(wrapper).len()),
            Wrapping {
                side,
                wrapper,
                guests,
            },
        ))
    };
    unpaired[side].iter().filter_map(offer).collect()
}

/// Whether two calls of one function are one call, and not a helper that happens to be called at both places.
fn proves(
    own: &KeyedTree<'_>,
    other: &KeyedTree<'_>,
    wrapper: ContextId,
    below: Below,
    call: ContextId,
) -> bool {
    let is_new_way = !own.calls_common_function(wrapper) && !below.passes_common_function;
    if is_new_way && other.keys.is_orphan(call) {
        return true;
    }
    let likeness = own.callees(below.context).likeness(&other.callees(call));
    let is_same_subtree = is_new_way
        && own.shape(below.context) == other.shape(call)
        && other.tree.subtree(call).len() > 2;
    is_same_subtree
        || likeness.shared >= 3
            && likeness.fraction >= 0.5
            && (is_new_way || other.keys.is_orphan(call))
}

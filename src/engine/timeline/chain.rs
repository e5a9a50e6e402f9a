//! The details of the chain that leads from a wait back to the work that began it.

use crate::analysis::causes::{Chain, Stall};
use crate::analysis::timeline::TraceSummary;
use crate::analysis::timeline::subject::{Subject, Visit};
use crate::figure::number::Style;
use crate::figure::timeline::Clock;
use crate::model::{ContextId, TraceRowId, base_name};
use crate::protocol::timeline::Details;

pub fn describe_chain(summary: &TraceSummary, chain: &Chain) -> Details {
    let clock = Clock::of(&*summary.trace);
    let mut details = Details::default();
    let mut fact = |label: &str, text: String| details.facts.push((label.to_owned(), text));
    let mut steps: Vec<(Subject, String)> = chain
        .links
        .iter()
        .map(|(row, stall)| link(summary, *row, stall))
        .collect();
    match &chain.origin {
        None => details.title = "The chain of waits is too long to follow".into(),
        Some(origin) => {
            let name = if origin.context == ContextId::ROOT {
                "code outside all calls".into()
            } else {
                summary.frame_name(origin.context)
            };
            let rank = summary.row_label(origin.row);
            fact("Rank", rank.clone());
            fact("Longer by", clock.duration(origin.excess));
            let site = summary.tree.site(origin.context);
            let file = base_name(summary.tree.symbols().file(site.file));
            if !file.is_empty() && site.line > 0 {
                fact("Source", format!("{file}:{}", site.line));
            }
            let visit = Visit {
                row: origin.row,
                frame: origin.context,
                span: origin.span.clone(),
                leaf: origin.context,
            };
            steps.push((
                Subject::Visit(visit),
                format!("Rank {rank} works in {name}"),
            ));
            details.title = format!("It began with {name}");
            details.row = Some((origin.row, rank));
            details.context = Some(origin.context);
        }
    }
    fact("Through", Style::Typeset.counted(chain.links.len(), "wait"));
    // What began it comes first, as the thing that the details are of.
    (details.subjects, details.steps) = steps.into_iter().rev().unzip();
    details
}

fn link(summary: &TraceSummary, row: TraceRowId, stall: &Stall) -> (Subject, String) {
    let rank = summary.row_label(row);
    let cause = summary.row_label(stall.cause);
    let length = Clock::of(&*summary.trace).duration(stall.end - stall.start);
    let text = if stall.is_idle() {
        format!("Rank {rank} is idle for {length}, until {cause} goes on")
    } else {
        format!(
            "Rank {rank} waits {length} for {cause} in {}",
            summary.frame_name(stall.context)
        )
    };
    let subject = Subject::Link {
        row,
        cause: stall.cause,
        span: stall.start..stall.end,
    };
    (subject, text)
}

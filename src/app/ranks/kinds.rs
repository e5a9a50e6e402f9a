//! The kinds of rank beneath their plot: who they are, and what sets them apart.

use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Color32, Galley, Rect, Role, ScrollArea, Sense, TextFormat, Ui, WidgetInfo, vec2,
};

use crate::app::frame::run_letter;
use crate::app::session::Session;
use crate::app::theme::{self, GAP, Palette, RADIUS, TIGHT, colour_of};
use crate::app::widgets::{boxed, capitalised, focus_ring, subdued};
use crate::engine::jobs::Asked;
use crate::figure::color;
use crate::figure::kinds::distribution::Side;
use crate::figure::number::Style::Typeset;
use crate::protocol::plot::{Plotted, RankFacts, RankGroup};
use crate::protocol::rank_kinds::{KindsOf, RunKinds};

const DOT: f32 = 14.0;

/// Gives the kind that was clicked, and the height that the list would like.
pub fn show(
    ui: &mut Ui,
    session: &Session,
    of: &Plotted,
    facts: &RankFacts,
) -> (Option<RankGroup>, f32) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut clicked = None;
    let area = ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    let list = area.show(ui, |ui| {
        for side in facts.shown(of.only_run).map(|spread| &spread.side) {
            let request = KindsOf {
                study: of.study.clone(),
                run: side.run,
                metric: of.metric.clone(),
                lists_members: false,
            };
            let asked = session.jobs.ask((of.only_run, side.run), request);
            if let Asked::Failed(error) = &asked {
                subdued(ui, error.cause());
            }
            let Some(kinds) = asked.latest() else {
                continue;
            };
            let kind = show_run(ui, &kinds, side, facts.is_comparison);
            // A list that only stands in may number other kinds.
            if let (Some(kind), Asked::Ready(_)) = (kind, asked) {
                clicked = Some(RankGroup::Kind {
                    run: side.run,
                    kind,
                });
            }
        }
    });
    (clicked, (list.content_size.y + TIGHT).ceil())
}

fn show_run(ui: &mut Ui, run: &RunKinds, side: &Side, is_comparison: bool) -> Option<usize> {
    let palette = Palette::of(ui);
    let mut headline = run.headline(Typeset);
    if is_comparison {
        headline = format!("{}: {headline}", run_letter(side.run));
    }
    ui.add_space(TIGHT);
    subdued(ui, &headline);
    let is_choice = run.kinds.len() > 1;
    let mut clicked = None;
    for (position, kind) in run.kinds.iter().enumerate() {
        let name = format!(
            "Kind {}, {}",
            position + 1,
            Typeset.counted(kind.count, "rank")
        );
        let sentence = run.sentence(kind, Typeset);
        let texts = lay_out(ui, &name, &kind.ranks, &sentence);
        let size = vec2(
            ui.available_width(),
            texts[0].size().y + texts[1].size().y + GAP,
        );
        let sense = if is_choice {
            Sense::click()
        } else {
            Sense::hover()
        };
        let (rect, response) = ui.allocate_exact_size(size, sense);
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Link,
                is_choice,
                format!("{name}: {}. {sentence}", kind.ranks),
            )
        });
        if is_choice && response.hovered() {
            ui.painter().rect_filled(rect, RADIUS, palette.hover);
        }
        let colour = if is_comparison {
            side.color()
        } else {
            color::series(position)
        };
        paint(ui, rect, texts, colour_of(colour));
        focus_ring(ui, &response);
        let response = response.on_hover_ui(boxed(|ui| {
            ui.label(capitalised(&kind.ranks));
            if is_choice {
                subdued(ui, "Click to restrict every view to these ranks");
            }
        }));
        if response.clicked() {
            clicked = Some(position);
        }
    }
    clicked
}

/// The first line is cut to fit, and the sentence wraps.
fn lay_out(ui: &Ui, name: &str, ranks: &str, sentence: &str) -> [Arc<Galley>; 2] {
    let palette = Palette::of(ui);
    let width = ui.available_width() - DOT - GAP;
    let mut head = LayoutJob {
        wrap: TextWrapping::truncate_at_width(width),
        ..LayoutJob::default()
    };
    head.append(
        name,
        0.0,
        TextFormat::simple(theme::strong(), palette.emphasis),
    );
    head.append(
        ranks,
        GAP,
        TextFormat::simple(theme::body(), palette.subdued),
    );
    let painter = ui.painter();
    [
        painter.layout_job(head),
        painter.layout(sentence.to_owned(), theme::body(), palette.text, width),
    ]
}

fn paint(ui: &Ui, rect: Rect, [head, sentence]: [Arc<Galley>; 2], dot: Color32) {
    let painter = ui.painter();
    let corner = rect.min + vec2(DOT, TIGHT);
    let line = head.size().y;
    painter.circle_filled(corner + vec2(-DOT / 2.0 - 1.0, line / 2.0), 3.5, dot);
    painter.galley(corner, head, Color32::PLACEHOLDER);
    painter.galley(corner + vec2(0.0, line), sentence, Color32::PLACEHOLDER);
}

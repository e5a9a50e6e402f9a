//! The menu that folds, sorts and colours the rows, and the strip that says what the picture leaves out.

use eframe::egui::Ui;

use super::navigation::Navigator;
use crate::analysis::names::{demangle, shorten};
use crate::analysis::timeline::arrangement::{Colouring, Group, RowOrder};
use crate::app::theme::GAP;
use crate::app::widgets::{self, Button, Icon, Item, link, subdued};
use crate::protocol::rows::Label;
use crate::view::{Action, Tab, TimelineMarks};

/// `selected` is the row that is selected in the trees.
pub fn menu(ui: &mut Ui, navigator: Navigator<'_>, selected: Option<&Label>) {
    let idle = navigator.picture.idle.count();
    let mut label = "Rows".to_owned();
    // Only the Timeline tab has room for the strip.
    if idle > 0
        && !navigator.choice.arrangement.show_idle
        && navigator.session.tab() != Tab::Timeline
    {
        label += &format!(", {idle} hidden");
    }
    let button = ui.add(Button::quiet(&label).icon(Icon("rows")).caret());
    widgets::dropdown(&button, 280.0, |ui| {
        folding(ui, navigator);
        widgets::group_title(ui, "Sort by");
        order(ui, navigator, selected);
        widgets::group_title(ui, "Colour by");
        for (title, colouring) in [
            ("Function", Colouring::Function),
            ("Category", Colouring::Category),
        ] {
            let is_chosen = navigator.choice.arrangement.colour_by == colouring;
            if ui.add(Item::new(title).checked(is_chosen)).clicked() {
                navigator.arrange(|arrangement| arrangement.colour_by = colouring);
            }
        }
    });
}

fn folding(ui: &mut Ui, navigator: Navigator<'_>) {
    let arrangement = &navigator.choice.arrangement;
    let picture = navigator.picture;
    for (title, group, is_possible) in [
        ("Fold each process", Group::EachProcess, picture.has_teams),
        ("Fold each node", Group::EachNode, picture.has_nodes),
    ] {
        let is_folded = arrangement.is_folded(&group);
        if (is_possible || is_folded) && ui.add(Item::new(title).checked(is_folded)).clicked() {
            navigator.rearrange(|arrangement| arrangement.toggle(&group));
        }
    }
    if picture.idle.count() > 0 {
        let count = picture.idle.count().to_string();
        let item = Item::new("Empty and idle rows").note(&count);
        if ui.add(item.checked(arrangement.show_idle)).clicked() {
            navigator.arrange(|arrangement| arrangement.show_idle ^= true);
        }
    }
}

fn order(ui: &mut Ui, navigator: Navigator<'_>, selected: Option<&Label>) {
    let arrangement = &navigator.choice.arrangement;
    let metric = metric_title(navigator);
    let mut choices = vec![
        ("Rank".to_owned(), RowOrder::Rank, None),
        ("Likeness".to_owned(), RowOrder::Likeness, None),
        (metric.clone(), RowOrder::Metric, None),
    ];
    // The function is named, and does not follow the selection, or each click on a call would shuffle the rows.
    let selected = selected.filter(|label| label.kind.is_frame());
    let selected = selected.map(|label| &label.stored_name);
    for name in arrangement.order_in.iter().chain(selected) {
        let title = format!("{metric} in {}", shorten(&demangle(name)));
        let choice = (title, RowOrder::Metric, Some(name.clone()));
        if !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    for (title, order_by, order_in) in choices {
        let is_chosen = arrangement.order_by == order_by && arrangement.order_in == order_in;
        if ui.add(Item::new(&title).checked(is_chosen)).clicked() {
            navigator.rearrange(|arrangement| {
                arrangement.order_by = order_by;
                arrangement.order_in = order_in;
            });
        }
    }
}

fn metric_title(navigator: Navigator<'_>) -> String {
    let name = &navigator.choice.metric;
    let shared = navigator.session.summary().metrics.named(name);
    shared.map_or(name.clone(), |shared| shared.metric.title().to_owned())
}

/// In a comparison, whether the other traces lie above and below.
pub fn runs_toggle(ui: &mut Ui, navigator: Navigator<'_>) {
    let marks = &navigator.session.state().timeline.marks;
    let button = Button::icon_only(Icon("square-split-vertical"), "One above the other");
    if ui.add(button.selected(!marks.shows_one_run)).clicked() {
        navigator.session.act(Action::TimelineMarks(TimelineMarks {
            shows_one_run: !marks.shows_one_run,
            ..marks.clone()
        }));
    }
}

/// It takes no room where the picture is all that there is, by rank.
pub fn strip(ui: &mut Ui, navigator: Navigator<'_>) {
    let picture = navigator.picture;
    if picture.times.opening.is_none() && picture.idle.count() == 0 && picture.order.is_none() {
        return;
    }
    widgets::tool_bar(ui, |ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        ui.add_space(GAP - 2.0);
        opening(ui, navigator);
        idle_rows(ui, navigator);
        if let Some(order) = &picture.order {
            subdued(ui, order);
        }
    });
}

fn opening(ui: &mut Ui, navigator: Navigator<'_>) {
    let times = &navigator.picture.times;
    let Some(opening) = &times.opening else {
        return;
    };
    if navigator.window() == opening.window {
        let [shown, all] =
            [&opening.window, &times.home].map(|span| times.clock.duration(span.end - span.start));
        subdued(ui, &format!("{}: {shown} of {all}", opening.reason))
            .on_hover_text("This is only a zoom. It changes no number in the other tabs");
        if link(ui, "Show the whole run")
            .on_hover_text("Home")
            .clicked()
        {
            navigator.reset();
        }
    } else {
        let mut reason = opening.reason.clone();
        if let Some(first) = reason.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        if link(ui, &format!("Show {reason}")).clicked() {
            navigator.show_opening();
        }
    }
    ui.add_space(2.0 * GAP);
}

fn idle_rows(ui: &mut Ui, navigator: Navigator<'_>) {
    let idle = navigator.picture.idle;
    if idle.count() == 0 {
        return;
    }
    let action = if navigator.choice.arrangement.show_idle {
        format!("Hide {idle}")
    } else {
        subdued(ui, &format!("{idle} hidden")).on_hover_text(
            "A thread is mostly idle if another of its process is busy many times as long. Sums count it all the same",
        );
        "Show them".to_owned()
    };
    if link(ui, &action).clicked() {
        navigator.arrange(|arrangement| arrangement.show_idle ^= true);
    }
    ui.add_space(2.0 * GAP);
}

//! The Runs tab's tool bar: it chooses runs on the left, and opens them on the right.

use eframe::egui::{Align, Layout, Ui};

use super::filter::{conditions_menu, grouping_menu};
use super::shown::Shown;
use crate::analysis::table::ScalingKind;
use crate::app::session::Event;
use crate::app::theme::Palette;
use crate::app::widgets::{
    Button, Icon, Item, at_right, chip, divider, dropdown, note, segmented, subdued, tool_bar,
};
use crate::engine::jobs::Asked;
use crate::figure::number::Style::Typeset;
use crate::model::WORKERS;
use crate::protocol::Study;
use crate::protocol::scaling::PointsOf;
use crate::view::Action;

const MENU_WIDTH: f32 = 280.0;

#[derive(Default)]
pub struct ToolsPart {
    condition: String,
    /// The scaling study that is opened once its points are found.
    wanted: Option<Study>,
}

impl ToolsPart {
    pub fn show(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        self.open_wanted(shown);
        tool_bar(ui, |ui| {
            at_right(ui, |ui| {
                self.opening_tools(ui, shown);
                let rest = ui.available_rect_before_wrap();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.shrink_clip_rect(rest);
                    self.choosing_tools(ui, shown);
                });
            });
        });
    }

    fn choosing_tools(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        let choices = shown.choices();
        let runs = Typeset.counted(shown.list.runs.len(), "run");
        let groups = Typeset.counted(shown.list.groups.len(), "group");
        let mut lists_groups = choices.lists_groups;
        if segmented(ui, &mut lists_groups, &[(false, &runs), (true, &groups)]) {
            shown.choose(|choices| choices.lists_groups = lists_groups);
        }
        divider(ui);
        let choose = ui.add(Button::quiet("Choose runs").icon(Icon("funnel")).caret());
        dropdown(&choose, MENU_WIDTH, |ui| {
            conditions_menu(ui, shown, &mut self.condition)
        });
        let label = match &choices.choice.group_by[..] {
            [] => "Group by".to_owned(),
            keys => format!("Group by {}", keys.join(", ")),
        };
        let group = ui.add(Button::quiet(&label).caret().max_width(MENU_WIDTH));
        dropdown(&group, MENU_WIDTH, |ui| grouping_menu(ui, shown));
        for (position, condition) in choices.choice.conditions.iter().enumerate() {
            if chip(ui, Icon("funnel"), &condition.to_string()).clicked() {
                shown.choose(|choices| drop(choices.choice.conditions.remove(position)));
            }
        }
        let warnings = shown.all.all_warnings();
        if !warnings.is_empty() {
            divider(ui);
            Icon::WARNING.show(ui, 14.0, Palette::of(ui).warning);
            let label = match shown.all.warnings.len() {
                0 => "Some runs have warnings".to_owned(),
                count => format!("{} left out", Typeset.counted(count, "run")),
            };
            subdued(ui, &label).on_hover_text(warnings.join("\n"));
        }
    }

    /// From right to left.
    fn opening_tools(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        let scaling = ui.add(Button::new("Scaling study").icon(Icon("trend-up")).caret());
        dropdown(&scaling, MENU_WIDTH, |ui| self.scaling_menu(ui, shown));
        let marked = &shown.state.marked;
        let label = if marked.len() > 1 {
            "Compare the two"
        } else {
            "Open run"
        };
        let open = ui.add_enabled(!marked.is_empty(), Button::new(label));
        if open.clicked() {
            shown.open(marked.clone());
        }
    }

    fn scaling_menu(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        let axis = shown.axis();
        let missing = shown.missing_conditions();
        if !missing.is_empty() {
            note(ui, &format!("The runs differ in more than {axis}."));
            let texts: Vec<String> = missing.iter().map(ToString::to_string).collect();
            if ui
                .add(Item::new(&format!("Choose {}", texts.join(", "))))
                .clicked()
            {
                shown.choose(|choices| choices.choice.conditions.extend(missing));
            }
            return;
        }
        let along = format!("Along {axis}");
        let mut kinds = vec![
            (ScalingKind::Strong, "Strong scaling", "one problem"),
            (ScalingKind::Weak, "Weak scaling", "a growing problem"),
        ];
        if axis != WORKERS {
            kinds.insert(0, (ScalingKind::Sweep, &along, "no ideal"));
        }
        for (kind, label, meaning) in kinds {
            if ui.add(Item::new(label).note(meaning)).clicked() {
                self.wanted = Some(shown.scaling_study(kind));
                ui.close();
            }
        }
    }

    fn open_wanted(&mut self, shown: &Shown<'_>) {
        let Some(study) = self.wanted.clone() else {
            return;
        };
        let session = shown.session;
        match session.jobs.ask("scaling study", PointsOf(study)) {
            Asked::Pending { .. } => return,
            Asked::Failed(error) => session.act(Event::Refuse(error)),
            Asked::Ready(points) => {
                session.act(Action::OpenRuns(points.study.clone()));
                if !points.warnings.is_empty() {
                    session.say(points.warnings.join(" "));
                }
            }
        }
        self.wanted = None;
    }
}

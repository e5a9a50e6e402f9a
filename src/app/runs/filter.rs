//! The menus that choose runs and say what tells their groups apart.

use eframe::egui::{ScrollArea, Ui};

use super::shown::Shown;
use crate::analysis::studies::choice::{Condition, Relation};
use crate::analysis::studies::groups::{all_keys, brief, values_of, varies};
use crate::app::theme::{GAP, TIGHT};
use crate::app::widgets::{Item, entered, fault, field, group_title, note, rule};
use crate::model::ParameterValue;
use crate::order::OrderBy;

const MENU_HEIGHT: f32 = 420.0;

/// Of a parameter with more values, the user types a condition.
const MOST_VALUES: usize = 16;

/// `typed` is the condition that is being written.
pub fn conditions_menu(ui: &mut Ui, shown: &Shown<'_>, typed: &mut String) {
    let width = ui.available_width() - 2.0 * GAP;
    let response = ui.add(field(typed, "A condition, such as size>=30", width));
    let response = response.accessible_name("Condition");
    match typed.parse::<Condition>() {
        Ok(condition) if entered(&response) => {
            shown.choose(|choices| choices.choice.conditions.push(condition));
            typed.clear();
            ui.close();
        }
        Err(expected) if !typed.is_empty() && !response.has_focus() => fault(ui, expected),
        _ => {}
    }
    ui.add_space(TIGHT);
    let parameters = shown.all.parameters();
    ScrollArea::vertical()
        .max_height(MENU_HEIGHT)
        .show(ui, |ui| {
            for key in shown.all.shown_keys() {
                let values: Vec<_> = values_of(key, &parameters).into_iter().flatten().collect();
                group_title(ui, key);
                if values.len() > MOST_VALUES {
                    let range = [values[0], values[values.len() - 1]].map(brief);
                    note(
                        ui,
                        &format!("{} values, from {} to {}", values.len(), range[0], range[1]),
                    );
                    continue;
                }
                value_items(ui, shown, key, &values);
            }
        });
}

fn value_items(ui: &mut Ui, shown: &Shown<'_>, key: &str, values: &[&ParameterValue]) {
    let is_own =
        |condition: &Condition| condition.key == key && condition.relation == Relation::Equal;
    let own = shown
        .choices()
        .choice
        .conditions
        .iter()
        .find(|own| is_own(own));
    let is_chosen = |value: &ParameterValue| own.is_some_and(|own| own.holds_for(value));
    for &value in values {
        let label = format!("{key} = {}", brief(value));
        if !ui
            .add(Item::new(&label).checked(is_chosen(value)))
            .clicked()
        {
            continue;
        }
        // A value with a comma of its own cannot stand in a list.
        let fits_list = |own: &ParameterValue| !own.to_string().contains(',');
        let stays = |other: &ParameterValue| match other == value {
            true => !is_chosen(value),
            false => is_chosen(other) && fits_list(other) && fits_list(value),
        };
        let chosen = values.iter().filter(|other| stays(other));
        let chosen: Vec<String> = chosen.map(ToString::to_string).collect();
        shown.choose(|choices| {
            let conditions = &mut choices.choice.conditions;
            conditions.retain(|condition| !is_own(condition));
            if !chosen.is_empty() {
                conditions.push(Condition {
                    key: key.to_owned(),
                    relation: Relation::Equal,
                    value: chosen.join(","),
                });
            }
        });
    }
}

/// The keys that vary among all runs, the incidental ones last.
pub fn varying_keys<'a>(shown: &'a Shown<'_>) -> Vec<&'a str> {
    let parameters = shown.all.parameters();
    let mut keys: Vec<&str> = all_keys(&parameters).into_iter().collect();
    keys.retain(|key| varies(key, &parameters));
    keys.order_by_key(|key| !shown.all.varying.iter().any(|own| own == key));
    keys
}

pub fn grouping_menu(ui: &mut Ui, shown: &Shown<'_>) {
    let group_by = &shown.choices().choice.group_by;
    let automatic = Item::new("Every parameter that varies").checked(group_by.is_empty());
    if ui.add(automatic).clicked() {
        shown.choose(|choices| choices.choice.group_by.clear());
        ui.close();
    }
    rule(ui);
    ScrollArea::vertical()
        .max_height(MENU_HEIGHT)
        .show(ui, |ui| {
            for key in varying_keys(shown) {
                let is_chosen = group_by.iter().any(|own| own == key);
                if ui.add(Item::new(key).checked(is_chosen)).clicked() {
                    shown.choose(|choices| {
                        let keys = &mut choices.choice.group_by;
                        keys.retain(|own| own != key);
                        keys.extend((!is_chosen).then(|| key.to_owned()));
                    });
                }
            }
        });
}

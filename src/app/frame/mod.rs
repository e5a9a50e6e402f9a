//! What is around the panes, and the controls that they share with it: the top bar, the restrictions in force, the
//! notices and the status bar.

pub mod advice;
mod controls;
pub mod measures;
mod metric_chooser;
mod metric_list;
pub mod notices;
mod rank_chooser;
pub mod restrictions;
mod runs;
mod search;
pub mod split;
pub mod status;
pub mod tab_bar;
pub mod top_bar;
pub mod what_if;

pub use controls::{close_button, command_button, command_items};
pub use metric_list::{Entry, MetricList};
pub use restrictions::filter_chips;
pub use runs::{
    choose_traced as choose_traced_run, colour as run_colour, letter as run_letter,
    title as run_title,
};

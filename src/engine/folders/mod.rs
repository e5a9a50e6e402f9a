//! Folders of runs: `walk` finds where runs may be, `survey` opens each briefly for its parameters, and `group` opens
//! the repetitions of one configuration as one run.

pub mod group;
pub mod survey;
pub mod walk;

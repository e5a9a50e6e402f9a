//! Undo and redo: stacks of whole views.
//!
//! A step begins with something that the user does. All that follows from it, such as the answer that it waited for,
//! belongs to the same step.

use super::action::Gesture;
use super::state::OpenView;

const MOST_STEPS: usize = 500;

#[derive(Default)]
pub struct History {
    past: Vec<OpenView>,
    future: Vec<OpenView>,
    /// The user has done something, and it has changed nothing yet.
    is_step_due: bool,
    gesture: Option<Gesture>,
}

impl History {
    /// A gesture that goes on adds to the step that it began.
    pub fn begin_step(&mut self, gesture: Option<Gesture>) {
        if gesture.is_none() || gesture != self.gesture {
            self.is_step_due = true;
        }
        self.gesture = gesture;
    }

    pub fn note_change(&mut self, before: OpenView) {
        if !self.is_step_due {
            return;
        }
        if self.past.len() == MOST_STEPS {
            self.past.remove(0);
        }
        self.past.push(before);
        self.future.clear();
        self.is_step_due = false;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, present: &mut OpenView) {
        if let Some(earlier) = self.past.pop() {
            self.future.push(std::mem::replace(present, earlier));
        }
        self.end_step();
    }

    pub fn redo(&mut self, present: &mut OpenView) {
        if let Some(later) = self.future.pop() {
            self.past.push(std::mem::replace(present, later));
        }
        self.end_step();
    }

    pub fn views(&self) -> impl Iterator<Item = &OpenView> {
        self.past.iter().chain(&self.future)
    }

    fn end_step(&mut self) {
        self.is_step_due = false;
        self.gesture = None;
    }
}

//! Where there are no Unix sockets, ssh asks on its terminal, or uses keys.

use std::process::{Command, ExitCode};
use std::sync::Arc;

use super::prompt::Prompt;
use crate::error::Result;
use crate::remote::link::Wake;

pub enum Askpass {}

impl Askpass {
    pub fn start(_: &mut Command, _: Wake) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn prompt(&self) -> Option<Arc<Prompt>> {
        match *self {}
    }
}

pub fn run_if_called_by_ssh() -> Option<ExitCode> {
    None
}

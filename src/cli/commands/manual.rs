//! `rankscope completions` and `rankscope man`, both made from the argument definitions.

use std::path::PathBuf;

use clap::{Args, Command};
use clap_complete::Shell;

use crate::bytes::sink::write_file;

use crate::cli::session::Session;
use crate::error::{Error, Result};

/// Print a shell's script for completing rankscope's arguments
#[derive(Args)]
pub struct Completions {
    /// The shell that is to read it
    shell: Shell,
}

/// Print the man page, or write the pages of all subcommands
#[derive(Args)]
pub struct Man {
    /// Write rankscope.1 and a page for each subcommand here, such as ~/.local/share/man/man1
    folder: Option<PathBuf>,
}

pub fn completions(arguments: &Completions, mut program: Command, session: &Session) -> Result<()> {
    // The generator panics on a closed pipe, so it does not get standard output itself.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut program, "rankscope", &mut script);
    session.print(|out| out.put(script))
}

pub fn man(arguments: &Man, program: Command, session: &Session) -> Result<()> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let Some(folder) = &arguments.folder else {
        return session.print(|out| out.put(page(&program).1));
    };
    std::fs::create_dir_all(folder).map_err(|cause| {
        Error::in_file(folder, cause).advise("Name a folder that you can write to.")
    })?;
    let mut pages = [&program]
        .into_iter()
        .chain(program.get_subcommands())
        .map(page);
    pages.try_for_each(|(name, text)| write_file(&folder.join(name), |out| out.put(text)))
}

/// The file's name and its text.
fn page(command: &Command) -> (String, Vec<u8>) {
    let page = clap_mangen::Man::new(command.clone())
        .source(concat!("rankscope ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    page.render(&mut text)
        .expect("writing to memory cannot fail");
    (page.get_filename(), text)
}

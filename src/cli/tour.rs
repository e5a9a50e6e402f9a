//! Carries an experiment that may be damaged through every subcommand, for the mutation test and the fuzzers.
//! Any answer and any error will do; a panic, a hang or a huge allocation will not.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, FromArgMatches};

use super::session::Session;
use crate::bytes::Access;
use crate::cli::parser::Cli;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Study;

/// `RUN` is the experiment under test, `WHOLE` an undamaged one, and `SVG` a scratch file.
const STOPS: &[&str] = &[
    "info RUN",
    "info RUN --format json",
    "tree RUN --stats",
    "tree RUN --stats --format csv",
    "tree RUN --view bottom-up --depth 6 --stats --format json",
    "tree RUN --view flat --by module --format json",
    "tree RUN --view flat --by loop --ranks 0 --per-process",
    "tree RUN --hide-frame *o* --hide-callees MPI_* --stats --derive share=$0/@0",
    "tree RUN --time 0.0000001.. --view flat --stats",
    "ranks RUN --format csv",
    "ranks RUN --function main --exclusive",
    "diff WHOLE RUN --min-change 1e300",
    "diff RUN WHOLE --view bottom-up --format json",
    "scaling --weak WHOLE RUN",
    "waits RUN",
    "comms RUN",
    "comms RUN --format json",
    "plot ranks RUN -o SVG",
    "plot histogram RUN WHOLE -o SVG",
    "plot map RUN -o SVG",
    "plot flame RUN -o SVG",
    "plot timeline RUN -o SVG",
    "plot matrix RUN -o SVG",
    "plot changes WHOLE RUN -o SVG",
];

/// Runs commands in this process, and discards what they print.
pub struct Tour {
    parser: clap::Command,
    run: PathBuf,
    whole: PathBuf,
    svg: PathBuf,
}

impl Tour {
    /// How many different commands `take` can run.
    pub const STOPS: usize = STOPS.len();

    /// `whole` is compared with `run`. Figures are written into `scratch`.
    pub fn new(run: &Path, whole: &Path, scratch: &Path) -> Self {
        Self { parser: Cli::command(), run: run.to_owned(), whole: whole.to_owned(), svg: scratch.join("tour.svg") }
    }

    /// Opens the run anew and, if that works, makes the given stops. Returns how many of them gave an answer.
    pub fn take(&mut self, stops: impl IntoIterator<Item = usize>, access: Access) -> Result<usize> {
        let session = &Session::silent(access);
        session.open(&Study::of([&self.run]))?;
        let mut answers = 0;
        for stop in stops {
            let cli = self.parse(STOPS[stop % STOPS.len()].split(' ')).expect("every stop is a valid command");
            answers += usize::from(answer(cli, session).is_ok());
        }
        Ok(answers)
    }

    /// Runs one command, whose words may be anything.
    pub fn command<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let cli = self.parse(words).map_err(|refusal| Error::new(refusal.to_string()))?;
        answer(cli, &Session::silent(Access::Map))
    }

    /// Runs one command that `progress` can cancel. Dropping the second result frees its runs.
    pub fn cancellable(&mut self, words: &str, progress: &Progress) -> (Result<()>, impl Sized + use<>) {
        let mut session = Session::silent(Access::Map);
        session.progress = progress.clone();
        let cli = self.parse(words.split(' ')).map_err(|refusal| Error::new(refusal.to_string()));
        (cli.and_then(|cli| answer(cli, &session)), session)
    }

    fn parse<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) -> clap::error::Result<Cli> {
        let words = std::iter::once("rankscope").chain(words).map(|word| match word {
            "RUN" => self.run.clone().into(),
            "WHOLE" => self.whole.clone().into(),
            "SVG" => self.svg.clone().into(),
            _ => OsString::from(word),
        });
        Cli::from_arg_matches(&self.parser.try_get_matches_from_mut(words)?)
    }
}

fn answer(cli: Cli, session: &Session) -> Result<()> {
    cli.command.map_or(Ok(()), |command| command.run(session).map(drop))
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::demo::random::Random;
    use crate::demo::specimens::{Family, Specimens};

    /// `RANKSCOPE_MUTANTS` makes the test longer.
    fn mutant_count() -> usize {
        std::env::var("RANKSCOPE_MUTANTS").map_or(150, |count| count.parse().unwrap())
    }

    /// Changes what is likely a count, an offset or an id, in binary or in text, or cuts a piece out.
    fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
        let at = random.below(bytes.len());
        let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |offset| at + offset);
        match random.below(6) {
            0 => bytes[at] ^= 1 << random.below(8),
            1 => bytes[at] = [0, 1, 0x7f, 0xff][random.below(4)],
            2 => bytes[at..].iter_mut().take(1 << random.below(4)).for_each(|byte| *byte = 0xff),
            3 => bytes[digit] = b'0' + random.below(10) as u8,
            4 => drop(bytes.splice(digit..digit, *b"429496729")),
            _ => drop(bytes.drain(at..bytes.len().min(at + random.below(64)))),
        }
    }

    fn survives_mutation(family: Family) {
        let scratch = tempfile::tempdir().unwrap();
        let (specimens, run) = (Specimens::write(family, scratch.path()).unwrap(), scratch.path().join("run"));
        let whole = scratch.path().join("0").join(specimens.opened);
        let mut tour = Tour::new(&run.join(specimens.opened), &whole, scratch.path());
        for (number, packed) in specimens.packed.iter().enumerate() {
            specimens.unpack(packed, &run).unwrap();
            // Later specimens may have no ranks, and most stops need them.
            let least_answers = if number == 0 { Tour::STOPS / 2 } else { Tour::STOPS / 4 };
            assert!(tour.take(0..Tour::STOPS, Access::Map).unwrap() > least_answers);
        }
        let (count, mut opened, mut failed) = (mutant_count(), 0, Vec::new());
        for seed in 0..count {
            let mut random = Random::new(seed as u64);
            let mut mutant = specimens.packed[seed % specimens.packed.len()].clone();
            (0..=random.below(2)).for_each(|_| mutate(&mut mutant, &mut random));
            specimens.unpack(&mutant, &run).unwrap();
            let (stops, access) = ([seed, random.below(Tour::STOPS)], [Access::Map, Access::Read][random.below(2)]);
            match catch_unwind(AssertUnwindSafe(|| tour.take(stops, access))) {
                Ok(Ok(_)) => opened += 1,
                Ok(Err(error)) if error.path().is_some() => {}
                Ok(Err(error)) => failed.push(format!("mutant {seed} is refused without a file: {error}")),
                Err(_) => failed.push(format!("mutant {seed} panics")),
            }
        }
        assert_eq!(failed, [""; 0]);
        assert!((count / 10..count).contains(&opened), "{opened} of {count} mutants opened");
    }

    #[test]
    fn values_of_any_size_and_sign_can_be_printed_and_plotted() {
        let scratch = tempfile::tempdir().unwrap();
        Specimens::write(Family::Sparse, scratch.path()).unwrap();
        let run = scratch.path().join("0");
        let mut tour = Tour::new(&run, &run, scratch.path());
        for formula in ["$0*1e-320", "-(10^$0)", "$0*4e306", "($0-33)*1e307", "1e15+$0/100"] {
            for command in ["ranks RUN", "tree RUN --stats", "plot ranks RUN -o SVG", "plot histogram RUN -o SVG"] {
                let derive = format!("--derive=x={formula}");
                assert_eq!(tour.command(command.split(' ').chain(["--metric=x", &derive])), Ok(()), "{formula}");
            }
        }
    }

    #[test]
    fn a_mutated_sparse_database_is_answered_or_refused() {
        survives_mutation(Family::Sparse);
    }

    #[test]
    fn a_mutated_xml_database_is_answered_or_refused() {
        survives_mutation(Family::Xml);
    }

    #[test]
    fn a_mutated_container_is_answered_or_refused() {
        survives_mutation(Family::FileDb2);
    }

    #[test]
    fn a_mutated_cube_report_is_answered_or_refused() {
        survives_mutation(Family::Cube);
    }

    #[test]
    fn a_mutated_timer_is_answered_or_refused() {
        survives_mutation(Family::Kamping);
    }

    #[test]
    fn a_mutated_trace_is_answered_or_refused() {
        survives_mutation(Family::Otf2);
    }
}

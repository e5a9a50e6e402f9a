//! Fills `corpus/` with a few valid inputs for each target.

use std::path::Path;
use std::{fs, io};

use rankscope::internal::Settings;
use rankscope_fuzz::{Family, Specimens};

const FORMULAS: [&str; 3] = [
    "100 * $0 / @0 - -2^3e-1",
    r#"if("CPUTIME (sec)" >= 4, stdev($1, log($0, 2), e()), choose(fact(3), mod(5, 2)))"#,
    "sum(abs($0), sqrt(avg($1, 1)), pow(2, lg(8))) != round(exp(ln(max(1, min(2, 3)))))",
];
const SCRIPTS: [&str; 2] = [
    "${calculation::callpath::id} * max(metric::time(e) / metric::visits(), -2^3)",
    r#"{ while (${i} < 3) { if (${cube::region::name}[${i}] =~ /^M(PI)?/ or metric::time() > 1) { return 1; }; ${i} = ${i} + 1; }; }"#,
];
const RANK_SETS: [&str; 4] = ["0-1,2", "1, 0 - 4294967295", "*s?lve*", "0.001..0.003"];

fn write(target: &str, seeds: &[impl AsRef<[u8]>]) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("corpus")
        .join(target);
    fs::create_dir_all(&folder)?;
    seeds
        .iter()
        .enumerate()
        .try_for_each(|(number, seed)| fs::write(folder.join(format!("seed-{number}")), seed))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for family in [
        Family::Sparse,
        Family::Xml,
        Family::FileDb2,
        Family::Cube,
        Family::Kamping,
        Family::Otf2,
        Family::Chrome,
        Family::Caliper,
        Family::Tau,
    ] {
        write(
            &format!("{family:?}").to_lowercase(),
            &Specimens::write(family, tempfile::tempdir()?.path())?.packed,
        )?;
    }
    write("cubepl", &SCRIPTS)?;
    write("formula", &FORMULAS)?;
    write("rank_set", &RANK_SETS)?;
    // Zeros are empty lists and absent options, so these begin a request and a reply of each kind.
    let starts = (0..128).flat_map(|kind| [[1, 0, kind], [2, 0, kind]]);
    let messages: Vec<Vec<u8>> = starts.map(|start| [&start[..], &[0; 16]].concat()).collect();
    write("protocol", &messages)?;

    let folder = tempfile::tempdir()?;
    let mut settings = Settings::load_from(folder.path());
    settings.remember(None, Path::new("/runs/before"));
    settings.save()?;
    Ok(write(
        "settings",
        &[fs::read(folder.path().join("settings.json"))?],
    )?)
}

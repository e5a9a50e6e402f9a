//! Many runs of the simulated solver, as the phases that its own timers measured.
//!
//! In the study, the pressure solver's reductions overtake the computation as ranks are added. In the nightly runs, a
//! compiler slows the chemistry for good, and the output is slow for the nights on another file system.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::random::Random;
use crate::bytes::sink::write_file;
use crate::error::{Error, Result};

const RANKS: [u32; 5] = [4, 8, 16, 32, 64];
const GRIDS: [u32; 2] = [256, 384];
const REPETITIONS: u32 = 3;

/// The days of January and February 2025.
const NIGHTS: u32 = 59;
const NEW_COMPILER_FROM: u32 = 37;
const SLOW_FILE_SYSTEM: std::ops::Range<u32> = 14..21;

/// Each phase with its seconds on one rank.
fn phases(ranks: u32, grid: u32) -> [(&'static str, f64); 6] {
    let ranks = f64::from(ranks);
    let cells = (f64::from(grid) / 256.0).powi(3);
    [
        ("chemistry", 620.0 * cells / ranks),
        ("advection", 280.0 * cells / ranks),
        ("pressure", 410.0 * cells / ranks),
        ("pressure_reduction", 0.6 + 0.09 * ranks),
        ("halo_exchange", 9.0 * (cells / ranks).powf(2.0 / 3.0)),
        ("output", 3.2 * cells),
    ]
}

pub fn write_study(folder: &Path) -> Result<()> {
    let mut random = Random::new(1);
    for grid in GRIDS {
        for ranks in RANKS {
            for repetition in 1..=REPETITIONS {
                let file = folder.join(format!("plume.p{ranks}.grid{grid}.r{repetition}.json"));
                write_timers(&file, ranks, &phases(ranks, grid), json!({}), &mut random)?;
            }
        }
    }
    Ok(())
}

pub fn write_nights(folder: &Path) -> Result<()> {
    const NIGHTLY_RANKS: u32 = 16;
    let mut random = Random::new(2);
    for night in 0..NIGHTS {
        let has_new_compiler = night >= NEW_COMPILER_FROM;
        let is_on_home = SLOW_FILE_SYSTEM.contains(&night);
        let phases = phases(NIGHTLY_RANKS, GRIDS[0]).map(|(name, seconds)| match name {
            "chemistry" if has_new_compiler => (name, 1.14 * seconds),
            "output" if is_on_home => (name, 2.4 * seconds),
            _ => (name, seconds),
        });
        let date = format!("2025-{:02}-{:02}", night / 31 + 1, night % 31 + 1);
        let config = json!({
            "compiler": if has_new_compiler { "gcc-14" } else { "gcc-13" },
            "file_system": if is_on_home { "home" } else { "scratch" },
            "date": date,
        });
        let file = folder.join(format!("plume-{date}.json"));
        write_timers(&file, NIGHTLY_RANKS, &phases, config, &mut random)?;
    }
    Ok(())
}

fn write_timers(
    file: &Path,
    ranks: u32,
    phases: &[(&str, f64)],
    mut config: Value,
    random: &mut Random,
) -> Result<()> {
    let mut noisy =
        |seconds: f64| seconds * (0.96 + 0.04 * (random.fraction() + random.fraction()));
    let mut root = Map::new();
    for &(name, seconds) in phases {
        let in_this_run = noisy(seconds);
        let by_rank: Vec<f64> = (0..ranks)
            .map(|_| (noisy(in_this_run) * 1e4).round() / 1e4)
            .collect();
        root.insert(name.into(), json!({"gather": [by_rank]}));
    }
    config["program"] = "plume (simulated)".into();
    let document = json!({"data": {"root": root}, "config": config});
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause))?;
    }
    write_file(file, |out| out.json(&document))
}

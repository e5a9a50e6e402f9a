//! Opening and closing gives back all that it took.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use eframe::egui::Key;
use rankscope::internal::{Access, Settings};

use crate::driver::Window;
use crate::support::specimens::{Family, Specimens};

const FAMILIES: [Family; 6] = [
    Family::Xml,
    Family::Sparse,
    Family::FileDb2,
    Family::Cube,
    Family::Kamping,
    Family::Otf2,
];
const IS_ALONE: &str = "RANKSCOPE_TEST_IS_ALONE";
/// Bytes that the XML database holds for as long as it is open, so that keeping it shows in the memory.
const BALLAST: usize = 4 << 20;

#[derive(Debug)]
struct Usage {
    bytes: usize,
    maps: usize,
    descriptors: usize,
}

impl Usage {
    fn now() -> Self {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB"));
        Self {
            bytes: kilobytes.unwrap().parse::<usize>().unwrap() << 10,
            maps: maps().lines().count(),
            descriptors: open_files().len(),
        }
    }
}

fn maps() -> String {
    std::fs::read_to_string("/proc/self/maps").unwrap()
}

fn open_files() -> Vec<PathBuf> {
    std::fs::read_dir("/proc/self/fd")
        .unwrap()
        .filter_map(|file| file.ok()?.path().read_link().ok())
        .collect()
}

fn is_held(folder: &Path) -> bool {
    maps().contains(folder.to_str().unwrap())
        || open_files().iter().any(|file| file.starts_with(folder))
}

fn write_runs(folder: &Path) -> [PathBuf; 6] {
    let runs = FAMILIES.map(|family| {
        let scratch = folder.join(format!("{family:?}"));
        Specimens::write(family, &scratch).unwrap();
        scratch.join("0")
    });
    let xml = runs[0].join("experiment.xml");
    let unused_file = format!(
        r#"<File i="999999" n="{}"/></FileTable>"#,
        "x".repeat(BALLAST)
    );
    std::fs::write(
        &xml,
        std::fs::read_to_string(&xml)
            .unwrap()
            .replace("</FileTable>", &unused_file),
    )
    .unwrap();
    assert!(xml.metadata().unwrap().len() > BALLAST as u64);
    runs
}

#[test]
fn opening_and_closing_50_times_leaves_memory_maps_and_descriptors_level() {
    if std::env::var_os(IS_ALONE).is_none() {
        return run_alone();
    }
    let folder = tempfile::tempdir().unwrap();
    let runs = write_runs(folder.path());
    // By default files this small are copied and closed, which would leave no handle to leak.
    let mut window = Window::in_process(Access::Map, &[], Settings::default());
    let mut usages = Vec::new();
    for (cycle, run) in runs.iter().cycle().take(50).enumerate() {
        window
            .control(Key::O)
            .enter(run.to_str().unwrap())
            .click("Top-down");
        assert!(!window.rows().is_empty(), "{}", run.display());
        let is_in_memory = matches!(FAMILIES[cycle % 6], Family::Xml | Family::Kamping);
        assert!(is_in_memory || is_held(run), "{}", run.display());
        window
            .click(["Overview", "Flame", "Flat"][cycle / 6 % 3])
            .click("Top-down")
            .command("Close all runs");
        // Another thread frees them.
        let pause = || std::thread::sleep(Duration::from_millis(10));
        assert!(
            std::iter::repeat_with(pause)
                .take(2000)
                .any(|()| !is_held(run)),
            "{}",
            run.display()
        );
        usages.push(Usage::now());
    }
    // By then every format has been seen in every tab. The XML database is opened five more times.
    let warm = &usages[19];
    let last = &usages[49];
    assert!(last.bytes < warm.bytes + 2 * BALLAST, "{usages:?}");
    // The C library keeps the stacks of a few ended threads.
    assert!(
        last.maps < warm.maps + 30 && last.descriptors == warm.descriptors,
        "{usages:?}"
    );
}

/// In a process without other tests, whose allocator returns large blocks to the system.
fn run_alone() {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .arg("leaks::")
        .env(IS_ALONE, "1")
        .env("MALLOC_MMAP_THRESHOLD_", "131072")
        .env("MALLOC_ARENA_MAX", "1");
    let ended = command.output().unwrap();
    let output = String::from_utf8_lossy(&ended.stdout);
    assert!(
        ended.status.success() && output.contains("1 passed"),
        "{output}"
    );
}

//! Runs on another host, over a real OpenSSH server. `.ci/window` tries a password, which needs the real program.

use eframe::egui::Key;
use rankscope::internal::{Launch, Settings, Ssh, demo};

use crate::browsing::wait_for;
use crate::driver::{Window, before};
use crate::support::cluster::Cluster;

const BINARY: &str = env!("CARGO_BIN_EXE_rankscope");

fn cluster_with_demo() -> Cluster {
    let cluster = Cluster::start();
    demo::write(&cluster.home()).unwrap();
    cluster
}

fn launch(cluster: &Cluster, remote: &str, words: &[&str]) -> Launch {
    let words: Vec<_> = ["rankscope"].iter().chain(words).map(Into::into).collect();
    let ssh = Ssh {
        client: cluster.client(),
        remote: remote.into(),
        ..Ssh::default()
    };
    Launch {
        ssh,
        ..Launch::parse(&words).unwrap()
    }
}

fn open(cluster: &Cluster, words: &[&str]) -> Window {
    Window::launch(launch(cluster, BINARY, words), Settings::default())
}

#[test]
fn browsing_a_second_run_and_the_source_share_one_login() {
    let cluster = cluster_with_demo();
    let mut window = open(&cluster, &[]);
    window.click("Path").type_text("cluster:bef");
    wait_for(&mut window, "Press Tab to log in to cluster");
    assert_eq!(cluster.logins().len(), 0);
    window.key(Key::Tab);
    wait_for(&mut window, "before, run");
    window.key(Key::Tab).key(Key::Enter).control(Key::Num2);
    assert!(window.has("Connected to cluster"));
    assert_eq!(
        window.rows(),
        Window::open_whole(&[before()]).control(Key::Num2).rows()
    );
    assert!(!window.find("apply_laplacian").has("Source file not found"));

    window.command("Compare with").enter("cluster:after");
    assert!(window.has("B  after"));
    assert_eq!(
        window.app().settings_mut().recent[0].to_str(),
        Some("cluster:after")
    );
    assert!(
        window
            .copied_by("Copy as command")
            .contains(" cluster:after")
    );
    assert_eq!(cluster.logins().len(), 1);
}

#[test]
fn a_dropped_link_keeps_the_view_and_reconnects_to_the_same_place() {
    let cluster = cluster_with_demo();
    let mut window = open(
        &cluster,
        &[
            "cluster:before",
            "--view",
            "flat",
            "--function",
            "apply_laplacian",
        ],
    );
    let rows = window.rows();
    assert!(rows.iter().any(|row| row.is_selected));

    cluster.signal_link("KILL");
    window.wait_for("cluster no longer answers");
    assert_eq!(window.rows(), rows);
    assert_eq!(window.key(Key::ArrowDown).rows(), rows);

    window.click("Reconnect");
    assert!(window.has("Connected to cluster") && !window.has("no longer answers"));
    assert_eq!(window.rows(), rows);
    assert_ne!(window.key(Key::ArrowDown).rows(), rows);
    assert_eq!(cluster.logins().len(), 2);
}

#[test]
fn a_view_file_asks_before_it_connects() {
    let cluster = cluster_with_demo();
    let file = cluster.home().join("sent.rankscope");
    std::fs::write(
        &file,
        r#"{"version": 1, "host": "cluster", "runs": ["before"]}"#,
    )
    .unwrap();
    let file = file.to_str().unwrap();

    let mut window = open(&cluster, &[file]);
    assert!(window.has("Connect to cluster?"));
    window.click("Cancel").click("Path").enter(file);
    assert!(window.has("Connect to cluster?"));
    assert_eq!(cluster.logins().len(), 0);
    assert!(window.click("Connect").has("Connected to cluster"));
}

#[test]
fn a_queued_login_shows_what_is_said_and_can_be_cancelled() {
    let cluster = Cluster::start();
    let queued = launch(
        &cluster,
        "echo 'job 42 is queued' >&2; cat #",
        &["cluster:run"],
    );
    let mut window = Window::start(queued, Settings::default());
    window.step_until("job 42 is queued");
    window.click("Cancel");
    assert!(window.has("Open a run") && !window.has("Log in to cluster"));
}

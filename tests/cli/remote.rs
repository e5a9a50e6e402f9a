//! `HOST:PATH` over a real OpenSSH server, and `serve` by itself.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::program::{Outcome, Program};
use crate::support::cluster::Cluster;

const BINARY: &str = env!("CARGO_BIN_EXE_rankscope");

/// A laptop with an empty folder, and a cluster with the demo in its home.
struct Site {
    laptop: Program,
    cluster: Cluster,
    remote: String,
}

impl Site {
    fn new() -> Self {
        let cluster = Cluster::start();
        rankscope::internal::demo::write(&cluster.home()).unwrap();
        Self {
            laptop: Program::in_empty_folder(),
            cluster,
            remote: BINARY.into(),
        }
    }

    fn run(&self, arguments: &str) -> Outcome {
        let mut command = self.laptop.command(arguments);
        command
            .env("RANKSCOPE_SSH", self.cluster.client())
            .env("RANKSCOPE_REMOTE", &self.remote);
        Outcome::of(command)
    }

    /// `@` precedes each path on the cluster. Those are relative, so that the laptop cannot read them itself.
    #[track_caller]
    fn assert_same_as_local(&self, arguments: &str) -> Outcome {
        let mut there = self.laptop.command(&arguments.replace('@', ""));
        there.current_dir(self.cluster.home());
        let local = Outcome::of(there);
        let remote = self.run(&arguments.replace('@', "cluster:"));
        assert!(local.code < 2, "{arguments}: {}", local.errors);
        assert_eq!(
            (remote.code, &remote.errors),
            (local.code, &local.errors),
            "{arguments}"
        );
        assert_eq!(remote.output, local.output, "{arguments}");
        remote
    }

    #[track_caller]
    fn refusal(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(
            (outcome.code, &*outcome.output),
            (2, ""),
            "{}",
            outcome.errors
        );
        outcome.errors
    }
}

#[test]
fn every_command_answers_as_it_does_locally_after_one_login() {
    let site = Site::new();
    let commands = [
        "info @before",
        "info @trace --format json",
        "tree @before --stats --view flat --format csv",
        "--jobs 1 tree @trace --time 0.1..0.3 --hide 'MPI_*' --format json",
        "ranks @after --function main --format json",
        "diff @before @after",
        "diff @before @after --fail-above 1% --format json",
        "scaling @before @after --strong --workers 1,2 --format csv",
        "runs @study --format json",
        "history @nightly",
        "scaling @study --over grid --where p=4 --predict 512 --format json",
        "waits @trace --format json",
        "causes @trace --format json",
        "whatif @trace --balance burn_cells --ideal-network",
        "comms @trace",
        "machine @before @after --format csv",
        "kinds @before --format json",
        "source @before @after",
        "gpu @trace --format json",
        "ranks @after",
        "tree @before --stats --format markdown",
    ];
    for command in commands {
        assert!(!site.assert_same_as_local(command).output.is_empty());
    }
    assert_eq!(site.cluster.logins().len(), commands.len());
}

#[test]
fn figures_are_written_here_and_nothing_there() {
    let site = Site::new();
    let names_there = || std::fs::read_dir(site.cluster.home()).unwrap().count();
    let names_before = names_there();
    let home = site.cluster.home().display().to_string();
    for (kind, run) in [
        ("ranks", "before"),
        ("flame", "before"),
        ("timeline", "trace"),
    ] {
        for (place, file) in [
            (&*format!("{home}/"), "local.svg"),
            ("cluster:", "remote.svg"),
        ] {
            let outcome = site.run(&format!("plot {kind} {place}{run} -o {file}"));
            assert_eq!(outcome.code, 0, "{}", outcome.errors);
        }
        let read = |file| std::fs::read_to_string(site.laptop.folder().join(file)).unwrap();
        assert!(read("remote.svg") == read("local.svg"), "{kind}");
    }
    assert_eq!(names_there(), names_before);
}

#[test]
fn a_path_full_of_quotes_reaches_no_shell() {
    let site = Site::new();
    let name = "it's \"a\" run; $(touch x) `touch x` \\ * -F";
    std::fs::rename(
        site.cluster.home().join("before"),
        site.cluster.home().join(name),
    )
    .unwrap();
    for address in [
        format!("cluster:{name}"),
        format!("tester@cluster:~/{name}"),
    ] {
        let outcome = site.run(&format!("tree {}", shlex::try_quote(&address).unwrap()));
        assert!(
            outcome.output.contains("apply_laplacian"),
            "{}",
            outcome.errors
        );
    }
    assert!(!site.cluster.home().join("x").exists());
}

#[test]
fn a_local_path_of_that_spelling_wins_and_a_bad_host_is_never_tried() {
    let site = Site::new();
    std::fs::rename(
        site.cluster.home().join("before"),
        site.laptop.folder().join("cluster:before"),
    )
    .unwrap();
    assert_eq!(site.run("info cluster:before").code, 0);
    assert!(
        site.refusal("info -- -oProxyCommand=x:run")
            .contains("no valid name of a host")
    );
    assert!(
        site.refusal("diff cluster:after other:after")
            .contains("must be on one host")
    );
    assert_eq!(site.cluster.logins(), [""; 0]);
    assert!(
        site.refusal("info cluster:/gone")
            .starts_with("error: cluster:/gone: ")
    );
}

#[test]
fn what_a_login_prints_is_shown_apart_from_the_answer() {
    let mut site = Site::new();
    let plain = site.run("info cluster:before --format json");
    site.remote =
        format!("echo queued >&2; sleep 1; printf 'Welcome\\n\\033[2Jno line feed'; {BINARY}");
    let noisy = site.run("info cluster:before --format json");
    assert_eq!(noisy.output, plain.output);
    assert_eq!(
        noisy.errors,
        "cluster: queued\ncluster: Welcome\ncluster: no line feed\n"
    );

    site.remote = "yes 'a banner without end'".into();
    assert!(
        site.refusal("info cluster:before")
            .contains("more than 1 MiB")
    );
}

#[test]
fn a_missing_or_other_program_is_named_with_the_remedy() {
    let mut site = Site::new();
    let ours = concat!("rankscope ", env!("CARGO_PKG_VERSION"), " (protocol ");
    site.remote = "rankscope-is-not-installed".into();
    let missing = site.refusal("info cluster:before");
    assert!(
        missing.contains("not found")
            && missing.contains("RANKSCOPE_REMOTE")
            && missing.contains(ours)
    );

    site.remote = "printf '\\001rankscope 9.8.7 protocol 1\\n'; cat #".into();
    let other = site.refusal("info cluster:before");
    assert!(
        other.contains("rankscope 9.8.7 (protocol 1)") && other.contains(ours),
        "{other}"
    );
    assert!(other.contains("RANKSCOPE_REMOTE"));
}

#[test]
fn a_link_that_breaks_or_falls_silent_is_an_error() {
    let mut site = Site::new();
    site.remote = format!(
        "cut() {{ {BINARY} \"$@\" | {{ dd bs=1 count=300 2> /dev/null; kill $PPID; }}; }}; cut"
    );
    assert!(
        site.refusal("tree cluster:before")
            .contains("the connection was lost")
    );

    site.remote = format!(
        "mute() {{ {BINARY} \"$@\" | {{ dd bs=1 count=300 2> /dev/null; cat > /dev/null; }}; }}; mute"
    );
    assert!(
        site.refusal("tree cluster:before")
            .contains("nothing has arrived")
    );
}

#[test]
fn a_saved_view_keeps_its_host_and_may_itself_be_there() {
    let site = Site::new();
    let saved = site.run("tree cluster:before --view flat --save-view here.rankscope");
    assert_eq!(site.run("tree here.rankscope").output, saved.output);
    let file = std::fs::read(site.laptop.folder().join("here.rankscope")).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&file).unwrap();
    assert_eq!(
        (&file["host"], &file["runs"][0]),
        (&"cluster".into(), &"before".into())
    );

    let home = site.cluster.home().display().to_string();
    site.run(&format!(
        "tree {home}/before --view flat --save-view {home}/there.rankscope"
    ));
    let logins = site.cluster.logins().len();
    assert!(
        site.assert_same_as_local("tree @there.rankscope")
            .output
            .contains("apply_laplacian")
    );
    assert_eq!(site.cluster.logins().len(), logins + 1);
}

/// With its greeting, which a client may send back as its own.
fn start_server(program: &Program) -> (Child, Vec<u8>) {
    let mut command = program.command("serve");
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut greeting = Vec::new();
    BufReader::new(server.stdout.as_mut().unwrap())
        .read_until(b'\n', &mut greeting)
        .unwrap();
    (server, greeting)
}

#[test]
fn the_server_exits_when_its_input_ends_is_garbage_or_falls_silent() {
    let program = Program::in_empty_folder();
    let cases: [(&[u8], bool, i32, &str); 3] = [
        (b"", true, 0, ""),
        (b"\xff\xff\xff\xff", false, 2, "not rankscope's protocol"),
        (b"", false, 2, "fallen silent"),
    ];
    for (bytes, is_closed, code, message) in cases {
        let (mut server, greeting) = start_server(&program);
        let mut input = server.stdin.take();
        input
            .as_mut()
            .unwrap()
            .write_all(&[&greeting, bytes].concat())
            .unwrap();
        input.take_if(|_| is_closed);
        let output = server.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(String::from_utf8_lossy(&output.stderr).contains(message));
    }
}

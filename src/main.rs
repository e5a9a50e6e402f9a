//! The `rankscope` program.

fn main() -> std::process::ExitCode {
    rankscope::internal::main()
}

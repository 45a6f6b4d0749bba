//! The `gigashot` command.

fn main() -> std::process::ExitCode {
    gigashot::command::main(std::env::args_os()).into()
}

//! The `npcstat` command.

fn main() -> std::process::ExitCode {
    npcstat::run_command_line()
}

//! The `npcstat` command.

// A plan makes millions of small values on several threads, at which this is faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    npcstat::run_command_line()
}

//! The `acutance` command.

fn main() -> std::process::ExitCode {
    // Mesa's layer that orders Vulkan's adapters prints errors where there is no desktop, and wgpu's are sorted anyway.
    // SAFETY: there is no other thread yet.
    #[allow(unsafe_code)]
    unsafe {
        std::env::set_var("NODEVICE_SELECT", "1");
    }
    acutance_cli::main(std::env::args_os()).into()
}

//! How much memory the command may ask of its adapter.

use usva_runtime::Settings;

use crate::Result;

/// `USVA_MEMORY_GB`, or else the runtime's default. A software driver gets only what the machine has:
/// it never refuses, and the system kills the program instead.
pub fn budget(is_software: bool) -> Result<u64> {
    if let Some(text) = std::env::var_os("USVA_MEMORY_GB") {
        let gigabytes = text.to_str().and_then(|it| it.parse::<f64>().ok()).filter(|it| *it > 0.0);
        let fault = "USVA_MEMORY_GB must be a number above zero, such as 8";
        return Ok((1e9 * gigabytes.ok_or(fault)?) as u64);
    }
    let of_machine =
        [number_in("/proc/meminfo").map(|it| it * 1024), number_in("/sys/fs/cgroup/memory.max")];
    let of_machine = of_machine.into_iter().flatten().filter(|_| is_software).map(|it| it / 10 * 8);
    Ok(of_machine.fold(Settings::default().effect_bytes, u64::min))
}

fn number_in(path: &str) -> Option<u64> {
    std::fs::read_to_string(path).ok()?.split_whitespace().find_map(|word| word.parse().ok())
}

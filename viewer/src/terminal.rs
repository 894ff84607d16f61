//! Messages and progress. A closed pipe is no error: the reader has seen enough.

use std::fmt::Display;
use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn say(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{}", text.to_string().trim_end());
}

/// Apart from standard output, which is for what a script might keep.
pub fn wrote(path: &std::path::Path) {
    let _ = writeln!(std::io::stderr(), "wrote {}", path.display());
}

pub fn warn(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "warning: {text}");
}

/// A bar that shows only on a terminal, and goes when dropped.
pub fn progress(doing: &'static str, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
    ProgressBar::new(total)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}

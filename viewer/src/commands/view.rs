//! `usva view`

use std::io::ErrorKind;

use crate::cli::{Variant, View};
use crate::scene::check_reading;
use crate::studio::{Subject, Wishes, is_sequence};
use crate::{Result, window};

pub fn run(arguments: View) -> Result {
    let View { file, time, variant: Variant { seed, set }, reading } = arguments;
    if let Some(file) = file.as_ref().filter(|file| !is_sequence(file))
        && file.metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
    {
        return Err(format!("{}: there is no such file. Check the path.", file.display()).into());
    }
    file.iter().try_for_each(|file| check_reading(file, &reading))?;
    let instead = format!(
        "To draw into a file instead: usva render {} -o picture.png",
        file.as_ref().map_or("FILE".into(), |file| file.display().to_string())
    );
    let needs_server = cfg!(all(unix, not(target_os = "macos")));
    if needs_server && std::env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
        return Err(format!(
            "there is no display to open a window on: DISPLAY is not set. {instead}"
        )
        .into());
    }
    let is_playing = time.is_none();
    let wishes = Wishes { is_playing, loops: true, speed: 1.0, seed, ..Wishes::default() };
    let subject =
        Subject { path: file, options: reading.options(), set, time: time.unwrap_or(0.0) };
    window::open(subject, wishes)
        .map_err(|error| format!("no window opens on this display: {error}\n{instead}").into())
}

//! `usva check`

use crate::cli::{Check, Reading};
use crate::scene::Input;
use crate::{Result, terminal};

pub fn run(arguments: &Check) -> Result {
    let input = Input::open(&arguments.file, &Reading::default())?;
    input.warn();
    for pack in input.packs() {
        pack.verify()?;
    }
    terminal::say(format_args!("{}: no faults found", arguments.file.display()));
    Ok(())
}

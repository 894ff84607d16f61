//! `usva check`

use crate::cli::{Check, Reading};
use crate::scene::{Contents, Input};
use crate::{Result, terminal};

pub fn run(arguments: &Check) -> Result {
    let input = Input::open(&arguments.file, &Reading::default())?;
    input.warn();
    if let Contents::Scene(effect, ..) = &input.contents {
        effect.warnings().iter().for_each(terminal::warn);
        effect.fits().for_each(|(name, fit, _)| terminal::say(format_args!("`{name}`: {fit}")));
    }
    if let Contents::Voxels(cache) = &input.contents {
        super::info_voxels::verify(cache)?;
    }
    for pack in input.packs() {
        pack.verify()?;
    }
    terminal::say(format_args!("{}: no faults found", arguments.file.display()));
    Ok(())
}

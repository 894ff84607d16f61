//! `usva import`

use std::path::Path;

use usva_ingest::{Binding, Character, Fit, ImportOptions, check_output};

use crate::cli::Import;
use crate::{Result, terminal};

pub fn run(arguments: &Import) -> Result {
    let character = arguments.bind.as_deref().map(|path| character(path, &arguments.output));
    let character = character.transpose()?;
    let bar = terminal::progress("importing", 1);
    let pack = usva_ingest::import_with(
        &arguments.input,
        &arguments.output,
        &arguments.options(),
        character.as_ref(),
        &mut |done, total| {
            bar.set_length(total);
            bar.set_position(done);
        },
    )?;
    drop(bar);
    pack.warnings().iter().for_each(terminal::warn);
    let frames = if pack.frame_count() > 1 {
        format!(" in the first of {} frames", pack.frame_count())
    } else {
        String::new()
    };
    terminal::say(format_args!(
        "{} points and {} curves{frames}",
        pack.point_count(),
        pack.curve_count()
    ));
    if let Some(character) = character {
        let bound = character.bind(&pack, &Binding::default())?;
        terminal::say(format_args!("{}", bound.report));
        bound.warning.iter().for_each(terminal::warn);
    }
    terminal::wrote(&arguments.output);
    Ok(())
}

fn character(path: &Path, output: &Path) -> Result<Character> {
    let pack = usva_ingest::load(path, &ImportOptions::default())?;
    check_output(output, &[path])?;
    Ok(Character::new(&pack, &Fit::default())?)
}

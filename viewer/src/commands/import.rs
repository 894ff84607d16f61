//! `usva import`

use crate::cli::Import;
use crate::{Result, terminal};

pub fn run(arguments: &Import) -> Result {
    let bar = terminal::progress("importing", 1);
    let pack = usva_ingest::import(
        &arguments.input,
        &arguments.output,
        &arguments.options(),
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
    terminal::wrote(&arguments.output);
    Ok(())
}

//! `usva import`

use crate::cli::Import;
use crate::{Result, terminal};

pub fn run(arguments: &Import) -> Result {
    let bar = terminal::progress("importing", 1);
    let pack = usva_ingest::import(
        &arguments.input,
        &arguments.output,
        &arguments.reading.options(),
        &mut |done, total| {
            bar.set_length(total);
            bar.set_position(done);
        },
    )?;
    drop(bar);
    pack.warnings().iter().for_each(terminal::warn);
    terminal::say(format_args!(
        "wrote {}: {} points",
        arguments.output.display(),
        pack.point_count()
    ));
    Ok(())
}

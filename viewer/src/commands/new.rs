//! `usva new`

use std::io::Write;

use crate::cli::New;
use crate::{Result, terminal};

pub const STARTER: &str = include_str!("starter.kdl");

pub fn run(New { folder }: &New) -> Result {
    let path = folder.join("scene.kdl");
    let name = path.display();
    if path.symlink_metadata().is_ok() {
        return Err(format!("{name}: this exists already. Choose another folder.").into());
    }
    std::fs::create_dir_all(folder).map_err(|error| {
        format!("{}: {error}. Choose a folder that you can write to.", folder.display())
    })?;
    usva_ingest::write_atomically(&path, |file| file.write_all(STARTER.as_bytes()))?;
    terminal::wrote(&path);
    terminal::say(format_args!(
        "Look at it with: usva view {path:?}\nOr draw it with: usva render {path:?} -o fire.png --time 2.5"
    ));
    Ok(())
}

//! Times Usva beside bevy_hanabi and Bevy's own fog, in one app on one device. It prints one line of JSON.
//!
//! `peers particles`, or `peers cloud FILE.vdb`. `scripts/bench` runs both.

mod cloud;
mod particles;
mod stage;

use bevy::prelude::*;

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let report = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["particles"] => particles::compare()?,
        ["cloud", file] => cloud::compare(file.as_ref())?,
        _ => return Err("usage: peers particles | peers cloud FILE.vdb".into()),
    };
    println!("{report}");
    Ok(())
}

//! `usva export`

use usva_ingest::PointTable;

use super::check_output;
use crate::cli::{Export, What};
use crate::moments::moments;
use crate::playback::Playback;
use crate::scene::{Contents, Input};
use crate::{Result, terminal};

pub fn run(arguments: &Export) -> Result {
    let Export { file, what: What::Points, output, playing, reading, .. } = arguments;
    let input = Input::open(file, reading)?;
    input.warn();
    let name = choose_points(&input, arguments)?;
    // A bare file has nothing to simulate, so it needs no GPU.
    let mut playback = match &input.contents {
        Contents::Scene(effect, _) => Some(Playback::start(effect, playing)?),
        Contents::Bare(_) if playing.set.is_empty() => None,
        Contents::Bare(_) => {
            return Err(format!(
                "{}: --set is for an effect's parameters, and this is not an effect",
                file.display()
            )
            .into());
        }
    };
    let moments = moments(playing, output)?;
    let bar = terminal::progress("exporting", moments.len() as u64);
    for (time, path) in moments {
        check_output(&path, &input.files)?;
        let table = match (&mut playback, &input.contents) {
            (Some(playback), _) => playback.play_to(time).and_then(|()| playback.points(name))?,
            (None, Contents::Bare(pack)) => PointTable::from_pack(&pack.at_time(time)?),
            (None, Contents::Scene(..)) => unreachable!("a scene is always played"),
        };
        table.write(&path)?;
        bar.suspend(|| terminal::wrote(&path));
        bar.inc(1);
    }
    Ok(())
}

fn choose_points<'a>(input: &'a Input, arguments: &Export) -> Result<&'a str> {
    let names: Vec<_> = input.points().iter().map(|(name, _)| *name).collect();
    let cause = match (arguments.name.as_deref(), &names[..]) {
        (_, []) => "there are no `points` to export".to_owned(),
        (None, [only]) => return Ok(only),
        (None, _) => {
            format!("there are several `points`. Choose one with --name: {}", names.join(", "))
        }
        (Some(wanted), _) => match names.iter().find(|name| **name == wanted) {
            Some(name) => return Ok(name),
            None => {
                format!("there are no `points` named `{wanted}`. Choose from: {}", names.join(", "))
            }
        },
    };
    Err(format!("{}: {cause}", arguments.file.display()).into())
}

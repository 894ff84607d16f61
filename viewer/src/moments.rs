//! The moments that a command writes, and the file for each.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::cli::{MAX_SECONDS, Playing};

/// Each moment's time in seconds, with its file.
pub fn moments(
    playing: &Playing,
    output: &Path,
) -> Result<impl ExactSizeIterator<Item = (f64, PathBuf)> + Clone> {
    let (first, last) = playing.frames.clone().map_or((0, 0), |frames| frames.into_inner());
    if f64::from(last) / playing.fps > MAX_SECONDS {
        return Err(format!(
            "frame {last} lies past the limit of {MAX_SECONDS} seconds; raise --fps or end sooner"
        )
        .into());
    }
    Ok((first as usize..last as usize + 1).map(|frame| match playing.frames {
        Some(_) => (frame as f64 / playing.fps, numbered(output, frame)),
        None => (playing.time, output.to_owned()),
    }))
}

fn numbered(output: &Path, frame: usize) -> PathBuf {
    let name = output.file_name().unwrap_or_default().to_string_lossy();
    let padded = |digits: usize| {
        [format!("$F{digits}"), format!("%0{digits}d"), "#".repeat(digits)]
            .map(|mark| (mark, digits))
    };
    let marks = (1..=9).rev().flat_map(padded).chain([("$F".to_owned(), 1), ("%d".to_owned(), 1)]);
    let marked = marks
        .filter(|(mark, _)| name.contains(mark))
        .map(|(mark, digits)| name.replacen(&mark, &format!("{frame:0digits$}"), 1))
        .next();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    output.with_file_name(marked.unwrap_or(format!("{stem}.{frame:04}.{extension}")))
}

#[test]
fn a_frame_number_goes_where_the_name_asks() {
    for (name, expected) in [
        ("#1/a.png", "#1/a.0012.png"),
        ("a.$F3.png", "a.012.png"),
        ("a$F.png", "a12.png"),
        ("a_%05d.exr", "a_00012.exr"),
        ("a.####.png", "a.0012.png"),
    ] {
        assert_eq!(numbered(Path::new(name), 12), Path::new(expected));
    }
}

//! docs/tutorial.md, followed as a reader would, and the starter that it begins with.

use super::{blocks, read};
use crate::Folder;

const FILE: &str = "sparks.kdl";

fn apply(text: &str, diff: &str) -> String {
    let without = |sign: char| -> String {
        let lines = diff.lines().filter(|line| !line.starts_with(sign));
        lines.map(|line| format!("{}\n", &line[1..])).collect()
    };
    let (old, new) = (without('+'), without('-'));
    assert_eq!(text.matches(&old).count(), 1, "this fits no one place:\n{diff}");
    text.replace(&old, &new)
}

/// Whether the PNG has any warm pixel. All but fire is blue or grey.
fn glows(folder: &Folder, name: &str) -> bool {
    let file = std::io::BufReader::new(std::fs::File::open(folder.path(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let channels = reader.next_frame(&mut bytes).unwrap().color_type.samples();
    bytes.chunks(channels).any(|pixel| pixel[0].saturating_sub(pixel[2]) > 20)
}

#[test]
fn every_step_of_the_tutorial_works() {
    let (page, folder) = (read("docs/tutorial.md"), Folder::with(&[]));
    let mut blocks = blocks(&page).peekable();
    while let Some((language, text)) = blocks.next() {
        let save = |text: String| std::fs::write(folder.path(FILE), text).unwrap();
        match language {
            "kdl" => save(format!("{text}\n")),
            "diff" => save(apply(&folder.text(FILE), text)),
            "sh" => {
                let expected =
                    blocks.next_if(|block| block.0 == "text").map_or("", |block| block.1);
                // The window has tests of its own.
                for line in text.lines().filter(|line| !line.starts_with("usva view")) {
                    let line = line.strip_prefix("usva ").unwrap();
                    let line =
                        line.replace("640x360", "64x36 --quality low").replace("0..72", "24..25");
                    let said = folder.usva(&line, expected.starts_with("error").into());
                    assert!(!said.contains("warning"), "usva {line}\n{said}");
                    assert!(expected.lines().all(|words| said.contains(words)), "{said}");
                    let written = said.lines().filter_map(|line| line.strip_prefix("wrote "));
                    for picture in written.filter(|name| name.ends_with(".png")) {
                        assert!(glows(&folder, picture), "usva {line}");
                    }
                }
            }
            _ => panic!("a `{language}` block is no step"),
        }
    }
    assert!(folder.text("sparks.csv").lines().count() > 250);
}

#[test]
fn new_never_overwrites() {
    let folder = Folder::with(&[("scene.kdl", "mine")]);
    assert!(folder.usva("new .", 1).contains("exists already"));
    assert!(folder.usva("new scene.kdl", 1).contains("Choose a folder"));
    assert_eq!(folder.text("scene.kdl"), "mine");
}

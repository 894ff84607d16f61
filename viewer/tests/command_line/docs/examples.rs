//! The KDL examples in the language's pages.

use super::{blocks, compile, read};

/// What an example may take for granted, unless it has its own. Each starts with its kind and name.
const GIVEN: [(&str, &str); 2] = [
    ("param \"tint\"", "\"1, 0.5, 0\""),
    ("points \"dust\"", "{ emit rate=9; attribute heat 1.0 }"),
];

/// Only what is used is compiled, so this uses what the example declares.
fn user_of(example: &str) -> String {
    let uses = example.lines().filter_map(|line| match line.split('"').collect::<Vec<_>>()[..] {
        ["module ", name, ..] => Some(format!("{name}\n")),
        ["ramp ", name, ..] => Some(format!("wgsl \"let value = ramp.{name}(0.0);\"\n")),
        ["functions ", code, ..] => {
            let name = code.strip_prefix("fn ")?.split('(').next()?;
            Some(format!("wgsl \"let value = {name}(0.0);\"\n"))
        }
        _ => None,
    });
    format!("points user {{ emit rate=1; update {{ drag\n{} }} }}", uses.collect::<String>())
}

fn completed(example: &str) -> String {
    let mut text = match example.starts_with("stage \"") {
        true => format!("points staged {{ emit rate=1; attribute heat 1.0\n{example}\n}}\n"),
        false => format!("{example}\n"),
    };
    for (node, rest) in GIVEN.iter().filter(|(node, _)| !example.contains(node)) {
        text += &format!("{node} {rest}\n");
    }
    text + &user_of(example)
}

#[test]
fn every_example_that_needs_no_file_compiles() {
    let files = [".csv\"", ".json\"", ".kdl\"", ".usva\"", ".bgeo", ".ply\"", ".obj\"", ".glb\""];
    for name in [
        "crowds",
        "effects",
        "expressions",
        "game-data",
        "neighbours",
        "physics",
        "surfaces",
        "vex",
    ] {
        let page = read(&format!("docs/{name}.md"));
        let examples = blocks(&page).filter(|(language, example)| {
            *language == "kdl" && !files.iter().any(|ending| example.contains(ending))
        });
        let compiled = examples.map(|(_, example)| {
            compile(&completed(example)).unwrap_or_else(|faults| panic!("{name}.md: {faults}"))
        });
        assert!(compiled.count() > 0, "{name}.md");
    }
}

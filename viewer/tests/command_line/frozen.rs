//! Files that were written for version 1. They never change, and every release must read them the same.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::{Folder, in_repository};

/// A copy, since the commands write beside them.
fn frozen() -> Folder {
    let folder = Folder::with(&[]);
    for inside in ["", "built"] {
        fs::create_dir_all(folder.path(inside)).unwrap();
        let files = fs::read_dir(in_repository("tests/data/version-1").join(inside)).unwrap();
        for file in files.map(Result::unwrap).filter(|it| it.path().is_file()) {
            fs::copy(file.path(), folder.path(inside).join(file.file_name())).unwrap();
        }
    }
    folder
}

/// Later releases may add columns, and drivers differ in the last digits.
#[track_caller]
fn assert_holds(found: &str, expected: &str) {
    let [found, expected] = [found, expected]
        .map(|csv| csv.lines().map(|it| it.split(',').collect()).collect::<Vec<Vec<_>>>());
    assert!(found.len() == expected.len() && expected.len() > 2);
    for (column, title) in expected[0].iter().enumerate() {
        let at = found[0].iter().position(|it| it == title).expect(title);
        for (new, old) in found.iter().zip(&expected).map(|(new, old)| (new[at], old[column])) {
            let gap = new.parse::<f64>().and_then(|new| Ok(new - old.parse::<f64>()?));
            assert!(new == old || gap.is_ok_and(|it| it.abs() < 2e-3), "{title}: {new}, not {old}");
        }
    }
}

#[test]
fn packs_open_whole() {
    let folder = frozen();
    for name in ["frames", "curves", "rig"] {
        folder.usva(&format!("check {name}.usva"), 0);
        let found: Value =
            serde_json::from_str(&folder.usva(&format!("info {name}.usva --json"), 0)).unwrap();
        let expected: Value = serde_json::from_str(&folder.text(&format!("{name}.json"))).unwrap();
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&found[key], value, "{name}"));
        folder.usva(&format!("export {name}.usva --what points --time 0.02 -o now.csv"), 0);
        assert_holds(&folder.text("now.csv"), &folder.text(&format!("{name}.csv")));
    }
}

#[test]
fn an_effect_and_its_build_play_as_they_did() {
    let folder = frozen();
    for effect in ["effect.kdl", "built/effect.kdl"] {
        folder.usva(
            &format!("export {effect} --what points --name sparks --time 0.25 -o now.csv"),
            0,
        );
        assert_holds(&folder.text("now.csv"), &folder.text("effect.csv"));
    }
}

/// Each line of `library.txt` is a module or a template, and one of its inputs or attributes.
#[test]
fn the_library_keeps_every_name() {
    let mut names = BTreeSet::new();
    for file in fs::read_dir(in_repository("runtime/library")).unwrap() {
        let library =
            kdl::KdlDocument::parse_v2(&fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        let subject = |node: &kdl::KdlNode| {
            node.get(0).and_then(|it| it.as_string()).unwrap_or_default().to_owned()
        };
        for module in library.nodes() {
            let parts =
                module.iter_children().map(|it| format!("{} {}", it.name().value(), subject(it)));
            names.extend(
                parts.chain(["-".to_owned()]).map(|part| format!("{} {part}", subject(module))),
            );
        }
    }
    let promised = frozen().text("library.txt");
    let lost: Vec<_> = promised.lines().filter(|line| !names.contains(*line)).collect();
    assert!(promised.lines().count() > 100 && lost.is_empty(), "{lost:?}");
}

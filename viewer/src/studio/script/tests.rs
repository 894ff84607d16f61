use std::cell::RefCell;

use usva_runtime::Folder;
use usva_runtime::document::Document;

use super::*;
use crate::studio::files::{Shelf, Trail};

const SCENE: &str = r#"usva 1
import "look.kdl"
// Ünïcode before the values.
param "gust"   1 min=0 /* kept */ max=4
param on #true; param "n" 2 type=u32; param held 0.5; param ground "sand" table=t
table t from="t.csv"
points p { emit rate="table.t(param.ground).rate" }
volume v voxel=0.1 { splat p }
volume w voxel=0.1 { splat p }
fog "v" scattering=3 \
    g1="0.1 * param.gust" // An expression has no knob.
stage { // Lit.
  sun direction="0, -1, 0" { key 0 intensity=1; key 1 intensity=2 }
  sun direction="1, -1, 0" color=0.5
  effect { set held=0.75 }
}
"#;
const LOOK: &str = "usva 1\nparam wind \"1, 0, 0\"\nfog w\n";

fn open(folder: &Path, picked: Option<&str>) -> Script {
    let (path, trail) = (folder.join("scene.kdl"), Trail::default());
    let mut script = Script::new(true);
    let text = script.add(Source::read(path.clone(), std::fs::read_to_string(&path).unwrap()));
    let script = RefCell::new(script);
    let shelf = Shelf { folder: Folder::of(&path), trail: &trail, script, bare: None };
    let effect = Effect::new(&Document::parse("scene.kdl", &text).unwrap(), &shelf).unwrap();
    let mut script = shelf.script.into_inner();
    script.complete(&effect, picked);
    script
}

fn folder_with(scene: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let table = "name,rate\nsand,1\nsnow,2\n";
    for (name, text) in [("scene.kdl", scene), ("look.kdl", LOOK), ("t.csv", table)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn edits(list: &[(&str, &[f32])]) -> Edits {
    list.iter().map(|(id, value)| (id.to_string(), value.to_vec())).collect()
}

#[test]
fn saving_changes_only_the_values_and_puts_each_in_its_own_file() {
    let folder = folder_with(SCENE);
    let mut script = open(folder.path(), None);
    let ids: Vec<_> = script.knobs.iter().map(Knob::id).collect();
    assert!(!ids.contains(&"fog v g1".into()) && !ids.contains(&"sun intensity".into()));
    let new = edits(&[
        ("param gust", &[2.5]),
        ("param on", &[0.0]),
        ("param n", &[7.0]),
        ("param held", &[0.25]),
        ("param ground", &[1.0]),
        ("param wind", &[0.0, 2.0, 0.0]),
        ("fog v scattering", &[9.0]),
        ("fog v shadow", &[0.5]),
        ("fog w emission", &[2.0]),
        ("sun 2 color", &[1.0, 0.5, 0.0]),
        ("sun 2 intensity", &[4.0]),
        ("stage exposure", &[1.5]),
        ("stage quality", &[0.0]),
    ]);
    script.save(&new).unwrap();
    let expected = [
        ("  1 min", "  2.5 min"),
        ("#true", "#false"),
        ("\"n\" 2", "\"n\" 7"),
        ("\"sand\"", "\"snow\""),
        ("scattering=3", "scattering=9.0"),
        ("gust\" //", "gust\" shadow=0.5 //"),
        ("Lit.\n", "Lit.\n  quality \"low\"\n  exposure 1.5\n"),
        ("color=0.5", "color=\"1.0, 0.5, 0.0\" intensity=4.0"),
        ("held=0.75", "held=0.25"),
    ];
    let expected = expected.iter().fold(SCENE.to_owned(), |it, (old, new)| it.replace(old, new));
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("scene.kdl"), expected);
    assert_eq!(read("look.kdl"), "usva 1\nparam wind \"0.0, 2.0, 0.0\"\nfog w emission=2.0\n");

    let reopened = open(folder.path(), None);
    let saved = reopened.knobs.iter().filter(|it| new.get(&it.id()) == Some(&it.value));
    assert_eq!(saved.count(), new.len());
    let pending = edits(&[("param gust", &[3.0]), ("fog v blend", &[0.1])]);
    assert_eq!(reopened.surviving(&pending, &script), edits(&[("fog v blend", &[0.1])]));

    std::fs::write(folder.path().join("scene.kdl"), "half").unwrap();
    let refusal = script.save(&pending).unwrap_err().to_string();
    assert!(refusal.contains("changed since") && read("scene.kdl") == "half", "{refusal}");
}

#[test]
fn picked_lights_are_saved_only_once_they_are_changed() {
    let folder = folder_with("usva 1\nparam a 1");
    let mut script = open(folder.path(), Some("stage { sky 0.5 }"));
    let read = || std::fs::read_to_string(folder.path().join("scene.kdl")).unwrap();
    script.save(&edits(&[("param a", &[2.0])])).unwrap();
    assert_eq!(read(), "usva 1\nparam a 2.0");
    let mut script = open(folder.path(), Some("stage { sky 0.5 }"));
    script.save(&edits(&[("sky color", &[1.0]), ("stage exposure", &[2.0])])).unwrap();
    assert_eq!(read(), "usva 1\nparam a 2.0\nstage { exposure 2.0; sky 1.0 }\n");
}

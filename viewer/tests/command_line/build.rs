//! `usva build`

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use usva_runtime::Effect;

use super::{DROPS, FALLING, Folder, in_repository};

const WEDGE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const SCENE: &str = r#"usva 1
import "common.kdl"
character hero from="figure.glb" clip=walk height=1.8
field rock voxel=0.1 { from "wedge.obj" }
points bound { from "moss.csv" bind=hero }
points skin { scatter hero count=50 }
points bands { grow hero spacing=0.3 }
points rain { from "moss.csv" scale=0.5 }
volume mist voxel=0.1 {
    splat bound radius=0.2
    splat skin radius=0.2
    splat bands radius=0.2
    splat rain radius=0.2 density="abs(field.rock(p.P)) * param.thick"
}
fog mist scattering=0 absorption=1 emission=1
meshes rain mesh="wedge.obj" size=0.3 lit=#false
stage { camera position="0, 1, 4" target="0, 1, 0" }
"#;

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect()
}

#[test]
fn a_built_folder_draws_the_same_without_its_sources() {
    let sources = [
        ("scene.kdl", SCENE),
        ("common.kdl", "usva 1\nparam thick 3.0"),
        ("wedge.obj", WEDGE),
        ("moss.csv", "x,y,z\n0,1,0.1\n0.1,1.4,0.1\n-0.1,0.5,0\n"),
    ];
    let folder = Folder::with(&sources);
    fs::copy(in_repository("samples/assets/figure.glb"), folder.path("figure.glb")).unwrap();
    let render = |scene: &str| {
        folder.usva(&format!("render {scene} -o out.exr --size 32x32 --quality low --time 0.1"), 0);
        folder.exr("out.exr")
    };
    let expected = render("scene.kdl");
    assert!(folder.usva("build scene.kdl -o game", 0).contains("files to ship"));
    for name in sources.map(|(name, _)| name).iter().chain(&["figure.glb"]) {
        fs::remove_file(folder.path(name)).unwrap();
    }
    assert!(expected.iter().any(|pixel| pixel[3] > 0.3) && render("game/scene.kdl") == expected);

    // A host's own archive will do as well as a folder.
    let mut files = contents(&folder.path("game"));
    assert!(files.keys().all(|name| name.ends_with(".usva") || name.ends_with(".kdl")));
    let text = String::from_utf8(files["scene.kdl"].clone()).unwrap();
    let open = |text: &str, files: &BTreeMap<_, _>| {
        Effect::from_bytes("scene.kdl", text.as_bytes(), files).map_err(|it| it.to_string())
    };
    assert_eq!(open(&text, &files).unwrap().points().count(), 4);
    open(&text.replace("radius=0.2", "radius=0.3"), &files).unwrap();
    let refusal = open(&text.replacen("count=50", "count=51", 1), &files).unwrap_err();
    assert!(refusal.contains("run `usva build` again"), "{refusal}");

    let (name, bytes) = files.iter_mut().find(|(name, _)| name.starts_with("distances")).unwrap();
    let (name, middle) = (name.clone(), bytes.len() / 2);
    bytes[middle] ^= 1;
    let refusal = open(&text, &files).unwrap_err();
    assert!(refusal.contains(&name), "{refusal}");
}

#[test]
fn a_rebuild_removes_only_its_own_unused_files_and_never_a_source() {
    let folder =
        Folder::with(&[("drops.csv", DROPS), ("rain.kdl", FALLING), ("hail.kdl", FALLING)]);
    let packs =
        || contents(&folder.path("game")).into_keys().filter(|it| it.ends_with(".usva")).count();
    folder.usva("build rain.kdl -o game", 0);
    folder.usva("build rain.kdl -o game/hail.kdl", 0);
    fs::write(folder.path("game/mine.usva"), "").unwrap();
    assert_eq!(packs(), 2);
    fs::write(folder.path("drops.csv"), "x,y,z\n1,1,1\n").unwrap();
    folder.usva("build rain.kdl -o game", 0);
    assert_eq!(packs(), 3);
    assert!(folder.usva("build hail.kdl -o game", 0).contains("replaced the earlier build"));
    assert_eq!(packs(), 2);

    let before = contents(&folder.path("game"));
    fs::remove_file(folder.path("drops.csv")).unwrap();
    assert!(folder.usva("build rain.kdl -o game", 1).contains("drops.csv"));
    fs::write(folder.path("drops.csv"), DROPS).unwrap();
    for (line, words) in [
        ("build rain.kdl -o .", "this is an input"),
        ("build drops.csv -o game", "not an effect"),
        ("build game/rain.kdl -o again", "built already"),
    ] {
        let said = folder.usva(line, 1);
        assert!(said.contains(words), "usva {line}\n{said}");
    }
    assert!(contents(&folder.path("game")) == before && folder.text("rain.kdl") == FALLING);
}

#[test]
fn the_wgpu_hosts_folder_is_built_from_its_source() {
    let folder = Folder::with(&[]);
    let mut build = folder.command("build -o built");
    assert!(
        build.arg(in_repository("hosts/wgpu/effect/ring.kdl")).output().unwrap().status.success()
    );
    assert!(contents(&folder.path("built")) == contents(&in_repository("hosts/wgpu/built")));
}

//! `usva bake`, and the sprites that read what it writes.

use super::Folder;

/// Lopsided, so that no two sides look alike.
const CLOUD: &str = r#"points p {
    emit burst=7
    spawn { set P="0.9 * (rand3(0) - 0.5)" }
}
volume v voxel=0.05 { splat p position="p.P + time * up" radius=0.5 density="1.0 + time" }
fog v scattering="5, 4.6, 4.2" emission="0.02, 0.01, 0"
"#;

#[test]
fn a_baked_sprite_looks_like_its_volume_under_a_light_from_each_side() {
    let scene = |effect: &str, stage: &str| {
        format!(
            "usva 1\n{effect}\nstage {{ camera position=\"0, 0.25, 200\" target=\"0, 0.25, 0\" fov=0.6; {stage} }}"
        )
    };
    let folder = Folder::with(&[("cloud.kdl", &scene(CLOUD, "sky 1"))]);
    let said =
        folder.usva("bake cloud.kdl -o puff.png --size 48 --frames 0..3 --fps 12 --follow", 0);
    let centre = said.split_once("point at ").unwrap().1.split_once(", this").unwrap().0;
    let line = said.lines().find(|line| line.starts_with("sprites")).unwrap();
    assert!(line.contains("flipbook=\"2, 2\""), "{said}");
    let sprite = format!("points NAME {{ emit burst=1 }}\n{line} frame=3 position=\"{centre}\"");

    // The light jumps to its next side at each frame, while the cloud stands still.
    let sides = ["1, 0, 0", "-1, 0, 0", "0, 1, 0", "0, -1, 0", "0, 0, 1", "0, 0, -1"];
    let keys: String =
        sides.iter().zip(0..).map(|(it, at)| format!("key {at} direction=\"{it}\"; ")).collect();
    let stage = format!("sun intensity=3 {{ {keys}}}; sky 0");
    let still = CLOUD.replace("time", "0.25");
    for (name, effect) in [("volume", &still), ("sprite", &sprite)] {
        std::fs::write(folder.path("scene.kdl"), scene(effect, &stage)).unwrap();
        folder.usva(
            &format!("render scene.kdl -o {name}.$F.exr --size 32x32 --frames 0..5 --fps 1"),
            0,
        );
    }
    for (frame, side) in sides.iter().enumerate() {
        let [volume, sprite] =
            ["volume", "sprite"].map(|name| folder.exr(&format!("{name}.{frame}.exr")));
        let pairs = || volume.iter().zip(&sprite).flat_map(|(a, b)| a.iter().zip(b).take(3));
        let squares = pairs().map(|(a, b)| (a - b).powi(2)).sum::<f32>();
        let error = (squares / pairs().map(|(a, _)| a * a).sum::<f32>()).sqrt();
        println!("a six-way sprite under light along {side}: {:.1}%", 100.0 * error);
        assert!(error < 0.1, "{side}: {error}");
    }
}

#[test]
fn what_cannot_be_baked_is_refused() {
    let folder = Folder::with(&[("bare.kdl", "usva 1\npoints p { emit burst=1 }\nsprites p")]);
    assert!(folder.usva("bake bare.kdl -o a.png", 1).contains("no fog to bake"));
    assert!(
        folder.usva("bake bare.kdl -o a.png --frames 0..128", 1).contains("at most 128 frames")
    );
    assert!(!folder.path("a.positive.png").exists());
}

//! Scenes that are a stage alone.

use super::Folder;

/// Seen from above: a slab that slides from left to right over the ground, under a slanting sun.
const YARD: &str = r#"usva 1
stage {
    camera position="0, 10, 0" target="0, 0, 0" fov=53.13
    sun direction="0, -1, 1" intensity=4.443
    ground color=0.5
    box size="2, 0.2, 2" color="1, 0, 0" motion="linear" {
        key 0 position="-2, 1.9, 0"
        key 2 position="2, 1.9, 0"
    }
    atmosphere distance=12 { sphere position="0, 1, -4" size=1.5 density=1 }
}
"#;

#[test]
fn a_stage_without_points_draws_moving_props_with_shadows_and_fog() {
    let faulty = YARD.replace("key 2 position", "key 2 positon");
    let folder = Folder::with(&[("yard.kdl", YARD), ("faulty.kdl", &faulty)]);
    let said = folder
        .usva("render yard.kdl -o yard.exr --frames 0..1 --fps 0.5 --size 40x40 --downscale 2", 0);
    assert!(!said.contains("warning"), "{said}");
    // Four pixels to a metre on the ground.
    for (name, column, other) in [("yard.0000.exr", 11, 29), ("yard.0001.exr", 29, 11)] {
        let pixels = folder.exr(name);
        let [slab, shadow, lit, foggy] =
            [(column, 20), (column, 28), (other, 28), (20, 6)].map(|(x, y)| pixels[40 * y + x]);
        assert!((slab[0] - 1.0).abs() < 0.02 && slab[1] == 0.0, "{slab:?}");
        assert!((slab[4] - 8.0).abs() < 0.01 && (lit[4] - 10.0).abs() < 0.01, "{slab:?} {lit:?}");
        assert!((lit[1] - 0.5).abs() < 0.01 && shadow[1] < 0.01, "{lit:?} {shadow:?}");
        assert!(foggy[1] < 0.8 * lit[1] && foggy[3] > 0.99, "{foggy:?}");
    }
    let said = folder.usva("check faulty.kdl", 1);
    assert!(said.contains("faulty.kdl:8:") && said.contains("Did you mean `position`?"), "{said}");
}

const STIRRED: &str = r#"usva 1
stage {
    camera position="0, 5, 3" target="0, 0, 0"
    sky 1
    ground color=0
    atmosphere distance=9 { height-fog base=0.5 falloff=0.1 }
    fluid follow="ball" cells="24, 12, 24" { blast 0.21 position="1, 0, 0" radius=0.4 }
    sphere "ball" size=0.6 stir=1 {
        key 0 position="-2, 0.3, 0"
        key 1 position="0, 0.3, 1"
    }
}
"#;

#[test]
fn stirred_fog_is_the_same_at_any_frame_rate() {
    let calm = STIRRED.replace("blast 0.21", "blast 9");
    let folder = Folder::with(&[("stirred.kdl", STIRRED), ("calm.kdl", &calm)]);
    // Each run ends at half a second, and stops at other times on its way.
    let [slow, fast, calm] =
        [("stirred", 30), ("stirred", 144), ("calm", 30)].map(|(name, fps)| {
            let (first, last) = (fps / 2 - 2, fps / 2);
            let frames = format!("--frames {first}..{last} --fps {fps}");
            folder.usva(
                &format!("render {name}.kdl -o a.exr {frames} --size 32x32 --quality low"),
                0,
            );
            std::fs::read(folder.path(&format!("a.{last:04}.exr"))).unwrap()
        });
    assert!(slow == fast && slow != calm);
}

#[test]
fn check_refuses_what_a_stage_cannot_draw() {
    let lights = |count| "sun direction=\"0, -1, 0\"\n".repeat(count);
    let stirred = |props, blast: f32| {
        let walker = "box stir=1 { key 1 position=0; key 2 position=5 }\n";
        format!("atmosphere\nfluid {{ blast {blast} position=0 }}\n{}", walker.repeat(props))
    };
    for (parts, status, words) in [
        (lights(64), 0, &["no faults"][..]),
        (lights(65), 1, &["a.kdl:67:1", "at most 64 lights", "Remove some"]),
        (
            "atmosphere\natmosphere".into(),
            1,
            &["a.kdl:4:1", "already has an `atmosphere`", "Merge"],
        ),
        ("atmosphere\nfluid\nfluid".into(), 1, &["a.kdl:5:1", "already has a `fluid`", "Merge"]),
        ("box stir=1".into(), 1, &["a.kdl:3:", "`stir` does nothing", "Add a `fluid`"]),
        ("box stir=1\nfluid\natmosphere".into(), 0, &["no faults"]),
        (stirred(64, 1.5), 1, &["a.kdl:4:1", "65 props and blasts stir at 1.5", "spread the"]),
        (stirred(64, 2.5), 0, &["no faults"]),
        (stirred(63, 1.5), 0, &["no faults"]),
        ("wind 3".into(), 1, &["a.kdl:3:6", "needs a direction"]),
        ("effect grid=26".into(), 1, &["at most 16384 instances"]),
        ("effect start=2 stop=1".into(), 1, &["stops before it starts"]),
    ] {
        let folder = Folder::with(&[("a.kdl", &format!("usva 1\nstage {{\n{parts}\n}}\n"))]);
        let said = folder.usva("check a.kdl", status);
        assert!(words.iter().all(|words| said.contains(words)), "{said}");
    }
}

#[test]
fn a_mesh_is_drawn_and_baked_into_the_world() {
    let pyramid =
        "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv 0 1 0\nf 1 5 2\nf 2 5 3\nf 3 5 4\nf 4 5 1\n";
    let scene = r#"usva 1
        points "probe" { emit burst=1; spawn { set P="field.world.trace(vec3f(3.5, 9, 0), -up, 20.0).P" } }
        stage {
            camera position="3, 10, 0.01" target="3, 0, 0" fov=10
            sun direction="0, -1, 0"
            mesh "pyramid.obj" position="3, 0, 0" scale="1, 2, 1" color="1, 0, 0"
            mesh "pyramid.obj" collide=#false { key 0 position="3.5, 4, 0" scale=0.1; key 1 position=0 }
            world-field voxel=0.05
        }"#;
    let folder = Folder::with(&[("a.kdl", scene), ("pyramid.obj", pyramid)]);
    folder.usva("export a.kdl --what points -o a.csv", 0);
    let height: f32 =
        folder.text("a.csv").lines().nth(1).unwrap().split(',').nth(1).unwrap().parse().unwrap();
    assert!((height - 1.0).abs() < 0.05, "{height}");
    folder.usva("render a.kdl -o a.exr --size 9x9 --quality low", 0);
    let [red, green, _, _, depth] = folder.exr("a.exr")[9 * 2 + 4];
    assert!(red > 0.01 && green == 0.0 && (8.0..9.5).contains(&depth), "{red} {green} {depth}");

    std::fs::write(folder.path("pyramid.obj"), "v 0 0 0\n").unwrap();
    assert!(folder.usva("check a.kdl", 1).contains("`pyramid.obj` has no faces"));
}

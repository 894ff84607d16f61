//! Points on characters, against a CPU skinning, and the spawn sample's motion.

use std::path::{Path, PathBuf};

use glam::{Mat4, Quat, Vec3};
use usva_ingest::{Character, Pack};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder, Problems};

use crate::world::{World, floats, integers, vectors};

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples")
}

pub fn compile(text: &str) -> Result<Effect, Problems> {
    let document = Document::parse("test.kdl", &format!("usva 1\n{text}"))?;
    Effect::new(&document, &Folder(samples().join("assets")))
}

/// The points' own places on the triangles of `vertices`.
fn on_triangles(model: &Character, vertices: &[Vec3], points: &Pack) -> Vec<Vec3> {
    let weights = floats(points, "barycentric");
    let places = integers(points, "triangle").into_iter().zip(weights.as_chunks().0);
    let place = |(triangle, [u, v]): (i32, &[f32; 2])| {
        let [a, b, c] = model.triangles()[triangle as usize].map(|it| vertices[it as usize]);
        a + (b - a) * u + (c - a) * v
    };
    places.map(place).collect()
}

pub fn largest_gap(found: &[Vec3], wanted: &[Vec3]) -> f32 {
    assert!(!found.is_empty() && found.len() == wanted.len());
    assert!(found.iter().all(|it| it.is_finite()));
    found.iter().zip(wanted).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

#[test]
fn bound_points_follow_a_cpu_skinning_of_a_clip_and_of_a_hosts_pose() {
    let effect = compile(
        r#"simulation space="world"
        character hero from=figure.glb clip=walk height=1.5 position="0.5, 0, 0" { part arm upper_arm.L }
        points p { scatter hero count=2000 }
        lines p to="p.P + p.v + vec3f(p.barycentric, f32(p.triangle))"
        points probe {
            scatter hero count=50 part=arm
            attribute is_arm 0.0; attribute head type=vec3f; attribute same 0.0
            update {
                set is_arm="f32(p.part == 'arm')" head="character.hero.bone('head').P"
                set same="distance(p.anchor, character.hero.at(p.triangle, p.barycentric).P)"
            }
        }"#,
    );
    let effect = effect.unwrap_or_else(|problems| panic!("{problems}"));
    let model = effect.characters().next().unwrap().1;
    let walk = model.find_clip("walk").unwrap();
    let mut world = World::new();
    let loaded = world.runtime.load(&effect, 2).unwrap();
    let frame =
        Mat4::from_rotation_translation(Quat::from_rotation_y(1.0), Vec3::new(3.0, 0.0, -2.0));
    let placed = |pose: &[Mat4]| -> Vec<Vec3> {
        let skinned = model.skin(&model.skinning(pose));
        skinned.into_iter().map(|it| frame.transform_point3(it + 0.5 * Vec3::X)).collect()
    };
    let posed = world.runtime.spawn(loaded, frame, 0).unwrap();
    world.play(7, 60.0);
    let playing = world.runtime.spawn(loaded, frame, 0).unwrap();
    let crouch = model.pose(model.find_clip("rise").unwrap(), 2.0, false);
    world.runtime.set_pose(posed, "hero", &crouch).unwrap();
    // Past the loop's end, with two steps in a frame, and then between two steps.
    world.play(40, 30.0);
    world.play(1, 120.0);

    let points = world.points(playing);
    let at =
        |steps: f32| on_triangles(model, &placed(&model.pose(walk, steps / 60.0, true)), &points);
    let (before, after) = (at(80.0), at(81.0));
    let between: Vec<_> = before.iter().zip(&after).map(|(a, b)| a.midpoint(*b)).collect();
    let velocity: Vec<_> = before.iter().zip(&after).map(|(a, b)| (b - a) * 60.0).collect();
    let gap = largest_gap(&vectors(&points, "P"), &between);
    println!("at most {} mm from the CPU's skin", 1e3 * gap);
    assert!(gap < 1e-3 && largest_gap(&vectors(&points, "v"), &velocity) < 0.01);
    assert!(velocity.iter().any(|it| it.length() > 0.5));

    let points = world.points(posed);
    assert!(
        largest_gap(&vectors(&points, "P"), &on_triangles(model, &placed(&crouch), &points)) < 1e-3
    );
    let probe = world.named(posed, "probe");
    let head = model.bones().iter().position(|bone| bone.name == "head").unwrap();
    let head = (model.fitting() * crouch[head].w_axis).truncate() + 0.5 * Vec3::X;
    assert!(largest_gap(&vectors(&probe, "head"), &[frame.transform_point3(head); 50]) < 1e-3);
    assert!(floats(&probe, "is_arm").iter().sum::<f32>() > 45.0);
    assert!(floats(&probe, "same").iter().all(|gap| *gap < 1e-4));

    let refusal = world.runtime.set_pose(posed, "hero", &crouch[1..]).unwrap_err();
    assert!(refusal.to_string().contains("give a matrix for each"));
}

#[test]
fn mistakes_about_characters_are_named() {
    for (settings, line, words) in [
        ("clip=wlak", "scatter hero count=9", "walk"),
        ("speed=2", "scatter hero count=9", "no clip to play"),
        ("", "scatter hreo count=9", "hero"),
        ("", "scatter hero count=9 part=tail", "upper_arm.L"),
        ("", "from figure.glb bind=hero; update { surface-flow hero }", "bind-by=\"position\""),
        ("", "from splines.geo snap=#true", "not bound"),
        (
            "",
            "scatter hero count=9; spawn { set P=\"character.hero.bone('haed').P\" }",
            "no bone `haed`",
        ),
        ("", "scatter hero count=9; spawn { set dead=\"p.part == 'wing'\" }", "never `wing`"),
    ] {
        let text = format!("character hero from=figure.glb {settings}\npoints p {{ {line} }}");
        let said = compile(&text).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
    let bound = |scale| {
        format!(
            "character hero from=figure.glb\npoints p {{ from splines.geo bind=hero scale={scale} }}"
        )
    };
    let warning =
        |scale| compile(&bound(scale)).unwrap().fits().next().unwrap().2.map(ToString::to_string);
    assert!(warning(1).is_none() && warning(100).unwrap().contains("scale="));
}

/// The sample's own strands and sparks, without what is drawn.
fn spawn_motion() -> Effect {
    let text = std::fs::read_to_string(samples().join("spawn/scene.kdl")).unwrap();
    let [strands, sparks] =
        [("character \"hero\"", "// A sunflower"), ("points \"sparks\"", "sprites \"sparks\"")]
            .map(|(first, end)| &text[text.find(first).unwrap()..text.find(end).unwrap()]);
    // Each step's extremes are kept, since only some steps are read back.
    let watchers = r#"
        points "watch" {
            emit burst=6000
            attribute fastest 0.0; attribute nearest 9.0
            update {
                set fastest="max(p.fastest, length(points.strands.at(p.id).v))"
                wgsl "let spark = points.sparks.at(p.id); if !spark.dead { p.nearest = min(p.nearest, field.body(spark.P)); }"
            }
        }"#;
    compile(&format!("{strands}{sparks}{watchers}")).unwrap_or_else(|problems| panic!("{problems}"))
}

#[test]
fn the_spawn_samples_strands_arrive_in_time_and_its_sparks_stay_out() {
    let (effect, mut world) = (spawn_motion(), World::new());
    let loaded = world.runtime.load(&effect, 2).unwrap();
    let [instance, other] =
        [1, 2].map(|seed| world.runtime.spawn(loaded, Mat4::IDENTITY, seed).unwrap());
    let arrived = |strands: &Pack| {
        let gaps = vectors(strands, "P").into_iter().zip(vectors(strands, "anchor"));
        gaps.filter(|(at, target)| at.distance(*target) < 0.02).count() as f32
            / strands.point_count() as f32
    };
    world.play(60, 60.0);
    let [early, unlike] = [instance, other].map(|it| world.named(it, "strands"));
    assert!(largest_gap(&vectors(&early, "P"), &vectors(&unlike, "P")) > 0.5);
    world.runtime.despawn(other);
    world.play(300, 60.0);
    let (late, watch) = (world.named(instance, "strands"), world.named(instance, "watch"));
    let fastest = floats(&watch, "fastest").into_iter().fold(0.0, f32::max);
    let nearest = floats(&watch, "nearest").into_iter().fold(9.0, f32::min);
    println!(
        "{} and {} arrived; fastest {fastest} m/s; nearest spark {nearest} m",
        arrived(&early),
        arrived(&late)
    );
    assert!(late.point_count() <= watch.point_count());
    assert!(arrived(&early) < 0.2 && arrived(&late) > 0.95 && (0.5..10.0).contains(&fastest));
    assert!((0.0..0.05).contains(&nearest));
}

//! Both fog systems against a path tracer, and against a quadrature where there is no such picture.

use std::path::{Path, PathBuf};
use std::process::Command;

use glam::{Mat4, Vec3, vec2, vec3};
use serde_json::{Value, json};
use usva_fog::{Light, Quality, Source};
use usva_tests::reference::{Density, FROXEL_FRAMES, Scene};
use usva_tests::{Image, Studio, npy};

const BOXES: [&str; 2] = ["box_isotropic", "box_backlit"];
const CLOUDS: [&str; 2] = ["cloud_side", "cloud_spot_sky"];

const MEDIUM_LIMIT: f32 = 0.06;
const HIGH_LIMIT: f32 = 0.03;
const FROXEL_LIMIT: f32 = 0.08;
const MEAN_LIMIT: f32 = 0.03;

/// A scene and the picture that it should give.
struct Case {
    name: &'static str,
    scene: Scene,
    expected: Image,
}

impl Case {
    fn path_traced(name: &'static str) -> Self {
        let scene = Scene::named(name);
        Self { name, expected: scene.radiance.clone().unwrap(), scene }
    }

    fn integrated(name: &'static str, scene: Scene, steps: u32) -> Self {
        Self { name, expected: scene.integrate(steps), scene }
    }
}

/// Prints every figure before it fails on any.
#[derive(Default)]
struct Report(Vec<String>);

impl Report {
    /// Returns the error, and how far off the worst channel's mean is.
    fn print(what: &str, picture: &Image, expected: &Image) -> (f32, f32) {
        let (error, ratio) = (picture.error(expected), picture.mean() / expected.mean());
        println!("{what}: {:.2}% error, mean ratio {ratio:.3}", 100.0 * error);
        assert!(error.is_finite() && ratio.is_finite(), "{what}");
        (error, (ratio - 1.0).abs().max_element())
    }

    fn compare(&mut self, case: &Case, method: &str, picture: &Image, limit: f32) {
        let what = format!("{}, {method}", case.name);
        let (error, bias) = Self::print(&what, picture, &case.expected);
        if error > limit || bias > MEAN_LIMIT {
            self.0.push(format!("{what}: the error is {error}, and a mean is off by {bias}"));
        }
    }

    fn march(&mut self, studio: &mut Studio, cases: &[Case]) {
        self.march_at(studio, cases, Quality::Medium, MEDIUM_LIMIT);
        self.march_at(studio, cases, Quality::High, HIGH_LIMIT);
    }

    /// The scenes share one density, which is rasterized once.
    fn march_at(&mut self, studio: &mut Studio, cases: &[Case], quality: Quality, limit: f32) {
        let place = cases[0].scene.rasterize(studio, quality).unwrap();
        for case in cases {
            let picture = case.scene.march_rasterized(studio, place, quality).unwrap();
            self.compare(case, &format!("march at {quality:?}"), &picture.inscatter, limit);
        }
    }

    fn froxels(&mut self, studio: &mut Studio, cases: &[Case], quality: Quality, frames: u32) {
        for case @ Case { name, scene, expected, .. } in cases {
            let picture = scene.froxels(studio, quality, frames).unwrap().inscatter;
            if scene.lights.len() + usize::from(scene.sky != Vec3::ZERO) == 1 {
                self.compare(case, &format!("froxels at {quality:?}"), &picture, FROXEL_LIMIT);
            } else {
                Self::print(&format!("{name}, froxels at {quality:?}"), &picture, expected);
            }
        }
    }

    fn finish(self) {
        assert!(self.0.is_empty(), "{:#?}", self.0);
    }
}

#[test]
fn both_systems_match_the_path_tracer() {
    let (mut studio, mut report) = (Studio::new(1), Report::default());
    let clouds = CLOUDS.map(Case::path_traced);
    for case in &clouds {
        let rough = case.scene.march(&mut studio, Quality::Low).unwrap().inscatter;
        report.compare(case, "march at Low", &rough, 0.12);
    }
    report.march(&mut studio, &clouds);
    let boxes = BOXES.map(Case::path_traced);
    report.march(&mut studio, &boxes);
    report.froxels(&mut studio, &boxes, Quality::High, FROXEL_FRAMES);
    report.finish();
}

#[test]
fn the_quadrature_matches_the_path_tracer() {
    let mut report = Report::default();
    for case in ["box_backlit", "cloud_side"].map(Case::path_traced) {
        report.compare(&case, "quadrature", &case.scene.integrate(48), 0.012);
    }
    report.finish();
}

/// A scene from `tests/data`, small and with other lights.
fn relit(name: &str, lights: &[Light], sky: Vec3) -> Scene {
    Scene { size: [64, 48], lights: lights.to_vec(), sky, radiance: None, ..Scene::named(name) }
}

fn seen_from_inside(mut scene: Scene) -> Scene {
    scene.camera.view_from_world = Mat4::look_at_rh(vec3(0.3, 0.1, 0.3), -Vec3::X, Vec3::Y);
    scene
}

/// A sun, a bulb and a spot, of three colours and from three sides.
fn three_lights() -> [Light; 3] {
    let spot = Source::Spot {
        position: vec3(1.0, 2.0, 1.4),
        direction: vec3(-0.34, -0.8, -0.48),
        inner_angle: 0.15,
        outer_angle: 0.3,
    };
    [
        Light::directional(vec3(0.6, -0.7, 0.3), vec3(4.0, 3.0, 2.0)),
        Light::point(vec3(1.3, 0.3, -0.9), vec3(1.0, 3.0, 6.0)),
        Light::new(spot, vec3(40.0, 60.0, 20.0)),
    ]
}

#[test]
fn boxes_under_other_lights_match_the_quadrature() {
    let [sun, bulb, _] = three_lights();
    let ahead = Light::directional(vec3(1.0, 0.1, 0.2), Vec3::ONE);
    let (position, direction) = (vec3(0.3, 3.0, 0.2), vec3(-0.1, -1.0, -0.1));
    let beam = Source::Spot { position, direction, inner_angle: 0.087, outer_angle: 0.105 };
    let beam = Light::new(beam, Vec3::ONE);
    let sky = vec3(0.25, 0.4, 0.7);
    let (mut studio, mut report) = (Studio::new(1), Report::default());
    let cases = [
        Case::integrated("bulb outside", relit("box_backlit", &[bulb], Vec3::ZERO), 64),
        Case::integrated("crisp beam", relit("box_backlit", &[beam], Vec3::ZERO), 64),
        Case::integrated(
            "camera inside",
            seen_from_inside(relit("box_backlit", &[sun], Vec3::ZERO)),
            64,
        ),
        Case::integrated(
            "facing the sun",
            seen_from_inside(relit("box_backlit", &[ahead], Vec3::ZERO)),
            64,
        ),
        Case::integrated("three lights", relit("box_backlit", &three_lights(), Vec3::ZERO), 64),
        Case::integrated("sky", relit("box_backlit", &[], sky), 32),
    ];
    // The march has a harder test under the sky.
    report.march(&mut studio, &cases[..cases.len() - 1]);
    // More frames only average out the jitter, and each is slow without a GPU.
    report.froxels(&mut studio, &cases, Quality::High, 2);
    report.finish();
}

#[test]
fn a_dense_box_under_the_sky_matches_the_quadrature() {
    // Any smaller, and one ray a pixel is itself 3% off along the bright outline.
    let mut scene = Scene { size: [128, 96], ..relit("box_backlit", &[], Vec3::ONE) };
    scene.medium.scattering *= 4.0;
    scene.medium.absorption *= 4.0;
    let mut report = Report::default();
    report.march(&mut Studio::new(1), &[Case::integrated("dense box under the sky", scene, 48)]);
    report.finish();
}

#[test]
fn a_face_that_a_bulb_and_the_eye_graze_matches_the_quadrature() {
    let bulb = Light::point(vec3(0.2, 0.65, 0.1), Vec3::ONE);
    let mut scene = Scene { size: [128, 96], ..relit("box_backlit", &[bulb], Vec3::ZERO) };
    scene.camera.view_from_world = Mat4::look_at_rh(vec3(1.5, 0.75, 3.2), -0.15 * Vec3::Y, Vec3::Y);
    let cases = [Case::integrated("bulb over a grazing face", scene, 64)];
    let mut report = Report::default();
    report.march_at(&mut Studio::new(1), &cases, Quality::High, HIGH_LIMIT);
    report.finish();
}

#[test]
fn boxes_with_a_light_in_or_beside_them_match_the_quadrature() {
    let lit = |name, light| relit(name, &[light], Vec3::ZERO);
    let bulb = |position| Light::point(position, Vec3::ONE);
    let spot = |inner_angle, outer_angle| {
        let (position, direction) = (vec3(-0.4, 0.3, 0.1), vec3(1.0, -0.5, -0.2));
        Light::new(Source::Spot { position, direction, inner_angle, outer_angle }, Vec3::ONE)
    };
    let behind = |pixel| {
        let (eye, ray) = relit("box_backlit", &[], Vec3::ZERO).ray_through(pixel);
        bulb(eye + 3.9 * ray)
    };
    let inside = |position| seen_from_inside(lit("box_backlit", bulb(position)));
    let cases = [
        ("bulb on a pixel's centre", lit("box_isotropic", behind(vec2(34.5, 20.5)))),
        ("narrow spot inside", lit("box_isotropic", spot(0.1, 0.2))),
        ("bulb on a pixel's corner", lit("box_backlit", behind(vec2(34.0, 20.0)))),
        ("wide spot inside", lit("box_backlit", spot(0.35, 0.5))),
        ("bulb and camera inside", inside(vec3(-0.4, 0.05, 0.1))),
        ("bulb just outside, camera inside", inside(vec3(-1.15, 0.05, 0.1))),
        ("bulb on the camera", inside(vec3(0.3, 0.15, 0.3))),
    ]
    .map(|(name, scene)| Case::integrated(name, scene, 64));
    let (mut studio, mut report) = (Studio::new(1), Report::default());
    // `High` is slow and runs the same code, so most cases meet its limits at `Medium` instead.
    let (sharpest, others) = cases.split_at(2);
    report.march_at(&mut studio, &cases, Quality::Medium, HIGH_LIMIT);
    report.march_at(&mut studio, sharpest, Quality::High, HIGH_LIMIT);
    report.froxels(&mut studio, sharpest, Quality::High, 1);
    report.froxels(&mut studio, others, Quality::Medium, 1);
    report.finish();
}

#[test]
fn a_cloud_with_two_bulbs_in_it_matches_the_quadrature() {
    let bulbs = [
        Light::point(vec3(0.1, 0.1, 0.1), vec3(1.0, 0.5, 0.2)),
        Light::point(vec3(-0.3, 0.0, 0.0), vec3(0.2, 0.5, 1.0)),
    ];
    let mut scene = relit("cloud_side", &bulbs, Vec3::ZERO);
    if let Density::Points { points, .. } = &mut scene.density {
        // Fewer and denser, since the quadrature visits every point at every step.
        *points = points.iter().step_by(8).copied().collect();
        points.iter_mut().for_each(|point| point.density *= 3.0);
    }
    let mut report = Report::default();
    report.march(&mut Studio::new(1), &[Case::integrated("two bulbs in a cloud", scene, 64)]);
    report.finish();
}

#[test]
fn a_cloud_under_several_lights_matches_the_quadrature_from_outside_and_inside() {
    let outside = Scene { size: [40, 30], ..relit("cloud_side", &three_lights(), Vec3::ZERO) };
    let inside = Scene { size: [20, 15], ..seen_from_inside(outside.clone()) };
    let cases =
        [Case::integrated("cloud", outside, 64), Case::integrated("in the cloud", inside, 192)];
    let mut report = Report::default();
    report.march(&mut Studio::new(1), &cases);
    report.finish();
}

#[test]
fn a_thin_cloud_as_mist_matches_the_quadrature() {
    let mut scene = relit("cloud_side", &three_lights()[..1], Vec3::ZERO);
    scene.size = [40, 30];
    scene.medium.scattering *= 0.1;
    scene.medium.absorption *= 0.1;
    let picture = scene.froxels(&mut Studio::new(1), Quality::Low, 2).unwrap().inscatter;
    let (error, bias) = Report::print("mist at Low", &picture, &scene.integrate(64));
    assert!(error < FROXEL_LIMIT && bias < MEAN_LIMIT);
}

/// A copy of the isotropic box with one part of its scene replaced.
fn edited_box(name: &str, pointer: &str, value: Value) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/box_isotropic");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fog-reference").join(name);
    let mut scene: Value =
        serde_json::from_slice(&std::fs::read(source.join("scene.json")).unwrap()).unwrap();
    *scene.pointer_mut(pointer).unwrap() = value;
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("scene.json"), scene.to_string()).unwrap();
    std::fs::copy(source.join("radiance.npy"), folder.join("radiance.npy")).unwrap();
    folder
}

/// The exit code and all that it printed.
fn fog_reference(folder: &Path) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_fog-reference"))
        .args([folder, "-o".as_ref(), &folder.join("out.npy")])
        .args(["--path", "froxel", "--quality", "low"])
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_command_writes_the_picture_whose_error_it_prints() {
    // So far away, a bulb is the scene's own sun.
    let bulb = json!({
        "type": "point", "position": [-618.85, 721.99, 309.43], "intensity": [1e7, 1e7, 1e7]
    });
    let folder = edited_box("bulb", "/lights/0", bulb);
    let (code, printed) = fog_reference(&folder);
    assert_eq!(code, Some(0), "{printed}");
    let picture = npy::decode(&std::fs::read(folder.join("out.npy")).unwrap(), [128, 96]).unwrap();
    let error = picture.error(&Scene::named("box_isotropic").radiance.unwrap());
    assert!(error < 0.15 && printed.contains(&format!("error {:.2}%", 100.0 * error)), "{printed}");
}

#[test]
fn the_command_explains_a_bad_scene() {
    let no_points = json!({ "type": "points", "file": "absent.csv", "voxel_size": 0.1 });
    for (name, pointer, value, explanation) in [
        ("light", "/lights/0/type", json!("laser"), "unknown variant `laser`"),
        ("field", "/phase", json!({}), "missing field `g1`"),
        ("box", "/volume/max/1", json!(-5), "exceed its `min`"),
        ("camera", "/camera/up", json!([0, 0, 0]), "along `up`"),
        ("size", "/image/width", json!(64), "96x64x3"),
        ("points", "/volume", no_points, "absent.csv"),
    ] {
        let (code, printed) = fog_reference(&edited_box(name, pointer, value));
        assert!(code == Some(1) && printed.contains(explanation), "{name}: {printed}");
    }
}

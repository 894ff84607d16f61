//! What is too large, or reaches too far, is refused by name. What a file says is never code.

use std::collections::BTreeMap;

use glam::Vec3;
use usva_runtime::{Effect, Runtime, Settings};
use usva_tests::Gpu;

use crate::world::{World, ball, compile, effect, emitted, floats, table};

fn refusal(text: &str) -> String {
    compile(text, &ball(1)).unwrap_err().to_string()
}

fn among(files: &[(&str, &str)]) -> Result<Effect, String> {
    let files = files.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec()));
    let files: BTreeMap<_, _> = files.collect();
    Effect::from_bytes("a.kdl", &files["a.kdl"], &files).map_err(|error| error.to_string())
}

#[test]
fn the_longest_expressions_compile_and_longer_ones_are_refused() {
    let effect = |value: String| format!("points p {{ from x; update {{ set v=\"{value}\" }} }}");
    type Shape = fn(usize) -> String;
    let shapes: [(usize, Shape); 5] = [
        (250, |n| "time + ".repeat(n) + "time"),
        (500, |n| "- ".repeat(n) + "time"),
        (250, |n| "p.P".to_owned() + &".xyz".repeat(n)),
        (60, |n| "(".repeat(n) + "time" + &")".repeat(n)),
        (5, |n| "(".repeat(n) + "time" + &(" + time".repeat(50) + ")").repeat(n)),
    ];
    for (longest, shape) in shapes {
        compile(&effect(shape(longest)), &ball(1)).unwrap();
        assert!(refusal(&effect(shape(2 * longest))).contains("over 512 terms"));
    }
    let list = "1.0, ".repeat(2000);
    compile(&effect(format!("array({list})[3]")), &ball(1)).unwrap();
    let params: String = (0..513).map(|it| format!("param a{it} 1.0\n")).collect();
    assert!(refusal(&params).contains("over 512 `param` nodes"));
}

#[test]
fn memory_is_reckoned_closely_and_refused_before_it_is_taken() {
    let points = "points p capacity=200000 { emit rate=1; neighbours cell=1
            stage s { wgsl \"for q in points.self.near(p.P, 1.0) { p.v += q.v; }\" } }
        volume v voxel=1 { splat p color=\"p.v\" }; sprites p; tubes p";
    let smoke =
        "points p { emit rate=1 }; volume v voxel=1 bricks=3000 { splat p color=1; advect 1 }";
    for (text, setting) in
        [(points, "`p`, so lower their `capacity`"), (smoke, "`v`, so lower its `bricks`")]
    {
        let (effect, gpu, mut settings) = (emitted(text), Gpu::default(), Settings::default());
        let reckoned = effect.gpu_bytes(1).unwrap();
        (settings.bricks, settings.effect_bytes) = (1, reckoned * 3 / 2);
        let mut runtime = Runtime::new(&gpu.device, settings).unwrap();
        let before = runtime.stats().gpu_bytes;
        let loaded = runtime.load(&effect, 1).unwrap();
        let taken = runtime.stats().gpu_bytes - before;
        assert!((0.8..1.25).contains(&(taken as f64 / reckoned as f64)), "{taken}, not {reckoned}");

        let refusal = runtime.load(&effect, 1).unwrap_err().to_string();
        assert!(
            refusal.contains(setting) && runtime.stats().gpu_bytes == before + taken,
            "{refusal}"
        );
        runtime.unload(loaded);
        runtime.load(&effect, 1).unwrap();
    }
}

#[test]
fn only_the_resolver_opens_files_and_imports_form_no_cycle() {
    let on_disk = env!("CARGO_MANIFEST_DIR").replace('\\', "/") + "/../samples";
    for line in [
        "import \"@/smash/smash.kdl\"",
        "points p { from \"@/cloud/points.ply\" }",
        "table t from=\"@/smash/presets.csv\"",
        "character c from=\"@/assets/bat.glb\"",
        "field f { from \"@/assets/bat.glb\" }",
        "volume v { from \"@/smoke.$F4.vdb\" }",
        "points p { emit rate=1 }; sprites p texture=\"@/shapes/puff.png\"",
    ] {
        let refusal = among(&[("a.kdl", &format!("usva 1; {}", line.replace('@', &on_disk)))]);
        assert!(refusal.unwrap_err().contains("There is no file"), "{line}");
    }
    let files =
        [("a.kdl", "usva 1; import \"in/b.kdl\""), ("in/b.kdl", "usva 1; import \"./../a.kdl\"")];
    assert!(among(&files).unwrap_err().contains("cycle: a.kdl > in/b.kdl > a.kdl"));
}

#[test]
fn names_from_files_reach_no_shader_and_no_formula() {
    let names = ["a */ } fn planted() {", "b\n#import planted", "=planted(1)", "planted_é", "loop"];
    let mut points = table(&[Vec3::ONE]);
    names.iter().for_each(|name| points.set_f32(name, 1, vec![7.0]).unwrap());
    let effect =
        effect("points p { from x; update { drag \"p.loop\" } }", &points.into_pack().unwrap());
    let sheet = format!("name,size,\"{}\"\n\"{}\",1,2\n", names[0], names[0]);
    let text = "usva 1; table t from=t.csv; points p { emit rate=\"table.t(0).size\" }";
    let tabled = among(&[("a.kdl", text), ("t.csv", &sheet)]).unwrap();
    for shader in effect.shaders().chain(tabled.shaders()) {
        assert!(["fn planted", "import planted", "planted("].iter().all(|it| !shader.contains(it)));
    }

    let mut world = World::new();
    let instance = world.start(&effect, 1);
    world.play(1, 60.0);
    let (points, folder) = (world.points(instance), tempfile::tempdir().unwrap());
    assert!(names.iter().all(|name| floats(&points, name) == [7.0]));
    usva_ingest::PointTable::from_pack(&points).write(&folder.path().join("p.csv")).unwrap();
    let csv = std::fs::read_to_string(folder.path().join("p.csv")).unwrap();
    assert!(csv.lines().count() == 2 && csv.contains("\"'=planted(1)\""), "{csv}");
}

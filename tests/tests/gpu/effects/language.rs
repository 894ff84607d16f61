//! Stages, lookups, ramps, functions, modules, templates and imports.

use std::error::Error;

use glam::{Vec3, vec3};
use usva_ingest::{ImportOptions, Pack};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Resolver};

use crate::assert_each_close;
use crate::world::{World, ball, effect, emitted, floats, integers, table, vectors};

#[test]
fn each_iteration_of_a_stage_sees_the_whole_one_before() {
    // Pascal's triangle, for points of a file and for emitted ones.
    let body = r#"attribute n "f32(p.id == 0u)"
        attribute order 0 type=u32
        stage add iterations=5 { set n="p.n + points.p(p.id - 1u).n" order="10u * p.order + iteration" }
        stage negate { set n="-points.p.at(points.p.count - 1u - p.ptnum).n" order="10u * p.order + 9u + iteration" }
        stage back { set n="-points.p.at(199u - p.ptnum).n" }"#;
    for origin in ["from x", "emit burst=200"] {
        let mut world = World::new();
        let instance =
            world.start(&effect(&format!("points p {{ {origin}; {body} }}"), &ball(200)), 0);
        world.play(1, 60.0);
        assert_eq!(integers(&world.points(instance), "order")[7], 12349);
        world.play(1, 60.0);
        assert_eq!(
            floats(&world.points(instance), "n")[..6],
            [1.0, 10.0, 45.0, 120.0, 210.0, 252.0]
        );
    }
}

#[test]
fn a_system_steps_after_those_that_it_reads() {
    let text = r#"
        points p { emit burst=40; attribute found #false; update {
            wgsl "let other = points.leaders(p.id); p.P = other.P; p.found = !other.dead;"
        } }
        points leaders { emit burst=30; spawn { set v="f32(p.id), 0, 0" }; update { kill "p.id % 4u == 0u" } }"#;
    let points = World::new().outcome(text, 60);
    for (id, (found, place)) in
        integers(&points, "found").into_iter().zip(vectors(&points, "P")).enumerate()
    {
        let exists = id < 30 && id % 4 != 0;
        assert_eq!(found == 1, exists, "{id}");
        assert!((place.x - if exists { id as f32 } else { 0.0 }).abs() < 1e-4, "{id}: {place}");
    }
}

#[test]
fn ramps_functions_and_typed_parameters_are_plain_values() {
    let text = r#"
        param tint "0, 0, 4"
        param steps 3 type=i32
        ramp fire { at 1.0 "param.tint"; at 0.0 0; at 0.5 "2, 1, 0" }
        ramp ease interpolation=smooth { at 0 1; at 2 3 }
        ramp stairs interpolation=constant { at 0 5; at 0.3 6 }
        functions "const HALF = 0.5; fn curl(x: f32) -> f32 { return HALF * ramp.ease(x); }"
        module paint {
            input with type=ramp
            attribute place "0.25 * f32(p.id)"
            spawn "p.Cd = vec3f(input.with(p.place));"
        }
        points p {
            emit burst=6
            spawn { paint fire; set P="curl(p.place), ramp.stairs(p.place), f32(param.steps / 2)" }
        }"#;
    let mut world = World::new();
    let instance = world.run(text, 0);
    let points = world.points(instance);
    let colours = [
        [0.0; 3],
        [1.0, 0.5, 0.0],
        [2.0, 1.0, 0.0],
        [1.0, 0.5, 2.0],
        [0.0, 0.0, 4.0],
        [0.0, 0.0, 4.0],
    ];
    assert_eq!(floats(&points, "Cd"), colours.concat());
    assert_each_close(vectors(&points, "P")[2], vec3(0.5 + 0.15625, 6.0, 1.0), 1e-6);
    assert_eq!(vectors(&points, "P")[1].y, 5.0);
    assert!(
        world
            .runtime
            .set_param(instance, "steps", &[1.5])
            .unwrap_err()
            .to_string()
            .contains("whole")
    );
}

struct Files(&'static [(&'static str, &'static str)]);

impl Resolver for Files {
    fn points(&self, name: &str, _: &ImportOptions) -> Result<Pack, Box<dyn Error>> {
        (name == "lib/seed.ply").then(|| ball(1)).ok_or(name.into())
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>, Box<dyn Error>> {
        let file = self.0.iter().find(|file| file.0 == name).ok_or("no such file")?;
        Ok(format!("usva 1\n{}", file.1).into())
    }
}

fn open(text: &str, files: Files) -> Result<Effect, String> {
    let document = Document::parse("main.kdl", &format!("usva 1\n{text}")).unwrap();
    Effect::new(&document, &files).map_err(|problems| problems.to_string())
}

#[test]
fn templates_from_imports_are_overridden_piece_by_piece() {
    let files = Files(&[
        (
            "lib/base.kdl",
            r#"param lift 100; module rise { input by; input also 0; update "p.v.y = input.by + input.also;" }"#,
        ),
        (
            "lib/spark.kdl",
            r#"import "./../lib/base.kdl"
            template spark {
                input count 2
                input speed 1
                from "seed.ply"
                emit burst="input.count"
                attribute heat 1
                spawn { set P=0 }
                update { rise "input.speed" also="param.lift"; set heat="2.0 * p.heat" }
            }
            template ember template=spark count=5 { attribute heat 3 }"#,
        ),
    ]);
    let text = r#"import "lib/spark.kdl"; import "lib/base.kdl"
        param lift 10
        points plain template=spark
        points p template=ember speed="f32(p.id)" { update { rise also=20; set heat="p.heat + 1.0" } }"#;
    let mut world = World::new();
    let instance = world.start(&open(text, files).unwrap(), 0);
    world.play(1, 60.0);
    let (plain, points) = (world.named(instance, "plain"), world.points(instance));
    assert_eq!(
        (vectors(&plain, "v"), floats(&plain, "heat")),
        (vec![Vec3::Y * 11.0; 2], vec![2.0; 2])
    );
    assert_eq!((vectors(&points, "v")[4].y, floats(&points, "heat")), (24.0, vec![7.0; 5]));
}

#[test]
fn faults_in_imports_are_shown_in_their_own_files() {
    let files =
        Files(&[("a.kdl", "import b.kdl\nramp r"), ("b.kdl", "import main.kdl; import c.kdl")]);
    let message = open("import a.kdl", files).unwrap_err();
    assert!(
        message.contains("b.kdl:2:8: imports form a cycle: main.kdl > a.kdl > b.kdl > main.kdl"),
        "{message}"
    );
    assert!(
        message.contains("b.kdl:2:25: this cannot be imported")
            && message.contains("a.kdl:3:1: a ramp has"),
        "{message}"
    );
}

#[test]
fn only_what_is_used_is_stored() {
    let bytes = |attributes: &str| {
        let mut world = World::new();
        world.start(
            &emitted(&format!("points p capacity=65536 {{ emit rate=1; {attributes} }}")),
            0,
        );
        world.runtime.stats().gpu_bytes
    };
    let bare = bytes("");
    assert_eq!(bytes("attribute a type=vec4f; attribute b type=vec4f"), bare);
    assert_eq!(bytes("attribute a 1 type=vec4f; attribute b type=vec4f"), bare + 2 * 16 * 65536);
}

#[test]
fn a_files_attribute_is_readable_whatever_its_name() {
    let mut file = table(&[Vec3::ZERO]);
    file.set_f32("scale", 1, vec![2.0]).unwrap();
    file.set_i32("dead", 1, vec![3]).unwrap();
    file.set_f32("orient", 2, vec![4.0, 5.0]).unwrap();
    file.set_f32("return number", 1, vec![6.0]).unwrap();
    let text = r#"points p { from x; spawn { set P="p.scale.z * f32(p.file_dead), p.file_orient.y, p.return_number" } }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text, &file.into_pack().unwrap()), 0);
    assert_eq!(vectors(&world.points(instance), "P"), [vec3(6.0, 5.0, 6.0)]);
}

//! Preset tables from CSV and JSON.

use std::error::Error;

use glam::{Mat4, vec3};
use usva_ingest::{ImportOptions, Pack};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Problems, Resolver};

use crate::world::{World, floats, integers, vectors};

const SURFACES: &str = "name,Depth (m),color_r,color_g,color_b,size,wet,count,debris
tarmac,0,0.5,0.5,0.5,1 1 1,no,0,
sand,0.25,1,0.5,0,\"2, 3, 4\",no,40,dust
snow,1.5,1,1,1,5,yes,7,ice
";

const READER: &str = r#"
    table surfaces from="s.csv" { column count type=i32 }
    param ground sand table=surfaces
    points p {
        emit burst="table.surfaces.count + 1u"
        attribute depth; attribute ground; attribute flags 0 type=i32
        spawn { wgsl """
            let row = table.surfaces(p.id);
            p.P = row.size; p.Cd = row.color; p.depth = row.depth;
            p.flags = 100 * row.count + 10 * i32(row.wet) + i32(row.debris == 'ice');
            """ }
        update { set ground="table.surfaces(param.ground).depth" }
    }"#;

struct File<'a>(&'a [u8]);

impl Resolver for File<'_> {
    fn points(&self, _: &str, _: &ImportOptions) -> Result<Pack, Box<dyn Error>> {
        Err("no points".into())
    }

    fn bytes(&self, _: &str) -> Result<Vec<u8>, Box<dyn Error>> {
        Ok(self.0.to_vec())
    }
}

fn compile(text: &str, file: &str) -> Result<Effect, Problems> {
    Effect::new(&Document::parse("test.kdl", &format!("usva 1\n{text}"))?, &File(file.as_bytes()))
}

fn effect(text: &str, file: &str) -> Effect {
    compile(text, file).unwrap_or_else(|problems| panic!("{problems}"))
}

#[test]
fn a_table_reads_alike_however_it_was_saved() {
    let european = "\u{feff}Surfaces;;;\r\n\r\nName;depth;Color.R;Color.G;Color.B;size;wet;count;debris;\r\n\
        \"tarmac\"; 0 ;0,5;0,5;0,5;(1;1;1);FALSE;0;;\r\n;;;\r\n\
        sand;25%;1;0,5;0;2 3 4;FALSE;40;dust\r\nsnow;1,5;1;1;1;5;TRUE;7;ice\r\n";
    let utf16 = SURFACES.replace("\"2, 3, 4\"", "(X=2.0;Y=3.0;Z=4.0)").replace(',', "\t");
    let utf16: Vec<_> =
        format!("\u{feff}{utf16}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = r##"{
        "tarmac": {"depth": 0, "color": [0.5, 0.5, 0.5], "size": 1, "count": 0, "debris": null},
        "sand": {"color": "1 0.5 0", "depth": 0.25, "size": ["2", "3", "4"], "count": 40, "wet": false},
        "snow": {"depth": 1.5, "color": "#ffffff", "size": 5, "wet": true, "count": 7, "debris": "ice"}
    }"##;
    // A row that goes into a variable needs every column.
    let reader = READER.replace("let row = table.surfaces(p.id);", "");
    let reader = reader.replace("row.", "table.surfaces(p.id).");
    let mut world = World::new();
    let whole = world.start(&effect(READER, SURFACES), 0);
    let loaded = world.runtime.load(&effect(&reader, SURFACES), 1).unwrap();
    let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
    for file in [SURFACES.as_bytes(), european.as_bytes(), &utf16, json.as_bytes()] {
        world.runtime.set_table(loaded, "surfaces", file).unwrap_or_else(|it| panic!("{it}"));
        world.runtime.restart(instance).unwrap();
        for points in [world.points(instance), world.points(whole)] {
            assert_eq!(floats(&points, "depth"), [0.0, 0.25, 1.5, 1.5]);
            assert_eq!(integers(&points, "flags"), [0, 4000, 711, 711]);
            assert_eq!(floats(&points, "P")[..9], [1., 1., 1., 2., 3., 4., 5., 5., 5.]);
            assert_eq!(floats(&points, "Cd")[..9], [0.5, 0.5, 0.5, 1., 0.5, 0., 1., 1., 1.]);
        }
    }
}

#[test]
fn rows_blend_and_are_found_by_name() {
    let rows = (0..120)
        .map(|row| format!("{{\"name\": \"r{row}\", \"x\": {row}, \"next\": \"r{}\"}}", row + 1));
    let file = format!("{{\"rows\": [{}]}}", rows.collect::<Vec<_>>().join(","));
    let text = r#"table t from="t.json"
        module look { input into type=table; spawn "p.P.z = input.into('r77').x;" }
        points p {
            emit burst=120
            attribute next "table.t.row(table.t(p.id).next)" type=i32
            attribute nearer "table.t.row(table.t.mix(3, 9, f32(p.id) / 100.0).name)" type=i32
            spawn { set P="table.t.mix('r10', p.id, 0.25).x, table.t(-1).x, 0"; look t }
        }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text, &file), 0);
    let points = world.points(instance);
    assert_eq!(integers(&points, "next"), (1..120).chain([-1]).collect::<Vec<_>>());
    assert_eq!(integers(&points, "nearer")[49..51], [3, 9]);
    assert_eq!(vectors(&points, "P")[50], vec3(20.0, 0.0, 77.0));
}

#[test]
fn parameters_follow_their_rows_into_a_new_file() {
    let mut world = World::new();
    let loaded = world.runtime.load(&effect(READER, SURFACES), 3).unwrap();
    let instances = [0; 3].map(|seed| world.runtime.spawn(loaded, Mat4::IDENTITY, seed).unwrap());
    let depths = |world: &mut World| {
        world.play(1, 60.0);
        instances.map(|instance| floats(&world.points(instance), "ground")[0])
    };
    world.runtime.set_param_row(instances[1], "ground", "snow").unwrap();
    world.runtime.set_param(instances[2], "ground", &[0.0]).unwrap();
    assert_eq!(depths(&mut world), [0.25, 1.5, 0.0]);

    let newer =
        SURFACES.replace("tarmac,0,", "mud,9,1,1,1,1,no,1,\nclay,8,").replace("0.25", "0.5");
    world.runtime.set_table(loaded, "surfaces", newer.as_bytes()).unwrap();
    assert_eq!(depths(&mut world), [0.5, 1.5, 0.5]);
    world.runtime.set_param_row(instances[2], "ground", "mud").unwrap();
    assert_eq!(world.runtime.table_row(loaded, "surfaces", "snow").unwrap(), 3);

    let runtime = &mut world.runtime;
    let mut replace =
        |from, to| runtime.set_table(loaded, "surfaces", newer.replace(from, to).as_bytes());
    for (refusal, words) in [
        (replace("sand", "grit"), "no row `sand`"),
        (replace("wet", "damp"), "no column `wet`"),
        (runtime.set_param_row(instances[0], "ground", "snw"), "Did you mean `snow`?"),
        (runtime.set_param(instances[0], "ground", &[4.0]), "rows are 0 to 3"),
    ] {
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(depths(&mut world), [0.5, 1.5, 9.0]);
}

#[test]
fn faults_are_shown_in_the_file_that_has_them() {
    let fault = |text: &str, file: &str, place: &str, words: &str| {
        let problems = compile(text, file).unwrap_err();
        let message = problems.to_string();
        assert!(message.starts_with(place) && message.contains(words), "{message}");
        assert_eq!(problems.list().len(), 1, "{message}");
    };
    for (from, to, place, words) in [
        ("0.25", "0.2o", "s.csv:3:6:", "`depth` takes a number, not `0.2o`"),
        (
            SURFACES,
            "depth,size,color,wet,count,debris\n1m,1 1 1,1 1 1,no,1,a",
            "s.csv:2:1:",
            "not `1m`",
        ),
        ("0.25", "", "s.csv:3:6:", "this row has no `depth`"),
        (",40,", ",4.5,", "s.csv:3:32:", "takes a whole number"),
        ("1 1 1", "1 1", "s.csv:2:22:", "takes 3 numbers"),
        ("1.5", "1,5", "s.csv:4:24:", "more cells than the header"),
        ("1.5", "\"1,5\"", "s.csv:4:6:", "decimal comma"),
        ("snow", "sand", "s.csv:4:1:", "earlier row `sand`"),
        ("ice", "\"ice", "s.csv:4:1:", "never closed"),
        ("count", "cuont", "s.csv:1:1:", "no column `count`"),
        (SURFACES, "[{\"a\": 1},\n {\"a\" 2}]", "s.csv:2:7:", "not JSON"),
    ] {
        fault(READER, &SURFACES.replace(from, to), place, words);
    }
    for (from, to, place, words) in [
        ("ground).depth", "ground).dpeth", "test.kdl:13:59:", "Did you mean `depth`?"),
        ("(param.ground)", "('snwo')", "test.kdl:13:45:", "Did you mean `snow`?"),
        ("(param.ground)", "(param.grund)", "test.kdl:13:51:", "Did you mean `ground`?"),
        ("ground sand", "ground snad", "test.kdl:4:18:", "Did you mean `sand`?"),
    ] {
        fault(&READER.replace(from, to), SURFACES, place, words);
    }
}

//! Matrices, arrays, strings, groups, and the attributes of other classes than points.

use std::path::Path;

use usva_ingest::{ImportOptions, Pack};

use crate::world::{World, compile, effect, floats, integers};

/// Two curves that share point 1, which the import copies to the end, and a loose point.
fn curves(name: &str) -> Pack {
    let numbers = |name: &str, size: u32, tuples: &str| {
        format!(
            r#"[["type","numeric","name","{name}"],["size",{size},"storage","fpreal32",
            "values",["size",{size},"storage","fpreal32","tuples",[{tuples}]]]]"#
        )
    };
    let counting = |size: u32| {
        let tuple =
            |point: u32| format!("{:?}", (0..size).map(|it| 100 * point + it).collect::<Vec<_>>());
        (0..4).map(tuple).collect::<Vec<_>>().join(",")
    };
    let text = format!(
        r#"["fileversion","19.5","pointcount",4,"vertexcount",4,"primitivecount",2,
        "topology",["pointref",["indices",[0,1,1,2]]],
        "attributes",["vertexattributes",[{}],"pointattributes",[{},{},{},
            [["type","arraydata","name","links"],["size",1,"storage","int32","values",[[1,2,3],[],[7],[8,9]]]]],
        "primitiveattributes",[{},{},[["type","string","name","name"],["size",1,"storage","int32",
            "strings",["left arm","leg"],"indices",["size",1,"storage","int32","arrays",[[1,0]]]]]],
        "globalattributes",[{}]],
        "primitives",[[["type","Poly"],["vertex",[0,1],"closed",false]],[["type","Poly"],["vertex",[2,3],"closed",false]]],
        "pointgroups",[[["name","tips"],["selection",["unordered",["i8",[1,0,1,0]]]]]],
        "primitivegroups",[[["name","second"],["selection",["unordered",["i8",[0,1]]]]]]]"#,
        numbers("wear", 1, "[1],[2],[3],[4]"),
        numbers("P", 3, "[0,0,0],[1,0,0],[2,0,0],[3,0,0]"),
        numbers("transform", 9, &counting(9)),
        numbers("six", 6, &counting(6)),
        numbers("Cd", 3, "[1,0,0],[0,1,0]"),
        numbers("wear", 1, "[5],[6]"),
        numbers("gain", 1, "[2.5]"),
    );
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    usva_ingest::load(&path, &ImportOptions::default()).unwrap()
}

#[test]
fn every_attribute_of_a_file_can_be_read() {
    let text = r#"points p {
        from x
        attribute wide "(p.transform * vec3f(0, 1, 0)).z + p.six[5] / 1000.0"
        attribute promoted "p.wear, p.prim_wear, p.Cd.g, p.gain"
        attribute flags "100 * i32(p.name == 'left arm') + 10 * i32(p.group_tips) + i32(p.group_second)" type=i32
        attribute sum "1000 * points.p.at(3).links[p.ptnum]" type=i32
        spawn { wgsl "for (var i = 0u; i < p.links.count; i++) { p.sum += p.links[i]; } p.transform *= 2.0;" }
    }"#;
    let mut world = World::new();
    let instance = world.start(&effect(text, &curves("every.geo")), 0);
    let points = world.points(instance);
    assert_eq!(floats(&points, "wide"), [5.005, 105.105, 205.205, 305.305, 105.105]);
    assert_eq!(
        floats(&points, "promoted").as_chunks().0,
        [
            [1., 5., 0., 2.5],
            [2., 5., 0., 2.5],
            [4., 6., 1., 2.5],
            [0., 0., 0., 2.5],
            [3., 6., 1., 2.5]
        ]
    );
    assert_eq!(integers(&points, "flags"), [10, 0, 111, 0, 101]);
    assert_eq!(integers(&points, "sum"), [8006, 9000, 7, 17, 0]);
    assert_eq!(floats(&points, "transform")[9..13], [200.0, 202.0, 204.0, 206.0]);
}

#[test]
fn a_misspelt_string_and_a_written_array_are_named() {
    let pack = curves("faults.geo");
    for (line, words) in [
        ("kill \"p.name == 'lge'\"", "Did you mean `leg`?"),
        ("wgsl \"p.links[0] = 1;\"", "`links` cannot be changed"),
    ] {
        let problems = compile(&format!("points p {{ from x; update {{ {line} }} }}"), &pack);
        let message = problems.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

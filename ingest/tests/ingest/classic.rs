//! Classic Houdini geometry.

use proptest::prelude::*;
use usva_ingest::Class;

use crate::support::*;

type Particle = ([f32; 3], i32, bool);

fn text(particles: &[Particle]) -> String {
    let count = particles.len();
    let mut file = format!(
        "PGEOMETRY V5\nNPoints {count} NPrims 1\nNPointGroups 0 NPrimGroups 0\n\
         NPointAttrib 3 NVertexAttrib 0 NPrimAttrib 1 NAttrib 0\nPointAttrib\n\n\
         id 1 int 0\nvelocity 3 vector 0 0 0\nname 1 index 3 \"\" \"a (b)\" \"\"\n"
    );
    for ([x, y, z], id, named) in particles {
        file += &format!("{x} {y} {z} 1 ({id}\t{z} {y} {x} {})\n", 2 - u8::from(*named));
    }
    let numbers: String = (0..count).map(|point| format!(" {point}")).collect();
    file + &format!(
        "PrimitiveAttrib\ngenerator 1 index 1 papi\nPart {count}{numbers} [0]\nbeginExtra\nendExtra"
    )
}

fn binary(particles: &[Particle]) -> Vec<u8> {
    let words =
        |words: &[i32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let string = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let define =
        |name, width: u8, rest: &[i32]| [string(name), vec![0, width], words(rest)].concat();
    let count = particles.len() as i32;
    let mut parts = vec![b"BgeoV".to_vec(), words(&[5, count, 1, 0, 0, 3, 0, 1, 0])];
    parts.extend([
        define("id", 1, &[1, 0]),
        define("velocity", 3, &[5, 0, 0, 0]),
        define("name", 1, &[4, 3]),
    ]);
    parts.extend(["", "a (b)", ""].map(string));
    for (position, id, named) in particles {
        let [x, y, z] = position.map(|value| value.to_bits() as i32);
        parts.push(words(&[x, y, z, 1f32.to_bits() as i32, *id, z, y, x, 2 - i32::from(*named)]));
    }
    parts.extend([define("generator", 1, &[4, 1]), string("papi"), words(&[0x8000, count])]);
    let number_size = if count > 65535 { 4 } else { 2 };
    parts.extend((0..count).map(|point| point.to_be_bytes()[4 - number_size..].to_vec()));
    parts.extend([words(&[0]), vec![0, 0xff]]);
    parts.concat()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn both_spellings_give_what_was_written(particles in prop::collection::vec((prop::array::uniform3(-9f32..9.0), any::<i32>(), any::<bool>()), 0..20)) {
        let (from_text, from_binary) = (loaded(text(&particles)), loaded(binary(&particles)));
        prop_assert_eq!(from_text.positions(), particles.iter().map(|each| each.0).collect::<Vec<_>>());
        prop_assert_eq!(values(&from_text, "id"), particles.iter().map(|each| f64::from(each.1)).collect::<Vec<_>>());
        let names = from_text.point_attribute("name").unwrap();
        for (index, particle) in names.to_i32(0..20).iter().zip(&particles) {
            prop_assert_eq!(names.string(*index), Some(if particle.2 { "a (b)" } else { "" }));
        }
        prop_assert_eq!(contents(&from_text, &[]), contents(&from_binary, &[]));
        prop_assert!(from_binary.frame(0).unwrap().attribute(Class::Detail, "generator").is_some());
    }
}

#[test]
fn large_files_number_their_points_in_four_bytes() {
    assert_eq!(loaded(binary(&vec![([1.0; 3], 0, false); 70_000])).point_count(), 70_000);
}

#[test]
fn every_truncation_and_a_lying_header_are_refused() {
    let particles = [([1.0, 2.0, 3.0], 7, true); 2];
    for file in [text(&particles).into_bytes(), binary(&particles)] {
        (0..file.len()).for_each(|len| assert!(try_load(&file[..len]).is_err(), "{len} bytes"));
    }
    let mut lying = binary(&particles);
    lying[9..13].copy_from_slice(&4_000_000_000_u32.to_be_bytes());
    assert_refused(try_load(lying), &["claims 4000000000 points"]);
    assert_refused(
        try_load(text(&particles).replace("NPoints 2", "NPoints 4000000000")),
        &["line 12"],
    );
}

const MESH: &str = "PGEOMETRY V5\nNPoints 4 NPrims 2\nNPointGroups 1 NPrimGroups 1\n\
    NPointAttrib 0 NVertexAttrib 1 NPrimAttrib 0 NAttrib 1\n\
    0 0 0 1\n0 1 0 1\n1 0 0 1\n5 5 5 1\nVertexAttrib\nheat 1 float 0\n\
    Run 2 Poly\n 3 < 0 (0.5) 1 (1.5) 2 (2.5)\n 2 : 2 (8) 3 (9)\n\
    DetailAttrib\nframe 1 int 0\n (12)\ntips ordered\n4 1001\n2 3 0\nwires unordered\n2 01\nbeginExtra\nendExtra\n";

#[test]
fn polygons_curves_and_groups_are_kept() {
    let pack = loaded(MESH);
    let frame = pack.frame(0).unwrap();
    assert_eq!(frame.triangles().collect::<Vec<_>>(), [[2, 1, 0]]);
    assert_eq!(frame.curves().map(|curve| curve.points).collect::<Vec<_>>(), [[2, 3]]);
    assert_eq!(
        *frame.attribute(Class::Vertex, "heat").unwrap().to_f32(0..5),
        [2.5, 1.5, 0.5, 8.0, 9.0]
    );
    assert_eq!(*frame.attribute(Class::Detail, "frame").unwrap().to_i32(0..1), [12]);
    assert_eq!(frame.groups(Class::Point).collect::<Vec<_>>(), [("tips", &[1, 0, 0, 1][..])]);
    assert_eq!(frame.groups(Class::Primitive).collect::<Vec<_>>(), [("wires", &[0, 1][..])]);
    assert!(pack.warnings().is_empty());
}

#[test]
fn an_unknown_primitive_leaves_the_points_and_a_warning() {
    let pack = loaded(MESH.replace("Run 2 Poly", "Sphere 0"));
    assert_eq!(pack.point_count(), 4);
    assert_warns(&pack, "`Sphere`");
}

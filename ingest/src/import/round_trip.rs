//! Everything that a pack can hold goes through the sink, into a file and back.
//!
//! These are unit tests because no one reader makes every kind of column.

use std::io::Cursor;

use bytemuck::Pod;

use super::*;
use crate::bytes::Bytes;
use crate::numbers::Storage;
use crate::schema::primitive_kind::{CLOSED_CURVE, OPEN_CURVE, TRIANGLE};
use crate::schema::{Class, Encoding, Meaning, Role, Schema, Structure};

fn column<T: Pod>(schema: Schema, values: &[T]) -> BatchColumn {
    BatchColumn::new(schema, Bytes::copy_of(values))
}

fn strings(schema: Schema, texts: &[&str]) -> BatchColumn {
    let mut column = column::<i32>(Schema { encoding: Encoding::String, ..schema }, &[]);
    texts.iter().for_each(|text| column.values.extend(&[column.strings.index_of(text)]));
    column
}

/// Three points with two curves and a triangle, and attributes of every kind.
fn push_geometry(sink: &mut Sink, x: f32, name: &str) {
    use Class::*;
    let plain = |class, name, storage| Schema::attribute(class, name, storage, 1);
    let array = |schema| Schema { array: true, ..schema };
    let points = vec![
        column(Schema::position(Storage::F32), &[[x, 0.0, 0.0], [x, 1.0, 0.0], [x, 0.0, 1.0]]),
        column(plain(Point, "id", Storage::I64), &[7_i64, 8, 1 << 40]),
        column(Schema { role: Role::Group, ..plain(Point, "id", Storage::U8) }, &[1_u8, 0, 1]),
        BatchColumn {
            ends: vec![2, 2, 3],
            ..column(array(Schema::attribute(Point, "pairs", Storage::F32, 2)), &[x; 6])
        },
        column(Structure::PointBones.schema(2), &[0, -1, 0, -1, -1, 0]),
        column(Structure::PointWeights.schema(2), &[1.0_f32, 0.0, 1.0, 0.0, 0.0, 1.0]),
    ];
    let vertices = vec![
        column(Structure::VertexPoint.schema(1), &[0_u32, 1, 0, 1, 2, 2, 1, 0]),
        column(plain(Vertex, "corner", Storage::I8), &[0_i8, 1, 2, 3, 4, 5, 6, -7]),
    ];
    let primitives = vec![
        column(Structure::PrimitiveKind.schema(1), &[OPEN_CURVE, TRIANGLE, CLOSED_CURVE]),
        column(Structure::PrimitiveVertices.schema(1), &[2_u32, 3, 3]),
        strings(plain(Primitive, "name", Storage::I32), &[name, "ä", name]),
    ];
    let tags = strings(array(plain(Detail, "tags", Storage::I32)), &["shared", name]);
    let details = vec![BatchColumn { ends: vec![2], ..tags }];
    for (class, count, columns) in [
        (Point, 3, points),
        (Vertex, 8, vertices),
        (Primitive, 3, primitives),
        (Detail, 1, details),
    ] {
        sink.push(&Batch { class, count, columns }).unwrap();
    }
}

fn push_bone(sink: &mut Sink, name: &str) {
    let matrix: [f32; 16] = std::array::from_fn(|i| i as f32);
    let names = strings(Structure::BoneName.schema(1), &[name]);
    let columns = vec![names, column(Structure::BoneInverseBind.schema(1), &matrix)];
    sink.push(&Batch { class: Class::Bone, count: 1, columns }).unwrap();
}

fn draft(fill: impl FnOnce(&mut Sink)) -> Draft {
    let mut progress = |_| {};
    let options = ImportOptions::default();
    let job = super::Job::new(&options, None);
    let mut sink = Sink::new(&job, &mut progress);
    fill(&mut sink);
    sink.finish().unwrap()
}

fn file_of(facts: &Facts, columns: &[Column<impl crate::pack::Section>]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    write_pack(&mut file, facts, columns, &mut |_| {}).unwrap();
    file.into_inner()
}

fn merged(drafts: Vec<Draft>) -> (Facts, Vec<Column>) {
    let (facts, columns) =
        merge::merge(drafts, &ImportOptions::default(), None, &mut |_| {}).unwrap();
    (facts, columns.into_iter().map(|column| column.map(Store::into_blob)).collect())
}

/// An empty frame, then two with geometry.
fn sequence() -> (Facts, Vec<Column>) {
    merged(vec![draft(|sink| {
        push_geometry(sink, 1.0, "first");
        push_geometry(sink, 2.0, "second");
        push_bone(sink, "hip");
        let columns = vec![
            column(Structure::FrameTime.schema(1), &[0.0, 0.5, 1.0]),
            column(Structure::FrameCounts.schema(1), &[[0_u32; 4], [3, 8, 3, 1], [3, 8, 3, 1]]),
        ];
        sink.push(&Batch { class: Class::Frame, count: 3, columns }).unwrap();
    })])
}

/// Calls every accessor, and returns what they gave.
fn read_everything(pack: &Pack) -> String {
    let mut seen = format!("{}{:?}", pack.summary(), pack.at_time(0.75));
    for frame in (0..pack.frame_count()).filter_map(|index| pack.frame(index)) {
        let (curves, triangles): (Vec<_>, Vec<_>) =
            (frame.curves().collect(), frame.triangles().collect());
        seen +=
            &format!("{:?}", (frame.time(), frame.positions(), curves, triangles, frame.skin()));
        for class in Class::ALL {
            seen += &format!("{:?}", frame.groups(class).collect::<Vec<_>>());
            for (each, all) in frame.attributes(class).map(|each| (each, 0..frame.count(class))) {
                let texts: Vec<_> =
                    each.to_i32(all.clone()).iter().map(|&i| each.string(i)).collect();
                seen += &format!("{:?}", (each.to_f32(all.clone()), each.to_f64(all), texts));
            }
        }
    }
    seen
}

#[test]
fn a_pack_holds_every_kind_of_column() {
    let (facts, columns) = sequence();
    let pack = Pack::from_bytes(file_of(&facts, &columns)).unwrap();
    pack.verify().unwrap();
    assert_eq!((pack.frame_count(), pack.point_count(), pack.curve_count()), (3, 0, 0));

    let frame = pack.frame(2).unwrap();
    assert_eq!((frame.time(), frame.positions()[1]), (1.0, [2.0, 1.0, 0.0]));
    let curves: Vec<_> = frame.curves().map(|c| (c.primitive, c.points, c.is_closed)).collect();
    assert_eq!(curves, [(0, &[0, 1][..], false), (2, &[2, 1, 0][..], true)]);
    assert_eq!(frame.triangles().collect::<Vec<_>>(), [[0, 1, 2]]);
    assert_eq!(frame.groups(Class::Point).collect::<Vec<_>>(), [("id", &[1, 0, 1][..])]);

    let attribute = |class, name| frame.attribute(class, name).unwrap();
    let texts = |class, name, elements| -> Vec<&str> {
        let attribute = attribute(class, name);
        attribute.to_i32(elements).iter().map(|&i| attribute.string(i).unwrap()).collect()
    };
    assert_eq!(attribute(Class::Point, "id").to_f64(1..3), [8.0, (1_i64 << 40) as f64]);
    let pairs = [0, 1, 2].map(|i| attribute(Class::Point, "pairs").to_f32(i..i + 1).into_owned());
    assert_eq!(pairs, [vec![2.0; 4], vec![], vec![2.0; 2]]);
    assert_eq!(*attribute(Class::Vertex, "corner").to_i32(6..8), [6, -7]);
    assert_eq!(texts(Class::Primitive, "name", 0..3), ["second", "ä", "second"]);
    assert_eq!(texts(Class::Detail, "tags", 0..1), ["shared", "second"]);

    let skin = frame.skin().unwrap();
    assert_eq!(
        (&skin.bone_names[..], skin.inverse_binds[0][15], skin.slots),
        (&["hip"][..], 15.0, 2)
    );
    assert_eq!((&skin.bones[4..], &skin.weights[4..]), (&[-1, 0][..], &[0.0, 1.0][..]));
}

#[test]
fn merging_renumbers_points_bones_strings_and_arrays() {
    let input = |x, name| {
        draft(|sink| {
            push_geometry(sink, x, name);
            push_bone(sink, name);
        })
    };
    let (facts, columns) = merged(vec![input(1.0, "a"), input(2.0, "b")]);
    let pack = Pack::from_bytes(file_of(&facts, &columns)).unwrap();
    pack.verify().unwrap();
    let frame = pack.first_frame();
    assert_eq!((pack.curve_count(), pack.summary().source.curves), (4, 4));
    assert_eq!(frame.triangles().collect::<Vec<_>>(), [[0, 1, 2], [3, 4, 5]]);
    assert_eq!(frame.skin().unwrap().bones[6..8], [1, -1]);
    assert_eq!(*pack.point_attribute("pairs").unwrap().to_f32(5..6), [2.0; 2]);
    let names = frame.attribute(Class::Primitive, "name").unwrap();
    assert_eq!(names.string(names.to_i32(3..4)[0]), Some("b"));
}

#[test]
fn frames_share_bones_and_a_moment_keeps_its_frames_columns() {
    let frame = |x: f32, bone| {
        let mut draft = draft(|sink| {
            push_geometry(sink, x, bone);
            push_bone(sink, bone);
        });
        frames::place_among_others(&mut draft, Some(x.into())).unwrap();
        draft
    };
    let (facts, columns) = merged(vec![frame(1.0, "hip"), frame(2.0, "knee"), frame(3.0, "hip")]);
    let pack = Pack::from_bytes(file_of(&facts, &columns)).unwrap();
    pack.verify().unwrap();
    let first_bone = |frame| pack.frame(frame).unwrap().skin().unwrap().bones[0];
    assert_eq!([0, 1, 2].map(first_bone), [0, 1, 0]);

    let moment = pack.at_time(1.5).unwrap();
    moment.verify().unwrap();
    let frame = moment.first_frame();
    assert_eq!(frame.skin().unwrap().bone_names, ["hip", "knee"]);
    assert_eq!(
        (frame.positions()[0], frame.triangles().next()),
        ([2.5, 0.0, 0.0], Some([0, 1, 2]))
    );
    assert_eq!(*moment.point_attribute("pairs").unwrap().to_f32(2..3), [2.0; 2]);
}

#[test]
fn joined_inputs_renumber_curve_links_and_widen_skins() {
    use crate::geometry::{CURVE, CURVE_NEXT, Geometry, Shape};
    let input = |slots: usize, is_curve| {
        draft(|sink| {
            let mut geometry = Geometry::default();
            geometry.columns = vec![
                column(Schema::position(Storage::F32), &[[0.0_f32; 3], [1.0; 3]]),
                column(Structure::PointBones.schema(slots), &vec![0; 2 * slots]),
                column(Structure::PointWeights.schema(slots), &vec![1.0_f32; 2 * slots]),
            ];
            if is_curve {
                geometry.add_on_points(Shape::Polyline { closed: false }, 0, [0, 1]);
            }
            push_bone(sink, "hip");
            geometry.finish(sink).unwrap();
        })
    };
    let (facts, columns) = merged(vec![input(1, true), input(2, false), input(1, true)]);
    let pack = Pack::new(facts, columns, None).unwrap();
    let values = |name| pack.point_attribute(name).unwrap().to_i32(0..6).into_owned();
    assert_eq!(values(CURVE), [0, 0, -1, -1, 1, 1]);
    assert_eq!(values(CURVE_NEXT), [1, -1, -1, -1, 5, -1]);
    assert_eq!(pack.first_frame().skin().unwrap().bones[2..10], [0, -1, 1, 1, 1, 1, 2, -1]);
}

#[test]
fn thinning_refuses_curves() {
    let options = ImportOptions { thin_count: Some(1), ..ImportOptions::default() };
    let drafts = vec![draft(|sink| push_geometry(sink, 0.0, "a"))];
    let error = merge::merge(drafts, &options, None, &mut |_| {}).err().unwrap();
    assert!(error.to_string().contains("Resample"));
}

#[test]
fn a_flipped_bit_in_any_byte_is_reported_and_nothing_panics() {
    let (facts, columns) = sequence();
    let file = file_of(&facts, &columns);
    for byte in 0..file.len() {
        let mut damaged = file.clone();
        damaged[byte] ^= 1 << (byte % 8);
        if let Ok(pack) = Pack::from_bytes(damaged) {
            read_everything(&pack);
            assert!(pack.verify().is_err(), "byte {byte}");
        }
        assert!(Pack::from_bytes(file[..byte].to_vec()).is_err(), "cut at {byte}");
    }
    assert!(Pack::from_bytes([&file[..], &[0]].concat()).is_err());
}

#[test]
fn valid_checksums_do_not_excuse_nonsense() {
    let (facts, columns) = sequence();
    let changes: [fn(&mut Column); 6] = [
        |column| column.schema.width = usize::MAX,
        |column| column.schema.array ^= true,
        |column| column.schema.class = Class::ALL[(column.schema.class as usize + 1) % 6],
        |column| column.values = column.values.slice(0..column.values.len() - 1),
        |column| column.string_ends = Bytes::zeroed(3).into(),
        |column| (column.schema.meaning, column.schema.width) = (Meaning::Vector, 2),
    ];
    for number in 0..columns.len() {
        let changed = |change: &dyn Fn(&mut Column)| {
            let mut columns = columns.clone();
            change(&mut columns[number]);
            Pack::from_bytes(file_of(&facts, &columns))
        };
        let name = &columns[number].schema.name;
        assert!(changes.iter().all(|change| changed(change).is_err()), "{name}");

        let garbage = |blob: &crate::bytes::Blob| Bytes::copy_of(&vec![0x7f_u8; blob.len()]).into();
        let holds_indices =
            ["pairs", "bones", "point", "kind", "vertices", "name", "tags", "counts"];
        let pack = changed(&|column| *column = column.clone().map(|blob| garbage(&blob)));
        let checked =
            pack.inspect(|pack| drop(read_everything(pack))).and_then(|pack| pack.verify());
        assert_eq!(checked.is_err(), holds_indices.contains(&name.as_str()), "{name}");
    }
}

//! Numbered files as frames, and a sequence at one moment.

use std::path::PathBuf;

use usva_ingest::{ImportOptions, InputsAs, Pack, Result, import, load};

use crate::support::*;

/// Each row is an id and an x.
fn table(rows: &[(i32, i32)]) -> String {
    let rows: String = rows.iter().map(|(id, x)| format!("{x},0,0,{id}\n")).collect();
    format!("x,y,z,id\n{rows}")
}

fn times(pack: &Pack) -> Vec<f64> {
    (0..pack.frame_count()).map(|index| pack.frame(index).unwrap().time()).collect()
}

fn xs(pack: &Pack, seconds: f64) -> Vec<f32> {
    pack.at_time(seconds).unwrap().positions().iter().map(|position| position[0]).collect()
}

fn one_fps() -> ImportOptions {
    let mut options = ImportOptions::default();
    options.fps = Some(1.0);
    options
}

fn sequence(texts: &[impl AsRef<[u8]>]) -> Pack {
    let folder = Folder::new();
    (1..).zip(texts).for_each(|(number, text)| drop(folder.write(&format!("a.{number}"), text)));
    let pack = load(&folder.path("a.$F"), &one_fps()).unwrap();
    pack.verify().unwrap();
    pack
}

fn import_texts(files: &[(&str, &str)], inputs_as: Option<InputsAs>) -> Pack {
    let (folder, mut options) = (Folder::new(), one_fps());
    options.inputs_as = inputs_as;
    let inputs: Vec<PathBuf> = files.iter().map(|(name, text)| folder.write(name, text)).collect();
    import(&inputs, &folder.path("out.usva"), &options, &mut |_, _| {}).unwrap()
}

fn import_list(names: &[&str], inputs_as: Option<InputsAs>) -> Result<Pack> {
    let (folder, mut options) = (Folder::new(), one_fps());
    options.inputs_as = inputs_as;
    let inputs: Vec<PathBuf> =
        (0..).zip(names).map(|(x, name)| folder.write(name, table(&[(0, x)]))).collect();
    import(&inputs, &folder.path("out.usva"), &options, &mut |_, _| {})
}

#[test]
fn every_pattern_finds_its_files_in_numeric_order() {
    let folder = Folder::new();
    for (number, x) in [("0010", 3), ("-002", 1), ("0004", 2), ("10006", 4), ("00x1", 9)] {
        folder.write(&format!("a.{number}.csv"), table(&[(0, x)]));
    }
    for token in ["$F4", "${F4}", "$F", "%04d", "%d", "####"] {
        let pack =
            load(&folder.path(&format!("a.{token}.csv")), &ImportOptions::default()).unwrap();
        assert_eq!(
            (times(&pack), pack.duration()),
            (vec![0.0, 0.25, 0.5, 417.0], 417.0),
            "{token}"
        );
        assert_eq!([-1.0, 0.25, 0.375, 1e9].map(|t| xs(&pack, t)[0]), [1.0, 2.0, 2.5, 4.0]);
    }
    assert_refused(load(&folder.path("b.$F4.csv"), &one_fps()), &["no file matches", "b.0001.csv"]);
}

#[test]
fn a_list_is_a_sequence_if_one_number_tells_its_names_apart() {
    let pack = import_list(&["v2-10.csv", "v2-9.csv", "v2-12.csv"], None).unwrap();
    assert_eq!((times(&pack), xs(&pack, 0.0)), (vec![0.0, 1.0, 3.0], vec![1.0]));
    assert_eq!(times(&import_list(&["a.-1.csv", "a.-3.csv"], None).unwrap()), [0.0, 2.0]);
    for (names, inputs_as, frames) in [
        (["a_1_1.csv", "a_2_2.csv"], None, 1),
        (["a1.csv", "a2.csv"], Some(InputsAs::Tiles), 1),
        (["left.csv", "right.csv"], Some(InputsAs::Frames), 2),
    ] {
        let pack = import_list(&names, inputs_as).unwrap();
        assert_eq!((pack.frame_count(), pack.point_count()), (frames, 2 / frames), "{names:?}");
    }
}

#[test]
fn points_are_born_move_and_die_by_id() {
    let pack = sequence(&[table(&[]), table(&[(7, 0), (8, 10)]), table(&[(9, 50), (7, 4)])]);
    assert_eq!([0.5, 1.25, 2.0].map(|t| xs(&pack, t)), [vec![], vec![1.0, 10.0], vec![50.0, 4.0]]);
    let source = pack.summary().source;
    assert_eq!((source.points, source.bounds_max), (3, Some([50.0, 0.0, 0.0])));
    assert_eq!(pack.warnings(), [""; 0]);
    assert_eq!(pack.at_time(1.5).unwrap().frame_count(), 1);
    assert_refused(pack.at_time(f64::NAN), &["not a number"]);
}

#[test]
fn doubtful_matches_are_named() {
    let pack = sequence(&["x,y,z\n0,0,0\n5,0,0\n", "x,y,z,mass\n2,0,0,1\n"]);
    assert_eq!((xs(&pack, 0.5), pack.summary().source.points), (vec![1.0, 5.0], 2));
    assert_warns(&pack.at_time(0.5).unwrap(), "matched by number");
    assert_warns(&pack, "lack the point attribute `mass`");

    let pack = sequence(&[table(&[(1, 0), (1, 10)]), table(&[(0, 9), (1, 2), (1, 12)])]);
    assert_eq!(xs(&pack, 0.5), [1.0, 11.0]);
    assert_warns(&pack, "duplicate `id`");
}

#[test]
fn an_empty_frame_does_not_decide_types_and_one_file_is_one_frame() {
    let pack = sequence(&["P,v,name\n", "P,v,name\n\"(1, 2, 3)\",\"(4, 5, 6)\",a\n"]);
    assert_eq!(pack.summary().attributes, ["P", "v", "name"]);
    let pack = sequence(&[table(&[(0, 3)])]);
    assert_eq!((pack.duration(), xs(&pack, 5.0)), (0.0, vec![3.0]));
}

#[test]
fn a_warning_of_every_frame_is_listed_once() {
    let pack = sequence(&["0 0 0 5\n"; 30]);
    assert_eq!(pack.warnings().len(), 1);
    assert_warns(&pack, "input 1 (and 29 more)");
}

#[test]
fn no_output_replaces_a_member() {
    let folder = Folder::new();
    let [_, member] = ["a.1.csv", "a.2.csv"].map(|name| folder.write(name, table(&[(0, 0)])));
    let pattern = folder.path("a.#.csv");
    let moment = load(&pattern, &one_fps()).unwrap().at_time(0.5).unwrap();
    assert_refused(moment.save(&member), &["this is an input"]);
    assert_refused(import(&[pattern], &member, &one_fps(), &mut |_, _| {}), &["this is an input"]);
}

#[test]
fn numbered_scans_are_tiles_unless_a_pattern_names_them() {
    // LAS 1.2 with one point of format 0, in units of 1.
    let mut las = [b"LASF".as_slice(), &[0; 243]].concat();
    for (at, value) in [(24, 1), (25, 2), (94, 227), (96, 227), (105, 20), (107, 1)] {
        las[at] = value;
    }
    las[131..155].copy_from_slice([1.0_f64.to_le_bytes(); 3].as_flattened());
    let folder = Folder::new();
    let tiles = ["scan1.las", "scan2.las"].map(|name| folder.write(name, &las));
    let pack = import(&tiles, &folder.path("out.usva"), &one_fps(), &mut |_, _| {}).unwrap();
    assert_eq!((pack.frame_count(), pack.point_count()), (1, 2));
    assert_eq!(load(&folder.path("scan$F.las"), &one_fps()).unwrap().frame_count(), 2);
}

#[test]
fn a_guess_about_a_list_names_its_override() {
    assert_warns(&import_list(&["a1", "a2"], None).unwrap(), "`--as tiles`");
    assert_eq!(import_list(&["a1", "a2"], Some(InputsAs::Frames)).unwrap().warnings(), [""; 0]);

    let scans = [("t_1.xyz", "600100 5000000 5\n"), ("t_2.xyz", "600200 5000000 5\n")];
    let pack = import_texts(&scans, None);
    assert_eq!((pack.frame_count(), pack.point_count()), (1, 2));
    assert_warns(&pack, "`--as frames`");
    assert_eq!(import_texts(&scans, Some(InputsAs::Frames)).frame_count(), 2);
}

#[test]
fn sub_frames_keep_their_fractions() {
    let names = ["a.2.csv", "a.1.25.csv", "a.1.0.csv"];
    assert_warns(&import_list(&names, None).unwrap(), "`--as frames`");
    assert_eq!(times(&import_list(&names, Some(InputsAs::Frames)).unwrap()), [0.0, 0.25, 1.0]);
    let folder = Folder::new();
    names.iter().for_each(|name| drop(folder.write(name, table(&[(0, 0)]))));
    assert_eq!(times(&load(&folder.path("a.$FF.csv"), &one_fps()).unwrap()), [0.0, 0.25, 1.0]);
}

#[test]
fn frames_share_one_colour_depth_and_tiles_may_differ() {
    let file = |reds: &[&str]| {
        let rows: String = reds.iter().map(|red| format!("0,0,0,{red},0,0\n")).collect();
        format!("x,y,z,r,g,b\n{rows}")
    };
    for reds in [["1", "2"], ["200", "300"], ["2", "0.5"]] {
        let frames = sequence(&reds.map(|red| file(&[red])));
        let found = [0.0, 1.0].map(|time| values(&frames.at_time(time).unwrap(), "Cd"));
        assert_eq!(found.concat(), values(&loaded(file(&reds)), "Cd"), "{reds:?}");
    }
    let tiles = [file(&["255"]), file(&["65535"]), file(&["1"])];
    let pack = import_texts(&[("a", &tiles[0]), ("b", &tiles[1]), ("c", &tiles[2])], None);
    let colours = values(&pack, "Cd");
    assert!(colours[0] == 1.0 && colours[3] == 1.0 && colours[6] < 0.001, "{colours:?}");
    assert_warns(&pack, "taken as 8-bit");
}

#[test]
fn each_id_of_a_table_moves_between_its_own_rows() {
    let pack = loaded("id,x,y,z,time\n0,0,0,0,0\n1,10,0,0,1\n0,4,0,0,4\n1,20,0,0,6\n");
    assert_eq!([1.0, 2.5, 4.0].map(|t| xs(&pack, t)), [[10.0, 1.0], [13.0, 2.5], [4.0, 16.0]]);
    assert_warns(&pack, "rows added: 2");

    let rows: String = (0..6000).map(|row| format!("{},0,0,0,{row}\n", row % 3000)).collect();
    assert_warns(&loaded(format!("id,x,y,z,time\n{rows}")), "blink");
}

#[test]
fn an_obj_frame_may_be_empty() {
    let pack = sequence(&["# Exported\n", "# Exported\no Left wing\n", "o Wing\nv 1 2 3\n"]);
    assert_eq!([0.0, 1.0, 2.0].map(|t| xs(&pack, t)), [vec![], vec![], vec![1.0]]);
}

#[test]
fn normals_turn_without_shrinking() {
    let frames = ["1,0,0", "0,1,0", "0,-1,0"].map(|n| format!("x,y,z,nx,ny,nz\n0,0,0,{n}\n"));
    let normal = |time| values(&sequence(&frames).at_time(time).unwrap(), "N");
    let half = f64::from(0.5_f32.sqrt());
    assert_eq!([normal(0.5), normal(1.5)], [[half, half, 0.0], [0.0, -1.0, 0.0]]);
}

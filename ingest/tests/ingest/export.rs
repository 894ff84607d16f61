//! Exporting points, and importing them again.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use usva_ingest::{ImportOptions, Pack, PointTable, Up, load};

use crate::support::*;

fn through(table: &PointTable, name: &str, options: &ImportOptions) -> Pack {
    let folder = Folder::new();
    table.write(&folder.path(name)).unwrap();
    load(&folder.path(name), options).unwrap()
}

#[test]
fn csv_is_in_source_coordinates_and_id_order() {
    let folder = Folder::new();
    let text = "id,x,y,z,vx,vy,vz,radius\n2,636001.76,848935.2,406.26,1,2,3,0.5\n1,636100.01,848900,410,0,0,0,2\n";
    let options = crate::support::placed(Some(Up::Z), Some(0.3048));
    let mut table = PointTable::from_pack(&load(&folder.write("in.csv", text), &options).unwrap());
    table.set_f32("N", 3, vec![0.0, 1.0, 0.0, 1.0, 0.0, 0.0]).unwrap();
    table.write(&folder.path("out.csv")).unwrap();
    assert_eq!(
        fs::read_to_string(folder.path("out.csv")).unwrap(),
        "x,y,z,id,vx,vy,vz,pscale,nx,ny,nz\n\
         636100.01,848900.0,410.0,1,0.0,0.0,0.0,2.0,1.0,0.0,0.0\n\
         636001.76,848935.2,406.26,2,1.0,2.0,3.0,0.5,0.0,0.0,1.0\n"
    );
}

#[test]
fn every_kind_of_attribute_comes_back() {
    let pack = loaded(
        "x,y,z,red,green,blue,alpha,big,time,the ä,code,near[]\n\
         1,2,3,255,128,0,51,9007199254740993,245372.906543,\"=1+1, \"\"a\"\"\n b\",\"007\",\"[1, 2]\"\n\
         4,5,6,1,2,3,255,-1,0,,\"12\",[]\n",
    );
    assert!(contents(&pack, &[]).contains(&r#"code Some("007") Some("12")"#.to_owned()));
    for name in ["out.csv", "out.PLY"] {
        let again = through(&PointTable::from_pack(&pack), name, &ImportOptions::default());
        assert_eq!(contents(&again, &[]), contents(&pack, &[]));
        assert_eq!(again.summary().to_string(), pack.summary().to_string());
        assert_eq!(values(&again, "time"), values(&pack, "time"));
        assert_eq!(*again.point_attribute("big").unwrap().to_i32(0..2), [1, -1]);
    }
    let folder = Folder::new();
    PointTable::from_pack(&pack).write(&folder.path("out.csv")).unwrap();
    assert!(fs::read_to_string(folder.path("out.csv")).unwrap().contains("\"'=1+1"));
}

#[test]
fn mistakes_in_a_table_are_named() {
    let (folder, mut table) = (Folder::new(), PointTable::new(2));
    assert_refused(table.set_f32("P", 3, vec![0.0; 5]), &["5 numbers for 2 points"]);
    assert_refused(table.set_f32("P", 2, vec![0.0; 4]), &["width of 2"]);
    assert_refused(table.write(&folder.path("out.csv")), &["no positions"]);
    assert_refused(table.write(&folder.path("out.obj")), &[".csv or .ply"]);
    assert_eq!(folder.file_count(), 0);
}

#[test]
fn neighbours_name_rows_of_the_export() {
    let mut table = PointTable::new(3);
    table.set_f32("P", 3, vec![0.0; 9]).unwrap();
    for (name, numbers) in
        [("id", [9, 2, 7]), ("curve_prev", [-1, 0, 1]), ("curve_next", [1, 2, -1])]
    {
        table.set_i32(name, 1, numbers.to_vec()).unwrap();
    }
    for name in ["out.csv", "out.ply"] {
        let pack = through(&table, name, &ImportOptions::default());
        assert_eq!(values(&pack, "curve_prev"), [2.0, 0.0, -1.0]);
        assert_eq!(values(&pack, "curve_next"), [1.0, -1.0, 0.0]);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn numbers_come_back_exactly(
        points in vec((prop::array::uniform3(-1.0_f32..1.0), vec(prop::num::f32::ANY, 9), any::<i32>()), 1..20),
        width in 1..=6_usize,
    ) {
        let mut table = PointTable::new(points.len());
        let floats = |from: usize, width: usize| points.iter().flat_map(|p| p.1[from..from + width].to_vec()).collect();
        table.set_f32("P", 3, points.iter().flat_map(|point| point.0).collect()).unwrap();
        table.set_f32("Cd", 3, floats(0, 3)).unwrap();
        table.set_f32("wide", width, floats(3, width)).unwrap();
        table.set_i32("label", 1, points.iter().map(|point| point.2).collect()).unwrap();
        let expected = contents(&table.clone().into_pack().unwrap(), &[]);
        for name in ["out.csv", "out.ply"] {
            prop_assert_eq!(&contents(&through(&table, name, &ImportOptions::default()), &[]), &expected);
        }
    }
}

//! Importing to a file: merging, options and the care of outputs.

use std::fs;

use usva_ingest::{ImportOptions, Pack, Result, Up, import, load, write_atomically};

use crate::support::*;

fn merge(folder: &Folder, texts: &[&str], options: &ImportOptions) -> Result<Pack> {
    let inputs: Vec<_> = texts
        .iter()
        .zip('a'..)
        .map(|(text, name)| folder.write(&format!("{name}.csv"), text))
        .collect();
    import(&inputs, &folder.path("out.usva"), options, &mut |_, _| {})
}

#[test]
fn inputs_share_one_origin_and_missing_attributes_get_defaults() {
    let first = "x,y,z,red,green,blue,n,tag,radius\n5000000.125,0,0,255,0,0,1,a,2\n";
    let second = "x,y,z,n,tag\n5000010.0625,0,0,0.5,7\n";
    let pack = merge(&Folder::new(), &[first, second], &ImportOptions::default()).unwrap();
    assert_eq!(pack.positions(), [[0.125, 0.0, 0.0], [10.0625, 0.0, 0.0]]);
    let expected = [
        "Cd [1.0, 0.0, 0.0] [1.0, 1.0, 1.0]",
        "n [1.0] [0.5]",
        r#"tag Some("a") None"#,
        "pscale [2.0] [2.0]",
        "tag_2 [0.0] [7.0]",
    ];
    assert_eq!(contents(&pack, &["P"]), expected);
    assert_warns(&pack, "lack the point attribute `Cd`");
}

#[test]
fn axes_and_scale_reach_vectors_normals_and_radii() {
    let text = "x,y,z,vx,vy,vz,nx,ny,nz,radius,mass\n2,4,6,2,4,6,0,1,0,8,8\n";
    let options = crate::support::placed(Some(Up::Z), Some(0.5));
    let folder = Folder::new();
    let pack = merge(&folder, &[text], &options).unwrap();
    let expected = [
        "P [1.0, 3.0, -2.0]",
        "v [1.0, 3.0, -2.0]",
        "N [0.0, 0.0, -1.0]",
        "pscale [4.0]",
        "mass [8.0]",
    ];
    assert_eq!(contents(&pack, &[]), expected);
    assert_eq!(pack.summary().source.bounds_min, Some([2.0, 4.0, 6.0]));

    let other = crate::support::placed(Some(Up::Y), None);
    assert_refused(load(&folder.path("out.usva"), &other), &["fixed when it is imported"]);
    assert_refused(merge(&folder, &[text], &crate::support::placed(None, Some(0.0))), &["scale 0"]);
}

#[test]
fn spilling_gives_the_same_bytes_as_memory_wherever_the_input_lies() {
    let rows =
        (0..60_000).map(|i| format!("{}.5,{i},7,{},0,0,n{}\n", 3_000_000 + i, i % 256, i % 7));
    let text = format!("x,y,z,red,green,blue,name\n{}", rows.collect::<String>());
    let folder = Folder::new();
    let mut reports = Vec::new();
    let (input, output) = (folder.write("points.csv", &text), folder.path("spilled.usva"));
    import(&[input], &output, &ImportOptions::default(), &mut |done, total| {
        reports.push((done, total))
    })
    .unwrap();
    loaded(&text).save(&folder.path("memory.usva")).unwrap();
    assert!(fs::read(output).unwrap() == fs::read(folder.path("memory.usva")).unwrap());
    assert!(reports.len() > 5 && reports.is_sorted());
    assert_eq!(reports.last(), Some(&(text.len() as u64, text.len() as u64)));
}

#[test]
fn a_failure_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::new();
    let output = folder.write("out.usva", "old");
    let result = merge(&folder, &["x,y,z\n1,2,3\n", "x,y,z\n1,2\n"], &ImportOptions::default());
    assert_refused(result, &["b.csv: line 2"]);
    assert_refused(
        write_atomically(&output, |_| Err(std::io::Error::other("no room"))),
        &["out.usva", "no room"],
    );
    assert_eq!((fs::read(&output).unwrap(), folder.file_count()), (b"old".to_vec(), 3));
}

#[test]
fn an_output_never_replaces_its_input() {
    let folder = Folder::new();
    let input = folder.write("points.csv", "x,y,z\n1,2,3\n");
    let (options, alias) = (ImportOptions::default(), folder.path("./points.csv"));
    let pack = load(&input, &options).unwrap();
    assert_refused(import(&[input], &alias, &options, &mut |_, _| {}), &["this is an input"]);
    assert_refused(pack.save(&alias), &["this is an input"]);
    assert_refused(usva_ingest::PointTable::from_pack(&pack).write(&alias), &["this is an input"]);
}

#[test]
fn outputs_have_the_permissions_of_any_new_file() {
    let folder = Folder::new();
    write_atomically(&folder.path("ours"), |_| Ok(())).unwrap();
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(folder.path("ours")), permissions(folder.write("plain", "")));
}

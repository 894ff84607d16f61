//! A game's log, and rows of tables, on the stage.

use super::Folder;

const SCENE: &str = r#"usva 1
simulation space=world
table grounds from="grounds.csv"
param ground tarmac table=grounds
param slip 0 type=vec2f max=1
event hit { field material table=grounds }
points p {
    emit burst=1
    emit from=hit burst=1 { set pscale="table.grounds(parent.material).depth" }
    update { set P="emitter.transform * vec4f(0, 0, 1, 1)" Cd="param.slip, table.grounds(param.ground).depth" }
}
stage { effect start=1 { LINES } }
"#;
const LINES: &str =
    r#"replay "log.csv" slip="Slip L, Slip R * 0.5 + 0.25"; send hit at=1 material=snow"#;
const LOG: &str = "TimestampMS,Gear,position_x,position_y,position_z,rotation,Slip L,Slip R,Ground
ms,,m,m,m,deg,,,
900000000,N,0,0,0,0 350 0,0,0,sand
900000500,1,,,,,0.3,0.3,
900000500,1,,,,,0.5,0,
900001000,2,8,0,0,0 0.0871557 0 0.9961947,1,7,snow
";

fn folder(lines: &str, log: &str) -> Folder {
    let grounds = "name,depth\ntarmac,0\nsand,0.25\nsnow,0.75\n";
    Folder::with(&[
        ("scene.kdl", &SCENE.replace("LINES", lines)),
        ("log.csv", log),
        ("grounds.csv", grounds),
    ])
}

#[test]
fn a_log_moves_the_instance_and_drives_its_parameters() {
    let folder = folder(LINES, LOG);
    folder.usva("build scene.kdl -o built", 0);
    folder.usva("export built/scene.kdl --what points -o out.$F.csv --frames 3..4 --fps 2", 0);
    let names = ["x", "z", "Cd.r", "Cd.g", "Cd.b", "pscale"];
    let turned = 10_f32.to_radians().sin_cos();
    for (frame, expected) in [
        (3, [4.0, 1.0, 0.5, 0.25, 0.25, 0.75]),
        (4, [8.0 + turned.0, turned.1, 1.0, 1.0, 0.75, 0.75]),
    ] {
        let text = folder.text(&format!("out.{frame}.csv"));
        let cells =
            || text.lines().next().unwrap().split(',').zip(text.lines().nth(2).unwrap().split(','));
        for (name, expected) in names.into_iter().zip(expected) {
            let value: f32 = cells().find(|cell| cell.0 == name).expect(&text).1.parse().unwrap();
            assert!((value - expected).abs() < 1e-3, "{name} at {frame}: {value}");
        }
    }
}

#[test]
fn a_fault_names_its_row_or_column() {
    for (lines, log, expected) in [
        (LINES, LOG.replace("Slip R", "Slip"), ["log.csv:1:1", "no column `Slip R`"]),
        (LINES, LOG.replace("TimestampMS", "Lap"), ["log.csv:1:1", "no column `time`"]),
        (LINES, LOG.replace("sand", "snad"), ["log.csv:3:", "no row `snad`"]),
        (LINES, LOG.replace("900001000", "3"), ["log.csv:6:1", "backwards"]),
        (LINES, LOG.replace("0.5,0,", "0.5,high,"), ["log.csv:5:", "not `high`"]),
        (
            LINES,
            LOG.replace("TimestampMS", "Time (ticks)").replace("ms,,m,m,m,deg,,,\n", ""),
            ["log.csv:2:1", "unit"],
        ),
        ("replay \"log.csv\"", "time,gear\n0,1".to_owned(), ["no column drives", "ground, slip"]),
        ("send hit at=1 material=ice", LOG.to_owned(), ["scene.kdl:12:", "`ice`"]),
        ("set ground=ice", LOG.to_owned(), ["scene.kdl:12:", "`ice`"]),
    ] {
        let said = folder(lines, &log).usva("check scene.kdl", 1);
        assert!(expected.iter().all(|it| said.contains(it)), "{said}");
    }
}

#[test]
fn columns_that_seem_meant_for_a_parameter_are_pointed_out() {
    let said = folder("replay \"log.csv\"", LOG).usva("check scene.kdl", 0);
    assert!(said.contains("warning") && said.contains("slip=\"Slip L, Slip R\""), "{said}");
    assert!(!folder(LINES, LOG).usva("check scene.kdl", 0).contains("warning"));
}

#[test]
fn a_reset_to_the_track_leaves_no_trail() {
    let scene = "usva 1\nsimulation space=world\npoints p { emit distance=10 }\nstage { effect { replay \"log.csv\" } }";
    let log = "time,position\n0:00.0,0 0 0\n0:00.2,1 0 0\n0:00.4,500 0 0\n0:00.6,501 0 0\n";
    let folder = Folder::with(&[("scene.kdl", scene), ("log.csv", log)]);
    folder.usva("export scene.kdl --what points -o out.csv --time 1", 0);
    assert!((19..=22).contains(&folder.text("out.csv").lines().count()));
}

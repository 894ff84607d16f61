//! The binary, run as a user runs it.

mod bench;
mod build;
mod docs;
mod drawing;
#[cfg(target_os = "linux")]
mod endurance;
mod frozen;
#[path = "../../../tests/src/mesh.rs"]
mod mesh;
mod mishaps;
#[path = "../../../ingest/tests/ingest/openvdb.rs"]
mod openvdb;
mod playback;
mod replay;
mod scans;
mod six_way;
mod stage;
mod surfaces;
mod vdb_in;
mod vdb_out;
#[cfg(target_os = "linux")]
mod window;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[cfg(target_os = "linux")]
fn resident_megabytes(process: &std::process::Child) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1e3
}

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| std::fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_usva"));
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    /// Returns standard output, then standard error.
    #[track_caller]
    fn usva(&self, line: &str, status: i32) -> String {
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "usva {line}\n{said}");
        said
    }

    /// RGBA and depth.
    fn exr(&self, name: &str) -> Vec<[f32; 5]> {
        let image = exr::prelude::read_first_flat_layer_from_file(self.path(name)).unwrap();
        let channels = ["R", "G", "B", "A", "Z"].map(|name| {
            let channel = image
                .layer_data
                .channel_data
                .list
                .iter()
                .find(|channel| channel.name.eq(name))
                .unwrap();
            channel.sample_data.values_as_f32().collect::<Vec<_>>()
        });
        (0..channels[0].len())
            .map(|pixel| channels.each_ref().map(|channel| channel[pixel]))
            .collect()
    }
}

/// A sphere of radius 1 around (500, 20, 0), red above and blue below.
fn globe() -> String {
    (0..3000).fold("x,y,z,red,green,blue\n".to_owned(), |mut csv, index| {
        let (y, angle) =
            (1.0 - (2.0 * f64::from(index) + 1.0) / 3000.0, f64::from(index) * 2.399963);
        let (ring, color) = ((1.0 - y * y).sqrt(), if y > 0.0 { "220,30,30" } else { "30,30,220" });
        writeln!(csv, "{},{},{},{color}", 500.0 + ring * angle.cos(), 20.0 + y, ring * angle.sin())
            .unwrap();
        csv
    })
}

const FALLING: &str = r#"usva 1
param pull 10.0 min=0
points rain { from "drops.csv"; update { gravity "param.pull" } }
volume mist voxel=0.1 { splat rain radius=0.5 }
fog mist
"#;
const DROPS: &str = "x,y,z,heat\n1.0,2.0,3.0,0.5\n4.0,5.0,6.0,0.25\n";

#[test]
fn a_bare_file_is_framed_and_lit_in_spite_of_outliers_and_nan() {
    let folder = Folder::with(&[
        ("clean.csv", &globe()),
        ("dirty.csv", &(globe() + "9e6,0,0,0,0,0\nnan,0,0,0,0,0\n")),
    ]);
    let said = folder
        .usva("render clean.csv -o clean.exr --size 48x48 --quality low --stats stats.json", 0);
    let pixels = folder.exr("clean.exr");
    let [top, bottom, corner] = [pixels[12 * 48 + 24], pixels[36 * 48 + 24], pixels[0]];
    assert!(top[0] > 3.0 * top[2] && bottom[2] > 3.0 * bottom[0], "{top:?} {bottom:?}");
    assert!(
        top[3] > 0.8 && (3.0..5.0).contains(&top[4]) && corner == [0.0; 5],
        "{top:?} {corner:?}"
    );

    let stats: Value = serde_json::from_str(&folder.text("stats.json")).unwrap();
    assert_eq!(
        (&stats["points"], &stats["dropped"], &stats["triangles"]),
        (&3000.into(), &0.into(), &0.into())
    );
    assert!(stats["bricks"].as_u64() > Some(10) && stats["gpu_bytes"].as_u64() > Some(1 << 20));

    // What it printed is a scene that gives the same picture.
    std::fs::write(folder.path("picked.kdl"), said.split("wrote").next().unwrap()).unwrap();
    folder.usva("render picked.kdl -o picked.exr --size 48x48 --quality low", 0);
    assert!(folder.exr("picked.exr") == pixels);

    let said = folder.usva("render dirty.csv -o dirty.exr --size 48x48 --quality low", 0);
    assert!(said.contains("NaN") && said.contains("of their volume were left out"), "{said}");
    let coverage = |pixels: &[[f32; 5]]| pixels.iter().map(|pixel| pixel[3]).sum::<f32>();
    assert!((coverage(&folder.exr("dirty.exr")) / coverage(&pixels) - 1.0).abs() < 0.03);
}

#[test]
fn an_import_is_described_and_exported_where_it_came_from() {
    let folder = Folder::with(&[("drops.csv", DROPS)]);
    folder.usva("import drops.csv -o drops.usva --up z --scale 0.5", 0);
    folder.usva("check drops.usva", 0);
    let info: Value = serde_json::from_str(&folder.usva("info drops.usva --json", 0)).unwrap();
    assert_eq!(
        (&info["points"], &info["source"]["bounds_max"]),
        (&2.into(), &serde_json::json!([4.0, 5.0, 6.0]))
    );
    folder.usva("export drops.usva --what points -o out.ply", 0);
    folder.usva("export out.ply --what points -o out.csv", 0);
    assert_eq!(folder.text("out.csv"), DROPS);
}

#[test]
fn a_sequence_is_exported_and_drawn_at_any_time() {
    let frames = [
        ("f.0001.csv", "x,y,z,id\n"),
        ("f.0002.csv", "x,y,z,id\n0,0,0,5\n1,1,0,6\n"),
        ("f.0003.csv", "x,y,z,id\n3,1,0,6\n"),
    ];
    let folder = Folder::with(&frames);
    folder.usva("import f.$F4.csv -o f.usva --fps 1", 0);
    folder.usva("export f.usva --what points -o half.csv --time 1.5", 0);
    assert_eq!(folder.text("half.csv"), "x,y,z,id\n0.0,0.0,0.0,5\n2.0,1.0,0.0,6\n");
    assert!(
        folder
            .usva("export f.%04d.csv --what points -o f.0003.csv", 1)
            .contains("this is an input")
    );

    let said =
        folder.usva("render f.usva -o f.exr --frames 0..2 --fps 1 --size 32x16 --quality low", 0);
    assert_eq!(said.matches("the picture is blank").count(), 1, "{said}");
    let cover = [0, 1, 2].map(|frame| {
        folder.exr(&format!("f.000{frame}.exr")).iter().map(|pixel| pixel[3]).sum::<f32>()
    });
    assert!(cover[0] == 0.0 && cover[1] > cover[2] && cover[2] > 0.0, "{cover:?}");
}

#[test]
fn simulated_points_are_exported_with_every_attribute() {
    let folder = Folder::with(&[("drops.csv", DROPS), ("rain.kdl", FALLING)]);
    folder.usva("export rain.kdl --what points -o rain.csv --time 1 --set pull=4", 0);
    let text = folder.text("rain.csv");
    assert_eq!(text.lines().next(), Some("x,y,z,heat,vx,vy,vz"));
    let row = text.lines().nth(2).unwrap().split(',').map(|cell| cell.parse::<f32>().unwrap());
    assert!(
        row.zip([4.0, 3.0, 6.0, 0.25, 0.0, -4.0, 0.0])
            .all(|(found, expected)| (found - expected).abs() < 1e-4),
        "{text}"
    );

    folder.usva("export rain.kdl --what points -o rain.csv --frames 6..7 --fps 7 --set pull=4", 0);
    assert_eq!(folder.text("rain.0007.csv"), text);
    assert!(folder.path("rain.0006.csv").exists());
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2_and_neither_writes() {
    let typo = FALLING.replace("gravity", "gravty");
    let files = [
        ("drops.csv", DROPS),
        ("rain.kdl", FALLING),
        ("typo.kdl", &typo),
        ("empty.ply", ""),
        ("none.csv", "x,y,z\n"),
    ];
    let folder = Folder::with(&files);
    for (line, status, words) in [
        ("render missing.ply -o a.png", 1, "missing.ply"),
        ("render empty.ply -o a.png", 1, "empty"),
        ("render none.csv -o a.png", 1, "no points"),
        ("render typo.kdl -o a.png", 1, "typo.kdl:3:42"),
        ("render rain.kdl -o nowhere/a.png", 1, "no folder nowhere"),
        ("export rain.kdl --what points -o a.csv --set pul=1", 1, "Did you mean `pull`?"),
        ("export rain.kdl --what points -o drops.csv", 1, "this is an input"),
        ("render rain.kdl -o a.jpg", 2, ".png or .exr"),
        ("render rain.kdl -o a.png --size 0x9", 2, "from 1 to 8192"),
        ("render rain.kdl -o a.png --time -1", 2, "from 0"),
    ] {
        let said = folder.usva(line, status);
        assert!(said.contains(words), "usva {line}\n{said}");
    }
    assert_eq!(std::fs::read_dir(folder.0.path()).unwrap().count(), files.len());
    assert_eq!(folder.text("drops.csv"), DROPS);
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_the_remedy_is_named() {
    let folder = Folder::with(&[("drops.csv", DROPS)]);
    let mut command = folder.command("render drops.csv -o a.png");
    let output = command
        .env("VK_ICD_FILENAMES", "/none")
        .env("VK_DRIVER_FILES", "/none")
        .env_remove("WGPU_ADAPTER_NAME")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers"));
}

#[test]
fn the_cloud_sample_has_a_bright_rim_and_a_dark_core_and_breaks_up_and_re_forms() {
    let (folder, scene) = (
        Folder::with(&[]),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/cloud/scene.kdl"),
    );
    let render = |output| {
        let run = folder
            .command(&format!("render --size 96x54 --quality low {output}"))
            .arg(&scene)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.success() && !said.contains("warning"), "{said}");
    };
    render("-o cloud.exr --frames 0..2 --fps 0.5");
    let [start, middle, end] = [0, 1, 2].map(|frame| folder.exr(&format!("cloud.000{frame}.exr")));
    let change = |later: &[[f32; 5]]| {
        start.iter().zip(later).map(|(a, b)| (a[3] - b[3]).abs()).sum::<f32>()
            / start.iter().map(|pixel| pixel[3]).sum::<f32>()
    };
    assert!(change(&middle) > 0.4 && change(&end) < 0.06, "{} {}", change(&middle), change(&end));

    let brightness = |opacity: std::ops::Range<f32>| {
        let chosen: Vec<_> = start
            .iter()
            .filter(|pixel| opacity.contains(&pixel[3]))
            .map(|pixel| pixel[0] / pixel[3])
            .collect();
        chosen.iter().sum::<f32>() / chosen.len() as f32
    };
    assert!(brightness(0.2..0.9) > 2.5 * brightness(0.999..2.0));

    render("-o cloud.png");
    let file = std::io::BufReader::new(std::fs::File::open(folder.path("cloud.png")).unwrap());
    assert_eq!(png::Decoder::new(file).read_info().unwrap().info().size(), (96, 54));
}

#[test]
fn import_reports_how_points_fit_a_character_and_keeps_the_binding() {
    let folder = Folder::with(&[
        ("wall.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"),
        ("moss.csv", "x,y,z\n10,10,1\n90,20,1\n80,90,1\n20,70,3\n50,50,1\n"),
    ]);
    let said = folder.usva("import moss.csv -o moss.usva --bind wall.obj", 0);
    assert!(said.contains("100 times too large (give them `scale=0.01`)"), "{said}");
    let said = folder.usva("import moss.csv -o moss.usva --bind wall.obj --scale 0.01", 0);
    assert!(
        said.contains("is 10.0 mm, and the largest 30.0 mm") && !said.contains("miss"),
        "{said}"
    );
    assert!(folder.usva("info moss.usva", 0).contains("bind_triangle"));
    folder.usva("import moss.csv -o other.usva --bind moss.csv", 1);
    assert!(!folder.path("other.usva").exists());
}

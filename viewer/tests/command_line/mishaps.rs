//! Whatever stops a command, the old output stays whole.

use std::process::Command;

use super::{Folder, globe, in_repository};

/// A limit on the size of files ends the write part-way: as a kill does, or as a full disk if its signal is ignored.
#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_leaves_the_old_output() {
    let wall = "v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n";
    let folder = Folder::with(&[("globe.csv", &globe()), ("wall.obj", wall)]);
    for line in [
        "import globe.csv -o old.usva",
        "import globe.csv --bind wall.obj -o old.usva",
        "export globe.csv --what points -o old.ply",
        "export globe.csv --what points -o old.csv",
    ] {
        let output = line.rsplit(' ').next().unwrap();
        for (trap, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
            std::fs::write(folder.path(output), "old").unwrap();
            let files = || std::fs::read_dir(folder.path("")).unwrap().count();
            let (before, script) =
                (files(), format!("{trap} ulimit -c 0; ulimit -f 16; exec \"$0\" {line}"));
            let mut shell = Command::new("sh");
            let ended = shell
                .args(["-c", &script, env!("CARGO_BIN_EXE_usva")])
                .current_dir(folder.path(""))
                .output()
                .unwrap();
            let said = String::from_utf8_lossy(&ended.stderr);
            assert_eq!(
                (ended.status.code(), &*folder.text(output)),
                (status, "old"),
                "{line}\n{said}"
            );
            assert!(
                status.is_none() || (said.contains(output) && files() == before),
                "{line}\n{said}"
            );
        }
        folder.usva(line, 0);
        assert!(std::fs::metadata(folder.path(output)).unwrap().len() > 16 * 1024);
    }
}

#[test]
fn no_frame_replaces_an_input_or_the_statistics() {
    let scene = "usva 1; points p { emit burst=1 }; sprites p texture=\"puff.0002.png\"";
    let folder = Folder::with(&[("a.kdl", scene)]);
    std::fs::copy(in_repository("samples/shapes/puff.png"), folder.path("puff.0002.png")).unwrap();
    for line in ["-o puff.png --frames 1..2", "-o new.png --stats ./new.png"] {
        assert!(folder.usva(&format!("render a.kdl {line}"), 1).contains("would be overwritten"));
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_picture_too_large_for_the_memory_is_refused_with_its_setting() {
    let folder = Folder::with(&[("a.kdl", "usva 1; points p { emit burst=1 }; sprites p")]);
    let mut render: Command = folder.command("render a.kdl -o a.png --size 8192x8192");
    let ended = render.env("USVA_MEMORY_GB", "1").output().unwrap();
    let said = String::from_utf8_lossy(&ended.stderr);
    assert!(ended.status.code() == Some(1) && said.contains("Lower --size"), "{said}");
}

//! Whatever stops a command, the old output stays whole.

use std::process::Command;

use super::{Folder, globe};

/// A limit on the size of files ends the write part-way: as a kill does, or as a full disk if its signal is ignored.
#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_leaves_the_old_output() {
    let folder = Folder::with(&[("globe.csv", &globe())]);
    for line in [
        "import globe.csv -o old.usva",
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
fn a_picture_too_large_for_the_memory_is_refused_with_its_setting() {
    let folder = Folder::with(&[("a.kdl", "usva 1; points p { emit burst=1 }; sprites p")]);
    let mut render: Command = folder.command("render a.kdl -o a.png --size 8192x8192");
    let ended = render.env("USVA_MEMORY_GB", "1").output().unwrap();
    let said = String::from_utf8_lossy(&ended.stderr);
    assert!(ended.status.code() == Some(1) && said.contains("Lower --size"), "{said}");
}

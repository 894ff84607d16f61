//! Runs OpenVDB itself. The command line's tests share this file.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// Runs `vdb_peer.py` with Debian's Python, or with the one that `OPENVDB_PYTHON` names.
pub fn run(action: &str, paths: &[PathBuf]) -> Vec<u8> {
    let python = std::env::var_os("OPENVDB_PYTHON").unwrap_or("/usr/bin/python3".into());
    let script = include_str!("../vdb_peer.py");
    let output = Command::new(python).args(["-c", script, action]).args(paths).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "OpenVDB failed; scripts/setup installs it.\n{said}");
    output.stdout
}

/// Each file's grids.
pub fn dump(paths: &[PathBuf]) -> Vec<Vec<Value>> {
    serde_json::from_slice(&run("dump", paths)).unwrap()
}

/// Each value with its first voxel, and the width of its cube.
pub fn active(grid: &Value) -> Vec<([i32; 3], i32, Vec<f32>)> {
    serde_json::from_value(grid["active"].clone()).unwrap()
}

pub fn position(grid: &Value, index: [i32; 3]) -> [f64; 3] {
    let [origin, ends @ ..]: [[f64; 3]; 4] =
        serde_json::from_value(grid["corners"].clone()).unwrap();
    std::array::from_fn(|axis| {
        let way = |i: usize| f64::from(index[i]) * (ends[i][axis] - origin[axis]);
        origin[axis] + way(0) + way(1) + way(2)
    })
}

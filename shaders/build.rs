//! Lists every file under `wgsl/`, so that the library embeds them all.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=wgsl");
    let mut names = Vec::new();
    for folder in fs::read_dir("wgsl")? {
        let folder = folder?;
        for file in fs::read_dir(folder.path()).into_iter().flatten() {
            if let Some(stem) = file?.file_name().to_string_lossy().strip_suffix(".wgsl") {
                names.push(format!("{}/{stem}", folder.file_name().to_string_lossy()));
            }
        }
    }
    names.sort();
    let rows = names.iter().map(|name| {
        format!(
            r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/wgsl/{name}.wgsl"))),"#
        )
    });
    let table = format!("&[{}]", rows.collect::<String>());
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("modules.rs"), table)
}

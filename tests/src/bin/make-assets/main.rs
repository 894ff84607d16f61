//! Writes the samples' skinned figure, the splines on it, the skull, the creatures and the car into `samples/assets`.

mod anatomy;
mod car;
mod clay;
mod clips;
mod creatures;
mod figure;
mod glb;
mod mesh;
mod model;
mod parts;
mod simplify;
mod skeleton;
mod skull;
mod splines;
#[cfg(test)]
mod tests;
mod unfold;

use std::{fmt::Display, fs, io, path::Path};

fn main() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/assets");
    fs::create_dir_all(&folder)?;
    for (name, model) in
        creatures::all().into_iter().chain([("car.glb", car::body()), ("wheel.glb", car::wheel())])
    {
        fs::write(folder.join(name), glb::glb(&model))?;
    }
    let figure = figure::Figure::new(&anatomy::body(), 0.006, 12_000);
    let glb = glb::glb(&figure.model(unfold::unfold(&figure), &clips::clips(&figure)));
    fs::write(folder.join("figure.glb"), glb)?;
    fs::write(folder.join("splines.geo"), splines::geo(&splines::splines(&figure.mesh)))?;
    fs::write(folder.join("skull.obj"), skull::obj(&skull::skull(0.15, 15_000)))
}

/// The inside of a JSON list.
fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}

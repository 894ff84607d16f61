//! The `from` line of a volume: grids from a VDB file, or from a sequence of them.

use std::error::Error;
use std::sync::Arc;

use usva_ingest::vdb::{self, Entry, Grid};
use usva_ingest::{Transform, Up};

use super::cache_texels::{CacheTexels, Packer};
use super::decimal;
use crate::Resolver;
use crate::assets::{Assets, settings};
use crate::codegen::Snippet;
use crate::document::Node;

/// The settings that name a grid, with the numbers that each needs in a voxel.
const ROLES: [(&str, usize); 3] = [("density", 1), ("color", 3), ("velocity", 3)];
const USUAL_FPS: f64 = 24.0;

#[derive(Debug)]
pub(crate) struct Cache {
    pub texels: Arc<CacheTexels>,
    pub source: Transform,
    /// Multiplies the density.
    pub amount: Option<Snippet>,
    /// Seconds after the first frame. The instance's `time` by default.
    pub time: Option<Snippet>,
    pub is_looping: bool,
}

impl Cache {
    /// `voxel` is the volume's, if the author gave one.
    pub(super) fn read(node: Node, voxel: Option<f32>, assets: &Assets) -> Option<Self> {
        let baked = [&ROLES.map(|role| role.0)[..], &["up", "scale", "origin", "fps"]].concat();
        node.allow(1, &[&baked[..], &["amount", "time", "loop"]].concat());
        let file = node.subject("from \"smoke.vdb\"")?;
        let number = |name| node.property(name).and_then(|it| it.number(1e-9..=1e9)).map(decimal);
        let up =
            node.property("up").and_then(|it| it.choice("axis", &[("y", Up::Y), ("z", Up::Z)]));
        let origin = node.property("origin").and_then(|it| it.vector()).unwrap_or_default();
        let mut source = Transform::default();
        (source.up, source.scale) = (up.unwrap_or(Up::Y), [number("scale").unwrap_or(1.0); 3]);
        source.origin = origin.to_array().map(decimal);

        let names = ROLES.map(|(role, _)| node.property(role).and_then(|it| it.text()));
        let packer = Packer::new(voxel, source, number("fps").unwrap_or(USUAL_FPS));
        let (name, size) = (file.file_name()?, voxel.map(|it| format!(" voxel={it}")));
        let recipe = format!("volume {name}{}{}", settings(node, &baked), size.unwrap_or_default());
        let texels = assets.baked(&recipe, |resolver| pack(&name, names, packer, resolver));
        let texels =
            texels.map_err(|error| file.fail("this volume cannot be read", error.to_string()));
        Some(Self {
            texels: Arc::new(texels.ok()?),
            source,
            amount: node.expression("amount"),
            time: node.expression("time"),
            is_looping: node.property("loop").and_then(|it| it.flag()).unwrap_or(false),
        })
    }
}

fn pack(
    file: &str,
    names: [Option<&str>; 3],
    mut packer: Packer,
    resolver: &dyn Resolver,
) -> Result<CacheTexels, Box<dyn Error>> {
    for (frame, file) in resolver.frames(file)? {
        let added =
            read_grids(&resolver.bytes(&file)?, names).and_then(|it| Ok(packer.add(frame, it)?));
        added.map_err(|error| format!("{file}: {error}"))?;
    }
    Ok(packer.finish())
}

/// One for each of [`ROLES`].
fn read_grids(bytes: &[u8], given: [Option<&str>; 3]) -> Result<[Option<Grid>; 3], Box<dyn Error>> {
    let (entries, mut grids) = (vdb::list(bytes)?, [None, None, None]);
    // Programs write this for a frame with no smoke yet.
    if entries.is_empty() {
        return Ok(grids);
    }
    let [mut density, mut color, velocity] = given;
    if density.is_none() && (velocity.is_none() || color.is_some()) {
        let none = "there is no grid of floats. Export a density, or name a `velocity` alone.";
        density = Some(&vdb::main_grid(&entries).ok_or(none)?.name);
    }
    let is_color = |entry: &Entry| entry.name == "Cd" && entry.width == Some(3);
    if density.is_some() && entries.iter().any(is_color) {
        color = color.or(Some("Cd"));
    }
    for ((slot, name), (role, width)) in grids.iter_mut().zip([density, color, velocity]).zip(ROLES)
    {
        let Some(name) = name.filter(|name| !name.is_empty()) else { continue };
        let grid = vdb::read(bytes, name)?;
        if grid.width() != width {
            let wanted = if width == 1 { "floats" } else { "vectors" };
            return Err(format!("`{role}` needs a grid of {wanted}, and `{name}` is not one. `usva info` lists the grids.").into());
        }
        *slot = Some(grid.into_field());
    }
    Ok(grids)
}

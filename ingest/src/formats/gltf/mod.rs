//! glTF 2.0, as `.gltf` or `.glb`: the points, lines and triangles of its scene.
//!
//! The JSON is read into our own types, so that every index and range is checked where it is used.

mod accessor;
mod attributes;
mod container;
mod document;
mod matrix;
mod mesh;
mod rig;
mod scene;
mod skin;
mod topology;

use container::Asset;
use document::Document;

use super::Input;
use crate::error::quote;
use crate::import::Sink;
use crate::{Error, Result, Up};

/// A document's properties. Writers order them freely.
const PROPERTIES: &str = "$schema accessors animations asset buffers bufferViews cameras \
    extensions extensionsRequired extensionsUsed extras images materials meshes nodes samplers \
    scene scenes skins textures";

pub(super) fn recognises(head: &[u8]) -> bool {
    let text = container::without_byte_order_mark(head).trim_ascii_start();
    let first_key = (text.strip_prefix(b"{"))
        .and_then(|rest| rest.trim_ascii_start().strip_prefix(b"\""))
        .and_then(|rest| rest.split(|&byte| byte == b'"').next());
    head.starts_with(container::MAGIC)
        || PROPERTIES.split(' ').any(|name| first_key == Some(name.as_bytes()))
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let (document, binary) = container::read_document(input)?;
    check_extensions(&document, sink)?;
    let asset = Asset::load(document, binary, input)?;
    sink.draft.up = Some(Up::Y);
    warn_of_losses(&asset.document, sink);
    let scene = scene::Scene::new(&asset, sink)?;
    mesh::build(&asset, &scene, sink)?.finish(sink)
}

fn check_extensions(document: &Document, sink: &mut Sink) -> Result<()> {
    for name in &document.extensions_required {
        if name.contains("draco") || name.contains("meshopt") {
            return Err(Error::new(
                format!(
                    "the geometry is compressed with {}, which Usva does not read",
                    quote(name)
                ),
                "Export it again with compression turned off",
            ));
        }
        let is_read = ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"].contains(&&**name);
        let is_look = ["material", "texture", "light"].iter().any(|part| name.contains(part));
        // Quantized `uv` is scaled back by the texture's transform.
        if !is_read && (!is_look || name == "KHR_texture_transform") {
            sink.warn(format!("the file requires the extension {}, which is ignored", quote(name)));
        }
    }
    Ok(())
}

fn warn_of_losses(document: &Document, sink: &mut Sink) {
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let copies = document.nodes.iter().filter_map(|node| node.extensions.instancing.as_ref());
    let of_copies = copies.flat_map(|it| it.attributes.keys()).filter(|it| it.starts_with('_'));
    let counts = [
        ("attributes of instances", of_copies.count()),
        ("morph targets", primitives.map(|primitive| primitive.targets.len()).sum()),
        ("textures", document.textures.len()),
    ];
    for (what, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
        sink.warn(format!("{what} are not kept: {count}"));
    }
}

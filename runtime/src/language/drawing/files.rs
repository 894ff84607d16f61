//! The meshes and textures that a drawing names.

use usva_ingest::Character;

use crate::Resolver;
use crate::document::{Node, Value};
use crate::draw::{Flipbook, MAX_FRAMES, MAX_LEVELS, MAX_VERTICES, Mesh, SHAPES};

/// The node's own mesh and its `lod` children, each with the distance at which it takes over.
/// If it plays clips, each mesh from a file comes with its model.
pub(super) fn read_levels(
    node: Node,
    resolver: &dyn Resolver,
) -> Vec<(f32, (Mesh, Option<Character>))> {
    let is_animated = node.children().any(|child| child.name() == "play");
    let mesh = |value: Option<Value>| {
        value.and_then(|value| read_mesh(value, is_animated, resolver)).unwrap_or_default()
    };
    let mut levels = vec![(0.0, mesh(node.require("mesh", "meshes \"debris\" mesh=\"rock\"")))];
    for child in node.children().filter(|child| child.name() != "play") {
        if child.name() != "lod" {
            child.unknown("part of `meshes`", ["lod", "play"]);
            continue;
        }
        child.allow(1, &["mesh"]);
        let distance = child.subject("lod 20 mesh=\"octahedron\"");
        let Some(distance) = distance.and_then(|value| value.number(0.0..=f32::MAX)) else {
            continue;
        };
        if levels.len() == MAX_LEVELS {
            child.fail(format!("a mesh has at most {} `lod`s", MAX_LEVELS - 1), "Remove one.");
        } else if levels.last().is_some_and(|(nearer, _)| distance <= *nearer) {
            child.fail(
                "this `lod` starts no further away than the one before it",
                "List them from near to far.",
            );
        } else {
            levels.push((distance, mesh(child.property("mesh"))));
        }
    }
    let vertices: usize = levels.iter().map(|(_, (mesh, _))| mesh.vertices.len()).sum();
    if vertices > MAX_VERTICES {
        let cause = format!("the meshes have {vertices} vertices, but the limit is {MAX_VERTICES}");
        node.fail(cause, "Every point draws a whole copy, so reduce them.");
    }
    levels
}

/// A name with a dot in it is a file's.
fn read_mesh(
    value: Value,
    is_animated: bool,
    resolver: &dyn Resolver,
) -> Option<(Mesh, Option<Character>)> {
    if !value.text()?.contains('.') {
        return value.choice("built-in mesh", &SHAPES).map(|build| (build(), None));
    }
    let name = value.file_name()?;
    let pack = resolver.points(&name, &Default::default());
    let read = |pack| match is_animated {
        true => Character::new(&pack, &Default::default())
            .map(|it| (Mesh::from_character(&it), Some(it))),
        false => Mesh::from_pack(&pack).map(|mesh| (mesh, None)),
    };
    match pack.and_then(|pack| Ok(read(pack)?)) {
        Ok(read) if !read.0.indices.is_empty() => return Some(read),
        Ok(_) => value.fail(format!("`{name}` has no faces"), "Export it again as a polygon mesh."),
        Err(error) => value.fail("this mesh cannot be read", error.to_string()),
    }
    None
}

pub(super) fn read_texture(node: Node, resolver: &dyn Resolver) -> Option<Flipbook> {
    let (grid, negative) = (node.property("flipbook"), node.property("negative"));
    let Some(value) = node.property("texture") else {
        let example = "Add texture=\"puff.positive.png\".";
        negative.inspect(|it| it.fail("`negative` is only one of the two six-way maps", example));
        grid?.fail("`flipbook` needs a `texture` to divide", "Add texture=\"frames.png\".");
        return None;
    };
    let grid = grid.map_or(Some([1, 1]), read_grid)?;
    let refuse = |value: Value, name: &str, cause: String| {
        let remedy = "Name a PNG, relative to the effect, whose frames fill it evenly.";
        value.fail(format!("`{name}` cannot be a texture: {cause}"), remedy);
    };
    let read = |value: Value| {
        let name = value.file_name()?;
        let bytes = resolver.bytes(&name).map_err(|error| refuse(value, &name, error.to_string()));
        Some((bytes.ok()?, name))
    };
    let (bytes, name) = read(value)?;
    let flipbook = match negative {
        Some(negative) => Flipbook::six_way(&bytes, &read(negative)?.0, grid),
        None => Flipbook::from_png(&bytes, grid),
    };
    flipbook.map_err(|cause| refuse(value, &name, cause)).ok()
}

fn read_grid(value: Value) -> Option<[u32; 2]> {
    let sides = value.components().and_then(|numbers| <[f32; 2]>::try_from(numbers).ok());
    let sides = sides.filter(|sides| {
        sides.iter().all(|side| *side >= 1.0 && side.fract() == 0.0)
            && sides[0] * sides[1] <= MAX_FRAMES as f32
    });
    if sides.is_none() {
        let cause = format!(
            "`flipbook` must be whole numbers of columns and rows, for at most {MAX_FRAMES} frames"
        );
        value.fail(cause, "For example: flipbook=\"8, 8\".");
    }
    sides.map(|sides| sides.map(|side| side as u32))
}

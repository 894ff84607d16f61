//! Where the node hierarchy puts each mesh.

use std::collections::HashSet;

use super::accessor::Accessor;
use super::container::Asset;
use super::document::{Document, Instancing, Node, item};
use super::matrix::Matrix;
use crate::import::Sink;
use crate::{Error, Result};

/// One use of a mesh.
pub(super) struct Instance<'a> {
    pub mesh: usize,
    pub name: Option<&'a str>,
    pub skin: Option<usize>,
    /// The nearest node, from its own upward, that is a joint or is animated.
    pub carrier: Option<usize>,
    world: Matrix,
    copies: Option<&'a Instancing>,
}

pub(super) struct Scene<'a> {
    /// Of every node, as a joint may lie outside the scene.
    pub worlds: Vec<Matrix>,
    pub parents: Vec<Option<usize>>,
    pub instances: Vec<Instance<'a>>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(asset: &'a Asset, sink: &mut Sink) -> Result<Self> {
        let document = &asset.document;
        let parents = find_parents(&document.nodes)?;
        let (worlds, carriers): (Vec<_>, Vec<_>) =
            place_nodes(document, &parents)?.into_iter().unzip();
        let mut instances = Vec::new();
        let has_mesh = |number: &usize| document.nodes[*number].mesh.is_some();
        let mut numbers: Vec<_> = shown_nodes(document)?.filter(has_mesh).collect();
        if numbers.is_empty() && (0..document.nodes.len()).any(|number| has_mesh(&number)) {
            sink.warn("the default scene has no meshes, so those of all nodes are kept");
            numbers.extend(0..document.nodes.len());
        }
        for number in numbers {
            let node = &document.nodes[number];
            if let Some(mesh) = node.mesh {
                let mesh_name = item(&document.meshes, mesh, "mesh")?.name.as_deref();
                instances.push(Instance {
                    mesh,
                    name: node.name.as_deref().or(mesh_name),
                    skin: node.skin,
                    carrier: carriers[number],
                    world: worlds[number],
                    copies: node.extensions.instancing.as_ref(),
                });
            }
        }
        let shown: HashSet<usize> = instances.iter().map(|instance| instance.mesh).collect();
        if shown.is_empty() {
            // The file is a library of meshes.
            instances.extend(document.meshes.iter().enumerate().map(|(number, mesh)| Instance {
                mesh: number,
                name: mesh.name.as_deref(),
                skin: None,
                carrier: None,
                world: Matrix::IDENTITY,
                copies: None,
            }));
        } else if shown.len() < document.meshes.len() {
            let count = document.meshes.len() - shown.len();
            sink.warn(format!("meshes outside the default scene are not kept: {count}"));
        }
        Ok(Self { worlds, parents, instances })
    }
}

impl Instance<'_> {
    /// One transform, or one for each copy that `EXT_mesh_gpu_instancing` lists.
    pub(super) fn placements(
        &self,
        asset: &Asset,
    ) -> Result<impl ExactSizeIterator<Item = Matrix>> {
        let mut parts = [None, None, None];
        let mut count = None;
        let names = [("TRANSLATION", 3), ("ROTATION", 4), ("SCALE", 3)];
        for (part, (name, width)) in parts.iter_mut().zip(names) {
            if let Some(&number) = self.copies.and_then(|copies| copies.attributes.get(name)) {
                let accessor = Accessor::new(asset, number)?;
                let count = *count.get_or_insert(accessor.count);
                *part = Some(accessor.shaped(name, &[width], count)?);
            }
        }
        let ([translation, rotation, scale], world) = (parts, self.world);
        Ok((0..count.unwrap_or(1)).map(move |copy| {
            world
                * Matrix::from_parts(
                    translation.as_ref().map(|each| each.get(copy)),
                    rotation.as_ref().map(|each| each.get(copy)),
                    scale.as_ref().map(|each| each.get(copy)),
                )
        }))
    }
}

fn find_parents(nodes: &[Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            item(nodes, child, "node")?;
            if parents[child].replace(parent).is_some() {
                let cause = format!("node {child} has two parents, or is in a cycle");
                return Err(Error::malformed(cause));
            }
        }
    }
    Ok(parents)
}

/// Each node's world and its carrier. It walks with a list, so that depth cannot overflow the stack.
fn place_nodes(
    document: &Document,
    parents: &[Option<usize>],
) -> Result<Vec<(Matrix, Option<usize>)>> {
    let nodes = &document.nodes;
    let channels = document.animations.iter().flat_map(|animation| &animation.channels);
    let animated = channels.filter_map(|each| each.target.property().and(each.target.node));
    let joints = document.skins.iter().flat_map(|skin| &skin.joints).copied();
    let moving: HashSet<usize> = animated.chain(joints).collect();
    let roots = (0..nodes.len()).filter(|&number| parents[number].is_none());
    let mut pending: Vec<_> = roots.map(|root| (root, (Matrix::IDENTITY, None))).collect();
    let mut worlds = vec![None; nodes.len()];
    while let Some((number, (parent, carrier))) = pending.pop() {
        let node = &nodes[number];
        let parts = || Matrix::from_parts(node.translation, node.rotation, node.scale);
        let world = parent * node.matrix.map_or_else(parts, Matrix::from_columns);
        let place = (world, moving.get(&number).copied().or(carrier));
        worlds[number] = Some(place);
        pending.extend(node.children.iter().map(|&child| (child, place)));
    }
    let cycle = |number| Error::malformed(format!("node {number} is in or below a cycle of nodes"));
    worlds.into_iter().enumerate().map(|(at, world)| world.ok_or_else(|| cycle(at))).collect()
}

/// The nodes of the default scene, or all of them if there is no scene, in the file's order.
fn shown_nodes(document: &Document) -> Result<impl Iterator<Item = usize>> {
    let mut is_shown = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        let scene = item(&document.scenes, document.scene.unwrap_or(0), "scene")?;
        let mut pending = scene.nodes.clone();
        while let Some(number) = pending.pop() {
            let node = item(&document.nodes, number, "node")?;
            if !std::mem::replace(&mut is_shown[number], true) {
                pending.extend(&node.children);
            }
        }
    }
    Ok((0..is_shown.len()).filter(move |&number| is_shown[number]))
}

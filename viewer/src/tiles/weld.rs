//! Joins the meshes of tiles into one.

use std::collections::{BTreeSet, HashMap};

use glam::{IVec3, Vec3};
use usva_ingest::TriangleMesh;
use usva_rasterizer::{Channels, Mesh};

use super::cloud::Tile;

/// The edges around a crack. A longer loop is the border of an open scan.
const LONGEST_CRACK: usize = 16;

pub struct Welder {
    voxel: f64,
    channels: Channels,
    mesh: TriangleMesh,
    /// The vertices in the tiles' walls, by their voxel and axis.
    shared: HashMap<(IVec3, usize), u32>,
    /// The edges between those that have only one triangle so far.
    open: BTreeSet<(u32, u32)>,
}

impl Welder {
    pub fn new(voxel: f64, channels: Channels) -> Self {
        let (mesh, shared, open) = Default::default();
        Self { voxel, channels, mesh, shared, open }
    }

    /// Takes the triangles of the tile's own cubes. `part` is in voxels from the tile's origin.
    pub fn add(&mut self, tile: &Tile, part: &Mesh) {
        let mut numbers = vec![None; part.positions.len()];
        for triangle in part.triangles.iter().map(|corners| corners.map(|at| at as usize)) {
            // No triangle lies in a face of its cube, so its edges give the lowest corner.
            let [a, b, c] = triangle.map(|at| part.edges[at].0);
            if !tile.contains(a.min(b).min(c) + tile.origin()) {
                continue;
            }
            let [a, b, c] =
                triangle.map(|at| *numbers[at].get_or_insert_with(|| self.vertex(tile, part, at)));
            self.mesh.triangles.push([a.0, b.0, c.0]);
            for ((from, is_shared), (to, is_shared_too)) in [(a, b), (b, c), (c, a)] {
                if is_shared && is_shared_too && !self.open.remove(&(to, from)) {
                    self.open.insert((from, to));
                }
            }
        }
    }

    /// Its number in the whole, and whether it lies in a wall of the tile.
    fn vertex(&mut self, tile: &Tile, part: &Mesh, at: usize) -> (u32, bool) {
        let (voxel, axis) = (part.edges[at].0 + tile.origin(), part.edges[at].1);
        let walls = (voxel.cmpeq(tile.low) | voxel.cmpeq(tile.high)).bitmask();
        let (is_shared, next) = (walls & !(1 << axis) != 0, self.mesh.positions.len() as u32);
        let number =
            if is_shared { *self.shared.entry((voxel, axis)).or_insert(next) } else { next };
        if number == next {
            let place = (part.positions[at].as_dvec3() + tile.origin().as_dvec3()) * self.voxel;
            self.mesh.positions.push(place.as_vec3().into());
            self.mesh.normals.push(part.normals[at].into());
            self.mesh.colors.extend(self.channels.color.then(|| part.colors[at].to_array()));
            let velocity = self.channels.velocity.then(|| part.velocities[at].to_array());
            self.mesh.velocities.extend(velocity);
        }
        (number, is_shared)
    }

    /// Two tiles round their sums differently, so they can put a voxel that lies on the surface on
    /// different sides. That leaves a sliver of a crack in their wall, which is filled here.
    pub fn finish(mut self) -> TriangleMesh {
        while let Some((first, second)) = self.open.pop_first() {
            let mut path = vec![first, second];
            while let Some(&last) = path.last()
                && let Some(&(_, next)) = self.open.range((last, 0)..=(last, u32::MAX)).next()
            {
                self.open.remove(&(last, next));
                if let Some(start) = path.iter().position(|vertex| *vertex == next) {
                    self.fill(&path.split_off(start));
                }
                path.push(next);
            }
        }
        self.mesh
    }

    fn fill(&mut self, crack: &[u32]) {
        if crack.len() > LONGEST_CRACK {
            return;
        }
        let TriangleMesh { positions, normals, colors, velocities, triangles, .. } = &mut self.mesh;
        let middle = positions.len() as u32;
        let sum: Vec3 = crack.iter().map(|at| Vec3::from(positions[*at as usize])).sum();
        positions.push((sum / crack.len() as f32).into());
        for values in [normals, colors, velocities] {
            values.extend(values.get(crack[0] as usize).copied());
        }
        let edges = crack.iter().zip(crack.iter().cycle().skip(1));
        triangles.extend(edges.map(|(from, to)| [*to, *from, middle]));
    }
}

#[test]
fn tiles_that_disagree_on_a_voxel_still_close() {
    // Only the first tile finds a lone voxel of their wall inside, and gives half an octahedron.
    let (voxel, mut half) = (IVec3::new(8, 4, 4), Mesh::default());
    let tile = Tile { low: IVec3::ZERO, high: IVec3::splat(8), points: Vec::new() };
    for way in [IVec3::Y, IVec3::Z, -IVec3::Y, -IVec3::Z, -IVec3::X] {
        half.edges.push((voxel.min(voxel + way), way.abs().max_position()));
        half.positions.push(voxel.as_vec3() + 0.002 * way.as_vec3());
        half.normals.push(way.as_vec3());
    }
    half.triangles = (0..4).map(|at| [(at + 1) % 4, at, 4]).collect();
    let mut welder = Welder::new(1.0, Channels::default());
    welder.add(&tile, &half);
    let mesh = welder.finish();
    let edges = mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let edges: BTreeSet<_> = edges.collect();
    assert_eq!((edges.len(), mesh.triangles.len(), mesh.normals.len()), (24, 8, 6));
    assert!(edges.iter().all(|(from, to)| edges.contains(&(*to, *from))));
}

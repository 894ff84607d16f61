//! The distance field of triangles.

use glam::Vec3;

use super::lattice::Lattice;
use super::spread::{Seed, as_shell, crossings, unsigned_distances, with_signs};
use super::{Bake, repair};
use crate::triangle_tree::{Triangle, TriangleTree, facing};
use crate::{Error, Result};

/// In voxels: samples this near get their distance straight from the triangles.
const BAND: f32 = 1.1;
/// The share of its area that faces one way is 0 for a closed mesh, 0.5 for a hemisphere and 1 for a plane.
const SHEET_FACING: f32 = 0.6;

pub(super) fn bake(
    positions: &[[f32; 3]],
    triangles: &[[u32; 3]],
    bake: &Bake,
) -> Result<(Lattice, Vec<f32>)> {
    let parts = repair::parts(positions, triangles);
    if parts.is_empty() {
        return Err(Error::new("the mesh has no faces", "Export it again as a polygon mesh"));
    }
    let lattice = Lattice::around(parts.iter().flatten().flatten().copied(), bake)?;
    let whole = TriangleTree::new(parts.iter().flatten().copied());
    let (sheets, solids): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| {
        bake.thickness.is_some() || (is_flat(part) && !encloses(part, &whole, lattice.voxel))
    });
    let tree = |parts: Vec<Vec<Triangle>>| {
        (!parts.is_empty()).then(|| TriangleTree::new(parts.into_iter().flatten()))
    };
    let shell = tree(sheets).map(|tree| {
        let distances = unsigned_distances(&lattice, &seeds(&lattice, &tree));
        as_shell(distances, &lattice, bake.thickness.unwrap_or(0.0))
    });
    let fields = shell.into_iter().chain(tree(solids).map(|tree| solid(&lattice, &tree)));
    let union = fields.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect());
    Ok((lattice, union.unwrap_or_default()))
}

fn is_flat(part: &[Triangle]) -> bool {
    let sums = part.iter().map(|it| facing(*it).extend(facing(*it).length()).as_dvec4());
    let sums = sums.sum::<glam::DVec4>().as_vec4();
    sums.truncate().length() > SHEET_FACING * sums.w
}

/// Whether the part is a piece of a cracked solid. Then the whole winds once around one of its sides,
/// where a lone sheet winds by a half.
fn encloses(part: &[Triangle], whole: &TriangleTree, voxel: f32) -> bool {
    let probes = part.iter().step_by(part.len().div_ceil(16)).map(|&[a, b, c]| {
        let (centre, aside) =
            ((a + b + c) / 3.0, 0.5 * voxel * facing([a, b, c]).normalize_or_zero());
        whole.winding(centre - aside).abs().max(whole.winding(centre + aside).abs()).min(1.0) - 0.75
    });
    probes.sum::<f32>() > 0.0
}

fn seeds(lattice: &Lattice, tree: &TriangleTree) -> Vec<Seed> {
    lattice.gather(|(), cell| {
        let nearest = tree.nearest(lattice.position(cell), BAND * lattice.voxel)?;
        Some((lattice.index(cell), nearest.position))
    })
}

fn solid(lattice: &Lattice, tree: &TriangleTree) -> Vec<f32> {
    let mut seeds = seeds(lattice, tree);
    let mut distances = unsigned_distances(lattice, &seeds);
    // Away from the triangles the winding number changes slowly, so a clear answer holds for a while.
    let is_inside = lattice.gather(|(holds_until, is_inside): &mut (u32, bool), cell| {
        if cell.x >= *holds_until {
            let excess = tree.winding(lattice.position(cell)).abs() - 0.5;
            let clearance = distances[lattice.index(cell)] / lattice.voxel;
            *holds_until = cell.x + (clearance * excess.abs().min(0.5)) as u32;
            *is_inside = excess > 0.0;
        }
        Some(*is_inside)
    });

    let position = |index: usize| lattice.position(lattice.cell(index));
    let is_buried = |&(index, place): &Seed| {
        let across = 0.25 * lattice.voxel * (place - position(index)).normalize_or(Vec3::X);
        is_inside[index] && [-across, across].iter().all(|it| tree.winding(place + it).abs() > 0.5)
    };
    let count = seeds.len();
    seeds.retain(|seed| !is_buried(seed));
    let lids = crossings(lattice, &is_inside).into_iter();
    let lids = lids.filter(|[a, b]| distances[*a] + distances[*b] > 1.5 * lattice.voxel);
    let lids: Vec<_> = lids.map(|[a, b]| (a, position(a).midpoint(position(b)))).collect();
    if seeds.len() < count || !lids.is_empty() {
        distances = unsigned_distances(lattice, &[seeds, lids].concat());
    }
    with_signs(distances, &is_inside)
}

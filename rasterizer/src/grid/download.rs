//! A copy of a grid's velocity on the CPU.

use std::collections::HashMap;

use glam::{IVec3, UVec3, Vec3};
use usva_shaders::{Commands, Latest};

use super::Grid;
use super::state::{FLOW_TILE, FLOW_TILES_PER_ROW, GridBrick, HEADER_BYTES};
use crate::voxels::ORIGIN_CELL;

/// The velocity of one copy of a grid, which arrives once the GPU has run the submission that asked
/// for it.
#[derive(Debug)]
pub struct GridVelocity {
    /// Each brick's number, by its first voxel.
    bricks: Latest<Option<HashMap<IVec3, u32>>>,
    nodes: Latest<Option<Vec<[u16; 4]>>>,
    atlas: wgpu::Extent3d,
}

impl Grid {
    /// Asks for a copy's velocity after the newest step. Nothing if the grid keeps none.
    pub fn download_velocity(&self, commands: &mut Commands, copy: u32) -> Option<GridVelocity> {
        let state = self.settings.has_flow().then_some(&self.states[0].as_old)?;
        let (list, flow) = (state.buffer("old_bricks"), state.texture("old_flow").texture());
        let pending = GridVelocity {
            bricks: Latest::default(),
            nodes: Latest::default(),
            atlas: flow.size(),
        };
        let (bricks, nodes) = (pending.bricks.clone(), pending.nodes.clone());
        commands.download(list, 0..list.size(), move |bytes| {
            let count: u32 = bytemuck::pod_read_unaligned(&bytes[..4]);
            let all = bytes[HEADER_BYTES as usize..].chunks_exact(size_of::<GridBrick>());
            let all = all.map(bytemuck::pod_read_unaligned::<GridBrick>).zip(0..count);
            let own = all.filter(|(brick, _)| brick.copy == copy);
            let first_voxel = |cell| (UVec3::from(cell).as_ivec3() - ORIGIN_CELL) * 8;
            *bricks.lock() = Some(own.map(|(it, number)| (first_voxel(it.cell), number)).collect());
        });
        commands.download_texture(flow, move |bytes| {
            *nodes.lock() = Some(bytemuck::pod_collect_to_vec(&bytes));
        });
        Some(pending)
    }
}

impl GridVelocity {
    /// Whether it has arrived.
    pub fn is_ready(&self) -> bool {
        self.bricks.lock().is_some() && self.nodes.lock().is_some()
    }

    /// What gives the velocity at a voxel's centre, and zero outside the bricks. `None` until the
    /// copy has arrived.
    pub fn finish(self) -> Option<impl Fn(IVec3) -> Vec3> {
        let (bricks, nodes) = (self.bricks.lock().take()?, self.nodes.lock().take()?);
        let wgpu::Extent3d { width, height, .. } = self.atlas;
        Some(move |index: IVec3| {
            let Some(brick) = bricks.get(&(index & !7)) else { return Vec3::ZERO };
            let place = 0.5 * ((index & 7).as_vec3() + 0.5);
            let first = FLOW_TILE * unflatten(*brick, FLOW_TILES_PER_ROW) + place.as_uvec3();
            let share = |corner: UVec3| {
                let UVec3 { x, y, z } = first + corner;
                let [x, y, z, _] = nodes[(x + width * (y + height * z)) as usize].map(from_half);
                (1.0 - (place.fract() - corner.as_vec3()).abs()).element_product()
                    * Vec3::new(x, y, z)
            };
            (0..8).map(|corner| share(unflatten(corner, 2))).sum()
        })
    }
}

fn unflatten(number: u32, across: u32) -> UVec3 {
    UVec3::new(number % across, number / across % across, number / across / across)
}

/// For finite values: the bits are moved into place, and the exponent's bias is put right.
fn from_half(bits: u16) -> f32 {
    let (sign, rest) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff) << 13);
    f32::from_bits(sign | rest) * 2f32.powi(112)
}

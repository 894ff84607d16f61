//! Where instances lie, and the ways that they take.

use glam::{Mat4, Vec3, Vec4};
use usva_rasterizer::Grid;

use super::{Instance, Instances, STARTING, Slot};
use crate::Effect;

impl Instances {
    pub fn set_transform(&mut self, slot: usize, transform: Mat4) {
        let transform = self.taken_in(slot, transform);
        let moved = &mut self.slots[slot];
        (moved.transform, moved.record.path_end) = (transform, rows(transform));
        if moved.record.status == STARTING || !moved.stepped.is_finite() {
            moved.stop();
        }
        if self.effect.0.simulation.in_world_space {
            moved.bring_grids(&self.effect);
        }
        self.changed = true;
    }

    pub fn teleport(&mut self, slot: usize, transform: Mat4) {
        self.set_transform(slot, transform);
        self.slots[slot].stop();
    }

    /// Lets the host's time pass. If steps are due, they follow the path that it has moved each along.
    pub fn begin_frame(&mut self, seconds: f64, has_steps: bool) {
        self.unstepped += seconds;
        if !has_steps {
            return;
        }
        let seconds = std::mem::take(&mut self.unstepped).max(1e-9) as f32;
        for Slot { record, transform, stepped, .. } in &mut self.slots {
            let velocity = (transform.w_axis - stepped.w_axis).truncate() / seconds;
            let next = Instance { path_start: rows(*stepped), velocity, ..*record };
            self.changed |= next != *record;
            (*record, *stepped) = (next, *transform);
        }
    }

    /// Notes how far each has come since the last frame that was drawn.
    pub fn begin_drawing(&mut self) {
        for Slot { record, transform, drawn, .. } in &mut self.slots {
            let drift = rows(*transform - std::mem::replace(drawn, *transform));
            self.changed |= std::mem::replace(&mut record.drift, drift) != drift;
        }
    }

    /// A simulation in world space keeps its own coordinates, so that no point need be touched.
    pub fn shift_origin(&mut self, by: Vec3) {
        let is_anchored = self.effect.is_in_world_space();
        for Slot { record, transform, stepped, drawn, .. } in &mut self.slots {
            if is_anchored {
                record.anchor -= by;
                continue;
            }
            [transform, stepped, drawn].into_iter().for_each(|it| it.w_axis -= by.extend(0.0));
            for path in [&mut record.path_start, &mut record.path_end] {
                (0..3).for_each(|axis| path[axis].w -= by[axis]);
            }
        }
        self.changed = true;
    }

    /// From a slot's simulation to the host's world.
    pub fn space_of(&self, slot: usize) -> Mat4 {
        let Slot { record, transform, .. } = &self.slots[slot];
        match self.effect.is_in_world_space() {
            true => Mat4::from_translation(record.anchor) * self.turn,
            false => *transform,
        }
    }

    /// As the host would give it now.
    pub(super) fn transform_of(&self, slot: usize) -> Mat4 {
        let own = if self.effect.is_in_world_space() {
            self.slots[slot].transform
        } else {
            Mat4::IDENTITY
        };
        self.space_of(slot) * own * self.turn.transpose()
    }

    /// Where each volume of each slot lies in the world, and whether it is hidden.
    pub fn placements(&self) -> impl Iterator<Item = (Mat4, bool)> {
        (0..self.slots.len()).flat_map(move |slot| {
            let (space, is_hidden) = (self.space_of(slot), !self.slots[slot].is_shown());
            let origins = (0..self.effect.0.volumes.len()).map(move |it| self.origin(slot, it));
            origins.map(move |origin| (space * Mat4::from_translation(origin), is_hidden))
        })
    }

    /// Where one of an instance's volumes has its grid.
    pub fn origin(&self, slot: usize, volume: usize) -> Vec3 {
        let origin = self.slots[slot].values.get(self.effect.params().len() + volume);
        origin.map_or(Vec3::ZERO, |origin| origin.truncate())
    }

    /// A transform of the host's, as a slot keeps it.
    fn taken_in(&self, slot: usize, transform: Mat4) -> Mat4 {
        if !self.effect.is_in_world_space() {
            return transform * self.turn;
        }
        let unanchored = Mat4::from_translation(-self.slots[slot].record.anchor);
        self.turn.transpose() * unanchored * transform * self.turn
    }
}

impl Slot {
    fn stop(&mut self) {
        (self.stepped, self.drawn) = (self.transform, self.transform);
        self.record.path_start = rows(self.transform);
        self.record.velocity = Vec3::ZERO;
    }

    /// A grid reaches only so far, so in world space it follows its instance.
    fn bring_grids(&mut self, effect: &Effect) {
        let volumes = effect.0.volumes.iter().zip(&effect.0.origins);
        for ((volume, home), origin) in volumes.zip(&mut self.values[effect.params().len()..]) {
            let (wanted, leap) =
                (self.transform.transform_point3(*home), Grid::LEAP * volume.voxel);
            if wanted.is_finite() && (wanted - origin.truncate()).abs().max_element() > 0.6 * leap {
                *origin += (((wanted - origin.truncate()) / leap).round() * leap).extend(0.0);
            }
        }
    }
}

fn rows(transform: Mat4) -> [Vec4; 3] {
    [0, 1, 2].map(|row| transform.row(row))
}

//! The host's shapes, which effects meet through `collide-world`.

use glam::{Quat, Vec3};
use usva_shaders::{Commands, Resources, uniform_buffer};

use super::scene_depth::SceneDepth;
use super::world_field::{HostField, WorldField};
use crate::Error;

const MAX_COLLIDERS: usize = 256;
const BOX: u32 = 0;
const CYLINDER: u32 = 1;
const HALF_SPACE: u32 = 2;

mod gpu {
    usva_shaders::shared_struct! {
        pub struct Collider in "effect/collider" {
            pub centre: glam::Vec3,
            pub rounding: f32,
            pub half_size: glam::Vec3,
            pub form: u32,
            pub rotation: glam::Quat,
            pub velocity: glam::Vec3,
            pub bounce: f32,
            pub spin: glam::Vec3,
            pub friction: f32,
        }
    }
}

/// A solid in the world. It is still, with a bounce of 0.4 and a friction of 0.3, unless told otherwise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Collider(gpu::Collider);

impl Collider {
    /// Everything behind the plane through `point`.
    pub fn plane(point: Vec3, normal: Vec3) -> Self {
        Self::new(
            HALF_SPACE,
            point,
            Vec3::ZERO,
            Quat::from_rotation_arc(Vec3::Y, normal.normalize()),
            0.0,
        )
    }

    /// A ball.
    pub fn sphere(centre: Vec3, radius: f32) -> Self {
        Self::capsule(centre, centre, radius)
    }

    /// Everything within `radius` of a line.
    pub fn capsule(start: Vec3, end: Vec3, radius: f32) -> Self {
        let rotation = Quat::from_rotation_arc(Vec3::Y, (end - start).normalize_or(Vec3::Y));
        Self::new(BOX, start.midpoint(end), Vec3::Y * start.distance(end), rotation, radius)
    }

    /// A box that measures `size` from side to side.
    pub fn cuboid(centre: Vec3, size: Vec3, rotation: Quat) -> Self {
        Self::new(BOX, centre, size, rotation, 0.0)
    }

    /// A cylinder along Y, before its rotation.
    pub fn cylinder(centre: Vec3, radius: f32, height: f32, rotation: Quat) -> Self {
        Self::new(CYLINDER, centre, Vec3::new(2.0 * radius, height, 2.0 * radius), rotation, 0.0)
    }

    /// How it moves: in metres a second, and in radians a second about its centre.
    #[must_use]
    pub fn moving(self, velocity: Vec3, spin: Vec3) -> Self {
        Self(gpu::Collider { velocity, spin, ..self.0 })
    }

    /// The share of a point's speed into it that comes back, and Coulomb's coefficient.
    #[must_use]
    pub fn material(self, bounce: f32, friction: f32) -> Self {
        Self(gpu::Collider { bounce, friction, ..self.0 })
    }

    fn new(form: u32, centre: Vec3, size: Vec3, rotation: Quat, rounding: f32) -> Self {
        let (half_size, rotation) = (0.5 * size, rotation.normalize());
        Self(gpu::Collider { centre, rounding, half_size, form, rotation, ..Default::default() })
            .material(0.4, 0.3)
    }

    fn is_valid(&self) -> bool {
        let gpu::Collider { rounding, half_size, bounce, friction, .. } = self.0;
        let numbers: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&self.0));
        numbers.iter().all(|number| number.is_finite())
            && half_size.min_element().min(rounding).min(bounce).min(friction) >= 0.0
    }
}

/// The start of `HostColliders` in `effect/host`.
type CountedList = ([u32; 4], [gpu::Collider; MAX_COLLIDERS]);

#[derive(Debug)]
pub(crate) struct Colliders {
    pub buffer: wgpu::Buffer,
    pub depth: SceneDepth,
    pub field: WorldField,
    list: Vec<gpu::Collider>,
    is_sent: bool,
}

impl Colliders {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer = uniform_buffer::<(CountedList, HostField)>(device, "colliders");
        Self {
            buffer,
            depth: SceneDepth::new(device),
            field: WorldField::new(device),
            list: Vec::new(),
            is_sent: true,
        }
    }

    /// Binds the textures, which the host may replace.
    pub fn bind(&self, effect: &mut Resources) {
        self.depth.bind(effect);
        self.field.bind(effect);
    }

    /// What [`bind`](Self::bind) has added to the memory that `effect` counts.
    pub fn lent_bytes(effect: &Resources) -> u64 {
        SceneDepth::lent_bytes(effect) + WorldField::lent_bytes(effect)
    }

    pub fn set(&mut self, colliders: &[Collider]) -> Result<(), Error> {
        if colliders.len() > MAX_COLLIDERS {
            return Err(Error::NoRoom(format!(
                "there are {} colliders, but the limit is {MAX_COLLIDERS}; give only the nearest",
                colliders.len()
            )));
        }
        if let Some(index) = colliders.iter().position(|collider| !collider.is_valid()) {
            return Err(Error::Request(format!(
                "collider {index} must be finite, with a normal that is not zero, and no negative size, bounce or friction"
            )));
        }
        (self.list, self.is_sent) = (colliders.iter().map(|collider| collider.0).collect(), false);
        Ok(())
    }

    pub fn shift_origin(&mut self, by: Vec3) {
        self.list.iter_mut().for_each(|collider| collider.centre -= by);
        self.is_sent = false;
        self.depth.shift_origin(by);
        self.field.shift_origin(by);
    }

    pub fn upload(&mut self, commands: &mut Commands) {
        self.depth.upload(commands);
        self.field.upload(commands, &self.buffer, size_of::<CountedList>() as u64);
        if !std::mem::replace(&mut self.is_sent, true) {
            commands.write(&self.buffer, 0, &[self.list.len() as u32]);
            commands.write(&self.buffer, 16, &self.list);
        }
    }
}

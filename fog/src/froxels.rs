//! The passes that fill, light and accumulate a view's froxels.

use glam::{DMat4, DVec3, DVec4};
use usva_shaders::{
    Commands, Composer, Groups, Kernel, Latest, Resources, filled_buffer, storage_buffer,
    storage_texture,
};

use crate::{Atmosphere, Camera, Error, Frame, Quality, blue_noise};

pub(crate) mod gpu {
    use usva_shaders::shared_struct;

    use crate::Medium;

    shared_struct! {
        pub struct Atmosphere in "fog/atmosphere" {
            pub medium: Medium,
            pub clip_from_view: [f32; 16],
            pub last_clip_from_view: [f32; 16],
            pub last_depth_plane: [f32; 4],
            pub depth_plane: [f32; 4],
            pub height_plane: [f32; 4],
            pub noise_from_view: [f32; 16],
            pub fluid_from_view: [f32; 16],
            pub size: [u32; 3],
            pub far: f32,
            pub density: f32,
            pub height_density: f32,
            pub height_falloff: f32,
            pub noise_amount: f32,
            pub shadow_distance: f32,
            pub shape_count: u32,
            pub history: f32,
            pub history_gain: f32,
            pub frame: u32,
            pub enabled: u32,
            pub has_fluid: u32,
            pub fluid_is_grounded: u32,
            pub detail_steps: u32,
            pub has_mist: u32,
            pub _padding: [u32; 2],
        }
    }

    shared_struct! {
        pub struct Shape in "fog/atmosphere" {
            pub shape_from_view: [f32; 16],
            pub density: f32,
            pub softness: f32,
            pub is_sphere: u32,
            pub _padding: u32,
        }
    }
}

/// One view's froxels.
#[derive(Debug)]
pub(crate) struct Grid {
    size: [u32; 3],
    /// The light and its history, and the same the other way round.
    turns: [Resources; 2],
    past: Latest<Past>,
}

#[derive(Debug, Default)]
struct Past {
    frames: u32,
    /// The last frame's camera, its matrix from the fixed world and its reach, if it had an atmosphere.
    last: Option<(Camera, DMat4, f32)>,
}

impl Grid {
    /// Adds the textures that every frame uses alike to `resources`.
    pub fn new(device: &wgpu::Device, size: [u32; 3], resources: &mut Resources) -> Self {
        let texture = |name, slices| {
            storage_texture(
                device,
                name,
                [size[0], size[1], slices],
                wgpu::TextureFormat::Rgba16Float,
            )
        };
        for (name, slices) in [
            ("froxel_density", size[2]),
            ("froxel_inscatter", size[2] + 1),
            ("froxel_transmittance", size[2] + 1),
        ] {
            let texture = texture(name, slices);
            resources.set(name, texture.clone());
            resources.set(&format!("{name}_out"), texture);
        }
        resources.set(
            "mist_sums",
            storage_buffer(device, "mist", 4 * size.map(u64::from).iter().product::<u64>()),
        );
        let light = [(); 2].map(|()| texture("froxel_light", size[2]));
        let turn = |now: usize| {
            Resources::new()
                .with("froxel_light", light[now].clone())
                .with("froxel_light_out", light[now].clone())
                .with("froxel_history", light[1 - now].clone())
        };
        Self { size, turns: [turn(0), turn(1)], past: Latest::default() }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.turns[0].bytes()
    }

    /// The light textures of the coming frame.
    pub fn turn(&self) -> &Resources {
        &self.turns[self.past.lock().frames as usize % 2]
    }

    /// Those of the frame that was drawn last.
    pub fn last_turn(&self) -> &Resources {
        &self.turns[1 - self.past.lock().frames as usize % 2]
    }

    /// Makes `frame` the history of the next.
    pub fn advance(&self, frame: &Frame) {
        let mut past = self.past.lock();
        *past = Past {
            frames: past.frames.wrapping_add(1),
            last: frame.atmosphere.map(|air| (frame.camera, frame.view_from_fixed(), air.distance)),
        };
    }

    /// The atmosphere and its shapes in view space. Matrices are composed in f64.
    pub fn uniforms(
        &self,
        air: &Atmosphere,
        frame: &Frame,
        quality: Quality,
    ) -> Result<(gpu::Atmosphere, Vec<gpu::Shape>), Error> {
        air.validate()?;
        let (camera, past) = (frame.camera, self.past.lock());
        let world_from_view = camera.view_from_world.as_dmat4().inverse();
        let matrix = |from_world: DMat4| (from_world * world_from_view).as_mat4().to_cols_array();
        let plane = |in_world: DVec4| (world_from_view.transpose() * in_world).as_vec4().to_array();
        let fixed_from_world = frame.space.fixed_from_world();
        let onto = |corner: DVec3, size: DVec3| {
            matrix(
                DMat4::from_scale(size.recip())
                    * DMat4::from_translation(-corner)
                    * fixed_from_world,
            )
        };

        let last = past.last.filter(|(last, ..)| !frame.is_cut && last.exposure > 0.0);
        let (last_camera, last_from_fixed, last_far) =
            last.unwrap_or((camera, frame.view_from_fixed(), air.distance));
        let last_view = last_from_fixed * fixed_from_world;
        let has_detail = air.noise.amount > 0.0 || frame.fluid.is_some() || !frame.mist.is_empty();
        let shapes = air.shapes.iter().map(|shape| gpu::Shape {
            shape_from_view: matrix(shape.world_from_shape.as_dmat4().inverse()),
            density: shape.density,
            softness: shape.softness,
            is_sphere: shape.is_sphere.into(),
            _padding: 0,
        });
        // A shape with no volume holds no fog.
        let shapes: Vec<_> = shapes
            .filter(|shape| shape.shape_from_view.iter().all(|value| value.is_finite()))
            .collect();
        let window = frame.fluid.map(|fluid| fluid.window());
        let uniform = gpu::Atmosphere {
            medium: air.medium.within_range(),
            clip_from_view: camera.clip_from_view.to_cols_array(),
            last_clip_from_view: matrix(last_camera.clip_from_view.as_dmat4() * last_view),
            last_depth_plane: plane(
                last_view.transpose()
                    * last_camera.depth_plane()?
                    * f64::from(air.distance / last_far),
            ),
            depth_plane: camera.depth_plane()?.as_vec4().to_array(),
            height_plane: plane(
                frame.space.up.direction().as_dvec3().extend(-f64::from(air.height.base)),
            ),
            noise_from_view: onto(
                fixed_from_world.transform_vector3(air.noise.offset.as_dvec3()),
                DVec3::splat(air.noise.scale.into()),
            ),
            fluid_from_view: window.map_or([0.0; 16], |(corner, size)| onto(corner, size)),
            size: self.size,
            far: air.distance,
            density: air.density,
            height_density: air.height.density,
            height_falloff: air.height.falloff,
            noise_amount: air.noise.amount,
            shadow_distance: air.shadow_distance,
            shape_count: shapes.len() as u32,
            history: last.map_or(0.0, |_| air.history),
            history_gain: last.map_or(0.0, |(last, ..)| camera.exposure / last.exposure),
            frame: past.frames,
            enabled: 1,
            has_mist: (!frame.mist.is_empty()).into(),
            _padding: [0; 2],
            has_fluid: window.is_some().into(),
            fluid_is_grounded: frame.fluid.is_some_and(|fluid| fluid.is_grounded()).into(),
            detail_steps: if has_detail { quality.effort().detail_steps } else { 0 },
        };
        Ok((uniform, shapes))
    }
}

#[derive(Debug)]
pub(crate) struct Passes {
    splat_mist: Kernel,
    fill: Kernel,
    pub light: Kernel,
    accumulate: Kernel,
    pub resources: Resources,
}

impl Passes {
    pub fn new(device: &wgpu::Device, composer: &Composer) -> Result<Self, usva_shaders::Error> {
        let kernel = |module, entry| Kernel::new(device, &composer.compose(module)?, entry);
        let blue_noise =
            filled_buffer(device, "blue noise", &blue_noise::tile(), wgpu::BufferUsages::STORAGE);
        Ok(Self {
            splat_mist: kernel("froxels/mist", "splat_mist")?,
            fill: kernel("froxels/fill", "fill")?,
            light: kernel("froxels/light", "light_froxels")?,
            accumulate: kernel("froxels/accumulate", "accumulate")?,
            resources: Resources::new().with("blue_noise", blue_noise),
        })
    }

    /// `light_sets` are `sets` with the host's own resources.
    pub fn run(
        &self,
        commands: &mut Commands,
        grid: &Grid,
        frame: &Frame,
        sets: &[&Resources],
        light_sets: &[&Resources],
    ) {
        let [x, y, z] = grid.size;
        let blocks = Groups::Block(x.div_ceil(4), y.div_ceil(4), z.div_ceil(4));
        commands.stage("froxel fill");
        for points in frame.mist {
            commands.dispatch(
                &self.splat_mist,
                &[&[points.resources()], sets].concat(),
                Groups::Count(points.most_alive()),
            );
        }
        commands.dispatch(&self.fill, sets, blocks);
        commands.stage("froxel light");
        commands.dispatch(&self.light, light_sets, blocks);
        commands.dispatch(&self.accumulate, sets, Groups::Grid(x.div_ceil(8), y.div_ceil(8)));
    }
}

//! Numbers from inside a view's fog, for an editor to show.

use std::sync::OnceLock;

use glam::{Vec3, Vec4};
use usva_shaders::{
    Commands, Composer, Error, Groups, Kernel, Latest, Resources, shared_struct, storage_buffer,
    uniform_buffer,
};

use crate::{Frame, View};

/// What to find for each ray of a view.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Inspection {
    /// The samples of density that the march takes.
    Samples,
    /// The light that scatters towards the eye where the ray meets a plane, as a mean of its channels.
    Light {
        /// On the plane, in the world.
        point: Vec3,
        /// The plane's.
        normal: Vec3,
    },
    /// The atmosphere's density in one slice of its froxels.
    FroxelDensity {
        /// From 0 at the eye to 1 at the last slice.
        share: f32,
    },
    /// The light that scatters towards the eye there.
    FroxelLight {
        /// From 0 at the eye to 1 at the last slice.
        share: f32,
    },
}

/// Numbers on their way from the GPU. They arrive once it has run the submission that asked for them.
#[derive(Debug)]
pub struct Inspected(Latest<Option<Vec<f32>>>);

impl Inspected {
    /// Whether they have arrived.
    pub fn is_ready(&self) -> bool {
        self.0.lock().is_some()
    }

    /// One for each ray, from the top row down, and NaN where there is none. Nothing until they have arrived.
    pub fn finish(self) -> Option<Vec<f32>> {
        let values = self.0.lock().take()?;
        Some(values.into_iter().map(|value| if value < 0.0 { f32::NAN } else { value }).collect())
    }
}

mod gpu {
    super::shared_struct! {
        pub struct Inspected in "fog/inspect" {
            pub plane: super::Vec4,
            pub share: f32,
            pub shows_light: u32,
            pub _padding: [u32; 2],
        }
    }
}

/// Each kernel is compiled on first use.
#[derive(Debug, Default)]
pub(crate) struct Inspector([OnceLock<Result<Kernel, Error>>; 3]);

impl Inspector {
    /// `sets` are what the view was drawn with.
    pub fn run(
        &self,
        (device, commands): (&wgpu::Device, &mut Commands),
        (view, frame, sets): (&View, &Frame, &[&Resources]),
        inspection: Inspection,
    ) -> Result<Inspected, Error> {
        let mut uniform = gpu::Inspected::default();
        let (kernel, entry) = match inspection {
            Inspection::Samples => (&self.0[0], "inspect_samples"),
            Inspection::Light { point, normal } => {
                let to_view = frame.camera.view_from_world;
                let normal = to_view.transform_vector3(normal);
                uniform.plane = normal.extend(-normal.dot(to_view.transform_point3(point)));
                (&self.0[1], "inspect_light")
            }
            Inspection::FroxelDensity { share } | Inspection::FroxelLight { share } => {
                uniform.share = share;
                uniform.shows_light = matches!(inspection, Inspection::FroxelLight { .. }).into();
                (&self.0[2], "inspect_froxels")
            }
        };
        let compile = || Kernel::new(device, &Composer::new().compose("fog/inspect")?, entry);
        let kernel = kernel.get_or_init(compile).as_ref().map_err(Clone::clone)?;

        let [width, height] = view.settings.rays();
        let buffer = storage_buffer(device, "inspected", 4 * u64::from(width * height));
        let own = Resources::new()
            .with("inspected", uniform_buffer::<gpu::Inspected>(device, "inspection"))
            .with("inspected_values", buffer.clone());
        commands.stage("inspect");
        commands.write(own.buffer("inspected"), 0, &[uniform]);
        let groups = Groups::Grid(width.div_ceil(8), height.div_ceil(8));
        commands.dispatch(kernel, &[&[&own], sets].concat(), groups);
        let values = Latest::default();
        let target = values.clone();
        commands.download(&buffer, 0..buffer.size(), move |bytes| {
            *target.lock() = Some(bytemuck::pod_collect_to_vec(bytes));
        });
        Ok(Inspected(values))
    }
}

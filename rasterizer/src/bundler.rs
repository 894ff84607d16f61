//! The passes that splat crowds of small points a bundle at a time. `bundles/slots.wgsl` says how.

use usva_shaders::{Commands, Composer, Groups, Kernel, Resources, filled_buffer, storage_buffer};

use crate::points::{OVER_BUNDLES, OVER_POINTS, OVER_SLOTS};
use crate::pool::{PLANES, Pool};
use crate::{Error, Field, PointLayout, Points};

const FEWEST_SLOTS: u32 = 1 << 15;
const MOST_SLOTS: u32 = 1 << 21;
const SLOT_BYTES: u64 = 32;
const BUNDLE_BYTES: u64 = 12;

#[derive(Debug)]
pub(crate) struct Bundler {
    plan_slots: Kernel,
    clear_slots: Kernel,
    count_points: Kernel,
    reserve_places: Kernel,
    place_points: Kernel,
    list_bundles: Kernel,
    plan_bundles: Kernel,
    pub mark: Kernel,
    pub weigh: Kernel,
    scatter: Kernel,
    /// Each keeps the bind groups for one of the pool's planes.
    planes: [Resources; PLANES],
}

impl Bundler {
    /// It adds its buffers, with room for `capacity` points, to `resources`.
    pub fn new(
        device: &wgpu::Device,
        layout: &PointLayout,
        capacity: u32,
        resources: &mut Resources,
    ) -> Result<Self, Error> {
        let slots = (1 << (capacity / 2).max(1).ilog2()).clamp(FEWEST_SLOTS, MOST_SLOTS);
        let points = u64::from(capacity);
        for (name, bytes) in [
            ("slots", SLOT_BYTES * u64::from(slots)),
            // At worst, each four points lie in two sites of a slot.
            ("bundles", 12 + BUNDLE_BYTES * (points / 2 + 1)),
            ("bundled_points", 4 * points),
            ("loose_points", 8 + 4 * points),
        ] {
            resources.set(name, storage_buffer(device, name, bytes));
        }
        let composer = Composer::new().with("rasterizer/known", known_constants(layout));
        let sort = composer.compose("bundles/sort")?;
        let scatter = composer.compose("bundles/scatter")?;
        let kernel = |entry| Kernel::new(device, &sort, entry);
        Ok(Self {
            plan_slots: kernel("plan_slots")?,
            clear_slots: kernel("clear_slots")?,
            count_points: kernel("count_points")?,
            reserve_places: kernel("reserve_places")?,
            list_bundles: kernel("list_bundles")?,
            place_points: kernel("place_points")?,
            plan_bundles: kernel("plan_bundles")?,
            mark: kernel("mark_bundles")?,
            weigh: kernel("weigh_bundles")?,
            scatter: Kernel::new(device, &scatter, "scatter_bundles")?,
            planes: [0_u32, 1, 2, 3, 1, 2, 3].map(|number| {
                let number =
                    filled_buffer(device, "plane", &[number; 4], wgpu::BufferUsages::UNIFORM);
                Resources::new().with("plane_number", number)
            }),
        })
    }

    /// Surveys the points and bundles them. From then on, the dispatch over points covers only the loose ones.
    pub fn sort(&self, commands: &mut Commands, sets: &[&Resources], points: &Points) {
        for (kernel, groups) in [
            (&self.plan_slots, Groups::Count(1)),
            (&self.clear_slots, points.groups(OVER_SLOTS)),
            (&self.count_points, points.groups(OVER_POINTS)),
            (&self.reserve_places, points.groups(OVER_SLOTS)),
            (&self.place_points, points.groups(OVER_POINTS)),
            (&self.list_bundles, points.groups(OVER_SLOTS)),
            (&self.plan_bundles, Groups::Count(1)),
        ] {
            commands.dispatch(kernel, sets, groups);
        }
    }

    /// `channel` is the pool's set for the vector that `plane` belongs to.
    pub fn scatter(
        &self,
        commands: &mut Commands,
        points: &Points,
        pool: &Pool,
        channel: &Resources,
        plane: usize,
    ) {
        let sets =
            [&self.planes[plane], &points.resources, &pool.planes[plane], channel, &pool.shared];
        commands.dispatch(&self.scatter, &sets, Self::over_bundles(points));
    }

    pub fn over_bundles(points: &Points) -> Groups<'_> {
        points.groups(OVER_BUNDLES)
    }
}

fn known_constants(layout: &PointLayout) -> String {
    fn line<T>(name: &str, field: Field<T>) -> String {
        format!("const {name}_IS_CONSTANT = {};\n", matches!(field, Field::Constant(_)))
    }
    let PointLayout { radius, density, color, velocity, volume, .. } = *layout;
    let scalars = [line("RADIUS", radius), line("DENSITY", density), line("VOLUME", volume)];
    scalars.concat() + &line("COLOR", color) + &line("VELOCITY", velocity)
}

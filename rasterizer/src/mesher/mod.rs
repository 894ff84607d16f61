//! Marching cubes over the pool's bricks.

mod cases;
mod mesh;

use usva_shaders::{Commands, Composer, Groups, Kernel, Latest, Resources, filled_buffer};
use usva_shaders::{checked, storage_buffer};
use wgpu::BufferUsages as Usage;

use self::mesh::MeshCounts;
pub use self::mesh::{Mesh, MeshBuffers, MeshStats, MeshVertex, PendingMesh};
use crate::error::require;
use crate::fill::Filler;
use crate::pool::describe;
use crate::{Error, MAX_VOLUMES, Rasterizer};

/// The size of a `MeshBrick` in `mesher/bricks.wgsl`.
const BRICK_BYTES: u64 = 928;

/// Turns the volumes of a [`Rasterizer`] into one indexed mesh, with no readback.
///
/// A volume's surface lies where its density meets its level, whatever its threshold. The mesh is
/// welded, closed and manifold, and the same density gives the same bits on one driver.
///
/// An [oriented](crate::Volume::is_oriented) volume with any level above zero gives the sheet
/// through its points instead, which is open where they end.
#[derive(Debug)]
pub struct Mesher {
    device: wgpu::Device,
    classify: Kernel,
    count: Kernel,
    reserve: Kernel,
    connect: Kernel,
    place: Kernel,
    blend: Kernel,
    classify_sides: Kernel,
    place_on_sheets: Kernel,
    /// The list of the pool that was meshed last.
    bricks: wgpu::Buffer,
    resources: Resources,
    /// Shadows the colours in `resources`.
    velocity: Resources,
    triangles: u32,
    is_shaded: bool,
    stats: Latest<MeshStats>,
}

impl Mesher {
    /// Compiles the passes, and makes room for this many triangles. No volume has a level yet.
    pub fn new(device: &wgpu::Device, triangles: u32) -> Result<Self, Error> {
        let march = &Composer::new().compose("mesher/march")?;
        let vertices = &Composer::new().compose("mesher/vertices")?;
        let sheets = &Composer::new().compose("mesher/sheets")?;
        let cases = filled_buffer(device, "cube_cases", &cases::table(), Usage::STORAGE);
        let mut resources = Resources::new().with("cube_cases", cases);
        for (name, bytes) in [
            ("iso_levels", 4 * MAX_VOLUMES as u64),
            ("mesh_counts", size_of::<MeshCounts>() as u64),
            ("mesh_bricks", BRICK_BYTES),
            ("vertex_groups", 16),
        ] {
            resources.set(name, storage_buffer(device, name, bytes));
        }
        let kernel = |shader, entry| Kernel::new(device, shader, entry);
        let mut mesher = Self {
            device: device.clone(),
            classify: kernel(march, "classify_voxels")?,
            count: kernel(march, "count_crossings")?,
            reserve: kernel(march, "reserve_mesh")?,
            connect: kernel(march, "connect_vertices")?,
            place: kernel(vertices, "place_vertices")?,
            blend: kernel(vertices, "blend_vectors")?,
            classify_sides: kernel(sheets, "classify_sides")?,
            place_on_sheets: kernel(sheets, "place_on_sheets")?,
            bricks: resources.buffer("mesh_bricks").clone(),
            resources,
            velocity: Resources::new(),
            triangles: 0,
            is_shaded: true,
            stats: Latest::default(),
        };
        mesher.resize(triangles)?;
        Ok(mesher)
    }

    /// The largest triangle budget that this device's limits allow: 5.6 million by default.
    pub fn max_triangles(device: &wgpu::Device) -> u32 {
        let limits = device.limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31);
        (bytes / size_of::<MeshVertex>() as u64 / 3 * 4) as u32
    }

    /// Fails unless `triangles` is from 1 to [`max_triangles`](Self::max_triangles).
    pub fn check_budget(device: &wgpu::Device, triangles: u32) -> Result<(), Error> {
        let most = Self::max_triangles(device);
        require((1..=most).contains(&triangles), || {
            format!(
                "the triangle budget is {triangles}, but must be from 1 to {most} on this device"
            )
        })
    }

    /// Replaces the mesh with an empty one of another budget. Each triangle takes 60 bytes. On an
    /// error the old one stays.
    pub fn resize(&mut self, triangles: u32) -> Result<(), Error> {
        Self::check_budget(&self.device, triangles)?;
        if triangles == self.triangles {
            return Ok(());
        }
        // No closed piece has more vertices for its triangles than the smallest, an octahedron.
        let vertices = (3 * u64::from(triangles)).div_ceil(4);
        let buffer = |label, size, usage| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size,
                usage: usage | Usage::STORAGE | Usage::COPY_SRC,
                mapped_at_creation: false,
            })
        };
        let what = format!("a mesh of {triangles} triangles; lower the triangle budget");
        let [indices, places, colors, velocities, counts] = checked(&self.device, &what, || {
            [
                buffer("mesh indices", 12 * u64::from(triangles), Usage::INDEX),
                buffer("mesh vertices", size_of::<MeshVertex>() as u64 * vertices, Usage::VERTEX),
                buffer("mesh colours", 16 * vertices, Usage::VERTEX),
                buffer("mesh velocities", 16 * vertices, Usage::VERTEX),
                storage_buffer(&self.device, "mesh counts", size_of::<MeshCounts>() as u64),
            ]
        })?;
        self.resources.set("mesh_indices", indices);
        self.resources.set("mesh_vertices", places);
        self.resources.set("mesh_vectors", colors);
        self.resources.set("mesh_counts", counts);
        self.resources.forget_bind_groups();
        self.velocity = Resources::new().with("mesh_vectors", velocities);
        self.triangles = triangles;
        Ok(())
    }

    /// Sets the density at which each volume's surface lies. A volume whose level is zero, or
    /// that is past the end of `levels`, has none.
    pub fn set_levels(&self, commands: &mut Commands, levels: &[f32]) {
        commands.encoder().clear_buffer(self.levels(), 0, None);
        commands.write(self.levels(), 0, &levels[..levels.len().min(MAX_VOLUMES)]);
    }

    /// Whether vertices get their colour, occlusion and velocity, as they do at first. Without that only
    /// positions and normals are valid, and meshing takes about half the time.
    pub fn set_shaded(&mut self, is_shaded: bool) {
        self.is_shaded = is_shaded;
    }

    /// Those levels, as a storage buffer of `f32` that a host's own kernel may write.
    pub fn levels(&self) -> &wgpu::Buffer {
        self.resources.buffer("iso_levels")
    }

    /// Replaces the mesh with the surfaces of what `rasterizer` holds, in seven dispatches, or nine
    /// if a volume is oriented.
    pub fn extract(
        &mut self,
        commands: &mut Commands,
        rasterizer: &Rasterizer,
    ) -> Result<(), Error> {
        let pool = &rasterizer.pool;
        let bytes = BRICK_BYTES * u64::from(pool.capacity.bricks);
        if self.resources.buffer("mesh_bricks").size() != bytes {
            let create = || storage_buffer(&self.device, "mesh_bricks", bytes);
            let bricks = checked(&self.device, &describe(pool.capacity.bricks), create)?;
            self.resources.set("mesh_bricks", bricks);
            self.resources.forget_bind_groups();
            self.velocity.forget_bind_groups();
        }
        self.bricks = pool.shared.buffer("bricks").clone();
        commands.stage("mesh");
        let counts = self.resources.buffer("mesh_counts");
        commands.write(counts, 0, &[MeshCounts::with_room_for(self.triangles)]);
        let filler = Filler { kernels: &rasterizer.kernels, pool };
        let sets = &[&self.resources, &pool.shared];
        commands.dispatch(&self.classify, sets, filler.over_bricks());
        let planes = &[&self.velocity, &pool.velocity, &self.resources, &pool.shared];
        let has_sheets = rasterizer.volumes().iter().any(|volume| volume.is_oriented);
        if has_sheets {
            commands.dispatch(&self.classify_sides, planes, filler.over_bricks());
        }
        commands.dispatch(&self.count, sets, filler.over_bricks());
        commands.dispatch(&self.reserve, sets, Groups::Count(1));
        commands.dispatch(&self.connect, sets, filler.over_bricks());
        commands.dispatch(&self.place, sets, self.over_vertices());
        if has_sheets {
            commands.dispatch(&self.place_on_sheets, planes, self.over_vertices());
        }
        if self.is_shaded {
            commands.dispatch(&self.blend, sets, self.over_vertices());
            commands.dispatch(&self.blend, planes, self.over_vertices());
        }

        let stats = self.stats.clone();
        commands.download(counts, 0..size_of::<MeshCounts>() as u64, move |bytes| {
            *stats.lock() = bytemuck::pod_read_unaligned::<MeshCounts>(bytes).into();
        });
        Ok(())
    }

    /// The mesh on the GPU. The buffers stay the same until [`resize`](Self::resize).
    pub fn buffers(&self) -> MeshBuffers<'_> {
        MeshBuffers {
            vertices: self.resources.buffer("mesh_vertices"),
            colors: self.resources.buffer("mesh_vectors"),
            velocities: self.velocity.buffer("mesh_vectors"),
            indices: self.resources.buffer("mesh_indices"),
            draw: self.resources.buffer("mesh_counts"),
        }
    }

    /// Enough workgroups of 64 lanes for the mesh's vertices.
    pub fn over_vertices(&self) -> Groups<'_> {
        Groups::Indirect(self.resources.buffer("vertex_groups"), 0)
    }

    /// Copies the mesh to the CPU, for tests and exports.
    pub fn download(&self, commands: &mut Commands) -> PendingMesh {
        PendingMesh::request(commands, self.buffers(), &self.bricks)
    }

    /// The counts of the newest mesh that the GPU has finished.
    pub fn stats(&self) -> MeshStats {
        *self.stats.lock()
    }

    /// GPU memory held.
    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes() + self.velocity.bytes()
    }
}

#[test]
fn the_size_of_a_brick_is_the_shader_s() {
    let fields = [
        ("cell", 12),
        ("volume", 4),
        ("level", 4),
        ("vertices", 4),
        ("triangles", 4),
        ("voxel", 4),
        ("vector_units", 8),
        ("around", 4 * 27),
        ("inside", 256),
        ("edges", 256),
        ("before", 256),
        ("is_oriented", 4),
    ];
    let mut end = 0;
    let fields = fields.map(|(name, size)| {
        end += size;
        (name, end - size, size)
    });
    usva_shaders::assert_same_layout("mesher/bricks", "MeshBrick", BRICK_BYTES as usize, &fields);
}

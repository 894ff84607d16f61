//! A host's buffer of points, and where in it their values lie.

use std::mem::offset_of;

use glam::Vec3;
use usva_shaders::{Commands, Groups, Resources, shared_struct, storage_buffer, uniform_buffer};

use crate::Error;
use crate::bundler::Bundler;
use crate::error::require;
use crate::fill::SegmentKernels;

// Entries of `point_groups`.
pub(crate) const OVER_POINTS: u32 = 0;
pub(crate) const OVER_WIDE_POINTS: u32 = 1;
pub(crate) const OVER_SLOTS: u32 = 2;
pub(crate) const OVER_BUNDLES: u32 = 3;

/// Where one value of every point lies in a buffer. Both are in bytes, and multiples of four.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column {
    /// Of the first point's value.
    pub offset: u32,
    /// From one point's value to the next.
    pub stride: u32,
}

/// A value that is either stored for each point or the same for all.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Field<T> {
    /// The same for all.
    Constant(T),
    /// Stored for each, as 32-bit components.
    Column(Column),
}

impl<T: Default> Field<T> {
    fn constant(self) -> T {
        match self {
            Self::Constant(value) => value,
            Self::Column(_) => T::default(),
        }
    }

    /// The column in words, as the shader reads it.
    fn words(self, name: &str, capacity: u32, buffer: &wgpu::Buffer) -> Result<[u32; 2], Error> {
        let Self::Column(Column { offset, stride }) = self else { return Ok([u32::MAX, 0]) };
        require(offset % 4 == 0 && stride % 4 == 0, || {
            format!("the {name} column's offset and stride must be multiples of four bytes")
        })?;
        let last = u64::from(offset) + u64::from(stride) * u64::from(capacity.saturating_sub(1));
        require(last + size_of::<T>() as u64 <= buffer.size(), || {
            format!("the {name} column of {capacity} points runs past the end of its buffer")
        })?;
        Ok([offset / 4, stride / 4])
    }
}

/// Describes interleaved or planar points.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PointLayout {
    /// Three floats: metres in the volume's own space.
    pub position: Column,
    /// Metres.
    pub radius: Field<f32>,
    /// At the point's centre. 1 unless set.
    pub density: Field<f32>,
    /// Linear RGB. White unless set.
    pub color: Field<Vec3>,
    /// Metres a second, or in an oriented volume the outward normal. Zero unless set.
    pub velocity: Field<Vec3>,
    /// The index of the volume that the point goes into. 0 unless set.
    pub volume: Field<u32>,
    /// A `u32` that names each point's strand, or `u32::MAX` to leave it out. With it, the segments
    /// from each point to the next of its strand and volume are rasterized instead of the points.
    /// That point may lie up to [`MAX_STRAND_GAP`](crate::MAX_STRAND_GAP) places on. The top bit is
    /// [`CLOSED`](Self::CLOSED). None unless set.
    pub strand: Option<Column>,
    /// Seconds. Each ball is spread over the way that its velocity takes it in this time, centred on
    /// its position, and keeps its mass. The volume need not store velocity. Not for strands. None
    /// unless set.
    pub stretch: Option<Field<f32>>,
    /// Whether balls of up to two voxels in radius are summed in bundles where they crowd. That is
    /// several times as fast, and takes up to 30 bytes a point and 13 to 19 more dispatches. Unless
    /// set, a buffer of [`CROWD`](Self::CROWD) points or more does it. One of over 16 million never does.
    pub bundles: Option<bool>,
}

impl PointLayout {
    /// Set in the `strand` of a strand's first and last points, it joins the two.
    pub const CLOSED: u32 = 1 << 31;

    /// So many points are worth [`bundles`](Self::bundles).
    pub const CROWD: u32 = 1 << 17;

    /// White, still points of unit density in volume 0.
    pub fn new(position: Column, radius: Field<f32>) -> Self {
        Self {
            position,
            radius,
            density: Field::Constant(1.0),
            color: Field::Constant(Vec3::ONE),
            velocity: Field::Constant(Vec3::ZERO),
            volume: Field::Constant(0),
            strand: None,
            stretch: None,
            bundles: None,
        }
    }
}

/// How many of a buffer's points are alive. More than its capacity counts as its capacity.
#[derive(Debug, Clone)]
pub enum Count {
    /// Known on the CPU.
    Known(u32),
    /// A `u32` at this byte offset of a `COPY_SRC` buffer, read when the rasterizer runs.
    OnGpu(wgpu::Buffer, u64),
}

shared_struct! {
    struct PointColumns in "rasterizer/columns" {
        constant_color: Vec3,
        constant_radius: f32,
        constant_velocity: Vec3,
        constant_density: f32,
        position: [u32; 2],
        radius: [u32; 2],
        density: [u32; 2],
        color: [u32; 2],
        velocity: [u32; 2],
        volume: [u32; 2],
        strand: [u32; 2],
        stretch: [u32; 2],
        constant_stretch: f32,
        constant_volume: u32,
        volume_count: u32,
        capacity: u32,
        count: u32,
        has_bundles: u32,
        _padding: [u32; 2],
    }
}

/// One storage buffer of points, prepared for the rasterizer. Use several for more than one binding holds.
#[derive(Debug)]
pub struct Points {
    pub(crate) resources: Resources,
    /// Compiled only for points that are strands or streaks.
    pub(crate) segments: Option<SegmentKernels>,
    pub(crate) bundler: Option<Bundler>,
    columns: PointColumns,
    count: Count,
}

impl Points {
    /// The most points in one buffer.
    pub const MAX: u32 = 1 << 24;

    /// Prepares `buffer`, which holds up to `capacity` points. All count as alive at first.
    pub fn new(
        device: &wgpu::Device,
        buffer: &wgpu::Buffer,
        layout: PointLayout,
        capacity: u32,
    ) -> Result<Self, Error> {
        require(buffer.usage().contains(wgpu::BufferUsages::STORAGE), || {
            "a buffer of points needs the STORAGE usage".into()
        })?;
        let binding = device.limits().max_storage_buffer_binding_size;
        require(capacity <= Self::MAX && buffer.size() <= binding, || {
            format!("one buffer holds at most {} points and {binding} bytes; split it", Self::MAX)
        })?;
        require(layout.strand.is_none() || layout.stretch.is_none(), || {
            "strands cannot be stretched; set `strand` or `stretch`, not both".into()
        })?;
        let stretch = layout.stretch.unwrap_or(Field::Constant(0.0));
        let are_strands = layout.strand.is_some();
        let has_segments = are_strands || layout.stretch.is_some();
        let wants_bundles = layout.bundles.unwrap_or(capacity >= PointLayout::CROWD);
        let has_bundles = wants_bundles && !has_segments;
        let columns = PointColumns {
            has_bundles: has_bundles.into(),
            constant_stretch: stretch.constant(),
            stretch: stretch.words("stretch", capacity, buffer)?,
            constant_color: layout.color.constant(),
            constant_radius: layout.radius.constant(),
            constant_velocity: layout.velocity.constant(),
            constant_density: layout.density.constant(),
            constant_volume: layout.volume.constant(),
            position: Field::<Vec3>::Column(layout.position).words("position", capacity, buffer)?,
            radius: layout.radius.words("radius", capacity, buffer)?,
            density: layout.density.words("density", capacity, buffer)?,
            color: layout.color.words("color", capacity, buffer)?,
            velocity: layout.velocity.words("velocity", capacity, buffer)?,
            volume: layout.volume.words("volume", capacity, buffer)?,
            strand: layout
                .strand
                .map_or(Field::Constant(0_u32), Field::Column)
                .words("strand", capacity, buffer)?,
            capacity,
            ..Default::default()
        };
        let segments =
            has_segments.then(|| SegmentKernels::new(device, are_strands)).transpose()?;
        // Strands keep a link for each point behind the list.
        let words = u64::from(capacity) * (1 + u64::from(are_strands));
        let mut resources = Resources::new()
            .with("points", buffer.clone())
            .with("columns", uniform_buffer::<PointColumns>(device, "point columns"))
            .with("wide_points", storage_buffer(device, "wide points", 12 + 4 * words))
            .with("loose_points", storage_buffer(device, "loose points", 8))
            .with("point_groups", storage_buffer(device, "point groups", 4 * 16));
        let bundler = has_bundles
            .then(|| Bundler::new(device, &layout, capacity, &mut resources))
            .transpose()?;
        Ok(Self { resources, segments, bundler, columns, count: Count::Known(capacity) })
    }

    /// Says how many points, from the start of the buffer, are alive.
    pub fn set_count(&mut self, count: Count) {
        self.count = count;
    }

    /// GPU memory in use, the host's buffer included.
    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes()
    }

    /// The count, or the capacity if only the GPU knows the count.
    pub fn most_alive(&self) -> u32 {
        match self.count {
            Count::Known(count) => count.min(self.columns.capacity),
            Count::OnGpu(..) => self.columns.capacity,
        }
    }

    /// For shaders that import `rasterizer/columns`, after [`upload`](Self::upload).
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// An entry of `point_groups`.
    pub(crate) fn groups(&self, entry: u32) -> Groups<'_> {
        Groups::Indirect(self.resources.buffer("point_groups"), entry)
    }

    /// Sends the layout and the count. The rasterizer does this for the points that it is given.
    pub fn upload(&self, commands: &mut Commands, volume_count: u32) {
        let target = self.resources.buffer("columns");
        let columns = PointColumns { volume_count, count: self.most_alive(), ..self.columns };
        commands.write(target, 0, &[columns]);
        if let Count::OnGpu(buffer, offset) = &self.count {
            let count_offset = offset_of!(PointColumns, count) as u64;
            commands.encoder().copy_buffer_to_buffer(buffer, *offset, target, count_offset, 4);
        }
    }
}

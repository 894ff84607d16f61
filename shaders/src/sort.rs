//! A stable radix sort whose count stays on the GPU.

use crate::{Commands, Composer, Error, Groups, Kernel, Resources, storage_buffer, uniform_buffer};

/// The pairs that one workgroup moves; `core/sort` has the same figure.
const TILE_PAIRS: u32 = 2048;
const DIGITS: u64 = 256;

/// Sorts [`Pairs`] by key. Equal keys keep their order, and time follows the count on the GPU.
#[derive(Debug)]
pub struct Sort {
    count_tiles: Kernel,
    count_digits: Kernel,
    place_digits: Kernel,
    move_pairs: Kernel,
}

/// Room to sort an `array<vec2u>` of keys and values.
#[derive(Debug)]
pub struct Pairs {
    resources: Resources,
    /// What the pass for each byte of the key binds.
    passes: Vec<Resources>,
}

impl Pairs {
    /// The largest capacity.
    pub const MAX: u32 = 1 << 24;

    /// Room for `capacity` pairs, ordered by the lowest `key_bytes` of their keys, from 1 to 4.
    /// The first `u32` of the storage buffer `count` says how many are in use.
    pub fn new(device: &wgpu::Device, capacity: u32, key_bytes: u32, count: &wgpu::Buffer) -> Self {
        let capacity = capacity.clamp(1, Self::MAX).next_multiple_of(2);
        let places = 4 * DIGITS * u64::from(capacity.div_ceil(TILE_PAIRS));
        let sides = [(); 2].map(|()| storage_buffer(device, "pairs", 8 * u64::from(capacity)));
        let pass = |byte: usize| {
            Resources::new()
                .with("sort_from", sides[byte % 2].clone())
                .with("sort_to", sides[1 - byte % 2].clone())
                .with("sort_shift", uniform_buffer::<u32>(device, "sort shift"))
        };
        Self {
            resources: Resources::new()
                .with("sort_count", count.clone())
                .with("sort_places", storage_buffer(device, "sort places", places))
                .with("sort_groups", storage_buffer(device, "sort groups", 16)),
            passes: (0..key_bytes.clamp(1, 4) as usize).map(pass).collect(),
        }
    }

    /// The buffer to fill. Sorting overwrites it.
    pub fn unsorted(&self) -> &wgpu::Buffer {
        self.passes[0].buffer("sort_from")
    }

    /// The buffer that holds the result. It may be the same one.
    pub fn sorted(&self) -> &wgpu::Buffer {
        self.passes[self.passes.len() - 1].buffer("sort_to")
    }

    /// GPU memory held.
    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes() + self.passes[0].bytes()
    }
}

impl Sort {
    /// Compiles the passes.
    pub fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let shader = Composer::new().compose("core/sort")?;
        let kernel = |entry| Kernel::new(device, &shader, entry);
        Ok(Self {
            count_tiles: kernel("count_tiles")?,
            count_digits: kernel("count_digits")?,
            place_digits: kernel("place_digits")?,
            move_pairs: kernel("move_pairs")?,
        })
    }

    /// Records one dispatch, and three more for each byte of the keys.
    pub fn run(&self, commands: &mut Commands, pairs: &Pairs) {
        let Pairs { resources, passes } = pairs;
        for (pass, byte) in passes.iter().zip(0_u32..).skip(1) {
            commands.write(pass.buffer("sort_shift"), 0, &[8 * byte]);
        }
        commands.dispatch(&self.count_tiles, &[&passes[0], resources], Groups::Count(1));
        let tiles = Groups::Indirect(resources.buffer("sort_groups"), 0);
        for pass in passes {
            commands.dispatch(&self.count_digits, &[pass, resources], tiles);
            commands.dispatch(&self.place_digits, &[pass, resources], Groups::Count(1));
            commands.dispatch(&self.move_pairs, &[pass, resources], tiles);
        }
    }
}

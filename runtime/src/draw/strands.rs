//! Joins a drawing's points into strands, once a frame.

use usva_shaders::{Commands, Composer, Groups, Kernel, Pairs, Resources, Sort, storage_buffer};

/// The sizes of `StrandJoint` and `BLOCK` in the shaders.
pub(super) const JOINT_BYTES: u64 = 48;
const BLOCK: u64 = 256;

#[derive(Debug)]
pub(super) struct Linker([Kernel; 6]);

/// Adds what linking binds to `resources`, and returns room to sort the points by strand.
pub(super) fn allocate(
    device: &wgpu::Device,
    capacity: u32,
    is_keyed: bool,
    resources: &mut Resources,
) -> Pairs {
    let key_bytes = if is_keyed { 4 } else { 1 };
    let pairs = Pairs::new(device, capacity, key_bytes, resources.buffer("record_count"));
    resources.set("strand_keys", pairs.unsorted().clone());
    resources.set("strand_order", pairs.sorted().clone());
    for (name, bytes) in [
        ("joints", JOINT_BYTES * u64::from(capacity)),
        ("block_runs", 16 * u64::from(capacity).div_ceil(BLOCK)),
        ("block_groups", 16),
    ] {
        resources.set(name, storage_buffer(device, name, bytes));
    }
    pairs
}

impl Linker {
    pub fn new(device: &wgpu::Device) -> Result<Self, usva_shaders::Error> {
        let shader = Composer::new().compose("draw/link")?;
        let kernel = |entry| Kernel::new(device, &shader, entry);
        Ok(Self([
            kernel("key_strands")?,
            kernel("link_joints")?,
            kernel("close_strands")?,
            kernel("run_within_blocks")?,
            kernel("run_across_blocks")?,
            kernel("finish_runs")?,
        ]))
    }

    pub fn run(&self, commands: &mut Commands, sort: &Sort, pairs: &Pairs, resources: &Resources) {
        let [key, link, close, within_blocks, across_blocks, finish] = &self.0;
        let points = Groups::Indirect(resources.buffer("record_count"), 1);
        let blocks = Groups::Indirect(resources.buffer("block_groups"), 0);
        commands.dispatch(key, &[resources], points);
        sort.run(commands, pairs);
        for (kernel, groups) in [
            (link, points),
            (close, points),
            (within_blocks, blocks),
            (across_blocks, Groups::Count(1)),
            (finish, points),
        ] {
            commands.dispatch(kernel, &[resources], groups);
        }
    }
}

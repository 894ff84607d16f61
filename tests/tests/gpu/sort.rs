//! The radix sort against the standard library's stable one.

use usva_shaders::{Latest, Pairs, Recorder, Sort, storage_buffer};
use usva_tests::{Gpu, Random};

#[test]
fn pairs_are_sorted_stably_up_to_the_count_on_the_gpu() {
    const CAPACITY: u32 = 70_000;
    let gpu = Gpu::default();
    let (sort, mut recorder) = (Sort::new(&gpu.device).unwrap(), Recorder::new(&gpu.device));
    let count = storage_buffer(&gpu.device, "count", 4);
    let mut random = Random(3);
    // The masks leave many keys equal, or all of them.
    for (claimed, key_bytes, mask) in [
        (0, 4, !0),
        (1, 1, !0),
        (257, 2, !0),
        (2048, 3, !0),
        (2049, 4, 0),
        (30_001, 4, 0x8301_0107),
        (u32::MAX, 4, !0),
    ] {
        let pairs = Pairs::new(&gpu.device, CAPACITY, key_bytes, &count);
        let mut half = || random.between(0.0, 65536.0) as u32;
        let mut expected: Vec<_> =
            (0..CAPACITY).map(|index| [(half() << 16 | half()) & mask, index]).collect();
        let found = Latest::<Vec<[u32; 2]>>::default();
        gpu.run(|encoder| {
            let (mut commands, found) = (recorder.record(encoder), found.clone());
            commands.write(&count, 0, &[claimed]);
            commands.write(pairs.unsorted(), 0, &expected);
            sort.run(&mut commands, &pairs);
            commands.download(pairs.sorted(), 0..pairs.sorted().size(), move |bytes| {
                *found.lock() = bytemuck::pod_collect_to_vec(bytes);
            });
        });
        expected.truncate(claimed as usize);
        expected.sort_by_key(|[key, _]| key << (32 - 8 * key_bytes));
        assert!(found.lock()[..expected.len()] == expected, "{claimed} keys of {key_bytes} bytes");
    }
}

//! VDB files, against OpenVDB itself.

use std::sync::LazyLock;

use serde_json::Value;
use usva_ingest::vdb::{self, Fog, Grid, Packing};
use usva_ingest::{Transform, Up};

use crate::openvdb;
use crate::support::{Folder, assert_refused, try_load};

const READABLE: [&str; 4] = ["full.vdb", "half.vdb", "ball.vdb", "stream.vdb"];

/// What OpenVDB wrote: the bytes of `odd.vdb`, and of each readable file with what it reads there.
type Samples = (Vec<u8>, Vec<(Vec<u8>, Vec<Value>)>);

static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let folder = Folder::new();
    openvdb::run("write", &[folder.path("")]);
    let bytes = |name| std::fs::read(folder.path(name)).unwrap();
    let seen = openvdb::dump(&READABLE.map(|name| folder.path(name)));
    (bytes("odd.vdb"), READABLE.map(bytes).into_iter().zip(seen).collect())
});

#[track_caller]
fn assert_reads_alike(bytes: &[u8], theirs: &[Value]) {
    assert_eq!(vdb::list(bytes).unwrap().len(), theirs.len());
    for seen in theirs {
        let name = seen["name"].as_str().unwrap();
        let grid = vdb::read(bytes, name).unwrap();
        assert_eq!(seen["class"], grid.class.name(), "{name}");
        assert_eq!(seen["count"], grid.active_count(), "{name}");
        let mut active: Vec<_> =
            grid.active_values().map(|it| (it.0, it.1, it.2.to_vec())).collect();
        active.sort_by_key(|it| it.0);
        assert!(active == openvdb::active(seen), "{name}");
        let probes: Vec<([i32; 3], Vec<f32>)> =
            serde_json::from_value(seen["probes"].clone()).unwrap();
        for (index, value) in probes {
            assert_eq!(grid.value(index), value, "{name} at {index:?}");
        }
        assert_near(grid.placement.position([3.0, -5.0, 7.0]), openvdb::position(seen, [3, -5, 7]));
    }
}

#[track_caller]
fn assert_near(a: [f64; 3], b: [f64; 3]) {
    assert!((0..3).all(|axis| (a[axis] - b[axis]).abs() < 1e-6), "{a:?} {b:?}");
}

/// In several nodes of the root, on both sides of zero.
fn scattered() -> Vec<[i32; 3]> {
    let solid = (0..2000).map(|n| [n / 100 - 9, n / 10 % 10 - 3, n % 10]);
    solid.chain([[5000, -1, 0], [-4097, 130, 9000], [127, 128, -129]]).collect()
}

fn fog(source: &Transform, indices: impl IntoIterator<Item = [i32; 3]>) -> Fog {
    let mut fog = Fog::new([1.0, 2.0, 3.0], 0.5, source);
    for index in indices {
        let [x, y, z] = index.map(|it| it as f32);
        fog.set(index, 2.0 + (x * y + z).sin(), Some([0.25, 0.5, z.abs()]), Some([x, y, 1.0]));
    }
    fog
}

#[test]
fn we_read_what_openvdb_writes() {
    for (bytes, seen) in &SAMPLES.1 {
        assert_reads_alike(bytes, seen);
    }
    let density = vdb::read(&SAMPLES.1[0].0, "density").unwrap();
    for size in [8, 128, 4096] {
        assert!(density.active_values().any(|it| it.1 == size), "no tile of {size}");
    }
}

#[test]
fn openvdb_reads_what_we_write_in_the_source_coordinates() {
    let (folder, mut survey) = (Folder::new(), Transform::default());
    (survey.origin, survey.scale, survey.up) = ([5e5, 7e6, 30.0], [0.25; 3], Up::Z);
    let paths = ["zip.vdb", "plain.vdb", "empty.vdb"].map(|name| folder.path(name));
    fog(&Transform::default(), scattered()).write(&paths[0], Packing::Zip).unwrap();
    fog(&survey, scattered()).write(&paths[1], Packing::Plain).unwrap();
    fog(&survey, []).write(&paths[2], Packing::Zip).unwrap();
    let (seen, bytes) = (openvdb::dump(&paths), paths.map(|path| std::fs::read(path).unwrap()));
    bytes.iter().zip(&seen).for_each(|(bytes, seen)| assert_reads_alike(bytes, seen));
    assert!(bytes[0].len() < bytes[1].len());
    assert_eq!((seen[2].len(), &seen[2][0]["count"]), (1, &0.into()));

    for (seen, is_survey) in seen.iter().zip([false, true]) {
        let named = |name| seen.iter().find(|grid| grid["name"] == name).unwrap();
        assert_eq!(named("density")["class"], "fog volume");
        let [density, color, velocity] =
            ["density", "Cd", "vel"].map(|it| openvdb::active(named(it)));
        assert_eq!([density.len(), color.len(), velocity.len()], [scattered().len(); 3]);
        for ((density, color), velocity) in density.iter().zip(color).zip(velocity) {
            let [x, y, z] = density.0.map(|it| it as f32);
            assert_eq!(
                (density.2[0], color.2),
                (2.0 + (x * y + z).sin(), vec![0.25, 0.5, z.abs()])
            );
            assert_eq!(velocity.2, if is_survey { [4.0 * x, -4.0, 4.0 * y] } else { [x, y, 1.0] });
        }
        let expected = if is_survey { [500_007.0, 6_999_981.0, 43.0] } else { [1.75, 3.25, 4.75] };
        assert_near(openvdb::position(named("density"), [1, 2, 3]), expected);
    }
}

#[test]
fn the_same_voxels_give_the_same_bytes_and_a_failure_leaves_nothing() {
    let (folder, source) = (Folder::new(), Transform::default());
    let written = |fog: Fog| {
        fog.write(&folder.path("a.vdb"), Packing::Zip).unwrap();
        std::fs::read(folder.path("a.vdb")).unwrap()
    };
    let bytes = written(fog(&source, scattered()));
    assert!(bytes == written(fog(&source, scattered().into_iter().rev())));
    let uuid = 21..57;
    assert_ne!(bytes[uuid.clone()], written(fog(&source, [[0; 3]]))[uuid]);
    let astray = fog(&source, []).write(&folder.path("no/a.vdb"), Packing::Zip);
    assert_refused(astray, &["a.vdb", "Create its folder"]);
    assert_eq!(folder.file_count(), 1);
}

#[test]
fn a_level_set_becomes_fog_of_its_own_volume() {
    let fog: Grid = vdb::read(&SAMPLES.1[2].0, "ball").unwrap().into_field();
    let voxels: f32 =
        fog.active_values().map(|(_, size, value)| value[0] * size.pow(3) as f32).sum();
    let expected = 4.0 / 3.0 * std::f32::consts::PI * 16f32.powi(3);
    assert!((voxels / expected - 1.0).abs() < 0.005, "{voxels} {expected}");
    assert_eq!(
        [fog.value([0; 3]), fog.value([16, 0, 0]), fog.value([40, 0, 0])],
        [[1.0], [0.5], [0.0]]
    );
}

#[test]
fn what_cannot_be_read_is_named_and_spares_the_rest() {
    let odd = &SAMPLES.0;
    let names: Vec<_> = vdb::list(odd).unwrap().into_iter().map(|it| it.name).collect();
    assert_eq!(names, ["mask", "frustum", "vel", "vel[1]"]);
    assert_eq!(vdb::read(odd, "vel[1]").unwrap().active_count(), 13 * 9 * 11);
    assert_refused(vdb::read(odd, "mask"), &["`bool`", "floats or vectors"]);
    assert_refused(vdb::read(odd, "frustum"), &["not affine", "Resample"]);
    assert_refused(vdb::read(odd, "heat"), &["no grid `heat`", "`vel[1]`"]);
    assert_refused(vdb::list(b"ply\n"), &["not an OpenVDB file"]);
    assert_refused(
        vdb::list(&[vdb::MAGIC, &[200, 0, 0, 0]].concat()),
        &["version 200", "save it again"],
    );
    assert_refused(try_load(odd), &["voxels, not points"]);
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    let folder = Folder::new();
    let solid = scattered().into_iter().filter(|index| index.iter().all(|it| (0..99).contains(it)));
    fog(&Transform::default(), solid).write(&folder.path("a.vdb"), Packing::Zip).unwrap();
    for bytes in [&std::fs::read(folder.path("a.vdb")).unwrap(), &SAMPLES.1[3].0] {
        for cut in (8..bytes.len()).step_by(bytes.len() / 40) {
            assert_refused(vdb::read(&bytes[..cut], "vel"), &["byte", "cut short"]);
        }
        // Most of a small file is empty masks, so this keeps to the bytes that say something.
        let telling: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at] != 0).collect();
        let refused = telling.iter().step_by(telling.len() / 80).filter(|at| {
            let mut damaged = bytes.clone();
            damaged[**at] ^= 0xa5;
            vdb::read(&damaged, "vel").is_err()
        });
        assert!(refused.count() > 2);
    }
}

#[test]
fn a_small_file_cannot_take_much_memory() {
    let string = |text: &str| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let words = |words: &[u32]| bytemuck::cast_slice::<_, u8>(words).to_vec();
    let mut bytes = [vdb::MAGIC, &words(&[224, 10, 0]), &[0; 37], &words(&[0, 1])].concat();
    bytes.extend([string("a"), string("Tree_float_5_4_3"), string(""), vec![0; 24]].concat());
    bytes.extend(
        [words(&[2, 0]), string("TranslationMap"), vec![0; 24], words(&[1, 0, 0, 99])].concat(),
    );
    // Each node has 32,768 inactive tiles of one value that is not the background.
    for node in 0..99 {
        bytes.extend([words(&[4096 * node, 0, 0]), vec![0; 8192], vec![2, 0, 0, 128, 63]].concat());
    }
    assert_refused(vdb::read(&bytes, "a"), &["times the file's size", "prune"]);
}

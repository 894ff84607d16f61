//! Writes the samples' data: `make-samples [SAMPLES_FOLDER]`.

mod drive;

use std::collections::HashMap;
use std::path::PathBuf;

use glam::{IVec3, UVec3, Vec3};
use usva_tests::Random;

/// Metres between the cloud's points.
const SPACING: f32 = 0.024;
/// Metres over which it thickens, inwards and upwards.
const SOFT_EDGE: f32 = 0.035;
const SOFT_BASE: f32 = 0.25;

#[derive(Clone, Copy)]
struct Billow {
    centre: Vec3,
    radius: f32,
}

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os().nth(1).map_or(PathBuf::from("samples"), PathBuf::from);
    std::fs::write(folder.join("shapes/puff.png"), usva_tests::puff_flipbook())?;
    std::fs::write(folder.join("tyre/drive.csv"), drive::log())?;
    let mut random = Random(11);
    let points = fill(&cumulus(&mut random), &mut random);
    println!("cloud: {} points", points.len());
    std::fs::write(folder.join("cloud/points.ply"), millimetre_ply(&points))
}

/// A few towers, with smaller billows growing out of the upper side of each, three times over.
fn cumulus(random: &mut Random) -> Vec<Billow> {
    let towers = [
        [-0.3, 0.36, 0.0, 0.55],
        [0.5, 0.26, 0.15, 0.44],
        [-1.0, 0.2, 0.12, 0.36],
        [-0.42, 0.98, -0.1, 0.44],
        [-0.2, 1.42, -0.15, 0.3],
        [1.16, 0.2, 0.0, 0.32],
        [-1.52, 0.08, 0.05, 0.2],
        [0.72, 0.76, -0.15, 0.3],
        [1.6, 0.0, 0.08, 0.17],
        [1.38, -0.02, 0.1, 0.22],
        [0.88, -0.02, 0.2, 0.3],
        [0.1, -0.02, 0.25, 0.34],
        [-0.7, -0.02, 0.2, 0.3],
        [-1.28, -0.02, 0.1, 0.24],
    ];
    let mut all: Vec<_> =
        towers.map(|[x, y, z, radius]| Billow { centre: Vec3::new(x, y, z), radius }).into();
    let mut parents = 0..all.len();
    for children in [14, 14, 10] {
        for parent in parents.clone().map(|index| all[index]).collect::<Vec<_>>() {
            for _ in 0..children {
                let outwards = (random.in_ball().normalize() + 0.3 * Vec3::Y).normalize();
                let radius = parent.radius * random.between(0.22, 0.55);
                all.push(Billow {
                    centre: parent.centre + outwards * (parent.radius - 0.05 * radius),
                    radius,
                });
            }
        }
        parents = parents.end..all.len();
    }
    all
}

/// Evenly spread points inside the billows, each with how solid the cloud is there, from 0 to 1.
fn fill(billows: &[Billow], random: &mut Random) -> Vec<(Vec3, f32)> {
    let mut nearby = HashMap::<IVec3, Vec<Billow>>::new();
    for billow in billows {
        let [low, high] =
            [-billow.radius, billow.radius].map(|reach| bucket(billow.centre + reach));
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                (low.z..=high.z)
                    .for_each(|z| nearby.entry(IVec3::new(x, y, z)).or_default().push(*billow));
            }
        }
    }
    let (corner, size) = (Vec3::new(-2.4, -0.14, -1.3), Vec3::new(4.8, 2.4, 2.6));
    let cells = (size / SPACING).as_uvec3();
    let point = |cell: u32| {
        let [x, y, z] = [cell % cells.x, cell / cells.x % cells.y, cell / (cells.x * cells.y)];
        let place = corner + (UVec3::new(x, y, z).as_vec3() + 0.3 * random.in_cube()) * SPACING;
        let depths = nearby
            .get(&bucket(place))?
            .iter()
            .map(|billow| billow.radius - place.distance(billow.centre));
        let depth = depths.fold(0.0, f32::max);
        let solid = (depth / SOFT_EDGE).min(1.0)
            * ((place.y - corner.y) / SOFT_BASE).clamp(0.0, 1.0).powi(2);
        (solid > 0.01).then_some((place, solid))
    };
    (0..cells.element_product()).filter_map(point).collect()
}

fn bucket(place: Vec3) -> IVec3 {
    (place / 0.15).floor().as_ivec3()
}

/// Sixteen-bit millimetres halve the file.
fn millimetre_ply(points: &[(Vec3, f32)]) -> Vec<u8> {
    let mut file = format!(
        "ply\nformat binary_little_endian 1.0\ncomment millimetres, Y up\nelement vertex {}\n\
         property short x\nproperty short y\nproperty short z\nproperty uchar solid\nend_header\n",
        points.len()
    )
    .into_bytes();
    for (place, solid) in points {
        file.extend(
            place
                .to_array()
                .into_iter()
                .flat_map(|metres| ((1000.0 * metres).round() as i16).to_le_bytes()),
        );
        file.push((255.0 * solid).round() as u8);
    }
    file
}

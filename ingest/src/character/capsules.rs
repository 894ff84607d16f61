//! Fitting capsules to the skin that each bone carries.

use glam::{DVec3, Mat3, Vec3};

use super::{BoneCapsule, SkinVertex};

const MOST_CAPSULES: usize = 64;
/// Spread by area, so that the size of the triangles does not matter.
const SAMPLES: usize = 12_000;
/// A bone with fewer samples than this gets no capsule.
const FEWEST_SAMPLES: usize = 12;
/// Skin that lies this share of the whole mesh's spread off its capsule is worth another.
const TOLERANCE: f32 = 0.02;
const REFINEMENTS: usize = 16;
/// About this many of a capsule's samples steer its refinement.
const STEERING: usize = 96;

/// A place on the skin.
#[derive(Clone, Copy)]
struct Sample {
    position: Vec3,
    outward: Vec3,
}

/// A capsule, and the skin that it stands for.
struct Piece {
    capsule: BoneCapsule,
    points: Vec<Sample>,
    /// The sum of the points' squared distances from its surface.
    error: f32,
}

/// Starts with one for each bone, and then halves whichever fits worst.
pub(super) fn fit(
    vertices: &[SkinVertex],
    triangles: &[[u32; 3]],
    bones: usize,
) -> Vec<BoneCapsule> {
    let mut owned = vec![Vec::new(); bones];
    for (bone, point) in samples(vertices, triangles) {
        owned[bone].push(point);
    }
    let spread = Axes::of(&owned.concat()).spreads.length();
    let mut owned: Vec<_> = owned.into_iter().enumerate().collect();
    owned.retain(|(_, points)| points.len() >= FEWEST_SAMPLES);
    owned.sort_by_key(|(_, points)| std::cmp::Reverse(points.len()));
    owned.truncate(MOST_CAPSULES);
    let mut open: Vec<_> = owned.into_iter().map(|(bone, each)| Piece::new(bone, each)).collect();
    let mut settled = Vec::new();
    let least_gain = (TOLERANCE * spread).powi(2) * SAMPLES as f32 / 32.0;
    while open.len() + settled.len() < MOST_CAPSULES {
        open.sort_by(|a, b| a.error.total_cmp(&b.error));
        let Some(worst) = open.pop_if(|piece| piece.error > least_gain) else { break };
        match worst.halves().filter(|[a, b]| worst.error - a.error - b.error > least_gain) {
            Some(halves) => open.extend(halves),
            None => settled.push(worst),
        }
    }
    let mut capsules: Vec<_> = open.into_iter().chain(settled).map(|each| each.capsule).collect();
    capsules.retain(|each| each.radius > 0.0 && (each.start + each.end + each.radius).is_finite());
    capsules.sort_by_key(|capsule| capsule.bone);
    capsules
}

/// Points on the skin, each with the bone that weighs most there.
fn samples(vertices: &[SkinVertex], triangles: &[[u32; 3]]) -> Vec<(usize, Sample)> {
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| &vertices[vertex as usize]);
    let face = |[a, b, c]: [&SkinVertex; 3]| {
        (b.position - a.position).as_dvec3().cross((c.position - a.position).as_dvec3())
    };
    let faces = || triangles.iter().map(corners).map(|corners| (corners, face(corners)));
    let total: f64 = faces().map(|(_, face)| face.length()).sum();
    // A mesh that is wound inside out encloses a negative volume.
    let centre =
        vertices.iter().map(|it| it.position.as_dvec3() / vertices.len() as f64).sum::<DVec3>();
    let volume: f64 = faces().map(|([a, ..], face)| face.dot(a.position.as_dvec3() - centre)).sum();
    let (mut samples, mut covered) = (Vec::new(), 0.0);
    for (corners, face) in faces() {
        covered += face.length() / total;
        let outward = (volume.signum() * face).normalize_or_zero().as_vec3();
        while (samples.len() as f64 + 0.5) < covered * SAMPLES as f64 {
            // The R2 sequence, folded into the triangle.
            let [u, v] =
                [0.754_877_7, 0.569_840_3].map(|step| (samples.len() as f32 * step).fract());
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            let shares = corners.into_iter().zip([1.0 - u - v, u, v]);
            let weight = |bone: u16| -> f32 {
                let on = |(corner, share): (&SkinVertex, f32)| {
                    let slot = corner.bones.iter().position(|each| *each == bone);
                    slot.map_or(0.0, |slot| share * corner.weights[slot])
                };
                shares.clone().map(on).sum()
            };
            let candidates = corners.map(|corner| corner.bones[0]).into_iter();
            let bone = candidates.max_by(|a, b| weight(*a).total_cmp(&weight(*b))).unwrap_or(0);
            let position = shares.map(|(corner, share)| corner.position * share).sum();
            samples.push((usize::from(bone), Sample { position, outward }));
        }
    }
    samples
}

/// Principal axes, the longest first.
struct Axes {
    centre: Vec3,
    directions: [Vec3; 3],
    /// The standard deviation along each.
    spreads: Vec3,
}

impl Axes {
    fn of(points: &[Sample]) -> Self {
        let count = points.len().max(1) as f32;
        let centre = points.iter().map(|point| point.position).sum::<Vec3>() / count;
        let outer = |v: Vec3| Mat3::from_cols(v * v.x, v * v.y, v * v.z);
        let covariance =
            points.iter().map(|point| outer(point.position - centre)).sum::<Mat3>() / count;
        let longest = |start: Vec3, without: Vec3| {
            let stretch =
                |v: Vec3, _| (covariance * v).reject_from_normalized(without).normalize_or(v);
            (0..32).fold(start, stretch)
        };
        let first = longest(Vec3::new(0.48, 0.64, 0.6), Vec3::ZERO);
        let (a, b) = first.any_orthonormal_pair();
        let second = longest(0.6 * a + 0.8 * b, first);
        let directions = [first, second, first.cross(second)];
        let spreads = directions.map(|axis| axis.dot(covariance * axis).max(0.0).sqrt()).into();
        Self { centre, directions, spreads }
    }
}

impl Piece {
    /// Starts along the principal axis, and moves its ends and radius toward least squares.
    fn new(bone: usize, points: Vec<Sample>) -> Self {
        let Axes { centre, directions: [axis, ..], spreads } = Axes::of(&points);
        let radius = spreads.y.hypot(spreads.z);
        // An even spread reaches the root of three times its deviation.
        let reach = (3.0_f32.sqrt() * spreads.x - radius).max(0.05 * radius) * axis;
        let mut capsule = BoneCapsule { bone, start: centre - reach, end: centre + reach, radius };
        let steering = points.iter().step_by(points.len().div_ceil(STEERING));
        let count = steering.len() as f32;
        for _ in 0..REFINEMENTS {
            let (mut pulls, mut distances) = ([Vec3::ZERO; 2], 0.0);
            for Sample { position, outward } in steering.clone() {
                let (along, away) = capsule.offset(*position);
                // The axis belongs under the skin.
                let side =
                    if away.dot(*outward) > 0.0 { away.normalize_or_zero() } else { *outward };
                let pull = away - capsule.radius * side;
                pulls = [pulls[0] + (1.0 - along) * pull, pulls[1] + along * pull];
                distances += away.length();
            }
            capsule.start += 2.0 * pulls[0] / count;
            capsule.end += 2.0 * pulls[1] / count;
            // A flat patch is best fitted by a huge, far capsule, which is of no use.
            capsule.radius = (distances / count).min(1.2 * radius);
        }
        let miss =
            |point: &Sample| (capsule.offset(point.position).1.length() - capsule.radius).powi(2);
        Self { capsule, error: points.iter().map(miss).sum(), points }
    }

    /// Cut across or along, whichever fits better.
    fn halves(&self) -> Option<[Self; 2]> {
        let Axes { centre, directions, .. } = Axes::of(&self.points);
        let cut = |normal: &Vec3| {
            let sides: (Vec<Sample>, Vec<Sample>) =
                self.points.iter().partition(|point| (point.position - centre).dot(*normal) > 0.0);
            (sides.0.len().min(sides.1.len()) >= FEWEST_SAMPLES)
                .then(|| [sides.0, sides.1].map(|side| Self::new(self.capsule.bone, side)))
        };
        let error = |[a, b]: &[Self; 2]| a.error + b.error;
        directions[..2].iter().filter_map(cut).min_by(|a, b| error(a).total_cmp(&error(b)))
    }
}

impl BoneCapsule {
    /// How far along its axis the nearest place to a point is, and the step from there to the point.
    fn offset(&self, point: Vec3) -> (f32, Vec3) {
        let axis = self.end - self.start;
        let along = (point - self.start).dot(axis) / axis.length_squared().max(f32::MIN_POSITIVE);
        let along = along.clamp(0.0, 1.0);
        (along, point - self.start - along * axis)
    }
}

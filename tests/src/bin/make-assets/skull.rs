//! The skull, sculpted in centimetres at life size and then enlarged.

use glam::{Vec3, vec3};

use crate::{
    clay::{Clay, block, egg, rod},
    mesh::{Mesh, bounds},
    simplify::simplify,
};

const HEIGHT: f32 = 0.6;

/// A mesh of `triangles`, from a grid whose cells are `cell` centimetres at life size.
pub fn skull(cell: f32, triangles: usize) -> Mesh {
    let mut clay = Clay::default();
    cranium(&mut clay);
    face(&mut clay);
    jaw(&mut clay);
    teeth(&mut clay);
    let fine = Mesh::of(&clay, vec3(-9.0, -3.0, -12.0), vec3(9.0, 25.0, 12.0), cell);
    let (mut mesh, _) = simplify(&fine, triangles);
    let (low, high) = bounds(&mesh.positions);
    let (base, scale) = (low.midpoint(high).with_y(low.y), HEIGHT / (high.y - low.y));
    mesh.positions.iter_mut().for_each(|position| *position = (*position - base) * scale);
    mesh
}

pub fn obj(mesh: &Mesh) -> String {
    let line = |tag, v: Vec3| format!("{tag} {:.4} {:.4} {:.4}\n", v.x, v.y, v.z);
    let mut text = String::from("o skull\n");
    text.extend(mesh.positions.iter().map(|&position| line("v", position)));
    text.extend(mesh.normals().into_iter().map(|normal| line("vn", normal)));
    let faces = mesh.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + 1));
    text.extend(faces.map(|[a, b, c]| format!("f {a}//{a} {b}//{b} {c}//{c}\n")));
    text
}

fn cranium(clay: &mut Clay) {
    clay.add(1.0, egg([0.0, 16.0, -1.2], [7.1, 6.5, 8.8]));
    clay.add(1.0, egg([0.0, 16.2, 2.9], [5.7, 5.2, 5.2]));
    clay.add(1.5, egg([0.0, 12.4, -2.8], [5.7, 4.0, 5.6]));
    // The mastoid, the front of the face, the upper jaw and the hollow of the temple.
    clay.add(1.2, rod([5.2, 11.0, -2.4], 1.3, [5.0, 8.5, -1.8], 0.6));
    clay.add(1.0, egg([0.0, 12.0, 4.4], [5.4, 3.8, 3.7]));
    clay.add(1.2, egg([0.0, 7.9, 5.4], [3.3, 2.9, 3.5]));
    clay.carve(0.5, block([0.0, 4.4, 6.0], [6.0, 2.0, 6.0], 0.1));
    clay.carve(1.2, egg([7.9, 13.2, 2.4], [2.5, 4.4, 3.4]).turned(0.0, -14.0, 0.0));
    clay.carve(0.4, egg([6.5, 10.2, -1.3], [1.3, 0.6, 0.6]));
}

fn face(clay: &mut Clay) {
    // The rim of the socket, the cheekbone and its arch.
    clay.add(1.3, rod([4.9, 15.0, 5.2], 0.9, [5.7, 11.2, 5.6], 0.8));
    clay.add(0.9, egg([5.3, 10.2, 5.9], [1.5, 1.25, 1.7]).turned(0.0, 0.0, 25.0));
    clay.add(1.0, rod([5.0, 10.2, 6.6], 0.85, [2.2, 9.9, 7.4], 0.8));
    clay.add(0.6, rod([5.9, 10.1, 5.2], 0.85, [6.9, 10.5, 2.6], 0.55));
    clay.add(0.4, rod([6.9, 10.5, 2.6], 0.55, [6.0, 11.2, -0.8], 0.55));
    clay.carve(0.9, egg([4.3, 7.7, 7.3], [1.4, 1.5, 2.0]));
    clay.add(0.8, rod([0.0, 13.4, 7.7], 0.7, [0.0, 11.2, 8.7], 0.85));
    clay.add(0.8, egg([0.0, 9.7, 7.8], [1.8, 2.0, 1.3]));
    // The socket is cut first, so that the brow can slant across it.
    clay.carve(0.5, block([3.05, 12.8, 7.6], [2.1, 1.85, 4.4], 1.55).turned(0.0, 6.0, 8.0));
    clay.add(0.9, rod([0.8, 13.9, 7.8], 0.85, [4.0, 15.3, 6.7], 0.85));
    clay.add(0.3, rod([4.0, 15.3, 6.7], 0.8, [5.4, 14.6, 5.6], 0.7));
    clay.carve(0.6, rod([0.0, 14.6, 9.1], 0.35, [0.0, 17.5, 8.5], 0.2));
    // The nasal opening is an upturned heart.
    clay.carve(0.35, egg([0.55, 9.7, 8.6], [0.8, 1.6, 3.6]).turned(0.0, 0.0, 20.0));
}

fn jaw(clay: &mut Clay) {
    clay.add(0.5, egg([0.0, 0.7, 7.3], [2.1, 1.2, 1.15]));
    clay.add(0.9, rod([1.2, 0.4, 7.1], 0.9, [3.2, 1.3, 4.6], 0.85));
    clay.add(0.5, rod([3.2, 1.3, 4.6], 0.85, [4.9, 3.5, 0.9], 0.8));
    clay.add(0.9, rod([0.0, 1.9, 7.2], 0.75, [1.8, 2.0, 6.6], 0.75));
    clay.add(0.9, rod([1.9, 2.0, 6.4], 0.75, [3.1, 2.9, 3.7], 0.8));
    clay.add(1.0, rod([3.1, 2.9, 3.7], 0.7, [4.5, 5.2, 2.0], 0.6));
    // The ramus rises to the joint, and to a point under the arch.
    clay.add(0.9, block([5.0, 6.0, 1.3], [0.5, 2.7, 1.35], 0.5).turned(-10.0, -14.0, -6.0));
    clay.add(0.7, rod([5.2, 7.5, 0.3], 0.6, [5.6, 10.2, -0.1], 0.7));
    clay.add(0.6, rod([4.9, 7.2, 2.2], 0.55, [5.3, 9.0, 2.9], 0.35));
}

/// Fewer and larger than a person's, so that the gaps survive coarse voxels.
fn teeth(clay: &mut Clay) {
    // Degrees around the arch, then the upper and the lower tooth's length.
    let rows = [
        (11.5, 1.45, 1.15),
        (34.0, 1.3, 1.1),
        (55.5, 2.0, 1.4),
        (75.0, 1.2, 1.0),
        (93.0, 1.1, 0.9),
    ];
    for (index, (degrees, upper, lower)) in rows.into_iter().enumerate() {
        let (sin, cos) = f32::to_radians(degrees).sin_cos();
        let high = vec3(2.8 * sin, 6.4, 4.7 + 3.65 * cos);
        let low = vec3(2.7 * sin, 2.55 + 0.65 * sin.powi(4), 4.2 + 3.3 * cos);
        for (gum, reach) in [(high, -upper), (low, lower)] {
            let root = gum - vec3(0.25 * sin, 1.2 * f32::signum(reach), 0.25 * cos);
            clay.add(0.3, rod(root.into(), 0.3, gum.into(), 0.48));
            if index == 2 {
                clay.add(0.1, rod(gum.into(), 0.52, (gum + Vec3::Y * reach * 0.9).into(), 0.22));
            } else {
                let centre = gum + Vec3::Y * reach * 0.45;
                let crown = block(centre.into(), [0.41, f32::abs(reach) * 0.55, 0.38], 0.26);
                clay.add(0.1, crown.turned(0.0, degrees, 0.0));
            }
        }
    }
}

//! Curves on the figure at rest, written as Houdini's JSON geometry.

use glam::{Affine3A, FloatExt, Vec3, vec3};

use crate::{clay::turn, list, mesh::Mesh, skeleton::*};

/// Positions and radii, from the root to the tip.
pub type Spline = Vec<(Vec3, f32)>;

/// Curves that wind about a frame's y axis, each point cast outwards from it onto the skin.
struct Band {
    frame: Affine3A,
    /// Where the roots and the tips are along the axis.
    span: [f32; 2],
    /// Degrees from the frame's z towards its x, one for each root.
    angles: &'static [f32],
    twist: f32,
    points: u8,
    radius: f32,
}

/// Over the trunk, the shoulders, the arms, the thighs and the head, mirrored.
pub fn splines(mesh: &Mesh) -> Vec<Spline> {
    let band = |frame, span, angles, twist, points, radius| Band {
        frame,
        span,
        angles,
        twist,
        points,
        radius,
    };
    let trunk = Affine3A::from_translation(Vec3::NEG_Z * 0.01);
    let yoke = Affine3A::from_rotation_translation(turn(0.0, 0.0, -97.0), vec3(0.0, 1.47, -0.015));
    let bands = [
        band(trunk, [0.98, 1.6], &[172.0], 0.0, 20, 0.014),
        band(trunk, [1.03, 1.46], &[165.0, 150.0, 132.0], -12.0, 18, 0.012),
        band(trunk, [1.05, 1.45], &[10.0, 28.0, 46.0], 8.0, 18, 0.011),
        band(yoke, [0.085, 0.23], &[-45.0, -75.0, -105.0, -135.0], 0.0, 12, 0.012),
        band(arm_frame(), [-0.04, -0.29], &[10.0, 65.0, 120.0, 175.0], 30.0, 14, 0.01),
        band(arm_frame(), [-0.3, -0.55], &[0.0, 90.0, 180.0, 270.0], 60.0, 14, 0.008),
        band(
            leg_frame(),
            [-0.42, -0.04],
            &[-40.0, 10.0, 60.0, 110.0, 160.0, -150.0],
            0.0,
            16,
            0.012,
        ),
    ];
    let mut splines = Vec::new();
    for Band { frame, span, angles, twist, points, radius } in bands {
        splines.extend(angles.iter().flat_map(|angle| {
            trace(mesh, points, radius, |t| {
                let origin = frame.transform_point3(Vec3::Y * span[0].lerp(span[1], t));
                (origin, frame.transform_vector3(turn(0.0, angle + twist * t, 0.0) * Vec3::Z))
            })
        }));
    }
    // From the brow over the crown to the nape.
    splines.extend([6.0, 18.0, 30.0, 42.0, 54.0].into_iter().flat_map(|lean| {
        let sweep = |t: f32| turn(-25.0 - 175.0 * t, 0.0, 0.0) * turn(0.0, lean, 0.0) * Vec3::Z;
        trace(mesh, 16, 0.007, |t| (vec3(0.0, 1.7, 0.005), sweep(t)))
    }));
    splines
}

/// The curve where the rays meet the skin, and its twin on the right.
fn trace(mesh: &Mesh, points: u8, radius: f32, ray: impl Fn(f32) -> (Vec3, Vec3)) -> [Spline; 2] {
    [Vec3::ONE, vec3(-1.0, 1.0, 1.0)].map(|mirror| {
        let spline = (0..points).map(|point| {
            let t = f32::from(point) / f32::from(points - 1);
            let (origin, direction) = ray(t);
            (cast(mesh, origin * mirror, direction * mirror), radius * (1.0 - 0.7 * t * t))
        });
        spline.collect()
    })
}

/// Where a ray from inside the mesh first leaves it.
fn cast(mesh: &Mesh, origin: Vec3, direction: Vec3) -> Vec3 {
    let distances = mesh.triangles.iter().filter_map(|&triangle| {
        let ([a, b, c], facing) =
            (mesh.corners(triangle).map(|p| p - origin), mesh.facing(triangle));
        let is_hit =
            [(a, b), (b, c), (c, a)].iter().all(|(p, q)| p.cross(*q).dot(direction) >= -1e-9);
        (is_hit && a.dot(facing) > 0.0).then(|| a.dot(facing) / direction.dot(facing))
    });
    origin + direction * distances.fold(f32::INFINITY, f32::min)
}

pub fn geo(splines: &[Spline]) -> String {
    let points = splines.concat();
    let (count, curves) = (points.len(), splines.len());
    let tuples = list(points.iter().map(|(p, _)| format!("[{:.4},{:.4},{:.4}]", p.x, p.y, p.z)));
    let radii = list(points.iter().map(|(_, radius)| format!("{radius:.4}")));
    let attribute = |name, options, size, values| {
        let storage = format!(r#""size",{size},"storage","fpreal32""#);
        format!(
            r#"[["scope","public","type","numeric","name","{name}","options",{{{options}}}],
[{storage},"defaults",["size",1,"storage","fpreal64","values",[0]],"values",[{storage},{values}]]]"#
        )
    };
    let is_point = r#""type":{"type":"string","value":"point"}"#;
    let position = attribute("P", is_point, 3, format!(r#""tuples",[{tuples}]"#));
    let pscale = attribute("pscale", "", 1, format!(r#""arrays",[[{radii}]]"#));
    let (indices, lengths) = (list(0..count), list(splines.iter().map(Vec::len)));
    format!(
        r#"["fileversion","20.5","hasindex",false,
"pointcount",{count},"vertexcount",{count},"primitivecount",{curves},
"info",{{"software":"Usva make-assets"}},
"topology",["pointref",["indices",[{indices}]]],
"attributes",["pointattributes",[
{position},
{pscale}]],
"primitives",[[["type","PolygonCurve_run"],
["startvertex",0,"nprimitives",{curves},"nvertices",[{lengths}]]]]]
"#
    )
}

//! Surfaces from normals, and surfaces made in tiles.

use std::collections::{BTreeMap, HashSet};
use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec3};
use usva_ingest::{ImportOptions, load};

use super::Folder;
use super::mesh::closed_volume;

const RING: Vec3 = vec3(4.0, 0.0, 0.0);
const DISC: Vec3 = vec3(-3.0, 0.0, 0.0);

/// Numbers that cover the unit square evenly.
fn lattice(count: usize) -> impl Iterator<Item = (f32, f32)> {
    let turn = |at: usize| (at as f64 * 0.618_033_988_749_895).fract() as f32;
    (0..count).map(move |at| ((at as f32 + 0.5) / count as f32, turn(at)))
}

/// Four times as dense at the top as at the bottom, with some noise and some broken normals.
fn sphere() -> impl Iterator<Item = (Vec3, Vec3)> {
    lattice(6000).zip(0..).map(|((u, v), at)| {
        let height = 1.0 - 0.8 * u - 1.2 * u * u;
        let way = (Vec2::from_angle(TAU * v) * (1.0 - height * height).sqrt()).extend(height);
        let normal = [Vec3::ZERO, Vec3::NAN].get(at % 97).copied().unwrap_or(3.0 * way);
        (way * (1.0 + 0.004 * (at as f32 * at as f32).sin()), normal)
    })
}

/// Of radii 1 and 0.5.
fn torus() -> impl Iterator<Item = (Vec3, Vec3)> {
    lattice(12_000).map(|(u, v)| {
        let (round, tube) = (Vec2::from_angle(TAU * u), Vec2::from_angle(TAU * v));
        let normal = (round * tube.x).extend(tube.y);
        (RING + round.extend(0.0) + 0.5 * normal, normal)
    })
}

fn disc_normal() -> Vec3 {
    vec3(0.3, 0.9, 0.2).normalize()
}

fn disc() -> impl Iterator<Item = (Vec3, Vec3)> {
    let (right, up) = disc_normal().any_orthonormal_pair();
    lattice(4000).map(move |(u, v)| {
        let at = Vec2::from_angle(TAU * v) * u.sqrt();
        (DISC + at.x * right + at.y * up, disc_normal())
    })
}

fn csv(points: impl Iterator<Item = (Vec3, Vec3)>) -> String {
    let rows = points.map(|(Vec3 { x, y, z }, normal)| {
        format!("{x},{y},{z},{},{},{},255,188,0\n", normal.x, normal.y, normal.z)
    });
    "x,y,z,nx,ny,nz,red,green,blue\n".to_owned() + &rows.collect::<String>()
}

struct Mesh {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    /// The triangles of each connected piece, from left to right.
    pieces: Vec<Vec<[u32; 3]>>,
}

fn read(folder: &Folder, name: &str) -> Mesh {
    let pack = load(&folder.path(name), &ImportOptions::default()).unwrap();
    let vectors = |name| -> Vec<_> {
        let values = pack.point_attribute(name).unwrap().to_f32(0..pack.point_count());
        values.chunks(3).map(Vec3::from_slice).collect()
    };
    assert!(vectors("Cd").iter().all(|color| color.abs_diff_eq(vec3(1.0, 0.503, 0.0), 0.01)));
    let triangles: Vec<_> = pack.frame(0).unwrap().triangles().collect();
    let mut parents: Vec<_> = (0..pack.point_count()).collect();
    let root = |parents: &mut [usize], vertex: u32| {
        let mut at = vertex as usize;
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    };
    for triangle in &triangles {
        let [a, b, c] = triangle.map(|vertex| root(&mut parents, vertex));
        (parents[b], parents[c]) = (a, a);
    }
    let mut pieces = BTreeMap::<_, Vec<_>>::new();
    for triangle in triangles {
        pieces.entry(root(&mut parents, triangle[0])).or_default().push(triangle);
    }
    let (positions, mut pieces) = (vectors("P"), Vec::from_iter(pieces.into_values()));
    pieces.sort_by_key(|piece| (10.0 * positions[piece[0][0] as usize].x) as i32);
    Mesh { positions, normals: vectors("N"), pieces }
}

fn vertices(piece: &[[u32; 3]]) -> HashSet<usize> {
    piece.as_flattened().iter().map(|vertex| *vertex as usize).collect()
}

#[track_caller]
fn assert_same_shape(tiled: &Mesh, whole: &Mesh) {
    assert_eq!(tiled.pieces.len(), whole.pieces.len());
    assert_eq!(tiled.positions.len(), whole.positions.len());
    for (ours, theirs) in tiled.pieces.iter().zip(&whole.pieces) {
        assert_eq!(ours.len(), theirs.len());
        let mean = |mesh: &Mesh, piece| {
            let all = vertices(piece).into_iter().map(|at| mesh.positions[at] + mesh.normals[at]);
            all.map(|it| it.abs().as_dvec3()).sum::<glam::DVec3>() / ours.len() as f64
        };
        assert!(mean(tiled, ours).distance(mean(whole, theirs)) < 1e-4);
    }
}

#[test]
fn normals_give_one_surface_on_the_scan_whole_in_tiles_and_in_an_effect() {
    let effect = r#"usva 1
        points scan { from "scan.csv" }
        volume skin voxel=0.04 { splat scan shape="oriented" normal="p.N" radius=0.14 }
        surface skin"#;
    let scan = csv(sphere().chain(torus()).chain(disc()));
    let folder = Folder::with(&[("scan.csv", &scan), ("scan.kdl", effect)]);
    let said = folder.usva("export scan.csv --what surface -o whole.ply", 0);
    assert!(said.contains("one surface from the normals"), "{said}");
    folder.usva("export scan.csv --what surface -o tiled.ply --bricks 200", 0);
    folder.usva("export scan.kdl --what surface -o effect.ply", 0);
    let meshes = ["whole.ply", "tiled.ply", "effect.ply"].map(|name| read(&folder, name));
    assert_same_shape(&meshes[1], &meshes[0]);

    for Mesh { positions, normals, pieces } in &meshes {
        let [disc, sphere, torus] = &pieces[..] else { panic!("{} pieces", pieces.len()) };
        let on_ring = |at: Vec3| RING + (at - RING).with_z(0.0).normalize();
        let cores: [&dyn Fn(Vec3) -> Vec3; 2] = [&|_| Vec3::ZERO, &on_ring];
        let solids = [(sphere, 0, 1.0, 4.0 / 3.0 * PI), (torus, 1, 0.5, PI * PI / 2.0)];
        for (piece, genus, radius, exact) in solids {
            let share = closed_volume(positions, piece).unwrap() / f64::from(exact);
            println!("genus {genus}: {share:.4} of the volume");
            assert!((share - 1.0).abs() < 0.01, "{share}");
            assert_eq!(2 * vertices(piece).len() + 4 * genus, piece.len() + 4);
            for at in vertices(piece) {
                let out = positions[at] - cores[genus](positions[at]);
                assert!((out.length() - radius).abs() < 0.008, "{out}");
                assert!(normals[at].dot(out.normalize()) > 0.995, "{out}");
            }
        }

        let edges: HashSet<_> =
            disc.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        let border: Vec<_> = edges.iter().filter(|(a, b)| !edges.contains(&(*b, *a))).collect();
        assert_eq!(2 * vertices(disc).len(), disc.len() + border.len() + 2, "one sheet, no holes");
        let reaches = || border.iter().map(|(a, _)| positions[*a as usize].distance(DISC));
        let (least, most) = (reaches().fold(9.0, f32::min), reaches().fold(0.0, f32::max));
        println!("border from {least:.3} to {most:.3}");
        assert!(least > 1.0 && most < 1.125 && most - least < 0.025, "{least} to {most}");
        for at in vertices(disc) {
            assert!((positions[at] - DISC).dot(disc_normal()).abs() < 1e-3);
            assert!(normals[at].dot(disc_normal()) > 0.999);
        }
    }
}

#[test]
fn a_level_or_doubtful_normals_give_the_shell_which_tiles_close() {
    let flipped = disc().zip([1.0, -1.0].into_iter().cycle()).map(|((at, way), by)| (at, by * way));
    let folder = Folder::with(&[("disc.csv", &csv(disc())), ("flipped.csv", &csv(flipped))]);
    let flags = "--what surface --voxel 0.025 --radius 0.06";
    folder.usva(&format!("export disc.csv {flags} -o whole.ply --iso 0.5"), 0);
    let said = folder.usva(&format!("export flipped.csv {flags} -o tiled.ply --bricks 64"), 0);
    assert!(said.contains("opposite sides"), "{said}");
    let (whole, tiled) = (read(&folder, "whole.ply"), read(&folder, "tiled.ply"));
    assert_same_shape(&tiled, &whole);
    assert!(closed_volume(&tiled.positions, &tiled.pieces.concat()).unwrap() > 0.1);
}

#[test]
fn faults_with_normals_have_remedies() {
    let effect = |lines: &str| {
        format!("usva 1\npoints p {{ emit burst=1 }}\nvolume v voxel=1 {{ {lines} }}")
    };
    let folder = Folder::with(&[
        ("plain.csv", "x,y,z\n0,0,0\n"),
        ("lacks.kdl", &effect("splat p shape=oriented")),
        ("ball.kdl", &effect("splat p normal=up")),
        ("mixed.kdl", &effect("splat p shape=oriented normal=up; dissipate 1")),
    ]);
    for (line, status, expected) in [
        ("export plain.csv --what surface -o a.ply --shape oriented", 1, "no normals"),
        ("export plain.csv --what surface -o a.ply --shape oriented --iso 1", 2, "--shape ball"),
        ("check lacks.kdl", 1, "normal=\"p.N\""),
        ("check ball.kdl", 1, "for oriented splats"),
        ("check mixed.kdl", 1, "only oriented splats"),
    ] {
        let said = folder.usva(line, status);
        assert!(said.contains(expected), "{line}: {said}");
    }
}

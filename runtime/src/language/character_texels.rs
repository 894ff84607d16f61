//! All that never changes about an effect's characters and baked clips, as `effect/character` reads it.
//!
//! | List | The texels of one item |
//! | --- | --- |
//! | Vertices | position, u; normal, v; colour; eight bones of 16 bits; four weights; four more |
//! | Triangles | corners; neighbours |
//! | Bones | place at rest, part |
//! | Capsules | start, radius; end, bone |
//! | Anchors | triangle, two barycentric weights; offset; normal |

use std::collections::BTreeMap;

use glam::Vec3;
use usva_ingest::{Anchors, Character, SkinVertex};

use super::{Cast, Drawing, System, name_code};

/// Values in an instance's record for each bone.
pub(crate) const POSE_VALUES: usize = 6;

#[derive(Debug, Clone, Default)]
pub(crate) struct CharacterTexels {
    pub texels: Vec<[u32; 4]>,
    /// Where each character's vertices, triangles, bones and capsules start.
    pub characters: Vec<[usize; 4]>,
    /// Where those of each bound system start.
    pub anchors: BTreeMap<usize, usize>,
    /// Where the baked clips of each drawing start.
    pub animations: Vec<usize>,
}

impl CharacterTexels {
    pub(super) fn new(cast: &Cast, systems: &[System], drawings: &[Drawing]) -> Self {
        let mut all = Self::default();
        cast.list.iter().for_each(|character| all.add_character(&character.model));
        for (number, system) in systems.iter().enumerate() {
            let Some(binding) = &system.binding else { continue };
            let first = match &*binding.anchors {
                Anchors::Weighted(points) => all.add(points.iter().flat_map(vertex)),
                Anchors::OnTriangles(anchors) => all.add(anchors.iter().flat_map(|anchor| {
                    let [u, v] = anchor.barycentric.to_array().map(f32::to_bits);
                    [[anchor.triangle, u, v, 0], texel(anchor.offset, 0), texel(anchor.normal, 0)]
                })),
            };
            all.anchors.insert(number, first);
        }
        for drawing in drawings {
            let first =
                all.add(drawing.animation().into_iter().flat_map(|it| it.texels.iter().copied()));
            all.animations.push(first);
        }
        all
    }

    fn add_character(&mut self, model: &Character) {
        let triangles = model.triangles().iter().zip(model.neighbours());
        let triangles = triangles.flat_map(|(a, b)| [a, b].map(|&[x, y, z]| [x, y, z, 0]));
        let bones = model.bones().iter().map(|bone| {
            texel((model.fitting() * bone.rest.w_axis).truncate(), name_code(&bone.part))
        });
        let capsules = model.capsules().iter();
        let capsules = capsules
            .flat_map(|it| [texel(it.start, it.radius.to_bits()), texel(it.end, it.bone as u32)]);
        let starts = [
            self.add(model.vertices().iter().flat_map(vertex)),
            self.add(triangles),
            self.add(bones),
            self.add(capsules),
        ];
        self.characters.push(starts);
    }

    /// Returns where they start.
    fn add(&mut self, texels: impl Iterator<Item = [u32; 4]>) -> usize {
        let first = self.texels.len();
        self.texels.extend(texels);
        first
    }
}

fn texel(vector: Vec3, last: u32) -> [u32; 4] {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), last]
}

fn vertex(vertex: &SkinVertex) -> [[u32; 4]; 6] {
    let [heavy, light]: [[u32; 4]; 2] = bytemuck::cast(vertex.weights);
    [
        texel(vertex.position, vertex.uv.x.to_bits()),
        texel(vertex.normal, vertex.uv.y.to_bits()),
        texel(vertex.color, 0),
        bytemuck::cast(vertex.bones),
        heavy,
        light,
    ]
}

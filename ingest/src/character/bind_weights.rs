//! Points that bring skin weights of their own.

use glam::{Mat4, Vec2, Vec3};

use super::bind::vectors;
use super::surface::{Spot, Surface};
use super::{Character, SkinVertex};
use crate::error::quote;
use crate::{Pack, Skin};

const MOST_NAMED: usize = 8;

/// A name without its path, its namespace, Houdini's capture region, its case or its punctuation.
pub(super) fn last_part(name: &str) -> String {
    let mut parts = name.rsplit(['/', ':', '|']);
    let last = parts.find(|part| !part.is_empty() && !part.starts_with("cregion")).unwrap_or(name);
    last.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The character's bone for each of the skin's.
fn match_bones(character: &Character, skin: &Skin) -> Vec<Option<u16>> {
    let bones = character.bones();
    let short: Vec<String> = bones.iter().map(|bone| last_part(&bone.name)).collect();
    let find = |(number, &name): (usize, &&str)| {
        // Namesakes are told apart by their order.
        let same_place = bones.get(number).filter(|bone| bone.name == name).map(|_| number);
        let wanted = last_part(name);
        (same_place.or_else(|| bones.iter().position(|bone| bone.name == name)))
            .or_else(|| short.iter().position(|it| *it == wanted))
            .map(|bone| bone as u16)
    };
    skin.bone_names.iter().enumerate().map(find).collect()
}

/// The name of each bone that moves any of the points, and whether the character has it.
fn used_bones<'a>(character: &Character, pack: &'a Pack) -> Vec<(&'a str, bool)> {
    let Some(skin) = pack.first_frame().skin() else { return Vec::new() };
    let mut is_used = vec![false; skin.bone_names.len()];
    for (&bone, _) in skin.bones.iter().zip(skin.weights).filter(|it| *it.0 >= 0 && *it.1 > 0.0) {
        is_used[bone as usize] = true;
    }
    let bones = skin.bone_names.iter().zip(match_bones(character, &skin)).zip(is_used);
    bones.filter(|it| it.1).map(|((name, bone), _)| (*name, bone.is_some())).collect()
}

pub(super) fn any_bone_matches(character: &Character, pack: &Pack) -> bool {
    used_bones(character, pack).iter().any(|bone| bone.1)
}

pub(super) fn missing_bones(character: &Character, pack: &Pack) -> Option<String> {
    let missing = used_bones(character, pack).into_iter().filter(|bone| !bone.1);
    let mut names: Vec<String> = missing.map(|bone| quote(bone.0)).collect();
    if let more @ 1.. = names.len().saturating_sub(MOST_NAMED) {
        names.splice(MOST_NAMED.., [format!("and {more} more")]);
    }
    (!names.is_empty()).then(|| {
        format!("the points have weights for bones that the character lacks: {}", names.join(", "))
    })
}

/// `places` has the nearest spot and the fitted position of each point of the pack. A point with
/// none of its bones takes the weights of the skin there.
pub(super) fn vertices(
    surface: &Surface,
    pack: &Pack,
    places: impl Iterator<Item = (Spot, Vec3)>,
    skinning: Option<&[Mat4]>,
) -> Vec<SkinVertex> {
    let Some(skin) = pack.first_frame().skin() else { return Vec::new() };
    let (bones, normals) = (match_bones(surface.character, &skin), vectors(pack, "N"));
    let vertex = |(point, (spot, position)): (usize, (Spot, Vec3))| {
        let own = (point * skin.slots..(point + 1) * skin.slots).filter_map(|slot| {
            Some(((*bones.get(skin.bones[slot] as usize)?)?, skin.weights[slot]))
        });
        let nearby = surface.corners(spot).into_iter().flat_map(|(at, share)| {
            let vertex = &surface.character.vertices()[at];
            vertex.bones.into_iter().zip(vertex.weights.map(|weight| weight * share))
        });
        let (bones, weights) = heaviest(own).or_else(|| heaviest(nearby)).unwrap_or_default();
        let (normal, uv, color) = (surface.normal(spot), Vec2::ZERO, Vec3::ONE);
        let mut vertex = SkinVertex { position, normal, uv, color, bones, weights };
        let undo = skinning.and_then(|skinning| vertex.blend(skinning).try_inverse());
        let undo = undo.filter(Mat4::is_finite).unwrap_or(Mat4::IDENTITY);
        vertex.position = undo.transform_point3(position);
        if let Some(normals) = &normals {
            vertex.normal = undo.transform_vector3(normals[point]).normalize_or(normal);
        }
        vertex
    };
    places.enumerate().map(vertex).collect()
}

/// The eight heaviest bones, with weights that sum to 1.
fn heaviest(held: impl Iterator<Item = (u16, f32)>) -> Option<([u16; 8], [f32; 8])> {
    let mut sums: Vec<(u16, f32)> = Vec::new();
    for (bone, weight) in held.filter(|it| it.1 > 0.0 && it.1.is_finite()) {
        match sums.iter_mut().find(|sum| sum.0 == bone) {
            Some(sum) => sum.1 += weight,
            None => sums.push((bone, weight)),
        }
    }
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    sums.resize(8, (0, 0.0));
    let total: f32 = sums.iter().map(|sum| sum.1).sum();
    let bones = std::array::from_fn(|slot| sums[slot].0);
    total.is_normal().then(|| (bones, std::array::from_fn(|slot| sums[slot].1 / total)))
}

#[test]
fn paths_and_namespaces_are_left_out_of_names() {
    for name in ["/obj/rig/upper_arm_L/cregion 0", "mixamorig:UpperArmL", "rig|upper_arm.L"] {
        assert_eq!(last_part(name), "upperarml");
    }
}

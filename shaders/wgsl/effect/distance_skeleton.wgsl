// The capsules that are fitted to a character's bones, as a part of a distance field.

#import effect/character
#import effect/distance_parts

fn field_skeleton(probe: FieldProbe, character: Character, swell: f32) -> FieldSample {
    var found = no_field();
    for (var index = 0u; index < character.capsule_count; index++) {
        let texel = character.capsules + 2u * index;
        let skinning = bone_skinning(character, character_words(texel + 1u).w);
        let first = character_floats(texel);
        let start = joint_at(skinning, first.xyz);
        let end = joint_at(skinning, character_floats(texel + 1u).xyz);
        let radius = (first.w * length(skinning.rows[0].xyz) + swell) * length(emitter.transform[0]);
        found = field_union(found, field_capsule(probe, FieldBall(start.P, radius, start.v), FieldBall(end.P, radius, end.v)));
    }
    return found;
}

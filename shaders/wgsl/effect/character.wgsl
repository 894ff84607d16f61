// Skins the entered instance's characters, on demand. The generated part defines a `Character` for each.
// language/character_texels.rs lays out the texels.

#import effect/expressions
#import effect/texels

var character_texels: texture_2d_array<u32>;

struct Character {
    // Among the instance's values. Each bone has the rows of its newest matrix, and those of a step before.
    first_pose: u32,
    // The first texel of each list.
    vertices: u32,
    triangles: u32,
    bones: u32,
    capsules: u32,
    vertex_count: u32,
    triangle_count: u32,
    bone_count: u32,
    capsule_count: u32,
    height: f32,
    volume: f32,
}

const VERTEX_TEXELS = 6u;
const ANCHOR_TEXELS = 3u;

// A place on a character.
struct Skin {
    P: vec3f,
    N: vec3f,
    v: vec3f,
    rest: vec3f,
    uv: vec2f,
    Cd: vec3f,
    part: i32,
    bone: u32,
    triangle: u32,
    barycentric: vec2f,
}

// The rows of a skinning matrix, and their change in the newest step.
struct Skinning {
    rows: mat3x4f,
    change: mat3x4f,
}

fn character_words(texel: u32) -> vec4u {
    return load_words(character_texels, texel, 0u);
}

fn character_floats(texel: u32) -> vec4f {
    return bitcast<vec4f>(character_words(texel));
}

fn pose_rows(first: u32) -> mat3x4f {
    let values = &effect_instances[instance_index].values;
    return mat3x4f(values[first], values[first + 1u], values[first + 2u]);
}

fn bone_skinning(character: Character, bone: u32) -> Skinning {
    let first = character.first_pose + 6u * bone;
    let newest = pose_rows(first);
    let change = newest - pose_rows(first + 3u);
    return Skinning(newest - change * instance_steps_back, change);
}

// In the instance's own space: the vertex at `texel`, with `offset` added before it is posed. A
// `normal` that is not zero replaces its own.
fn skin_texels(character: Character, texel: u32, offset: vec3f, normal: vec3f) -> Skin {
    let bones = character_words(texel + 3u);
    var blend: Skinning;
    for (var slot = 0u; slot < 8u; slot++) {
        let weight = character_floats(texel + 4u + slot / 4u)[slot % 4u];
        if weight == 0.0 {
            break;
        }
        let own = bone_skinning(character, extractBits(bones[slot / 2u], 16u * (slot % 2u), 16u));
        blend = Skinning(blend.rows + own.rows * weight, blend.change + own.change * weight);
    }
    let place = character_floats(texel);
    let facing = character_floats(texel + 1u);
    let rest = vec4f(place.xyz + offset, 1.0);
    let turned = vec4f(select(normal, facing.xyz, all(normal == vec3f())), 0.0) * blend.rows;
    let color = character_floats(texel + 2u).rgb;
    let bone = bones.x & 0xffffu;
    let part = i32(character_words(character.bones + bone).w);
    return Skin(rest * blend.rows, unit(turned), rest * blend.change / effect_clock.dt, rest.xyz, vec2f(place.w, facing.w), color, part, bone, 0u, vec2f());
}

fn skin_corners(character: Character, triangle: u32) -> vec3u {
    return character_words(character.triangles + 2u * min(triangle, character.triangle_count - 1u)).xyz;
}

// Across the edge opposite each corner: 3 * triangle + the corner opposite that edge there, or all ones.
fn skin_neighbours(character: Character, triangle: u32) -> vec3u {
    return character_words(character.triangles + 2u * min(triangle, character.triangle_count - 1u) + 1u).xyz;
}

fn skin_uv(character: Character, vertex: u32) -> vec2f {
    let texel = character.vertices + VERTEX_TEXELS * vertex;
    return vec2f(character_floats(texel).w, character_floats(texel + 1u).w);
}

// In the instance's own space. Its part and its bone are those of the nearest corner.
fn skin_in_triangle(character: Character, triangle: u32, barycentric: vec2f, offset: vec3f, normal: vec3f) -> Skin {
    let corners = skin_corners(character, triangle);
    let shares = vec3f(1.0 - barycentric.x - barycentric.y, barycentric);
    var sum: Skin;
    for (var corner = 0u; corner < 3u; corner++) {
        let own = skin_texels(character, character.vertices + VERTEX_TEXELS * corners[corner], offset, normal);
        let share = shares[corner];
        let leads = share == largest(shares);
        sum = Skin(
            sum.P + share * own.P, sum.N + share * own.N, sum.v + share * own.v, sum.rest + share * own.rest,
            sum.uv + share * own.uv, sum.Cd + share * own.Cd, select(sum.part, own.part, leads), select(sum.bone, own.bone, leads),
            triangle, barycentric,
        );
    }
    sum.N = unit(sum.N);
    return sum;
}

// In the instance's own space: a point that is bound to a triangle.
fn skin_at_anchor(character: Character, texel: u32) -> Skin {
    let offset = character_floats(texel + 1u).xyz;
    return skin_in_triangle(character, character_words(texel).x, character_floats(texel).yz, offset, character_floats(texel + 2u).xyz);
}

// The velocity in the simulation of what lies at `position` in the instance's own space, and moves there at `velocity`.
fn carried_velocity(position: vec3f, velocity: vec3f) -> vec3f {
    if !IN_WORLD_SPACE {
        return velocity;
    }
    let instance = effect_instances[instance_index].instance;
    let turning = (pose_of(instance, 0.0) - pose_of(instance, 1.0)) * vec4f(position, 0.0) / effect_clock.dt;
    return emitter.transform * vec4f(velocity, 0.0) + emitter.v + turning;
}

fn skin_in_simulation(skin: Skin) -> Skin {
    var placed = skin;
    if IN_WORLD_SPACE {
        placed.P = emitter.transform * vec4f(skin.P, 1.0);
        placed.N = qrotate(rotation_of(emitter.transform), skin.N);
        placed.v = carried_velocity(skin.P, skin.v);
    }
    return placed;
}

fn skin_vertex(character: Character, vertex: u32) -> Skin {
    let texel = character.vertices + VERTEX_TEXELS * min(vertex, character.vertex_count - 1u);
    return skin_in_simulation(skin_texels(character, texel, vec3f(), vec3f()));
}

fn skin_at(character: Character, triangle: u32, barycentric: vec2f) -> Skin {
    return skin_in_simulation(skin_in_triangle(character, triangle, barycentric, vec3f(), vec3f()));
}

// What moves with one bone alone.
struct Joint {
    P: vec3f,
    v: vec3f,
    // From the rest pose.
    orient: vec4f,
}

fn joint_at(skinning: Skinning, rest: vec3f) -> Joint {
    let position = vec4f(rest, 1.0) * skinning.rows;
    let velocity = carried_velocity(position, vec4f(rest, 1.0) * skinning.change / effect_clock.dt);
    let orient = qmultiply(rotation_of(emitter.transform), rotation_of(transpose(skinning.rows)));
    return Joint(emitter.transform * vec4f(position, 1.0), velocity, orient);
}

fn skin_bone(character: Character, bone: u32) -> Joint {
    let number = min(bone, character.bone_count - 1u);
    return joint_at(bone_skinning(character, number), character_floats(character.bones + number).xyz);
}

// A place in the rest pose, as it moves with one bone.
fn skin_carry(character: Character, bone: u32, rest: vec3f) -> Joint {
    return joint_at(bone_skinning(character, min(bone, character.bone_count - 1u)), rest);
}

// In the rest pose.
struct RestCapsule {
    start: vec3f,
    radius: f32,
    end: vec3f,
    bone: u32,
}

fn skin_capsule(character: Character, number: u32) -> RestCapsule {
    let texel = character.capsules + 2u * min(number, max(character.capsule_count, 1u) - 1u);
    let first = character_floats(texel);
    return RestCapsule(first.xyz, first.w, character_floats(texel + 1u).xyz, character_words(texel + 1u).w);
}

// Plays baked clips on a copy of a mesh. The generated part defines `ANIMATION`, the first of the texels that
// language/drawing/animation.rs lays out, `PLAY_COUNT`, `LAYER_MASK`, `HAS_BONES` and `read_plays`.

#import effect/character

const UNANCHORED = 0xfffffffeu;
const UNTOUCHED = 0xffffffffu;
const NOT_MOVED = mat3x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);

// Each clip's phase and weight.
var<private> plays: array<vec2f, PLAY_COUNT>;
var<private> first_track: u32;

fn animation_words(texel: u32) -> vec4u {
    return character_words(ANIMATION + texel);
}

fn clip_seconds(play: u32) -> f32 {
    return max(bitcast<f32>(animation_words(first_track + 2u * play).w), 1e-6);
}

// The first texels of two frames, and the share of the second.
struct FramePair {
    texels: vec2u,
    share: f32,
}

// A phase of exactly 1 is the clip's end, so that `min(phase, 1.0)` holds it.
fn frames_of(play: u32) -> FramePair {
    let track = animation_words(first_track + 2u * play);
    let phase = plays[play].x;
    let frame = select(fract(phase), 1.0, phase == 1.0) * f32(track.y - 1u);
    let first = min(u32(frame), track.y - 2u);
    return FramePair(track.x + vec2u(first, first + 1u) * track.z, frame - f32(first));
}

fn baked_vertex(texel: u32) -> mat2x3f {
    let words = animation_words(texel);
    return mat2x3f(bitcast<vec3f>(words.xyz), unpack4x8snorm(words.w).xyz);
}

fn baked_rows(texel: u32) -> mat3x4f {
    let first = ANIMATION + texel;
    return mat3x4f(character_floats(first), character_floats(first + 1u), character_floats(first + 2u));
}

fn baked_bone(play: u32, bone: u32) -> mat3x4f {
    let frames = frames_of(play);
    return baked_rows(frames.texels.x + 3u * bone) * (1.0 - frames.share) + baked_rows(frames.texels.y + 3u * bone) * frames.share;
}

fn is_layer(play: u32) -> bool {
    return ((LAYER_MASK >> play) & 1u) != 0u;
}

// As the clips of the whole body have it.
fn whole_pose(bone: u32) -> mat3x4f {
    var rows = NOT_MOVED;
    for (var play = 0u; play < PLAY_COUNT; play++) {
        if !is_layer(play) {
            rows += (baked_bone(play, bone) - rows) * plays[play].y;
        }
    }
    return rows;
}

// A layer moves its bones relative to the one that they hang from, which goes on with its own clips.
fn layered_pose(bone: u32) -> mat3x4f {
    var rows = whole_pose(bone);
    for (var play = 0u; play < PLAY_COUNT; play++) {
        let anchor = animation_words(animation_words(first_track + 2u * play + 1u).x + bone).x;
        if is_layer(play) && anchor != UNTOUCHED {
            var own = baked_bone(play, bone);
            if anchor != UNANCHORED {
                own = mat4x4f(own[0], own[1], own[2], vec4f(0.0, 0.0, 0.0, 1.0)) * whole_pose(anchor);
            }
            rows += (own - rows) * plays[play].y;
        }
    }
    return rows;
}

// From the position and the normal at rest.
fn animated(index: u32, rest: mat2x3f) -> mat2x3f {
    let own = animation_words(2u * index);
    // Its level of detail has no clips.
    if own.x == 0u {
        return rest;
    }
    first_track = own.x;
    read_plays();
    var posed = rest;
    if HAS_BONES {
        var rows: mat3x4f;
        let bones = animation_words(2u * index + 1u);
        for (var slot = 0u; slot < 4u && bones[slot] >> 16u != 0u; slot++) {
            rows += layered_pose(bones[slot] & 0xffffu) * (f32(bones[slot] >> 16u) / 65535.0);
        }
        posed = mat2x3f(vec4f(rest[0], 1.0) * rows, vec4f(rest[1], 0.0) * rows);
    } else {
        for (var play = 0u; play < PLAY_COUNT; play++) {
            let frames = frames_of(play);
            let baked = baked_vertex(frames.texels.x + own.y) * (1.0 - frames.share) + baked_vertex(frames.texels.y + own.y) * frames.share;
            posed += (baked - posed) * plays[play].y;
        }
    }
    return mat2x3f(posed[0], direction_or(posed[1], rest[1]));
}

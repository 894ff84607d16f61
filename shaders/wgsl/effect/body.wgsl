// Draws a character's skin. The generated part defines the character `BODY`, and `cut_depth` and
// `describe_pixel`, which read `skin`.

#import draw/body_pixel
#import draw/bounds
#import draw/surface
#import effect/boxes
#import effect/character

var<private> skin: Skin;

fn enter_body(instance: u32) -> bool {
    return enter_instance(instance, 1.0 - effect_clock.blend);
}

fn enter_pixel(pixel: BodyPixel) {
    enter_body(pixel.instance);
    skin = Skin(pixel.P, unit(pixel.N), pixel.v, pixel.rest, pixel.uv, pixel.Cd, pixel.part, pixel.bone, 0u, vec2f());
}

@vertex
fn place_body(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> BodyPixel {
    if !enter_body(instance) || is_instance_hidden() {
        var unseen = BodyPixel();
        unseen.clip = OUT_OF_SIGHT;
        return unseen;
    }
    let own = skin_vertex(BODY, vertex);
    let to_world = simulation_to_world();
    let axes = eye.turn_to_view * linear_to_world();
    let position = in_view(to_world[3].xyz) + axes * own.P;
    let normal = turned_normal(axes, largest(simulation_scale()), own.N);
    let travel = eye.turn_to_view * frame_travel(own.P, own.v);
    return BodyPixel(in_clip(position), position, normal, own.P, own.N, own.v, own.rest, own.uv, own.Cd, own.part, own.bone, instance, travel);
}

@fragment
fn cut_body(pixel: BodyPixel) {
    enter_pixel(pixel);
    if cut_depth() > 0.0 {
        discard;
    }
}

fn body_look(pixel: BodyPixel) -> BodyLook {
    enter_pixel(pixel);
    return describe_pixel();
}

// Never drawn. It lets the effect tell what the settings read, and so what to load for them.
@fragment
fn show_body_look(pixel: BodyPixel) -> @location(0) vec4f {
    return vec4f(body_look(pixel).color, 1.0);
}

@compute @workgroup_size(LANES)
fn bound_body(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    let instance = index / BODY.vertex_count;
    if instance < effect_clock.instance_count && enter_body(instance) {
        let own = skin_vertex(BODY, index % BODY.vertex_count).P;
        let position = (simulation_to_world() * vec4f(own, 1.0)).xyz;
        bound_sphere(vec4f(position, select(-1.0, 0.0, all(finite_components(position)) && !is_instance_hidden())));
        measure_ball(own, 0.0);
    }
}

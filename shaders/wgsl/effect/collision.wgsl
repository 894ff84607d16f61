// Moves a point through a step in legs, each of which ends at the first collider in its way.
// The generated part defines `run_collide`, which calls `collide` for each.

#import effect/collider
#import effect/depth
#import effect/host
#import effect/motion
#import effect/point

// Out of legs, a point stays at its last contact.
const MAX_LEGS = 6u;

struct Contact {
    time: f32,
    position: vec3f,
    normal: vec3f,
    velocity: vec3f,
    bounce: f32,
    friction: f32,
}

// The seconds left in the step, where they would take the point, and its velocity there.
var<private> leg_seconds: f32;
var<private> leg_displacement: vec3f;
var<private> leg_velocity: vec3f;
var<private> first_contact: Contact;

// Points are kept this far off a surface, so that rounding never puts them behind it.
fn clearance_at(position: vec3f) -> f32 {
    return 1e-5 + 1e-6 * largest(abs(position));
}

fn collide(collider: Collider) {
    let before = collider_before(collider, leg_seconds);
    let skin = clearance_at(abs(p.P) + abs(collider.centre));
    var start = into_collider(before, p.P);
    var surface = nearest_surface(collider, start);
    if surface.w < 0.0 {
        start += surface.xyz * (skin - surface.w);
        p.P = out_of_collider(before, start);
        surface.w = skin;
        // In a stage the point has no move that could end at the surface.
        if leg_seconds == 0.0 {
            let normal = qrotate(collider.rotation, surface.xyz);
            _ = rebound(Contact(0.0, p.P, normal, surface_velocity(collider, p.P), collider.bounce, collider.friction), 2.0 * length(world.gravity));
        }
    }

    // No tangent plane cuts a convex shape, so the chord can leap to each one and never pass through.
    let chord = into_collider(collider, p.P + leg_displacement) - start;
    var along = 0.0;
    for (var leap = 0u; ; leap++) {
        let closing = -dot(surface.xyz, chord);
        if !(surface.w < closing * (1.0 - along) + 0.25 * skin && closing > 0.0) {
            return;
        }
        if surface.w <= skin || leap == 15u {
            break;
        }
        along += (surface.w - 0.5 * skin) / closing;
        surface = nearest_surface(collider, start + along * chord);
    }
    let height = surface.w - along * dot(surface.xyz, chord);
    meet_plane(collider, vec4f(surface.xyz, height - dot(surface.xyz, start)), height, height + dot(surface.xyz, chord), skin);
}

// When a height that goes from `first` to `last` comes down to `skin`. At its first rate it would
// gain `rise`. It follows a parabola, which is exact under constant acceleration.
fn share_to_plane(first: f32, rise: f32, last: f32, skin: f32) -> f32 {
    let bend = last - first - rise;
    let gap = max(first - skin, 0.0);
    let root = sqrt(max(rise * rise - 4.0 * bend * gap, 0.0));
    return saturate(select((rise + root) / max(-2.0 * bend, 1e-30), 2.0 * gap / max(root - rise, 1e-30), rise <= 0.0));
}

// `plane` is in the collider's space. The point's height over it goes from `first` to `last`.
fn meet_plane(collider: Collider, plane: vec4f, first: f32, last: f32, skin: f32) {
    let before = collider_before(collider, leg_seconds);
    let rise = leg_seconds * dot(qrotate(before.rotation, plane.xyz), p.v - surface_velocity(before, p.P));
    let seconds = share_to_plane(first, rise, last, skin) * leg_seconds;
    if seconds < first_contact.time {
        let then = collider_before(collider, leg_seconds - seconds);
        let place = into_collider(then, p.P + solve_motion(p.v, seconds).displacement);
        let position = out_of_collider(then, place + plane.xyz * (skin - dot(plane, vec4f(place, 1.0))));
        let normal = qrotate(then.rotation, plane.xyz);
        first_contact = Contact(seconds, position, normal, surface_velocity(then, position), collider.bounce, collider.friction);
    }
}

// Negative `bounce` and `friction` leave each collider its own.
fn collide_with_host(margin: f32, bounce: f32, friction: f32) {
    let scale = simulation_scale();
    let axes = linear_to_world();
    let turn = qinvert(rotation_of(mat4x3f(axes[0], axes[1], axes[2], vec3f())));
    for (var index = 0u; index < host_colliders.count; index++) {
        var collider = collider_before(host_colliders.list[index], effect_clock.host_lead);
        collider.centre = world_to_simulation(collider.centre);
        collider.rounding = collider.rounding / scale.x + margin;
        collider.half_size /= scale.x;
        collider.rotation = qmultiply(turn, collider.rotation);
        collider.velocity = (turn_into_simulation(collider.velocity) - select(emitter.v, vec3f(), IN_WORLD_SPACE)) / scale;
        collider.spin = turn_into_simulation(collider.spin);
        collider.bounce = select(bounce, collider.bounce, bounce < 0.0);
        collider.friction = select(friction, collider.friction, friction < 0.0);
        collide(collider);
    }
}

fn shortened(vector: vec3f, most: f32) -> vec3f {
    return unit(vector) * min(length(vector), most);
}

// Returns whether the point rests, which it does if `pressing` would end its hop within a step.
// By Coulomb's law, friction takes at most its share of what the surface pushes with.
fn rebound(contact: Contact, pressing: f32) -> bool {
    let relative = p.v - contact.velocity;
    let impact = max(-dot(relative, contact.normal), 0.0);
    let gentle = pressing * effect_clock.dt;
    if impact > gentle {
        p.hitnum++;
        p.hitpos = contact.position;
        p.hitnml = contact.normal;
        p.hitv = relative;
    }
    let rests = 2.0 * contact.bounce * impact <= gentle;
    let impulse = select(1.0 + contact.bounce, 1.0, rests) * impact;
    p.v += contact.normal * impulse - shortened(along_surface(relative, contact), max(contact.friction, 0.0) * impulse);
    return rests;
}

fn along_surface(vector: vec3f, contact: Contact) -> vec3f {
    return vector - contact.normal * dot(vector, contact.normal);
}

fn respond(contact: Contact) {
    let pressing = max(-dot(forces.acceleration - forces.drag * p.v, contact.normal), 0.0);
    if rebound(contact, pressing) {
        forces.acceleration += pressing * contact.normal;
        let to_stop = (p.v - contact.velocity) / max(leg_seconds, 1e-9) + forces.acceleration - forces.drag * p.v;
        forces.acceleration -= shortened(along_surface(to_stop, contact), max(contact.friction, 0.0) * pressing);
    }
}

// Ends the leg at `position`, moving along a surface that has this normal and velocity.
fn end_leg_on(position: vec3f, normal: vec3f, velocity: vec3f) {
    let arriving = select(leg_velocity, p.v, leg_seconds == 0.0);
    leg_velocity = arriving - normal * dot(arriving - velocity, normal);
    // A stage has no move.
    if leg_seconds == 0.0 {
        p.P = position;
        p.v = leg_velocity;
    }
    leg_displacement = position - p.P;
}

fn move_and_collide() {
    leg_seconds = dt;
    for (var leg = 0u; leg < MAX_LEGS; leg++) {
        let motion = solve_motion(p.v, leg_seconds);
        leg_displacement = motion.displacement;
        leg_velocity = motion.velocity;
        first_contact.time = FAR;
        run_collide();
        if first_contact.time == FAR {
            p.P += leg_displacement;
            p.v = leg_velocity;
            return;
        }
        p.P = first_contact.position;
        p.v = solve_motion(p.v, first_contact.time).velocity;
        leg_seconds -= first_contact.time;
        respond(first_contact);
    }
}

// Sphere-traces a leg of a point's move through a field, in space and in time.

#import effect/collision
#import effect/distance

// Out of these, the leg ends where it has got to, so a point is slowed but never let through.
const MOST_FIELD_STRIDES = 32u;

fn field_collide(number: u32, margin: f32, bounce: f32, friction: f32) {
    let skin = field_tolerance(p.P);
    var seconds = 0.0;
    var motion = Motion(vec3f(), p.v);
    // How deep the path may go. One that starts along the surface may dip, or hollows would use up its legs.
    var dip = 0.0;
    for (var stride = 0u; seconds == 0.0 || seconds < first_contact.time; stride++) {
        let left = leg_seconds - seconds;
        let place = p.P + motion.displacement;
        let here = sample_field(number, FieldProbe(place, left, motion.velocity, max(margin, 0.0), false));
        let normal = unit(here.normal);
        let gap = (here.distance - margin) / max(length(here.normal), 0.6);
        let contact = Contact(seconds, place + normal * (skin - gap), normal, here.velocity, bounce, friction);
        if here.distance >= 0.5 * FAR {
            return;
        }
        if stride == MOST_FIELD_STRIDES {
            // A point that is still inside is between two parts, and must be free to slide out.
            if seconds > 0.0 {
                first_contact = Contact(seconds, place, vec3f(), vec3f(), 0.0, 0.0);
            }
            return;
        }
        if seconds == 0.0 && gap < 0.0 {
            p.P = contact.position;
            if leg_seconds == 0.0 {
                _ = rebound(contact, 2.0 * length(world.gravity));
            }
            continue;
        }

        // Heights over the tangent plane, now and at the end of the leg.
        let height = gap + dip;
        let last = height + dot(normal, leg_displacement - motion.displacement - here.velocity * left);
        let crosses = last < 0.25 * skin;
        if leg_seconds > 0.0 && ((crosses && height < 2.0 * skin) || gap < select(-dip, 0.0, left <= 0.0)) {
            first_contact = contact;
            return;
        }
        let speed = here.speed + length(forces.acceleration - forces.drag * motion.velocity) * left;
        if left <= 0.0 || speed * left < min(gap, here.stride) {
            return;
        }
        if seconds == 0.0 && gap < 2.0 * skin {
            dip = 0.25 * here.stride;
        }
        let rise = left * dot(normal, motion.velocity - here.velocity);
        let to_plane = select(FAR, left * share_to_plane(height, rise, last, skin), crosses);
        seconds = min(seconds + min(here.stride / max(speed, 1e-6), to_plane), leg_seconds);
        motion = solve_motion(p.v, seconds);
    }
}

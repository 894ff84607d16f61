// The host's field and its colliders, as distance fields in the space of the simulation.

#import effect/distance_parts
#import effect/expressions
#import effect/host

var host_distances: texture_3d<f32>;

fn sample_host(probe: FieldProbe, with_colliders: bool) -> FieldSample {
    let to_world = simulation_to_world();
    let scale = simulation_scale();
    let carried = select(effect_instances[instance_index].instance.velocity, vec3f(), IN_WORLD_SPACE);
    let asked = FieldProbe(
        (to_world * vec4f(probe.P, 1.0)).xyz - carried * probe.back,
        probe.back + effect_clock.host_lead,
        (to_world * vec4f(probe.v, 0.0)).xyz + carried,
        probe.margin * largest(scale),
        probe.is_smooth,
    );
    var found = no_field();
    let own = host_colliders.field;
    if own.is_set != 0u {
        let body = Collider(own.position, 0.0, vec3f(), BOX, own.rotation, own.velocity, 0.0, own.spin, 0.0);
        found = field_sampled(asked, host_distances, vec4f(own.origin, own.voxel), body, 1.0);
    }
    if with_colliders {
        for (var index = 0u; index < host_colliders.count; index++) {
            found = field_union(found, field_collider(asked, host_colliders.list[index]));
        }
    }
    if found.distance == FAR {
        return found;
    }
    let rise = (vec4f(found.normal, 0.0) * to_world).xyz;
    let velocity = turn_into_simulation(found.velocity - carried) / scale;
    return FieldSample(unit(rise), found.distance / max(length(rise), 1e-15), velocity, found.speed / smallest(scale), found.stride / largest(scale));
}

// Negative numbers give way to the bounce and the friction of the host's field.
fn host_field_material(bounce: f32, friction: f32) -> vec2f {
    let given = vec2f(bounce, friction);
    return select(given, vec2f(host_colliders.field.bounce, host_colliders.field.friction), given < vec2f());
}

// The shadow that all fog casts on the host's visible geometry, from one light.

#import fog/lights
#import fog/scene_depth
#import fog/shadow

var surface_shadow_out: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn shadow_surfaces(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(surface_shadow_out);
    if any(id.xy >= size) {
        return;
    }
    let screen = (vec2f(id.xy) + 0.5) / vec2f(size);
    let from_eye = camera_ray(screen);
    let distance = distance_to_scene(screen, from_eye);
    var depth = vec3f();
    if distance < FAR && view.shadow_light < light_count() {
        let position = from_eye.origin + distance * from_eye.direction;
        let incident = light_at(view.shadow_light, position);
        let ray = Ray(position, incident.direction);
        depth = atmosphere_shadow(ray, incident.distance, atmosphere.detail_steps) + volume_shadow(ray, incident.distance, view.shadow_step, 8.0);
    }
    textureStore(surface_shadow_out, id.xy, nearest_f16(vec4f(exp(-depth), 1.0)));
}

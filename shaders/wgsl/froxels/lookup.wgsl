// Reads the accumulated atmosphere in front of a point on a camera ray.

#import fog/atmosphere

// Open air is followed this many times as far as the froxels reach.
const HORIZON = 100.0;

var froxel_light: texture_3d<f32>;
var froxel_inscatter: texture_3d<f32>;
var froxel_transmittance: texture_3d<f32>;

struct Veil {
    light: vec3f,
    transmittance: vec3f,
}

fn veil_until(screen: vec2f, ray: Ray, distance: f32) -> Veil {
    if !(MAY_HAVE_ATMOSPHERE & (atmosphere.enabled != 0u)) {
        return Veil(vec3f(), vec3f(1.0));
    }
    let end = atmosphere.far / abs(ray.direction.z);
    let slices = f32(atmosphere.size.z);
    let place = vec3f(screen, (sqrt(saturate(distance / end)) * slices + 0.5) / (slices + 1.0));
    var veil = Veil(textureSampleLevel(froxel_inscatter, trilinear, place, 0.0).rgb, textureSampleLevel(froxel_transmittance, trilinear, place, 0.0).rgb);
    if distance > end {
        // Beyond the froxels, open air goes on with the light of the last slice.
        let medium = atmosphere.medium;
        let column = open_air_column(Ray(ray.origin + end * ray.direction, ray.direction), min(distance - end, HORIZON * end));
        let depth = (medium.scattering + medium.absorption) * column;
        let light = textureSampleLevel(froxel_light, trilinear, vec3f(screen, 1.0), 0.0).rgb;
        veil.light += veil.transmittance * (medium.scattering * light + medium.emission * view.exposure) * column * mean_transmittance(depth);
        veil.transmittance *= exp(-depth);
    }
    return veil;
}

// A tube's segment has four rings. The outer two cap a strand's tips, and elsewhere have no area.

#import draw/strand
#import draw/surface

@vertex
fn place_tube(drawn: DrawnVertex) -> SolidSurface {
    let element = element_of(drawn);
    let ring = element.vertex / (TUBE_SIDES + 1u);
    let around = element.vertex % (TUBE_SIDES + 1u);
    let section = section_of(element.index, ring >= 2u);
    let angle = 2.0 * PI * f32(around % TUBE_SIDES) / f32(TUBE_SIDES);
    var normal = section.side * cos(angle) + cross(section.tangent, section.side) * sin(angle);
    var radius = section.radius;
    if section.is_tip && (ring == 0u || ring == 3u) {
        normal = select(-section.tangent, section.tangent, ring == 3u);
        radius *= 0.4;
    }
    let uv = vec2f(section.u, f32(around) / f32(TUBE_SIDES));
    return solid_surface(element, section.point, section.position + radius * normal, normal, uv);
}

// A character's skin as a 2D space: into its unfolding, out of it, and across it.

#import effect/character

// A slide that would cross more edges than this ends on the last.
const MOST_CROSSINGS = 48u;
// A triangle that its unfolding stretches more than this, one way against the other, is laid flat afresh.
const MOST_STRETCH = 10.0;
// Within a chart, a jump in scale of more than this counts as a seam.
const MOST_JUMP = 3.0;

// A triangle at rest. Its two edges from corner 0 are the columns of `flat` and `unfolded`.
struct Facet {
    corners: mat3x3f,
    uv: mat3x2f,
    // True to size, and counter-clockwise.
    flat: mat2x2f,
    unfolded: mat2x2f,
    has_uv: bool,
}

// Zero if there is none.
fn inverse_2d(m: mat2x2f) -> mat2x2f {
    let area = determinant(m);
    return mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x) * select(0.0, 1.0 / area, abs(area) > 1e-30);
}

// With Y uphill, so that a direction means the same on all triangles that have no UVs.
fn laid_flat(edges: mat2x3f) -> mat2x2f {
    let longer = select(edges[0], edges[1], length(edges[1]) > length(edges[0]));
    let facing = cross(edges[0], edges[1]);
    if length(facing) <= 1e-4 * dot(longer, longer) {
        // A sliver gets a little width, so that points can cross it.
        let along = unit(longer) * edges;
        return mat2x2f(along.x, -1e-3 * along.y, along.y, 1e-3 * along.x);
    }
    let normal = normalize(facing);
    let across = normalize(cross(select(vec3f(0, 1, 0), vec3f(0, 0, -1), abs(normal.y) > 0.999), normal));
    return transpose(mat2x3f(across, cross(normal, across))) * edges;
}

fn facet_of(character: Character, triangle: u32) -> Facet {
    let vertices = skin_corners(character, triangle);
    let at = character.vertices + VERTEX_TEXELS * vertices;
    let corners = mat3x3f(character_floats(at.x).xyz, character_floats(at.y).xyz, character_floats(at.z).xyz);
    let uv = mat3x2f(skin_uv(character, vertices.x), skin_uv(character, vertices.y), skin_uv(character, vertices.z));
    let flat = laid_flat(edges_of(corners));
    var unfolded = mat2x2f(uv[1] - uv[0], uv[2] - uv[0]);
    let map = unfolded * inverse_2d(flat);
    let has_uv = MOST_STRETCH * abs(determinant(map)) > dot(map[0], map[0]) + dot(map[1], map[1]) + 1e-20;
    if !has_uv {
        unfolded = flat;
    }
    return Facet(corners, uv, flat, unfolded, has_uv);
}

fn edges_of(corners: mat3x3f) -> mat2x3f {
    return mat2x3f(corners[1] - corners[0], corners[2] - corners[0]);
}

// From the unfolding to the flat triangle.
fn into_metres(facet: Facet) -> mat2x2f {
    return facet.flat * inverse_2d(facet.unfolded);
}

// How the unfolding lies on the skin at one place.
struct Chart {
    uv: vec2f,
    rest: vec3f,
    // From a vector of the unfolding to the posed skin, and back. What is along the normal is lost.
    fold: mat2x3f,
    unfold: mat3x2f,
    // As `fold`, to the skin at rest.
    fold_rest: mat2x3f,
    // Metres in one unit, at rest.
    scale: f32,
    is_mirrored: bool,
    has_uv: bool,
}

fn skin_chart(character: Character, triangle: u32, barycentric: vec2f) -> Chart {
    let facet = facet_of(character, triangle);
    let vertices = skin_corners(character, triangle);
    var posed: mat3x3f;
    for (var corner = 0u; corner < 3u; corner++) {
        posed = mat3x3f(posed[1], posed[2], skin_vertex(character, vertices[corner]).P);
    }
    let to_shares = inverse_2d(facet.unfolded);
    let fold = edges_of(posed) * to_shares;
    // The padding keeps a triangle that the pose has crushed from flinging its points away.
    let squares = transpose(fold) * fold;
    let padding = 1e-5 * (squares[0].x + squares[1].y);
    let unfold = inverse_2d(squares + mat2x2f(padding, 0.0, 0.0, padding)) * transpose(fold);
    let shares = vec3f(1.0 - barycentric.x - barycentric.y, barycentric);
    let area = determinant(into_metres(facet));
    let fold_rest = edges_of(facet.corners) * to_shares;
    return Chart(facet.uv * shares, facet.corners * shares, fold, unfold, fold_rest, max(sqrt(abs(area)), 1e-12), area < 0.0, facet.has_uv);
}

// On the flat triangle: along the edge opposite `corner`, and inwards from it.
fn edge_axes(facet: Facet, corner: u32) -> mat2x2f {
    let edge = select(select(facet.flat[0], -facet.flat[1], corner == 1u), facet.flat[1] - facet.flat[0], corner == 0u);
    let along = edge / max(length(edge), 1e-20);
    return mat2x2f(along, vec2f(-along.y, along.x));
}

// Where a slide ends, and its velocity in the unfolding there.
struct Slide {
    triangle: u32,
    barycentric: vec2f,
    v: vec2f,
}

// Goes `step` straight through the unfolding. Over a seam, the step and the velocity keep their
// true size and their angle to the edge. From a border they bounce.
fn skin_slide(character: Character, start: u32, barycentric: vec2f, step: vec2f, velocity: vec2f) -> Slide {
    var triangle = start;
    var here = facet_of(character, triangle);
    var shares = vec3f(1.0 - barycentric.x - barycentric.y, barycentric);
    var carried = mat2x2f(step, velocity);
    var entry = 3u;
    for (var crossing = 0u; crossing < MOST_CROSSINGS; crossing++) {
        let gain = inverse_2d(here.unfolded) * carried[0];
        let change = vec3f(-gain.x - gain.y, gain);
        // Rounding must not send a point back through the edge that it came in by.
        let leaves = (change < vec3f(-1e-20)) & (vec3u(0, 1, 2) != vec3u(entry));
        let times = select(vec3f(1.0), shares / -change, leaves);
        let taken = saturate(min(times.x, min(times.y, times.z)));
        shares = max(shares + taken * change, vec3f());
        shares /= max(shares.x + shares.y + shares.z, 1e-20);
        if taken >= 1.0 {
            break;
        }
        carried[0] *= 1.0 - taken;
        let exit = select(select(2u, 1u, times.y <= times.z), 0u, times.x <= min(times.y, times.z));
        let ends = vec2u(exit + 1u, exit + 2u) % 3u;

        // A border is a hinge onto the triangle itself, which runs along the edge the same way.
        let link = skin_neighbours(character, triangle)[exit];
        let is_border = link == 0xffffffffu;
        triangle = select(link / 3u, triangle, is_border);
        entry = select(link % 3u, exit, is_border);
        var next = facet_of(character, triangle);
        var meeting = vec2u(entry + 2u, entry + 1u) % 3u;
        let first_end = here.corners[ends.x];
        let runs_alike = distance(next.corners[meeting.y], first_end) < distance(next.corners[meeting.x], first_end);
        meeting = select(meeting, meeting.yx, runs_alike);

        let way = select(-1.0, 1.0, runs_alike);
        let growth = -way * determinant(into_metres(next)) / determinant(into_metres(here));
        let gap = distance(here.uv[ends.x], next.uv[meeting.x]) + distance(here.uv[ends.y], next.uv[meeting.y]);
        let is_joined = here.has_uv && next.has_uv && gap < 1e-6;
        if !(is_joined && growth > 1.0 / (MOST_JUMP * MOST_JUMP) && growth < MOST_JUMP * MOST_JUMP) {
            let hinge = edge_axes(next, entry) * mat2x2f(way, 0.0, 0.0, -1.0) * transpose(edge_axes(here, exit));
            carried = inverse_2d(into_metres(next)) * hinge * into_metres(here) * carried;
        }
        shares = shares[ends.x] * vec3f(vec3u(meeting.x) == vec3u(0, 1, 2)) + shares[ends.y] * vec3f(vec3u(meeting.y) == vec3u(0, 1, 2));
        here = next;
    }
    return Slide(triangle, shares.yz, carried[1]);
}

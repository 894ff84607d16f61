//! Cuts polygons into triangles.

use super::vector::Vector;

/// Clipping ears takes at least quadratic time, so larger polygons become fans.
const MOST_CORNERS_TO_CLIP: usize = 1024;

/// Gives `outline.len() - 2` triangles that keep the polygon's winding, as numbers of its corners.
pub(super) fn triangulate(outline: &[Vector], mut emit: impl FnMut([usize; 3])) {
    if outline.len() == 3 {
        return emit([0, 1, 2]);
    }
    let area = |[a, b, c]: [usize; 3]| (outline[b] - outline[a]).cross(outline[c] - outline[a]);
    let normal =
        (2..outline.len()).fold(Vector::default(), |sum, last| sum + area([0, last - 1, last]));
    let turn = |triangle| area(triangle).dot(normal);
    let mut left: Vec<usize> = (0..outline.len()).collect();
    let corner = |left: &[usize], at: usize| {
        [left.len() - 1, 0, 1].map(|step| left[(at + step) % left.len()])
    };

    let is_concave = (0..left.len()).any(|at| turn(corner(&left, at)) < 0.0);
    let (mut at, mut misses) = (0, 0);
    // A polygon that crosses itself runs out of ears.
    while is_concave && (4..=MOST_CORNERS_TO_CLIP).contains(&left.len()) && misses < left.len() {
        let [a, b, c] = corner(&left, at);
        let is_inside = |&other: &usize| {
            [a, b, c].iter().all(|&own| outline[own] != outline[other])
                && [[a, b, other], [b, c, other], [c, a, other]]
                    .into_iter()
                    .all(|side| turn(side) >= 0.0)
        };
        if turn([a, b, c]) > 0.0 && !left.iter().any(is_inside) {
            emit([a, b, c]);
            left.remove(at);
            misses = 0;
        } else {
            misses += 1;
        }
        at = (at + 1) % left.len();
    }
    (2..left.len()).for_each(|last| emit([left[0], left[last - 1], left[last]]));
}

#[test]
fn a_concave_polygon_is_covered_exactly_from_any_start() {
    let comb = [
        [0, 0],
        [5, 0],
        [5, 3],
        [4, 3],
        [4, 1],
        [3, 1],
        [3, 3],
        [2, 3],
        [2, 1],
        [1, 1],
        [1, 3],
        [0, 3],
    ];
    let mut outline = comb.map(|[x, y]| Vector([x.into(), 7.0, y.into()]));
    for _ in 0..outline.len() {
        outline.rotate_left(1);
        let mut areas = Vec::new();
        triangulate(&outline, |[a, b, c]| {
            areas.push(-0.5 * (outline[b] - outline[a]).cross(outline[c] - outline[a]).0[1])
        });
        assert!(areas.len() == 10 && areas.iter().all(|area| *area >= 0.0), "{areas:?}");
        assert_eq!(areas.iter().sum::<f64>(), 11.0);
    }
}

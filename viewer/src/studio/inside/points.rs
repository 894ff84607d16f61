//! Points coloured by an attribute, and their curves.

use glam::{Mat4, Vec3};
use usva_ingest::Pack;

use super::canvas::{Canvas, Color, dim};
use super::colors;
use crate::studio::{Inside, Legend, Map, Picture};

/// Past this, only a share of them is drawn.
const MOST_DOTS: usize = 2_000_000;
const PLAIN: Color = [120, 220, 255];

/// Draws the picture's own points. `file` is where they came from.
pub fn draw(inside: &Inside, file: Option<&Pack>, to_world: Mat4, picture: &mut Picture) {
    let Some(points) = picture.points.clone() else { return };
    let position = |row: usize| to_world.transform_point3(points.positions()[row].into());
    let count = points.point_count();
    let (color, legend) = coloring(&points, &inside.attribute);
    picture.legends.extend(legend.filter(|_| inside.shows_dots));
    if !inside.shows_dots && !inside.shows_curves {
        return;
    }
    if inside.map == Map::None {
        dim(picture);
    }
    picture.enlarge();
    let is_sparse = 16 * count < picture.texels.len() / 4 && picture.size[1] > 300;

    let mut canvas = Canvas::on(picture);
    if inside.shows_curves {
        for (curve, rows) in segments(&points, file) {
            canvas.line(rows.map(position), colors::distinct(curve));
        }
    }
    if inside.shows_dots {
        for row in (0..count).step_by(count.div_ceil(MOST_DOTS).max(1)) {
            canvas.dot(position(row), if is_sparse { 2 } else { 1 }, color(row));
        }
    }
}

/// A colour is itself, a name or a whole number gets a hue, and anything else heat by its length.
fn coloring(points: &Pack, name: &str) -> (Box<dyn Fn(usize) -> Color>, Option<Legend>) {
    let Some(attribute) = points.point_attribute(name).filter(|it| !it.is_array()) else {
        return (Box::new(|_| PLAIN), None);
    };
    let (rows, width) = (0..points.point_count(), attribute.width());
    if attribute.is_integer() || attribute.is_string() {
        let numbers = attribute.to_i32(rows).into_owned();
        return (Box::new(move |row| colors::distinct(numbers[row * width])), None);
    }
    let mut values = attribute.to_f32(rows).into_owned();
    if name == "Cd" && width == 3 {
        return (
            Box::new(move |row| colors::from_linear(Vec3::from_slice(&values[3 * row..]))),
            None,
        );
    }
    if width > 1 {
        let length = |vector: &[f32]| vector.iter().map(|it| it * it).sum::<f32>().sqrt();
        values = values.chunks(width).map(length).collect();
    }
    let title = if width > 1 { format!("Length of {name}") } else { name.to_owned() };
    let range = colors::range(&values);
    (Box::new(move |row| colors::heat_within(values[row], range)), Some(Legend { title, range }))
}

/// Each with the number of its curve: the file's, or else runs of one `curve` attribute.
fn segments(points: &Pack, file: Option<&Pack>) -> Vec<(i32, [usize; 2])> {
    let count = points.point_count();
    let whole = file.filter(|file| file.point_count() == count && file.curve_count() > 0);
    if let Some(frame) = whole.and_then(|file| file.frame(0)) {
        let curves = frame.curves().zip(0..).flat_map(|(curve, number)| {
            curve.points.windows(2).map(move |ends| (number, [ends[0] as usize, ends[1] as usize]))
        });
        return curves.filter(|(_, rows)| rows.iter().all(|row| *row < count)).collect();
    }
    let curve = points.point_attribute("curve").filter(|it| it.width() == 1 && !it.is_array());
    let numbers = curve.map(|curve| curve.to_i32(0..count)).unwrap_or_default();
    let pairs = numbers.windows(2).enumerate().filter(|(_, it)| it[0] == it[1] && it[0] >= 0);
    pairs.map(|(row, pair)| (pair[0], [row, row + 1])).collect()
}

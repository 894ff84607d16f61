//! Bindings that are kept in a pack, to spare the search for each point's triangle.

use glam::{Vec2, Vec3};

use super::bind::{nearest_spots, places, vectors};
use super::surface::{Spot, Surface};
use super::{Binding, Character};
use crate::bytes::{Blob, Bytes};
use crate::numbers::Storage;
use crate::pack::Column;
use crate::schema::{Class, Role, Schema};
use crate::{Pack, Result};

const TRIANGLE: &str = "bind_triangle";
const BARYCENTRIC: &str = "bind_barycentric";
/// In model space.
const OFFSET: &str = "bind_offset";
/// As a share of the height: how far from its point a stored binding may lead.
const TOLERANCE: f32 = 1e-5;

impl Character {
    /// The pack with each point's place on the skin at rest among its attributes. [`Self::bind`]
    /// uses those while they still lead to the points, whatever the [`Fit`](super::Fit).
    pub fn store_binding(&self, pack: &Pack) -> Result<Pack> {
        pack.verify()?;
        let (surface, fitting) = (Surface::at_rest(self, None)?, self.fitting());
        let mut places = places(pack, self.choose(pack, &Binding::default())?);
        places.iter_mut().for_each(|place| *place = fitting.transform_point3(*place));
        let (mut values, unfitting) = ([(); 3].map(|()| Bytes::default()), fitting.inverse());
        for (spot, place) in nearest_spots(&surface, &places).into_iter().zip(places) {
            let offset = spot.map_or(Vec3::ZERO, |spot| place - surface.position(spot));
            values[0].extend(&[spot.map_or(-1, |spot| spot.triangle as i32)]);
            values[1].extend(&spot.unwrap_or_default().barycentric.to_array());
            values[2].extend(&unfitting.transform_vector3(offset).to_array());
        }
        let frames = (1..pack.frame_count()).filter_map(|number| pack.frame(number));
        let later: usize = frames.map(|frame| frame.count(Class::Point)).sum();
        let shapes = [
            (TRIANGLE, Storage::I32, 1),
            (BARYCENTRIC, Storage::F32, 2),
            (OFFSET, Storage::F32, 3),
        ];
        let added = shapes.into_iter().zip(values).map(|((name, storage, width), mut values)| {
            values.extend(&vec![0_u32; later * width]);
            let sections = [values.into(), Blob::default(), Blob::default(), Blob::default()];
            Column::from_sections(Schema::attribute(Class::Point, name, storage, width), sections)
        });
        pack.with_columns(other_columns(pack).chain(added).collect())
    }
}

fn other_columns(pack: &Pack) -> impl Iterator<Item = Column> {
    let is_stored = |column: &Column| {
        let is = |name| column.schema.is(Class::Point, Role::Attribute, name);
        [TRIANGLE, BARYCENTRIC, OFFSET].into_iter().any(is)
    };
    pack.columns().iter().filter(move |column| !is_stored(column)).cloned()
}

/// The stored spots, if on this `surface` they lead to all of the fitted `places`.
pub(super) fn recall(pack: &Pack, surface: &Surface, places: &[Vec3]) -> Option<Vec<Option<Spot>>> {
    let triangles = pack.point_attribute(TRIANGLE)?.to_i32(0..places.len());
    let shares = pack.point_attribute(BARYCENTRIC)?.to_f32(0..places.len());
    let (offsets, character) = (vectors(pack, OFFSET)?, surface.character);
    let recalled = |(point, place): (usize, &Vec3)| {
        if !place.is_finite() {
            return Some(None);
        }
        let triangle = *triangles.get(point)? as u32;
        character.triangles().get(triangle as usize)?;
        let barycentric = Vec2::from_slice(shares.get(2 * point..2 * point + 2)?);
        let spot = Spot { triangle, barycentric };
        let led = surface.position(spot) + character.fitting().transform_vector3(offsets[point]);
        let tolerance = TOLERANCE * character.height().max(place.length());
        (led.distance(*place) <= tolerance).then_some(Some(spot))
    };
    places.iter().enumerate().map(recalled).collect()
}

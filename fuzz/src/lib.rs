//! What the fuzz targets do with whatever they have read.

use std::hint::black_box;

use usva_ingest::{Character, Class, Fit, Pack, PointTable, Tracks};

/// Calls all that reads a pack, none of which may panic, even if the pack is damaged.
pub fn read_all_of(pack: &Pack) {
    black_box(pack.summary().to_string());
    for frame in (0..4).map_while(|index| pack.frame(index)) {
        for class in [Class::Point, Class::Vertex, Class::Primitive, Class::Detail] {
            for attribute in frame.attributes(class) {
                let all = 0..frame.count(class);
                black_box((attribute.to_f32(all.clone()), attribute.to_f64(all.clone())));
                black_box(
                    attribute.to_i32(all).iter().filter_map(|it| attribute.string(*it)).count(),
                );
            }
            black_box(frame.groups(class).count());
        }
        black_box((frame.curves().count(), frame.triangles().count(), frame.skin()));
    }
    black_box((pack.at_time(0.4 * pack.duration()).is_ok(), Tracks::new(pack)));
    black_box(PointTable::from_pack(pack).into_pack().is_ok());
    black_box(Character::new(pack, &Fit::default()).is_ok());
}

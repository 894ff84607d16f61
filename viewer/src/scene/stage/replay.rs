//! The `replay` line: a log of a game's numbers, over the stage's time.

use glam::{Quat, Vec3, Vec4};
use usva_runtime::document::Node;
use usva_runtime::{Effect, Param, Resolver, Telemetry};

use super::timeline::{STEPS_PER_SECOND, Track, turn_of};

/// In m/s. Anything faster has been put back on the track.
const FASTEST: f32 = 200.0;

pub struct Replay {
    pub telemetry: Telemetry,
    /// The stage's time at the first row.
    start: f32,
}

impl Replay {
    pub fn read(node: Node, effect: &Effect, start: f32, resolver: &dyn Resolver) -> Option<Self> {
        let params = effect.params().iter().map(|param| param.name.as_str());
        let names: Vec<_> = params.chain(["time", "position", "rotation"]).collect();
        node.allow(1, &names);
        let titles: Vec<_> =
            names.iter().filter_map(|name| Some((*name, node.property(name)?.text()?))).collect();
        let file = node.subject("replay \"lap.csv\"")?;
        let name = file.text()?;
        let bytes =
            resolver.bytes(name).map_err(|it| file.fail("this cannot be read", it.to_string()));
        let telemetry = Telemetry::parse(name, &bytes.ok()?, effect, &titles);
        Some(Self { telemetry: telemetry.map_err(|faults| node.report_all(faults)).ok()?, start })
    }

    /// One for each component.
    pub fn param(&self, param: &Param) -> Option<Vec<Track>> {
        let keys = self.telemetry.keys(&param.name);
        let component = |at: usize| {
            Track::linear(
                keys.iter().map(|(time, value)| (self.start + time, Vec3::splat(value[at]))),
            )
        };
        (0..param.default.len()).map(component).collect()
    }

    pub fn position(&self, time: f32) -> Option<Vec3> {
        let ([from, to], share, seconds) = self.around("position", time)?;
        let [from, to] = [from, to].map(Vec3::from_slice);
        Some(if from.distance(to) > FASTEST * seconds { from } else { from.lerp(to, share) })
    }

    /// Whether it has left no trail in the step that ends then.
    pub fn has_jumped(&self, time: f32) -> bool {
        let step = STEPS_PER_SECOND.recip() as f32;
        let places = self.position(time - step).zip(self.position(time));
        places.is_some_and(|(from, to)| from.distance(to) > FASTEST * step)
    }

    pub fn rotation(&self, time: f32) -> Option<Quat> {
        let (values, share, _) = self.around("rotation", time)?;
        let [from, to] = values.map(|value| match value.len() {
            4 => Quat::from_vec4(Vec4::from_slice(value).normalize_or(Vec4::W)),
            _ => turn_of(Vec3::from_slice(value)),
        });
        Some(from.slerp(to, share))
    }

    /// The values before and after `time`, its share of the way between them, and the seconds that takes.
    fn around(&self, name: &str, time: f32) -> Option<([&[f32]; 2], f32, f32)> {
        let (keys, time) = (self.telemetry.keys(name), time - self.start);
        let next = keys.partition_point(|key| key.0 <= time);
        let from = keys.get(next.saturating_sub(1))?;
        let to = keys.get(next).unwrap_or(from);
        let seconds = to.0 - from.0;
        let share = if seconds > 0.0 { (time - from.0) / seconds } else { 0.0 };
        Some(([&from.1, &to.1], share, seconds))
    }
}

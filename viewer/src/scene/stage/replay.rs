//! The `replay` line: a log of a game's numbers, as tracks.

use glam::Vec3;
use usva_runtime::document::Node;
use usva_runtime::{Effect, Param, Resolver, Telemetry};

use super::timeline::Track;

pub struct Replay {
    telemetry: Telemetry,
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
        let component = |at: usize| self.track(&param.name, |value| Vec3::splat(value[at]));
        (0..param.default.len()).map(component).collect()
    }

    pub fn position(&self) -> Option<Track> {
        self.track("position", Vec3::from_slice)
    }

    /// Each angle takes the short way, as from 359° to 1°.
    pub fn rotation(&self) -> Option<Track> {
        let mut last = Vec3::ZERO;
        self.track("rotation", |value| {
            let angles = Vec3::from_slice(value);
            last = angles - 360.0 * ((angles - last) / 360.0).round();
            last
        })
    }

    fn track(&self, name: &str, mut read: impl FnMut(&[f32]) -> Vec3) -> Option<Track> {
        let keys = self.telemetry.keys(name).iter();
        Track::linear(keys.map(|(time, value)| (self.start + time, read(value))))
    }
}

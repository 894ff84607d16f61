//! The `fluid` node, and what stirs it.

use std::collections::BTreeSet;

use glam::Vec3;
use usva_runtime::document::Node;
use usva_runtime::{FluidSettings, Stirrer};

use super::props::Prop;
use super::timeline::{nearest_step, seconds_at};
use super::values::{ANY_AMOUNT, LENGTH, SHARE, number};
use super::{Ball, Stage};

/// As many as the fluid takes in one step.
const MAX_STIRRERS: usize = 64;

pub struct Stirring {
    pub settings: FluidSettings,
    /// Whether it was added for the acts, and starts with them.
    pub is_for_acts: bool,
    leader: Leader,
    /// The window's centre, from the leader.
    offset: Vec3,
    blasts: Vec<Blast>,
}

/// What the window follows.
enum Leader {
    Origin,
    Camera,
    Prop(usize),
}

struct Blast {
    time: f32,
    duration: f32,
    stirrer: Stirrer,
}

impl Stirring {
    pub fn read(node: Node, stage: &Stage) -> Self {
        let names =
            ["follow", "offset", "cells", "cell-size", "refill", "vorticity", "drag", "piling"];
        node.allow_block(0, &names);
        let mut settings = FluidSettings::default();
        settings.cells = read_cells(node).unwrap_or(settings.cells);
        settings.cell_size = number(node, "cell-size", 1e-3..=1e3, settings.cell_size);
        settings.refill = number(node, "refill", 1e-2..=1e6, settings.refill);
        settings.vorticity = number(node, "vorticity", 0.0..=10.0, settings.vorticity);
        settings.drag = number(node, "drag", 0.0..=100.0, settings.drag);
        settings.piling = number(node, "piling", 0.0..=10.0, settings.piling);
        settings.floor = stage.ground.as_ref().map(|ground| ground.height);
        let stirring = Self {
            settings,
            is_for_acts: false,
            leader: read_leader(node, &stage.props).unwrap_or(Leader::Origin),
            offset: node.property("offset").and_then(|value| value.vector()).unwrap_or_default(),
            blasts: node.children().filter_map(Blast::read).collect(),
        };
        if let Some((step, count)) = stirring.first_crowd(stage) {
            let time = seconds_at(step);
            node.fail(
                format!("{count} props and blasts stir at {time:.2} s, but the fluid takes {MAX_STIRRERS} at once"),
                "Take `stir` and `clearing` off some props, or spread the blasts out in time.",
            );
        }
        stirring
    }

    /// Wide enough for about all that the picture showed when the window placed `ball`.
    pub fn around(ball: Ball, floor: Option<f32>) -> Self {
        let mut settings = FluidSettings::default();
        (settings.cells, settings.floor) = ([56, 40, 56], floor);
        settings.cell_size = (0.55 * ball.radius).clamp(1e-3, 1e3);
        Self {
            settings,
            is_for_acts: true,
            leader: Leader::Origin,
            offset: ball.centre,
            blasts: Vec::new(),
        }
    }

    pub fn centre(&self, stage: &Stage, time: f32) -> Vec3 {
        self.offset
            + match self.leader {
                Leader::Origin => Vec3::ZERO,
                Leader::Camera => stage.camera_at(time).position,
                Leader::Prop(index) => stage.props[index].placement.position.at(time),
            }
    }

    /// Everything that stirs during `step`.
    pub fn stirrers(&self, stage: &Stage, step: u64) -> Vec<Stirrer> {
        let [start, end] = [step.saturating_sub(1), step].map(seconds_at);
        let blasts = self.blasts.iter();
        let blasts =
            blasts.filter(|blast| blast.time < end && start <= blast.time + blast.duration);
        let props = stage.props.iter().filter_map(|prop| wake(prop, start, end));
        let mut all: Vec<_> = props.chain(blasts.map(|blast| blast.stirrer)).collect();
        all.extend(stage.acts.stirrers(step).take(MAX_STIRRERS.saturating_sub(all.len())));
        all
    }

    /// A step with too many stirrers, and their count. One joins only at a blast or a key, though
    /// a gentle start may show only later, so the steps halfway between those are tried too.
    fn first_crowd(&self, stage: &Stage) -> Option<(u64, usize)> {
        let keys = stage.props.iter().flat_map(|prop| prop.placement.position.key_times());
        let times = keys.chain(self.blasts.iter().map(|blast| blast.time));
        let changes = Vec::from_iter(times.map(nearest_step).collect::<BTreeSet<_>>());
        let halfway = changes.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        let steps = changes.iter().flat_map(|step| [*step, step + 1]).chain(halfway);
        let counts = steps.map(|step| (step, self.stirrers(stage, step).len()));
        counts.filter(|(_, count)| *count > MAX_STIRRERS).min()
    }
}

/// A prop stirs only while it moves.
fn wake(prop: &Prop, start: f32, end: f32) -> Option<Stirrer> {
    let [before, now] = [start, end].map(|time| prop.placement.position.at(time));
    if before == now || (prop.stir == 0.0 && prop.clearing == 0.0) {
        return None;
    }
    let (radius, axis) = prop.capsule(end);
    // Along its own axis or along its path, whichever is longer, so that a bullet leaves no gaps.
    let (from, to) = if before.distance(now) > 2.0 * axis.length() {
        (before, now)
    } else {
        (now - axis, now + axis)
    };
    let mut stirrer = Stirrer::new(from, to, radius + prop.reach);
    stirrer.velocity = prop.stir * (now - before) / (end - start);
    stirrer.clearing = prop.clearing;
    Some(stirrer)
}

impl Blast {
    fn read(node: Node) -> Option<Self> {
        const EXAMPLE: &str = "blast 2.5 position=\"0, 0.5, 0\"";
        if node.name() != "blast" {
            node.unknown("part of `fluid`", ["blast"]);
            return None;
        }
        node.allow(1, &["position", "radius", "speed", "duration", "clearing"]);
        let time = node.subject(EXAMPLE).and_then(|time| time.number(ANY_AMOUNT));
        let position = node.require("position", EXAMPLE)?.vector()?;
        let mut stirrer = Stirrer::new(position, position, number(node, "radius", LENGTH, 1.0));
        stirrer.burst = number(node, "speed", 0.0..=1e3, 10.0);
        stirrer.clearing = number(node, "clearing", SHARE, 1.0);
        Some(Self { duration: number(node, "duration", ANY_AMOUNT, 0.2), time: time?, stirrer })
    }
}

fn read_cells(node: Node) -> Option<[u32; 3]> {
    let value = node.property("cells")?;
    let cells = value.vector()?;
    if cells != cells.round() || cells.min_element() < 8.0 || cells.max_element() > 256.0 {
        value.fail("`cells` must be whole numbers from 8 to 256", "For example: \"96, 24, 96\"");
    }
    Some(cells.as_uvec3().to_array())
}

fn read_leader(node: Node, props: &[Prop]) -> Option<Leader> {
    let value = node.property("follow")?;
    let name = value.text()?;
    let prop = props.iter().position(|prop| prop.name.as_deref() == Some(name));
    prop.map(Leader::Prop).or((name == "camera").then_some(Leader::Camera)).or_else(|| {
        let names = props.iter().filter_map(|prop| prop.name.as_deref()).chain(["camera"]);
        let remedy = format!("Choose from: {}.", names.collect::<Vec<_>>().join(", "));
        value.fail(format!("there is no prop named `{name}`"), remedy);
        None
    })
}

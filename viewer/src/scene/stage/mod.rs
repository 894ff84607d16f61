//! The `stage` node: everything around an effect, and the look of the picture.

mod acts;
mod air;
mod camera;
mod cast;
mod colliders;
mod lights;
mod models;
mod props;
mod replay;
mod stirring;
mod timeline;
mod values;

use glam::Vec3;
use usva_runtime::document::{Document, Node, Value};
use usva_runtime::{Build, Effect, Lighting, Problems, Resolver, Sky};

pub use self::acts::{Acts, Ball, Shot};
use self::air::Air;
pub use self::camera::Camera;
use self::camera::CameraPath;
use self::cast::Role;
use self::colliders::MAX_COLLIDERS;
use self::lights::Lamp;
pub use self::models::Model;
use self::models::WorldField;
use self::props::Ground;
pub use self::props::{Finish, Form, Prop};
use self::stirring::Stirring;
use self::timeline::{Keyed, Track};
pub use self::timeline::{STEPS_PER_SECOND, seconds_at};
use crate::cli::Quality;

const PARTS: [&str; 20] = [
    "camera",
    "sun",
    "point-light",
    "spot-light",
    "sky",
    "backdrop",
    "exposure",
    "quality",
    "ground",
    "box",
    "sphere",
    "cylinder",
    "capsule",
    "mesh",
    "world-field",
    "atmosphere",
    "fluid",
    "effect",
    "gravity",
    "wind",
];
/// As many as the solids' shader takes.
pub const MAX_LAMPS: usize = 64;
const DEFAULT_BACKDROP: [Vec3; 2] = [Vec3::new(0.012, 0.016, 0.026), Vec3::new(0.034, 0.04, 0.052)];

/// As much of a stage as a file gives.
#[derive(Default)]
pub struct Stage {
    pub camera: Option<CameraPath>,
    pub lamps: Vec<Lamp>,
    /// Radiance straight up and straight down.
    pub sky: Option<[Vec3; 2]>,
    pub ground: Option<Ground>,
    pub props: Vec<Prop>,
    pub models: Vec<Model>,
    /// Of the models, if the effect meets them.
    pub field: Option<WorldField>,
    pub air: Option<Air>,
    pub stirring: Option<Stirring>,
    /// Never empty.
    pub cast: Vec<Role>,
    pub gravity: Option<Track>,
    pub wind: Option<Track>,
    pub quality: Option<Quality>,
    pub acts: Acts,
    backdrop: Option<[Vec3; 2]>,
    exposure: Option<f32>,
}

impl Stage {
    /// Faults go to the document.
    pub fn read(document: &Document) -> Self {
        let mut stage = Self::default();
        stage.add(document);
        if stage.cast.is_empty() {
            stage.cast.push(Role::default());
        }
        stage
    }

    /// All that a document holds, or all its faults.
    pub fn with_effect(
        document: &Document,
        resolver: &dyn Resolver,
    ) -> Result<(Effect, Self), Problems> {
        let mut stage = Self::read(document);
        let effect = Effect::new(document, resolver)?;
        stage.fit_to(&effect, document, &document.resolver(resolver));
        document.finish().map(|()| (effect, stage))
    }

    /// The same as files to ship. The stage's meshes are among them, so that they can still be looked at.
    pub fn build(document: &Document, resolver: &dyn Resolver) -> Result<Build, Problems> {
        let mut stage = Self::read(document);
        Build::new(document, resolver, |effect, files| stage.fit_to(effect, document, files))
    }

    /// Takes from `other` what only the picture depends on.
    pub fn relight(&mut self, other: Self) {
        let Self { camera, lamps, sky, air, backdrop, exposure, .. } = other;
        (self.camera, self.lamps, self.sky, self.air) = (camera, lamps, sky, air);
        (self.backdrop, self.exposure) = (backdrop, exposure);
    }

    /// Gives the acts a fluid to stir, if there is none.
    pub fn make_room_for_acts(&mut self) {
        self.stirring.take_if(|stirring| stirring.is_for_acts && self.acts.is_empty());
        if let Some(ball) = self.acts.first().filter(|_| self.stirring.is_none()) {
            let floor = self.ground.as_ref().map(|ground| ground.height);
            self.stirring = Some(Stirring::around(ball, floor));
        }
    }

    /// The last time at which an instance starts, moves or is sent an event.
    pub fn last_change(&self) -> f64 {
        self.cast.iter().map(Role::last_change).max().unwrap_or(0) as f64 / STEPS_PER_SECOND
    }

    /// An instance's `effect` node, and its place in that node's grid.
    pub fn find_instance(&self, number: usize) -> Option<(usize, usize)> {
        let roles = self.cast.iter().enumerate();
        roles.flat_map(|(role, it)| (0..it.offsets.len()).map(move |copy| (role, copy))).nth(number)
    }

    /// Reads the rest, which depends on the document's effect or on other files.
    fn fit_to(&mut self, effect: &Effect, document: &Document, resolver: &dyn Resolver) {
        let parts =
            |name| stages(document).flat_map(Node::children).filter(move |it| it.name() == name);
        parts("effect")
            .zip(&mut self.cast)
            .for_each(|(node, role)| role.read_script(node, effect, resolver));
        let read = |node| Model::read(node, effect.needs_world_field(), resolver);
        self.models = parts("mesh").filter_map(read).collect();
        self.field =
            WorldField::bake(&self.models, parts("world-field").last(), parts("mesh").next());
        let count = self.colliders(0).len();
        if let Some(node) =
            stages(document).next().filter(|_| effect.needs_colliders() && count > MAX_COLLIDERS)
        {
            let cause =
                format!("the stage has {count} solids, but `collide-world` takes {MAX_COLLIDERS}");
            node.fail(cause, "Write collide=#false on those that no point reaches.");
        }
    }

    /// Of the effect.
    pub fn instances(&self) -> u32 {
        self.cast.iter().map(|role| role.offsets.len() as u32).sum()
    }

    /// What its logs may have been meant to drive.
    pub fn warnings(&self) -> impl Iterator<Item = &usva_runtime::Problem> {
        self.cast.iter().flat_map(|role| &role.replay).flat_map(|it| it.telemetry.warnings())
    }

    pub fn add(&mut self, document: &Document) {
        stages(document).for_each(|stage| stage.allow_block(0, &[]));
        // A fluid uses the props and the ground, which may be written after it.
        let (fluids, others): (Vec<_>, Vec<_>) =
            stages(document).flat_map(Node::children).partition(|node| node.name() == "fluid");
        others.iter().for_each(|node| self.add_node(*node, !fluids.is_empty()));
        fluids.iter().for_each(|node| self.add_node(*node, true));
    }

    pub fn is_lit(&self) -> bool {
        !self.lamps.is_empty() || self.sky.is_some()
    }

    pub fn has_solids(&self) -> bool {
        self.ground.is_some() || self.has_props()
    }

    pub fn has_props(&self) -> bool {
        !self.props.is_empty() || !self.models.is_empty()
    }

    /// Whether there is anything to see besides the effect.
    pub fn has_scenery(&self) -> bool {
        self.has_solids() || self.air.is_some()
    }

    pub fn camera_at(&self, time: f32) -> Camera {
        let subject = self.cast.first().map_or(Vec3::ZERO, |it| it.position(time));
        self.camera.as_ref().map(|path| path.at(time, subject)).unwrap_or_default()
    }

    pub fn lighting_at(&self, time: f32) -> Lighting {
        let [zenith, nadir] = self.sky.unwrap_or_default();
        Lighting::new(
            self.lamps.iter().map(|lamp| lamp.at(time)).collect(),
            Sky::new(zenith, nadir),
        )
    }

    /// Linear colours at the top and the bottom of the picture, or nothing if the sky shows there.
    pub fn backdrop(&self) -> Option<[Vec3; 2]> {
        let shows_sky = self.has_scenery() && self.sky.is_some();
        self.backdrop.or((!shows_sky).then_some(DEFAULT_BACKDROP))
    }

    pub fn exposure(&self) -> f32 {
        self.exposure.unwrap_or(1.0)
    }

    fn add_node(&mut self, node: Node, has_fluid: bool) {
        match node.name() {
            "camera" => self.camera = CameraPath::read(node),
            "sun" | "point-light" | "spot-light" => {
                if self.lamps.len() == MAX_LAMPS {
                    let cause = format!("a stage has at most {MAX_LAMPS} lights");
                    node.fail(cause, "Remove some, or merge those that are close together.");
                }
                self.lamps.extend(Lamp::read(node));
            }
            "sky" => self.sky = Some(values::gradient(node)),
            "backdrop" => self.backdrop = Some(values::gradient(node)),
            "exposure" => {
                node.allow(1, &[]);
                // The author's own is read first, and wins over a picked one.
                let exposure =
                    node.subject("exposure 1.5").and_then(|value| value.number(values::ANY_AMOUNT));
                self.exposure = self.exposure.or(exposure);
            }
            "quality" => {
                node.allow(1, &[]);
                let tiers: Vec<_> = Quality::NAMES.into_iter().zip(Quality::ALL).collect();
                let tier = node.subject("quality \"high\"");
                self.quality = tier.and_then(|value| value.choice("quality", &tiers));
            }
            "ground" => self.ground = Some(Ground::read(node)),
            "box" => self.add_prop(node, Form::Box, has_fluid),
            "sphere" => self.add_prop(node, Form::Sphere, has_fluid),
            "cylinder" => self.add_prop(node, Form::Cylinder, has_fluid),
            "capsule" => self.add_prop(node, Form::Capsule, has_fluid),
            "mesh" | "world-field" => {}
            "atmosphere" => {
                if self.air.is_some() {
                    let remedy = "Merge the two: one can hold height fog and many shapes.";
                    node.fail("the stage already has an `atmosphere`", remedy);
                }
                self.air = Some(Air::read(node));
            }
            "fluid" => {
                if self.stirring.is_some() {
                    let remedy = "Merge the two: one can hold many blasts.";
                    node.fail("the stage already has a `fluid`", remedy);
                }
                if self.air.is_none() {
                    node.fail("the fluid has no fog to stir", "Add an `atmosphere` to the stage.");
                }
                self.stirring = Some(Stirring::read(node, self));
            }
            "effect" => self.cast.push(Role::read(node, self.instances())),
            "gravity" => self.gravity = read_vector(node, "acceleration", "gravity \"0, -1.6, 0\""),
            "wind" => self.wind = read_vector(node, "velocity", "wind \"2, 0, 0\""),
            _ => node.unknown("part of `stage`", PARTS),
        }
    }

    fn add_prop(&mut self, node: Node, form: Form, has_fluid: bool) {
        let prop = Prop::read(node, form);
        for (name, amount) in [("stir", prop.stir), ("clearing", prop.clearing)] {
            if let Some(value) = node.property(name).filter(|_| amount > 0.0 && !has_fluid) {
                let remedy = format!("Add a `fluid` to the stage, or remove `{name}`.");
                value.fail(format!("`{name}` does nothing without a fluid"), remedy);
            }
        }
        if let Some(name) = &prop.name
            && self.props.iter().any(|other| other.name == prop.name)
        {
            node.fail(format!("there is already a prop named `{name}`"), "Rename one of them.");
        }
        self.props.push(prop);
    }
}

fn stages(document: &Document) -> impl Iterator<Item = Node<'_>> {
    document.nodes().filter(|node| node.name() == "stage")
}

/// The node's one value, which its keys call `name`.
fn read_vector(node: Node, name: &str, example: &str) -> Option<Track> {
    let read = |value: Value| {
        if value.is_one_number() && value.vector() != Some(Vec3::ZERO) {
            value.fail(
                format!("`{}` needs a direction", node.name()),
                format!("For example: {example}"),
            );
        }
        value.vector()
    };
    let keyed = Keyed::read(node, 1, &[], &[name]).track(name, read);
    keyed.or_else(|| node.subject(example).and_then(read).map(Track::still))
}

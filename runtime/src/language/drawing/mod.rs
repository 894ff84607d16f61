//! The `sprites`, `meshes`, `ribbons`, `tubes` and `lines` nodes.

mod animation;
mod files;
mod settings;

pub(crate) use self::animation::Animation;
use self::settings::SETTINGS;
pub(crate) use self::settings::Setting;
use self::settings::traits::*;
use super::System;
use crate::Resolver;
use crate::codegen::Snippet;
use crate::document::{Node, Value};
use crate::draw::{Flipbook, Mesh};
use crate::problem::Span;

/// The settings that are plain values, and the drawings that have each.
const OPTIONS: [(&str, u32); 15] = [
    ("facing", SHEETS),
    ("blend", SHEETS | LINES),
    ("lit", SHEETS | SOLID),
    ("texture", SHEETS | SOLID),
    ("flipbook", SHEETS | SOLID),
    ("shadow", SOLID),
    ("tile", STRANDS),
    ("sides", TUBES),
    ("mesh", MESHES),
    ("vertex", MESHES),
    ("reach", MESHES),
    ("bake", MESHES),
    ("sort", SHEETS),
    ("negative", SPRITES),
    ("downscale", SHEETS),
];

#[derive(Debug, Clone)]
pub(crate) struct Drawing {
    pub span: Span,
    pub system: usize,
    pub form: Form,
    pub facing: Facing,
    pub is_lit: bool,
    pub is_additive: bool,
    pub casts_shadows: bool,
    is_sorted: bool,
    pub texture: Option<Flipbook>,
    /// Whether the texture holds the light from each side.
    pub is_six_way: bool,
    /// It is shaded once for each square of this many pixels a side.
    pub downscale: u32,
    /// Metres of strand to one repeat of the texture, or zero.
    pub tile: f32,
    /// Each setting that it has, and what the author wrote for it.
    pub settings: Vec<(&'static Setting, Option<Snippet>)>,
}

#[derive(Debug, Clone)]
pub(crate) enum Form {
    Sprites,
    Meshes {
        /// Each with the distance from which it is drawn.
        levels: Vec<(f32, Mesh)>,
        /// How far a vertex may lie from the mesh's origin.
        reach: f32,
        vertex: Option<Snippet>,
        animation: Option<Animation>,
    },
    Ribbons,
    Tubes {
        sides: u32,
    },
    Lines,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Facing {
    Camera,
    Velocity,
    Upright,
    Orient,
}

impl Drawing {
    /// Nothing, if `node` is of another kind.
    pub(super) fn read(node: Node, systems: &[System], resolver: &dyn Resolver) -> Option<Self> {
        let form = Form::read(node, resolver)?;
        let facing = Facing::read(node, &form);
        let traits = form.traits(facing);
        check_names(node, &form, traits);
        let flag = |name| node.property(name).and_then(Value::flag);
        let blends = [("alpha", false), ("additive", true)];
        let is_additive = node
            .property("blend")
            .and_then(|value| value.choice("blend", &blends))
            .unwrap_or(false);
        let settings = SETTINGS.iter().filter(|setting| setting.traits & traits != 0);
        let texture = files::read_texture(node, resolver);
        let names: Vec<_> = systems.iter().map(|system| system.name.as_str()).zip(0..).collect();
        let subject = node.subject(&format!("{} \"name-of-points\"", node.name()))?;
        Some(Self {
            span: node.span(),
            system: subject.choice("`points` named", &names)?,
            facing,
            is_lit: flag("lit").unwrap_or(!is_additive && traits & LINES == 0),
            is_additive,
            casts_shadows: flag("shadow").unwrap_or(true),
            is_sorted: flag("sort").unwrap_or(!is_additive),
            texture,
            is_six_way: node.property("negative").is_some(),
            downscale: node.property("downscale").and_then(|it| it.count(1..=8)).unwrap_or(1),
            tile: node
                .property("tile")
                .and_then(|value| value.number(1e-6..=f32::MAX))
                .unwrap_or(0.0),
            settings: settings
                .map(|setting| (setting, node.property(setting.name).map(Value::snippet)))
                .collect(),
            form,
        })
    }

    pub fn is_solid(&self) -> bool {
        self.form.traits(self.facing) & SOLID != 0
    }

    /// An element lies within this many of its pose's extents.
    pub fn reach(&self) -> f32 {
        match self.form {
            Form::Meshes { reach, .. } => reach,
            Form::Tubes { .. } => 1.0,
            // A corner is at most the sum of the three axes away.
            Form::Sprites | Form::Ribbons | Form::Lines => 3_f32.sqrt(),
        }
    }

    pub fn animation(&self) -> Option<&Animation> {
        match &self.form {
            Form::Meshes { animation, .. } => animation.as_ref(),
            _ => None,
        }
    }

    pub fn has_strands(&self) -> bool {
        self.form.traits(self.facing) & STRANDS != 0
    }

    pub fn sorts_by_depth(&self) -> bool {
        self.is_sorted && !self.is_solid()
    }

    /// Whether the author wrote a value for this setting.
    pub fn gives(&self, name: &str) -> bool {
        self.settings.iter().any(|(setting, given)| setting.name == name && given.is_some())
    }
}

fn check_names(node: Node, form: &Form, traits: u32) {
    let names = |traits: u32| {
        let all = SETTINGS.iter().map(|setting| (setting.name, setting.traits)).chain(OPTIONS);
        all.filter(|(_, needed)| needed & traits != 0).map(|(name, _)| name).collect::<Vec<_>>()
    };
    let possible = names(Facing::ALL.iter().fold(0, |all, (_, facing)| all | form.traits(*facing)));
    match form {
        Form::Meshes { .. } => node.allow_block(1, &possible),
        _ => node.allow(1, &possible),
    }
    for (name, value) in node.properties() {
        let facing = Facing::ALL
            .iter()
            .rev()
            .find(|(_, facing)| names(form.traits(*facing)).contains(&name));
        if let Some((facing, _)) = facing.filter(|_| !names(traits).contains(&name)) {
            value.fail(
                format!("`{name}` does nothing with this `facing`"),
                format!("Remove it, or write facing=\"{facing}\"."),
            );
        }
    }
}

impl Form {
    fn read(node: Node, resolver: &dyn Resolver) -> Option<Self> {
        Some(match node.name() {
            "sprites" => Self::Sprites,
            "ribbons" => Self::Ribbons,
            "tubes" => {
                let sides = node.property("sides").and_then(|value| value.count(3..=64));
                Self::Tubes { sides: sides.unwrap_or(8) }
            }
            "meshes" => {
                let levels = files::read_levels(node, resolver).into_iter();
                let (models, levels): (Vec<_>, Vec<_>) = levels
                    .map(|(from, (mesh, model))| ((mesh.vertices.len(), model), (from, mesh)))
                    .unzip();
                let animation = Animation::read(node, &models);
                let vertex = node.property("vertex").map(Value::snippet);
                let radius = levels
                    .iter()
                    .map(|(_, mesh)| mesh.radius())
                    .fold(animation.as_ref().map_or(0.0, |it| it.radius), f32::max);
                let slack = if vertex.is_some() { 2.0 } else { 1.0 };
                let reach = node.property("reach").and_then(|value| value.number(1e-6..=f32::MAX));
                Self::Meshes { levels, reach: reach.unwrap_or(slack * radius), vertex, animation }
            }
            "lines" => Self::Lines,
            _ => return None,
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Sprites => "sprites",
            Self::Meshes { .. } => "meshes",
            Self::Ribbons => "ribbons",
            Self::Tubes { .. } => "tubes",
            Self::Lines => "lines",
        }
    }

    fn traits(&self, facing: Facing) -> u32 {
        match (self, facing) {
            (Self::Sprites, Facing::Camera) => SPRITES | SHEETS,
            (Self::Sprites, Facing::Velocity) => SPRITES | SHEETS | STREAKED,
            (Self::Sprites, Facing::Upright) => SPRITES | SHEETS | UPRIGHT,
            (Self::Sprites, Facing::Orient) => SPRITES | SHEETS | COPIED,
            (Self::Meshes { .. }, _) => MESHES | SOLID | COPIED,
            (Self::Ribbons, Facing::Orient) => STRANDS | SHEETS | ORIENTED_STRANDS,
            (Self::Ribbons, _) => STRANDS | SHEETS,
            (Self::Tubes { .. }, _) => TUBES | STRANDS | SOLID | ORIENTED_STRANDS,
            (Self::Lines, _) => LINES,
        }
    }
}

impl Facing {
    const ALL: [(&str, Self); 4] = [
        ("upright", Self::Upright),
        ("velocity", Self::Velocity),
        ("camera", Self::Camera),
        ("orient", Self::Orient),
    ];

    /// A sprite's own settings tell how it faces, unless the author says.
    fn read(node: Node, form: &Form) -> Self {
        let gives = |names: [&str; 2]| names.iter().any(|name| node.property(name).is_some());
        let (choices, default) = match form {
            Form::Sprites if gives(["velocity", "stretch"]) => (&Self::ALL[..], Self::Velocity),
            Form::Sprites if gives(["orient", "normal"]) => (&Self::ALL[..], Self::Orient),
            Form::Sprites => (&Self::ALL[..], Self::Camera),
            Form::Ribbons => (&Self::ALL[2..], Self::Orient),
            _ => return Self::Orient,
        };
        node.property("facing").and_then(|value| value.choice("facing", choices)).unwrap_or(default)
    }

    /// Its constant in `draw/records`.
    pub fn wgsl(self) -> &'static str {
        match self {
            Self::Camera => "FACE_CAMERA",
            Self::Velocity => "FACE_VELOCITY",
            Self::Upright => "FACE_UPRIGHT",
            Self::Orient => "FACE_ORIENT",
        }
    }
}

//! A million mortal particles under gravity and drag, drawn as small additive sprites.

use bevy::prelude::*;
use bevy_hanabi::prelude::*;
use bevy_usva::UsvaFog;
use bevy_usva::runtime::document::Document;
use bevy_usva::runtime::{Effect, Folder};
use serde_json::{Value, json};

use crate::stage::Stage;

const COUNT: u32 = 1_000_000;
/// About three pixels across, so that Usva does not widen them.
const RADIUS: f32 = 0.006;
const GLOW: f32 = 0.01;
const GRAVITY: f32 = 0.2;
const DRAG: f32 = 1.0;

pub fn compare() -> Result<Value> {
    let mut stage = Stage::new(Transform::from_xyz(0.0, 0.0, 4.0), 0.6);
    let empty = stage.time()?;
    let measure = |stage: &mut Stage, entity| -> Result<(f64, usize)> {
        let seconds = stage.time()? - empty;
        let lit = stage.picture()?.into_iter().filter(|green| *green > 0.0).count();
        stage.app.world_mut().despawn(entity);
        Ok((seconds, lit))
    };
    let effect = stage.app.world_mut().add_asset(hanabi());
    let entity = stage.app.world_mut().spawn(ParticleEffect::new(effect)).id();
    let peer = measure(&mut stage, entity)?;

    stage.app.world_mut().entity_mut(stage.camera).insert(UsvaFog::default());
    let entity = stage.start(usva()?)?;
    let ours = measure(&mut stage, entity)?;
    Ok(json!({
        "seconds": ours.0,
        "peer_seconds": peer.0,
        "empty_seconds": empty,
        "output": { "lit_pixels": ours.1, "peer_lit_pixels": peer.1 },
    }))
}

fn usva() -> Result<Effect> {
    let text = format!(
        "usva 1
        points sparks capacity={COUNT} {{
            emit burst={COUNT}
            spawn {{ sphere 1 speed=0.1; set life=60 }}
            update {{ gravity {GRAVITY}; drag {DRAG} }}
        }}
        sprites sparks radius={RADIUS} blend=additive emission={GLOW} feather=0"
    );
    Ok(Effect::new(&Document::parse("sparks.kdl", &text)?, &Folder(".".into()))?)
}

fn hanabi() -> EffectAsset {
    let mut module = Module::default();
    let center = module.lit(Vec3::ZERO);
    let dimension = ShapeDimension::Volume;
    let place = SetPositionSphereModifier { center, radius: module.lit(1.0), dimension };
    let launch = SetVelocitySphereModifier { center, speed: module.lit(0.1) };
    let age = SetAttributeModifier::new(Attribute::AGE, module.lit(0.0));
    let life = SetAttributeModifier::new(Attribute::LIFETIME, module.lit(60.0));
    let gravity = AccelModifier::constant(&mut module, Vec3::NEG_Y * GRAVITY);
    let drag = LinearDragModifier::constant(&mut module, DRAG);
    EffectAsset::new(COUNT, SpawnerSettings::once((COUNT as f32).into()), module)
        .with_alpha_mode(bevy_hanabi::AlphaMode::Add)
        .init(place)
        .init(launch)
        .init(age)
        .init(life)
        .update(gravity)
        .update(drag)
        .render(SetColorModifier::new(Vec3::splat(GLOW).extend(1.0)))
        .render(SetSizeModifier { size: Vec3::splat(2.0 * RADIUS).into() })
        .render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane))
}

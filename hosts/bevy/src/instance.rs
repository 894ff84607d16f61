//! One running copy of an effect, as a component.

use std::collections::BTreeMap;

use bevy::prelude::*;
use usva_runtime::{Error, InstanceId, Runtime};

use crate::UsvaEffect;

/// Runs an effect at its entity's `GlobalTransform`, until it is removed. Hidden, it is not drawn.
///
/// It starts once its effect has loaded and compiled; what it is told before then is kept. A name or a
/// value that the effect refuses is logged.
#[derive(Component, Debug, Clone)]
#[require(Transform, Visibility)]
pub struct UsvaInstance {
    /// A change starts it again.
    pub effect: Handle<UsvaEffect>,
    /// So does a change of this. 0 by default.
    pub seed: u32,
    /// Whether its emitters run. True by default.
    pub is_emitting: bool,
    params: BTreeMap<String, Param>,
    orders: Vec<Order>,
    pub(crate) is_running: bool,
    pub(crate) has_faded: bool,
    pub(crate) bounds: Option<[Vec3; 2]>,
}

#[derive(Debug, Clone)]
struct Param {
    value: Value,
    is_sent: bool,
}

#[derive(Debug, Clone)]
enum Value {
    Numbers(Vec<f32>),
    Row(String),
}

#[derive(Debug, Clone)]
enum Order {
    Restart,
    Teleport,
    Send(String, Vec<(String, Vec<f32>)>),
}

impl UsvaInstance {
    /// With the effect's own defaults.
    pub fn new(effect: Handle<UsvaEffect>) -> Self {
        let (params, orders) = Default::default();
        Self {
            effect,
            seed: 0,
            is_emitting: true,
            params,
            orders,
            is_running: false,
            has_faded: false,
            bounds: None,
        }
    }

    /// Sets a parameter, as [`set_param`](Self::set_param) does.
    #[must_use]
    pub fn with_param(mut self, name: &str, value: &[f32]) -> Self {
        self.set_param(name, value);
        self
    }

    /// Sets a parameter, which outlasts a reload. One number stands for all of a vector's components.
    pub fn set_param(&mut self, name: &str, value: &[f32]) {
        self.set(name, Value::Numbers(value.to_vec()));
    }

    /// Sets a parameter that has a `table` to the row with this name.
    pub fn set_param_row(&mut self, name: &str, row: &str) {
        self.set(name, Value::Row(row.to_owned()));
    }

    /// Sends it an `event`. The fields `P`, `v`, `N` and `up` are in the world.
    pub fn send(&mut self, event: &str, fields: &[(&str, &[f32])]) {
        let fields = fields.iter().map(|(name, value)| (name.to_string(), value.to_vec()));
        self.orders.push(Order::Send(event.to_owned(), fields.collect()));
    }

    /// Removes its points and starts it again.
    pub fn restart(&mut self) {
        self.orders.push(Order::Restart);
    }

    /// Makes this frame's change of transform a jump, with no trail and no velocity.
    pub fn teleport(&mut self) {
        self.orders.push(Order::Teleport);
    }

    /// Whether it has started.
    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// Whether it has drawn something, and now draws nothing: the time to despawn a one-shot effect.
    pub fn has_faded(&self) -> bool {
        self.has_faded
    }

    /// The lowest and highest corner of a box in the world around what it drew some frames ago.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        self.bounds
    }

    fn set(&mut self, name: &str, value: Value) {
        self.params.insert(name.to_owned(), Param { value, is_sent: false });
    }

    /// For a new instance in the runtime.
    pub(crate) fn resend_params(&mut self) {
        self.params.values_mut().for_each(|param| param.is_sent = false);
    }

    /// Tells the runtime all that is new, and returns what it refused.
    pub(crate) fn tell(
        &mut self,
        runtime: &mut Runtime,
        id: InstanceId,
        place: Mat4,
    ) -> Vec<Error> {
        let mut refusals = Vec::new();
        let mut note = |result: Result<(), Error>| refusals.extend(result.err());
        for (name, param) in self.params.iter_mut().filter(|(_, param)| !param.is_sent) {
            param.is_sent = true;
            note(match &param.value {
                Value::Numbers(numbers) => runtime.set_param(id, name, numbers),
                Value::Row(row) => runtime.set_param_row(id, name, row),
            });
        }
        for order in self.orders.drain(..) {
            note(match order {
                Order::Restart => runtime.restart(id),
                Order::Teleport => runtime.teleport(id, place),
                Order::Send(event, fields) => {
                    let fields = fields.iter().map(|(name, value)| (name.as_str(), &value[..]));
                    runtime.send(id, &event, &fields.collect::<Vec<_>>())
                }
            });
        }
        note(runtime.set_transform(id, place));
        note(runtime.set_emitting(id, self.is_emitting));
        refusals
    }
}

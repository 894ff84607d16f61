//! Light, coloured animals for crowds. Each faces +Z with +Y up, and is about a unit across.

mod bat;
mod beetle;
mod fish;

use crate::model::Model;

/// With their files' names.
pub fn all() -> [(&'static str, Model); 6] {
    [
        ("bat.glb", bat::bat(2)),
        ("bat-far.glb", bat::bat(1)),
        ("beetle.glb", beetle::beetle()),
        ("fish.glb", fish::fish(2)),
        ("fish-far.glb", fish::fish(1)),
        ("shark.glb", fish::shark()),
    ]
}

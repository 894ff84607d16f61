//! Attaching a file's points to a character.

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::surface::{Spot, Surface};
use super::{Character, SkinVertex, bind_fit, bind_store, bind_weights};
use crate::{Error, Pack, Result};

/// What decides where on a character a point belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BindBy {
    /// The triangle nearest to `P`.
    Position,
    /// The triangle nearest to the `rest` attribute, in the rest pose.
    Rest,
    /// The point's own skin weights, matched by bone name.
    Weights,
}

/// How points attach to a character.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Binding {
    /// `None` takes the points' weights, or else `rest` unless there is a `pose`, or else `P`.
    pub by: Option<BindBy>,
    /// The clip and the seconds at which `P` was made. `None` is the rest pose.
    pub pose: Option<(usize, f32)>,
    /// Moves each point onto the skin.
    pub snap: bool,
    /// Maps the points' bounding box onto the character's first, and snaps.
    pub stretch: bool,
}

/// A place that follows a triangle. Posed, it is the blend over the three corners of the corner's
/// skinning matrix times its position plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// Its number in [`Character::triangles`].
    pub triangle: u32,
    /// The shares of corners 1 and 2.
    pub barycentric: Vec2,
    /// From the skin, in the fitted rest pose.
    pub offset: Vec3,
    /// The skin's, in the fitted rest pose.
    pub normal: Vec3,
}

/// One for each point of a pack's first frame.
#[derive(Clone, Debug)]
pub enum Anchors {
    /// They follow the skin.
    OnTriangles(Vec<Anchor>),
    /// They follow bones, as vertices do.
    Weighted(Vec<SkinVertex>),
}

/// Points that are attached to a character.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bound {
    /// The points. Those that were made are in fitted space, and those that were given are unchanged.
    pub pack: Pack,
    /// Where each belongs.
    #[doc(hidden)]
    pub anchors: Anchors,
    /// The fit, in a sentence.
    pub report: String,
    /// What is likely to be wrong, and its cure.
    pub warning: Option<String>,
}

impl Character {
    /// Attaches points that lie in this character's model space. One that is not finite is
    /// attached to the first triangle.
    pub fn bind(&self, pack: &Pack, binding: &Binding) -> Result<Bound> {
        pack.verify()?;
        self.attach(pack, binding).map_err(|error| match pack.path() {
            Some(path) => error.in_file(path),
            None => error,
        })
    }

    fn attach(&self, pack: &Pack, binding: &Binding) -> Result<Bound> {
        let (by, mut warnings) = (self.choose(pack, binding)?, Vec::new());
        let skinning = self.skinning_at(binding.pose)?;
        let surface = match &skinning {
            Some(skinning) => Surface::posed(self, self.skin(skinning)),
            None => Surface::at_rest(self, None)?,
        };
        let mut places = places(pack, by);
        let placing = if binding.stretch { stretching(&places, &surface) } else { self.fitting() };
        places.iter_mut().for_each(|place| *place = placing.transform_point3(*place));

        let stored = bind_store::recall(pack, &surface, &places);
        let is_stored = stored.is_some();
        let spots = stored.unwrap_or_else(|| nearest_spots(&surface, &places));
        let distances = (spots.iter().zip(&places))
            .filter_map(|(spot, place)| Some(surface.position((*spot)?).distance(*place)));
        let fit = bind_fit::Distances::of(distances.collect());
        if !binding.stretch {
            warnings.extend(bind_fit::mismatch(&surface, &places, &fit, pack.transform()));
        }
        if let lost @ 1.. = spots.iter().filter(|spot| spot.is_none()).count() {
            warnings.push(format!("points that are not finite sit on the first triangle: {lost}"));
        }
        if by == BindBy::Weights || binding == &Binding::default() {
            warnings.extend(bind_weights::missing_bones(self, pack));
        }

        let snaps = binding.snap || binding.stretch;
        let settled = spots.iter().zip(&places).map(|(spot, place)| match spot {
            Some(spot) if !snaps => (*spot, *place),
            _ => (spot.unwrap_or_default(), surface.position(spot.unwrap_or_default())),
        });
        let anchors = if by == BindBy::Weights {
            Anchors::Weighted(bind_weights::vertices(&surface, pack, settled, skinning.as_deref()))
        } else {
            let anchor = |(spot, place): (Spot, Vec3)| {
                let offset = place - surface.position(spot);
                let undo = skinning.as_ref().map(|skinning| unposing(&surface, spot, skinning));
                surface.anchor(spot, undo.map_or(offset, |undo| undo * offset))
            };
            Anchors::OnTriangles(settled.map(anchor).collect())
        };
        let how = match by {
            BindBy::Weights => "by their weights",
            _ if is_stored => "as the pack stores it",
            BindBy::Rest => "by `rest`",
            BindBy::Position => "by position",
        };
        let report = format!("{} points are bound {how}: {fit}", places.len());
        let warning = (!warnings.is_empty()).then(|| warnings.join("; "));
        Ok(Bound { pack: pack.clone(), anchors, report, warning })
    }

    pub(super) fn choose(&self, pack: &Pack, binding: &Binding) -> Result<BindBy> {
        let has_rest = vectors(pack, "rest").is_some();
        let has_weights = bind_weights::any_bone_matches(self, pack);
        match binding.by {
            Some(BindBy::Rest) if !has_rest => Err(Error::new(
                "the points have no vector attribute `rest`",
                "Export them with one, or bind them by position",
            )),
            Some(BindBy::Rest) if binding.pose.is_some() => Err(Error::new(
                "`rest` belongs to the rest pose, and not to a clip",
                "Leave the clip and the time out, or bind by position",
            )),
            Some(BindBy::Weights) if !has_weights => Err(Error::new(
                bind_weights::missing_bones(self, pack)
                    .unwrap_or_else(|| "the points have no skin weights".into()),
                "Export them with `boneCapture` for this skeleton, or bind them by position",
            )),
            Some(by) => Ok(by),
            None if has_weights && !binding.stretch => Ok(BindBy::Weights),
            None if has_rest && binding.pose.is_none() => Ok(BindBy::Rest),
            None => Ok(BindBy::Position),
        }
    }

    fn skinning_at(&self, pose: Option<(usize, f32)>) -> Result<Option<Vec<Mat4>>> {
        let Some((clip, seconds)) = pose else { return Ok(None) };
        if clip >= self.clips().count() || !seconds.is_finite() {
            return Err(Error::new(
                format!("the character has no pose at {seconds} s of clip {clip}"),
                "Name one of its clips, and a time in seconds",
            ));
        }
        Ok(Some(self.skinning(&self.pose(clip, seconds, false))))
    }
}

/// A point attribute of the first frame, if it is a vector.
pub(super) fn vectors(pack: &Pack, name: &str) -> Option<Vec<Vec3>> {
    let attribute = pack.point_attribute(name).filter(|it| it.width() == 3 && !it.is_array())?;
    Some(attribute.to_f32(0..pack.point_count()).chunks_exact(3).map(Vec3::from_slice).collect())
}

/// Where the points are taken to be, in model space.
pub(super) fn places(pack: &Pack, by: BindBy) -> Vec<Vec3> {
    vectors(pack, if by == BindBy::Rest { "rest" } else { "P" }).unwrap_or_default()
}

pub(super) fn nearest_spots(surface: &Surface, places: &[Vec3]) -> Vec<Option<Spot>> {
    places.iter().map(|&place| surface.nearest(place, f32::INFINITY)).collect()
}

/// Takes the box of the places to that of the skin.
fn stretching(places: &[Vec3], surface: &Surface) -> Mat4 {
    let (low, high) = bind_fit::bounds(places.iter().copied());
    let (to_low, to_high) = bind_fit::bounds(surface.triangles().flat_map(|it| it.1));
    let scale = (to_high - to_low) / (high - low);
    let scale = scale.map(|scale| if scale.is_normal() { scale } else { 1.0 });
    Mat4::from_translation(to_low.midpoint(to_high) - scale * low.midpoint(high))
        * Mat4::from_scale(scale)
}

/// Takes a posed offset from a spot back to the rest pose.
fn unposing(surface: &Surface, spot: Spot, skinning: &[Mat4]) -> Mat3 {
    let vertices = surface.character.vertices();
    let corners = surface.corners(spot).into_iter();
    let posing: Mat4 = corners.map(|(at, share)| vertices[at].blend(skinning) * share).sum();
    Mat3::from_mat4(posing).try_inverse().filter(Mat3::is_finite).unwrap_or(Mat3::IDENTITY)
}

//! From a file's flat column names to attributes with Houdini's names.

use std::collections::{BTreeMap, HashSet};

use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Meaning, Schema};

/// Tuples whose components have names of their own. An earlier row wins over a later one.
const SPELLED_OUT: &[(&str, &[&str])] = &[
    ("P", &["x", "y", "z"]),
    ("P", &["px", "py", "pz"]),
    ("P", &["posx", "posy", "posz"]),
    ("P", &["easting", "northing", "elevation"]),
    ("P", &["easting", "northing", "height"]),
    ("N", &["nx", "ny", "nz"]),
    ("N", &["normalx", "normaly", "normalz"]),
    ("v", &["vx", "vy", "vz"]),
    ("Cd", &["red", "green", "blue"]),
    ("Cd", &["diffuse_red", "diffuse_green", "diffuse_blue"]),
    ("Cd", &["r", "g", "b"]),
    ("Cd", &["rf", "gf", "bf"]),
    ("uv", &["s", "t"]),
    ("uv", &["u", "v"]),
    ("uv", &["texture_u", "texture_v"]),
];

/// Houdini's name, the width that it needs, and what others call it.
const ALIASES: &[(&str, usize, &[&str])] = &[
    ("P", 3, &["p", "pos", "position", "points"]),
    ("N", 3, &["n", "normal", "normals"]),
    ("v", 3, &["v", "vel", "velocity"]),
    ("Cd", 3, &["cd", "color", "colour", "rgb"]),
    ("Alpha", 1, &["alpha", "diffuse_alpha", "cd.a", "color.a", "colour.a", "color_a"]),
    ("pscale", 1, &["pscale", "radius"]),
    ("density", 1, &["density"]),
    ("id", 1, &["id"]),
    ("age", 1, &["age"]),
    ("life", 1, &["life", "lifetime"]),
];

/// One column of a table, or one property of a record.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub name: String,
    pub storage: Storage,
    pub is_array: bool,
    pub is_string: bool,
}

impl Field {
    pub(super) fn number(name: &str, storage: Storage) -> Self {
        Self { name: name.to_owned(), storage, is_array: false, is_string: false }
    }
}

/// An attribute, and the fields that are its components.
#[derive(Clone, Debug)]
pub(super) struct Mapping {
    pub schema: Schema,
    pub fields: Vec<usize>,
    /// Colour or opacity that may run to 1, 255 or 65535.
    pub is_unscaled_colour: bool,
}

/// Puts every field into exactly one attribute. Attributes keep the file's order, and get names
/// that differ from each other and from those in `taken`.
pub(super) fn map_fields(class: Class, fields: &[Field], taken: &[&str]) -> Vec<Mapping> {
    let keys: Vec<String> = fields.iter().map(|field| key(&field.name)).collect();
    let mut is_free: Vec<bool> = fields.iter().map(|f| !f.is_array && !f.is_string).collect();
    let mut names: HashSet<String> = taken.iter().map(|&name| name.to_owned()).collect();
    let mut groups: Vec<(String, Vec<usize>)> = Vec::new();

    for (name, components) in SPELLED_OUT {
        let find =
            |component: &&str| (0..fields.len()).find(|&i| is_free[i] && keys[i] == **component);
        let members: Option<Vec<usize>> = components.iter().map(find).collect();
        if let Some(members) = members.filter(|_| names.insert((*name).to_owned())) {
            members.iter().for_each(|&i| is_free[i] = false);
            groups.push(((*name).to_owned(), members));
        }
    }
    let mut others = suffixed_tuples(fields, &is_free);
    let mut is_grouped = vec![false; fields.len()];
    groups.iter().chain(&others).flat_map(|group| &group.1).for_each(|&i| is_grouped[i] = true);
    let singles = (0..fields.len()).filter(|&i| !is_grouped[i]);
    others.extend(singles.map(|i| (fields[i].name.clone(), vec![i])));
    // A field that already has Houdini's name keeps it, whatever would map onto it.
    others.sort_by_key(|(name, members)| (alias(name, members.len()) != Some(name), members[0]));

    let mut linear_colour = None;
    for (own, members) in others {
        let first = &fields[members[0]];
        let houdini = alias(&own, members.len()).filter(|name| {
            !first.is_array && (!first.is_string || *name == "id") && !names.contains(*name)
        });
        if key(&own) == "cd" {
            linear_colour = Some(members[0]);
        }
        // Later steps trust a column called `P` to be the position.
        let is_usable = |name: &String| name != "P" && !names.contains(name);
        let numbered = (2..).map(|number| format!("{own}_{number}"));
        let name = (houdini.map(str::to_owned))
            .or_else(|| std::iter::once(own.clone()).chain(numbered).find(is_usable))
            .unwrap_or(own);
        names.insert(name.clone());
        groups.push((name, members));
    }
    groups.sort_by_key(|(_, members)| members.iter().min().copied());

    let mapping = |(name, members): (String, Vec<usize>)| {
        let first = &fields[members[0]];
        let storage = members.iter().fold(first.storage, |all, &i| all.common(fields[i].storage));
        let mut schema = Schema::attribute(class, &name, storage, members.len());
        let is_number = !first.is_array && !first.is_string;
        if !is_number {
            schema.array = first.is_array;
            schema.encoding = if first.is_string { Encoding::String } else { Encoding::Plain };
            schema.meaning = Meaning::None;
        }
        let is_colour = is_number && matches!((&*name, members.len()), ("Cd", 3) | ("Alpha", 1));
        // Under Houdini's own name, floats are Houdini's linear colour, however bright.
        let is_linear = linear_colour == Some(members[0]) && storage.is_float();
        Mapping { schema, fields: members, is_unscaled_colour: is_colour && !is_linear }
    };
    groups.into_iter().map(mapping).collect()
}

/// Whether a column of triples under this name is the position.
pub(super) fn is_position_name(name: &str) -> bool {
    alias(name, 3) == Some("P")
}

/// A name without case or unit: `X (m)` gives `x`.
fn key(name: &str) -> String {
    let without_unit = name.find(['(', '[']).filter(|_| name.ends_with([')', ']']));
    name[..without_unit.unwrap_or(name.len())].trim().to_lowercase()
}

fn alias(name: &str, width: usize) -> Option<&'static str> {
    let key = key(name);
    let row = ALIASES.iter().find(|row| row.1 == width && row.2.contains(&key.as_str()));
    row.map(|row| row.0)
}

/// Fields such as `name.x`, `name_r`, `name:0` or `name[0]`, where no component is missing.
fn suffixed_tuples(fields: &[Field], is_free: &[bool]) -> Vec<(String, Vec<usize>)> {
    let mut stems: BTreeMap<(&str, Suffixes), Vec<(usize, usize)>> = BTreeMap::new();
    for (i, field) in fields.iter().enumerate().filter(|&(i, _)| is_free[i]) {
        if let Some((stem, suffixes, component)) = split_component(&field.name) {
            stems.entry((stem, suffixes)).or_default().push((component, i));
        }
    }
    let mut tuples = Vec::new();
    for ((stem, _), mut members) in stems {
        members.sort_unstable();
        // The fourth component of a colour or a position is an attribute of its own.
        if members.len() == 4 && matches!(alias(stem, 3), Some("Cd" | "P")) {
            members.pop();
        }
        if members.len() > 1 && members.iter().enumerate().all(|(i, member)| member.0 == i) {
            tuples.push((stem.to_owned(), members.into_iter().map(|member| member.1).collect()));
        }
    }
    tuples
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suffixes {
    Xyzw,
    Rgba,
    Numbers,
}

fn split_component(name: &str) -> Option<(&str, Suffixes, usize)> {
    let (stem, suffix) = match name.strip_suffix(']') {
        Some(indexed) => indexed.rsplit_once('[')?,
        None => name.rsplit_once(['.', '_', ':', ' '])?,
    };
    let among = |letters: [&str; 4]| letters.iter().position(|l| suffix.eq_ignore_ascii_case(l));
    let (suffixes, component) = (among(["x", "y", "z", "w"]).map(|i| (Suffixes::Xyzw, i)))
        .or_else(|| among(["r", "g", "b", "a"]).map(|i| (Suffixes::Rgba, i)))
        .or_else(|| suffix.parse().ok().map(|i| (Suffixes::Numbers, i)))?;
    (!stem.is_empty()).then_some((stem, suffixes, component))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mapped(titles: &str) -> String {
        let fields: Vec<_> = titles.split(',').map(|t| Field::number(t, Storage::F32)).collect();
        let describe = |m: &Mapping| format!("{}{:?}", m.schema.name, m.fields).replace(' ', "");
        map_fields(Class::Point, &fields, &[]).iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn usual_names_become_houdinis() {
        assert_eq!(mapped("Z,X (m),y,Radius,ID"), "P[1,2,0] pscale[3] id[4]");
        assert_eq!(mapped("Points:0,Points:1,Points:2,vx,vy,vz"), "P[0,1,2] v[3,4,5]");
        assert_eq!(mapped("color.r,color.g,color.b,color.a"), "Cd[0,1,2] Alpha[3]");
    }

    #[test]
    fn only_complete_tuples_are_joined() {
        assert_eq!(mapped("a_x,a_y,b.0,b.1,c[0],c[1]"), "a[0,1] b[2,3] c[4,5]");
        assert_eq!(mapped("band_1,band_2,max_x"), "band_1[0] band_2[1] max_x[2]");
    }

    #[test]
    fn no_field_is_lost_to_a_clash() {
        assert_eq!(mapped("radius,pscale,a,a"), "radius[0] pscale[1] a[2] a_2[3]");
        assert_eq!(mapped("x,y,z,P.x,P.y,P.z"), "P[0,1,2] P_2[3,4,5]");
        assert_eq!(mapped("P"), "P_2[0]");
    }
}

//! Puts the WGSL compiler's complaints in an author's terms, with a remedy.

use super::references::{AUTHORED, BUILT_IN};
use super::tokens::Tokens;
use crate::problem::nearest;

/// What an expression can call or read, besides what the author declares.
const KNOWN: &str = "abs acos all any asin atan atan2 ceil clamp cos cross degrees distance dot exp exp2 \
    floor fract length log log2 max min mix normalize pow radians reflect round saturate select sign sin \
    smoothstep sqrt step tan trunc vec2f vec3f vec4f f32 i32 u32 bool time dt seed iteration up PI rand \
    rand3 next_rand next_rand3 noise noise3 curl fit fit01 unit quaternion qrotate qmultiply qinvert \
    dihedral accelerate drag_towards nudge spring collide param input parent points ramp table volume emitter \
    world quality voxel air_velocity";

/// Words of VEX, GLSL and HLSL, with ours. A test holds the functions to docs/vex.md.
const FOREIGN: &[(&str, &str)] = &[
    ("mod", "a % b"),
    ("float", "f32"),
    ("int", "i32"),
    ("vector", "vec3f"),
    ("vector2", "vec2f"),
    ("vector4", "vec4f"),
    ("float3", "vec3f"),
    ("Time", "time"),
    ("TimeInc", "dt"),
    ("lerp", "mix(a, b, t)"),
    ("frac", "fract(x)"),
    ("rint", "round(x)"),
    ("smooth", "smoothstep(lo, hi, x)"),
    ("efit", "(x - lo) / (hi - lo)"),
    ("fit10", "fit01(x, hi, lo)"),
    ("fit11", "fit(x, -1.0, 1.0, lo, hi)"),
    ("invlerp", "(x - lo) / (hi - lo)"),
    ("log10", "log(x) / log(10.0)"),
    ("cbrt", "sign(x) * pow(abs(x), 1.0 / 3.0)"),
    ("set", "vec3f(x, y, z)"),
    ("length2", "dot(a, a)"),
    ("distance2", "dot(a - b, a - b)"),
    ("avg", "dot(a, vec3f(1.0 / 3.0))"),
    ("luminance", "dot(a, vec3f(0.2126, 0.7152, 0.0722))"),
    ("random", "rand(0)"),
    ("nrandom", "next_rand()"),
    ("snoise", "noise(a)"),
    ("onoise", "noise(a)"),
    ("curlnoise", "curl(a)"),
    ("sample_direction_uniform", "random_direction(up, PI)"),
    ("sample_direction_cone", "random_direction(a, x)"),
    ("ch", "param.NAME"),
    ("chf", "param.NAME"),
    ("chi", "param.NAME"),
    ("chv", "param.NAME"),
    ("chramp", "ramp.NAME(t)"),
    ("point", "points.NAME.at(n).P"),
    ("idtopoint", "points.NAME(n).ptnum"),
    ("nearpoints", "for q in points.NAME.near(a, x) { }"),
    ("npoints", "points.NAME.count"),
    ("removepoint", "p.dead = true;"),
    ("volumesample", "volume.NAME(a)"),
    ("volumesamplev", "volume.NAME.velocity(a)"),
    ("xyzdist", "field.world(a)"),
    ("volumegradient", "field.world.gradient(a)"),
    ("minpos", "field.world.snap(a)"),
    ("intersect", "field.world.trace(a, b, length(b)).P"),
];

/// The cause and the remedy. `names` are such as `p.heat` and `param.storm`.
pub(super) fn explain(message: &str, names: &[String]) -> (String, String) {
    let cause = message.replace(AUTHORED, "").replace(BUILT_IN, "").replace("<f32>", "f");
    let cause = without_numbers(
        &cause
            .replace("<u32>", "u")
            .replace("{AbstractInt}", "integer")
            .replace("{AbstractFloat}", "float"),
    );
    if cause.contains("overflowed")
        || cause.contains("Division by zero")
        || cause.contains("literal is")
    {
        let remedy = "Do not divide by zero, and keep constants within their type. `FAR` is 1e30.";
        return ("this constant is infinite or out of range".to_owned(), remedy.to_owned());
    }
    let cause = match cause.split_once("; ") {
        _ if cause.starts_with("Abstract types") => {
            "an integer and a float cannot be combined".into()
        }
        Some((first, _)) if first.contains("inconsistent type") => {
            let remedy = "Give all its arguments one type, as in `clamp(v, vec3f(0), vec3f(1))`.";
            return (first.to_owned(), remedy.to_owned());
        }
        Some((first, _)) if cause.contains("immutable") => {
            return (first.to_owned(), "Declare it with `var`, not `let`.".to_owned());
        }
        Some((first, _)) => first.replace("automatic conversions cannot", "WGSL cannot"),
        None => cause,
    };
    let quoted = cause.split('`').nth(1).unwrap_or_default();
    let is_unknown =
        cause.starts_with("no definition in scope") || cause.contains("reserved keyword");
    if is_unknown {
        return (format!("there is nothing named `{quoted}`"), name_remedy(quoted, names));
    }
    let remedy = if cause.contains("`^`") {
        "Write `pow(a, b)` for a power."
    } else if cause.contains('?') {
        "Write `select(if_false, if_true, condition)` for `condition ? a : b`."
    } else if cause.contains("expected `;`") {
        "End each statement with `;`."
    } else if cause.contains("cannot cast a vec") {
        "Take `length(v)` or `v.y` for a number. An attribute or input that is a vector needs type=\"vec3f\"."
    } else if cause.contains("argument(s)") {
        "Give it one argument of each of those types."
    } else if cause.contains("vec") && !cause.contains("u32") && !cause.contains("i32") {
        "A number and a vector are not the same type: take `length(v)` or `v.y`, or write `vec3f(x)`."
    } else if ["integer", "u32", "i32"].iter().any(|hint| cause.contains(hint)) {
        "WGSL never mixes types: convert one, as in `f32(p.id) * 0.1` or `vec3f(p.age)`."
    } else {
        "This is WGSL: types must match exactly, and statements end in `;`."
    };
    (cause, remedy.to_owned())
}

/// Generated functions end in their number, which means nothing to an author.
fn without_numbers(cause: &str) -> String {
    let known = [("ramp_", "ramp"), ("find_", "points.NAME"), ("at_", "at")];
    let plain = |part| {
        let is_numbered = |prefix| {
            str::strip_prefix(part, prefix).is_some_and(|it: &str| it.parse::<u32>().is_ok())
        };
        known.iter().find(|(prefix, _)| is_numbered(*prefix)).map_or(part, |(_, name)| name)
    };
    cause.split('`').map(plain).collect::<Vec<_>>().join("`")
}

/// The remedy, if the token at `index` starts something that only VEX or HScript would read.
pub(super) fn foreign_syntax(tokens: &Tokens, index: usize) -> Option<String> {
    let (word, next) = (tokens.word(index), tokens.word(index + 1));
    let is_name = next.starts_with(char::is_alphabetic);
    let opens_value =
        ["", "=", "(", ",", "*", "+", "-", "/", "+="].contains(&tokens.before(index, 1));
    Some(match word {
        "@" if next == "Time" => "Write `time`.".to_owned(),
        "@" if is_name && !["must_use", "align", "size"].contains(&next) => {
            format!("Write `p.{next}`.")
        }
        "$" => "Write `time` for `$T`, and `24.0 * time + 1.0` for `$F`.".to_owned(),
        "float" | "int" | "vector" | "vector2" | "vector4" if is_name => {
            format!("Declare it with `let {next} = ...;`, or with `var` if it changes.")
        }
        "{" if opens_value && (next == "-" || next.starts_with(char::is_numeric)) => {
            "Write a vector as `vec3f(1, 0, 0)`.".to_owned()
        }
        _ => return None,
    })
}

fn name_remedy(word: &str, names: &[String]) -> String {
    let owned = names.iter().find(|name| name.split_once('.').is_some_and(|name| name.1 == word));
    let foreign = FOREIGN.iter().find(|(theirs, _)| *theirs == word).map(|(_, ours)| *ours);
    let known = KNOWN.split_whitespace().chain(names.iter().map(String::as_str));
    match (owned.map(String::as_str).or(foreign), nearest(word, known)) {
        (Some(meant), _) => format!("Did you mean `{meant}`?"),
        (_, Some(same)) if same == word => "It cannot be used here, or not in this way.".to_owned(),
        (_, Some(meant)) => format!("Did you mean `{meant}`?"),
        _ => "Declare it with `let`, as a `param` or an `attribute`, or in `functions`.".to_owned(),
    }
}

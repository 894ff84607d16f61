//! The units of a LAS file, from its coordinate system: WKT text or GeoTIFF keys.

use super::header::{GEO_DOUBLES, GEO_KEYS, Header, WKT, fixed_text};
use crate::bytes::array_at;
use crate::import::Sink;

const PROJECTED_SYSTEM: u16 = 3072;
const USER_DEFINED: u16 = 32767;

const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;
const CLARKES_FOOT: f64 = 0.304_797_265_4;

/// Lengths are in metres.
#[derive(Debug, Default, PartialEq)]
struct Units {
    is_in_degrees: bool,
    horizontal: Option<f64>,
    vertical: Option<f64>,
}

pub(super) fn apply(header: &Header, sink: &mut Sink) {
    let [keys, doubles] = [GEO_KEYS, GEO_DOUBLES].map(|id| header.record(id).unwrap_or_default());
    let keys = from_geo_keys(keys, doubles);
    let wkt = header.record(WKT).map(|text| from_wkt(&fixed_text(text))).unwrap_or_default();
    let mut both = if header.uses_wkt { [&wkt, &keys] } else { [&keys, &wkt] };
    both.sort_by_key(|units| !units.is_in_degrees && units.horizontal.is_none());
    let [plan, other] = both;
    let horizontal = plan.horizontal.filter(|_| !plan.is_in_degrees).unwrap_or(1.0);
    // Where only one unit is given, heights are in it too.
    let agrees = other.horizontal.is_none_or(|length| Some(length) == plan.horizontal);
    let vertical = plan.vertical.or(other.vertical.filter(|_| agrees)).unwrap_or(horizontal);
    sink.draft.units = [horizontal, horizontal, vertical];
    sink.draft.is_in_degrees = plan.is_in_degrees;

    let is_assumed =
        !plan.is_in_degrees && plan.horizontal.is_none() && sink.options().scale.is_none();
    if let Some(code) = header.record(GEO_KEYS).and_then(doubtful_system).filter(|_| is_assumed) {
        sink.warn(format!(
            "the file names its coordinate system, EPSG:{code}, but no unit, so metres are \
             assumed; if it is in feet, give `--scale 0.3048`"
        ));
    }
}

/// The EPSG code of a projected system that is not known to be in metres.
fn doubtful_system(record: &[u8]) -> Option<u16> {
    // UTM on WGS 84, NAD83 and ETRS89.
    let is_utm =
        |code| matches!(code, 32601..=32660 | 32701..=32760 | 26901..=26923 | 25828..=25838);
    geo_key(record, PROJECTED_SYSTEM, 0)
        .filter(|&code| (1..USER_DEFINED).contains(&code) && !is_utm(code))
}

/// The value if the record that holds it is 0, and otherwise its index there.
fn geo_key(record: &[u8], wanted: u16, holder: u16) -> Option<u16> {
    record.chunks_exact(8).skip(1).find_map(|entry| {
        let [key, location, _, value] =
            [0, 2, 4, 6].map(|at| u16::from_le_bytes(array_at(entry, at)));
        (key == wanted && location == holder).then_some(value)
    })
}

fn from_geo_keys(record: &[u8], doubles: &[u8]) -> Units {
    const MODEL_TYPE: u16 = 1024;
    const GEOGRAPHIC_SYSTEM: u16 = 2048;
    const PROJECTED_UNITS: u16 = 3076;
    const PROJECTED_UNIT_SIZE: u16 = 3077;
    const VERTICAL_SYSTEM: u16 = 4096;
    const VERTICAL_UNITS: u16 = 4099;
    const GEOGRAPHIC_MODEL: u16 = 2;
    const NAVD88_IN_US_FEET: u16 = 6360;

    let value = |key| geo_key(record, key, 0);
    let length = |key| match value(key)? {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(US_SURVEY_FOOT),
        9005 => Some(CLARKES_FOOT),
        _ => None,
    };
    let own_size = geo_key(record, PROJECTED_UNIT_SIZE, GEO_DOUBLES.1)
        .and_then(|index| doubles.get(8 * usize::from(index)..)?.first_chunk().copied())
        .map(f64::from_le_bytes);
    let horizontal = length(PROJECTED_UNITS).or(own_size.filter(|it| (1e-6..1e6).contains(it)));
    let is_unprojected = value(GEOGRAPHIC_SYSTEM).is_some()
        && value(PROJECTED_SYSTEM).is_none()
        && horizontal.is_none();
    let implied = (value(VERTICAL_SYSTEM) == Some(NAVD88_IN_US_FEET)).then_some(US_SURVEY_FOOT);
    Units {
        is_in_degrees: value(MODEL_TYPE).map_or(is_unprojected, |model| model == GEOGRAPHIC_MODEL),
        horizontal,
        vertical: length(VERTICAL_UNITS).or(implied),
    }
}

/// Reads both generations of WKT, and ESRI's dialect.
fn from_wkt(text: &str) -> Units {
    let text = text.to_ascii_uppercase();
    let mut units = Units::default();
    let (mut is_geographic, mut is_projected, mut is_quoted) = (false, false, false);
    let mut open: Vec<&str> = Vec::new();
    let mut word_start = 0;
    for (at, character) in text.char_indices() {
        is_quoted ^= character == '"';
        match character {
            _ if is_quoted => continue,
            '[' | '(' => {
                let keyword = short_form(text[word_start..at].trim(), &text[at..]);
                is_geographic |= matches!(keyword, "GEOGCS" | "GEOGCRS" | "ANGLEUNIT");
                is_projected |= matches!(keyword, "PROJCS" | "PROJCRS");
                if matches!(keyword, "UNIT" | "LENGTHUNIT") {
                    // The ellipsoid and the projection's parameters have units of their own.
                    let owner = open.iter().rev().take(2).find(|&&keyword| keyword != "AXIS");
                    let length = unit_length(&text[at + 1..]);
                    match owner.copied().unwrap_or_default() {
                        "PROJCS" | "PROJCRS" | "LOCAL_CS" | "ENGCRS" => units.horizontal = length,
                        "VERT_CS" | "VERTCS" | "VERTCRS" | "UP" => units.vertical = length,
                        _ => {}
                    }
                }
                open.push(keyword);
            }
            ']' | ')' => drop(open.pop()),
            ',' => {}
            _ => continue,
        }
        word_start = at + 1;
    }
    Units { is_in_degrees: is_geographic && !is_projected, ..units }
}

/// `rest` starts at the keyword's bracket. An axis that points up is called `UP`.
fn short_form<'a>(keyword: &'a str, rest: &str) -> &'a str {
    let direction = || rest.splitn(3, '"').nth(2)?.split([',', ']']).nth(1).map(str::trim);
    match keyword {
        "PROJECTEDCRS" => "PROJCRS",
        "GEOGRAPHICCRS" => "GEOGCRS",
        "ENGINEERINGCRS" => "ENGCRS",
        "VERTICALCRS" => "VERTCRS",
        "AXIS" if direction() == Some("UP") => "UP",
        _ => keyword,
    }
}

/// From `"NAME", METRES...`.
fn unit_length(arguments: &str) -> Option<f64> {
    let mut parts = arguments.splitn(3, [',', ']']);
    let (name, metres) = (parts.next()?, parts.next()?.trim().parse::<f64>().ok()?);
    let is_foot = name.contains("FOOT") || name.contains("FEET");
    // Some writers name the foot and then give its length as 1.
    if (metres - US_SURVEY_FOOT).abs() < 1e-9 || is_foot && metres == 1.0 && name.contains("US") {
        return Some(US_SURVEY_FOOT);
    }
    if is_foot && metres == 1.0 {
        return Some(FOOT);
    }
    (1e-6..1e6).contains(&metres).then_some(metres)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wkt_gives_the_units_of_the_axes_only() {
        let first = r#"COMPD_CS["a (m)",PROJCS["b",GEOGCS["c",UNIT["degree",0.017]],UNIT["metre",1]],
            VERT_CS["d [ft]",UNIT["US survey foot",1.0]]]"#;
        let (horizontal, vertical) = (Some(1.0), Some(US_SURVEY_FOOT));
        assert_eq!(from_wkt(first), Units { is_in_degrees: false, horizontal, vertical });

        let second = r#"PROJCRS["a",CS[Cartesian,2],AXIS["x",east,LENGTHUNIT["foot",0.3048]],
            CONVERSION["b",PARAMETER["c",1,LENGTHUNIT["metre",1]]]]"#;
        assert_eq!(from_wkt(second), Units { horizontal: Some(FOOT), ..Units::default() });

        let upright = r#"PROJECTEDCRS["a",AXIS["x",east,LENGTHUNIT["foot",0.3048]],AXIS["h",up,LENGTHUNIT["metre",1]]]"#;
        assert_eq!(
            from_wkt(upright),
            Units { is_in_degrees: false, horizontal: Some(FOOT), vertical: Some(1.0) }
        );

        let degrees = r#"GEOGCS["WGS 84",UNIT["degree",0.017]]"#;
        assert_eq!(from_wkt(degrees), Units { is_in_degrees: true, ..Units::default() });
    }
}

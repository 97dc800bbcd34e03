//! The entries of an ENVI header that say where a raster lies. A rotation is taken as GDAL takes it.

use super::envi_entries::{Entries, wrong};
use super::envi_header::list;
use crate::geo::crs::WGS_84;
use crate::geo::{Affine, Crs, Rpc};
use crate::{Problem, Sidecars, Tags, gdal, tiff};

const MAP: &str = "map info";
const SYSTEM: &str = "coordinate system string";
const PROJECTION: &str = "projection info";
const RPC: &str = "rpc info";
const POINTS: &str = "geo points";

/// A name, six numbers, a zone, its hemisphere and a datum. Decimal commas would make more.
const MOST_MAP_FIELDS: usize = 10;

/// The EPSG codes that WGS 84's UTM zones are counted from.
const ZONES: [(&str, u16); 2] = [("North", 32600), ("South", 32700)];

/// `[width, height]` of a pixel, turned by `degrees` about the first one's outer corner at `[x, y]`.
fn transform([x, y]: [f64; 2], [width, height]: [f64; 2], degrees: f64) -> Affine {
    let (sin, cos) = degrees.to_radians().sin_cos();
    match degrees.abs() {
        0.0 => Affine([x, width, 0.0, y, 0.0, -height]),
        180.0 => Affine([x, width, 0.0, y, 0.0, height]),
        _ => Affine([x, cos * width, sin * width, y, sin * height, -cos * height]),
    }
}

fn numbers<'a>(key: &str, fields: impl Iterator<Item = &'a str>) -> Result<Vec<f64>, Problem> {
    let number = |field: &str| {
        field.trim().parse().map_err(|_| wrong(&format!("has {:?} in {key}, for a number", field.trim())))
    };
    fields.map(number).collect()
}

/// Takes the entries, and puts what they say in `tags`.
pub(super) fn read(entries: &mut Entries, tags: &mut Tags) -> Result<(), Problem> {
    let [map, system, _, rpc, points] = [MAP, SYSTEM, PROJECTION, RPC, POINTS].map(|key| entries.take(key));
    if let Some(rpc) = rpc {
        // Any more than 90 are the raster's place in a larger one.
        let numbers = numbers(RPC, rpc.split(','))?;
        let (model, more) =
            numbers.split_first_chunk::<90>().ok_or_else(|| wrong("has too few numbers in rpc info"))?;
        let corner = if let [row, col, ..] = *more { [col, row] } else { [0.0; 2] };
        tags.set_rpc(
            &Rpc([&[-1.0; 2], &model[..]].concat().try_into().expect("they are 92")).starting_at(corner),
        );
    }
    match (map, points) {
        (Some(map), _) => read_map(&map.to_lowercase(), system, tags)?,
        (None, Some(points)) => {
            let point =
                |&[col, row, latitude, longitude]: &[f64; 4]| [col - 1.0, row - 1.0, longitude, latitude];
            tags.set_control_points(
                &numbers(POINTS, points.split(','))?.as_chunks().0.iter().map(point).collect::<Vec<_>>(),
            );
            tags.set_epsg(WGS_84);
        }
        (None, None) => {}
    }
    Ok(())
}

fn read_map(map: &str, system: Option<&str>, tags: &mut Tags) -> Result<(), Problem> {
    let (named, fields): (Vec<_>, Vec<_>) =
        map.split(',').map(str::trim).partition(|field| field.contains('='));
    let option = |name: &str| {
        named
            .iter()
            .filter_map(|field| field.split_once('='))
            .find(|(key, _)| key.trim() == name)
            .map(|(_, value)| value.trim())
    };
    let [col, row, x, y, width, height] = numbers(MAP, fields.iter().skip(1).take(6).copied())?[..] else {
        return Err(wrong("has too few fields in map info"));
    };
    let degrees = numbers(MAP, option("rotation").into_iter())?.pop().unwrap_or(0.0);
    let corner = [x - (col - 1.0) * width, y + (row - 1.0) * height];
    let transform = transform(corner, [width, height], degrees);
    if !transform.is_sound() || fields.len() > MOST_MAP_FIELDS {
        return Err(wrong("has a map info whose numbers make no grid\n  write them with decimal points"));
    }
    tags.set_transform(transform);

    let code = match (fields[0], &fields[7..], option("units")) {
        ("utm", [zone, half, "wgs-84"], None | Some("meters")) => {
            let first = ZONES.iter().find(|(name, _)| name.eq_ignore_ascii_case(half));
            zone.parse()
                .ok()
                .filter(|zone| (1..=60).contains(zone))
                .zip(first)
                .map(|(zone, (_, first)): (u16, _)| first + zone)
        }
        ("geographic lat/lon", ["wgs-84"], None | Some("degrees")) => Some(WGS_84),
        _ => None,
    };
    // The text comes first, and a code says the same only if the text is of the usual kind.
    let is_usual = |text: &str| {
        ["PROJCS[\"WGS_1984_UTM_ZONE_", "GEOGCS[\"GCS_WGS_1984\""]
            .iter()
            .any(|start| text.to_uppercase().starts_with(start))
    };
    match (code, system) {
        (Some(code), _) if system.is_none_or(is_usual) => tags.set_epsg(code),
        (_, Some(text)) => {
            tags.set_well_known_text(text).ok_or_else(|| wrong("has too long a coordinate system string"))?
        }
        _ if ["arbitrary", "pixel based"].contains(&fields[0]) => {}
        _ => {
            return Err(Problem::Foreign(
                "its header gives a coordinate system only in ENVI's own terms".into(),
            ));
        }
    }
    Ok(())
}

/// The entries for a raster that has these `tags` and `sidecars`.
pub(super) fn write(tags: &Tags, sidecars: &Sidecars) -> Result<Vec<(&'static str, String)>, Problem> {
    let (place, points) = (sidecars.amend(tags.georeference())?, tags.control_points());
    let mut entries = Vec::from_iter(place.rpc.map(|rpc| (RPC, list(rpc.0[2..].iter().chain(&[0.0; 3])))));
    let unfit = |what: &str| Err(Problem::Unsupported(format!("ENVI cannot hold {what}\n  write a GeoTIFF")));
    let Some(own @ Affine([x, a, b, y, c, d])) = place.transform else {
        if !points.is_empty() && place.crs.epsg != Some(WGS_84.into()) {
            return unfit("control points that are not in latitude and longitude");
        }
        let numbers = points.iter().flat_map(|&[col, row, x, y]| [col + 1.0, row + 1.0, y, x]);
        entries.extend((!points.is_empty()).then(|| (POINTS, list(numbers))));
        return Ok(entries);
    };
    let (size, degrees) = if (b, c) == (0.0, 0.0) {
        ([a, -d], 0.0)
    } else {
        ([a.hypot(b), c.hypot(d)], b.atan2(a).to_degrees())
    };
    let is_near = |(own, written): (f64, f64)| (own - written).abs() <= 1e-9 * size[0].abs();
    if !own.0.into_iter().zip(transform([x, y], size, degrees).0).all(is_near) {
        return unfit("a grid that is sheared, or turned and mirrored");
    }
    let (name, details) = system(&place.crs, (tags, sidecars), &mut entries)?;
    let rotation = if degrees == 0.0 { String::new() } else { format!(", rotation={degrees}") };
    entries
        .insert(0, (MAP, format!("{{{name}, 1, 1, {x}, {y}, {}, {}{details}{rotation}}}", size[0], size[1])));
    Ok(entries)
}

/// What map info has before its numbers and after them. Any other entries for `crs` are added.
fn system(
    crs: &Crs,
    (tags, sidecars): (&Tags, &Sidecars),
    entries: &mut Vec<(&'static str, String)>,
) -> Result<(String, String), Problem> {
    let zone = |(half, first): (&str, u16)| {
        Some((crs.epsg?.checked_sub(first.into()).filter(|zone| (1..=60).contains(zone))?, half.to_owned()))
    };
    if let Some((zone, half)) = ZONES.into_iter().find_map(zone) {
        return Ok(("UTM".into(), format!(", {zone}, {half}, WGS-84, units=Meters")));
    }
    if crs.epsg == Some(WGS_84.into()) {
        return Ok(("Geographic Lat/Lon".into(), ", WGS-84, units=Degrees".into()));
    }
    if *crs == Crs::default() {
        return Ok(("Arbitrary".into(), String::new()));
    }
    // Only ESRI's dialect names its datums so.
    if let Some(text) =
        crs.text.as_ref().filter(|text| text.contains("DATUM[\"D_") && !text.contains(['{', '}']))
    {
        entries.push((SYSTEM, format!("{{{text}}}")));
        return Ok((text.split('"').nth(1).unwrap_or_default().replace([',', '='], " "), String::new()));
    }
    let cause = format!("ENVI needs a definition of {crs}");
    let header = gdal::envi_header(&tiff::one_pixel(tags), sidecars.auxiliary.as_deref(), &cause)?;
    let mut theirs = Entries::parse(&header);
    entries.extend(
        [PROJECTION, SYSTEM].into_iter().filter_map(|key| Some((key, format!("{{{}}}", theirs.take(key)?)))),
    );
    // GDAL would take `Feet` for international ones, whatever the coordinate system string says.
    let is_kept = |field: &&str| !field.contains("rotation=") && !field.contains("units=Feet");
    let mut fields = theirs.take(MAP).unwrap_or("Arbitrary").split(',').filter(is_kept);
    Ok((fields.next().unwrap_or_default().into(), fields.skip(6).map(|field| format!(",{field}")).collect()))
}

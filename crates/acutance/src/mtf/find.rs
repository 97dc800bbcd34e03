//! Finding a scene's best edges, and choosing those that show the optics and not the ground.

use std::collections::BTreeMap;

use acutance_raster::Window;

use super::combine::sector;
use super::scan::{Candidate, DISTINCTNESS, OVERLAP, SIDES, scan};
use super::shape::Shape;
use super::straight::{Standard, Straight};
use super::{Refusal, Search};
use crate::Scene;
use crate::numeric::{mean, quantile};
use crate::{Result, parallel};

/// The parts that a scene is read in.
const PART: [usize; 2] = [1024, 192];
/// Parts from all over the scene that are tried before whole rows of them.
const FIRST_PARTS: usize = 8;
/// For x, a diagonal, y and the other diagonal: the candidates that are fitted, and the most that are used.
const FITTED: [usize; 4] = [32, 12, 32, 12];
const USED: [usize; 4] = [12, 4, 12, 4];
/// Candidates along each axis after which [`Search::Enough`] stops.
const ENOUGH: usize = 16;
/// Edges on textured ground are believed only if so many that face one way agree.
const WITNESSES: usize = 3;
/// Optics are never so much worse one way than another that a few edges could show it.
const LEAST_OF_SHARPEST: f64 = 0.6;
/// How far an edge's sharpness may lie from the optics', in tolerances. The ground softens more often than it sharpens.
const SOFTEST: f64 = -1.0;
const SHARPEST: f64 = 1.5;
/// What the ground alone does to the sharpness of a good edge, as a part of it.
const GROUND: f64 = 0.04;
const FOUND: Standard = Standard { distinctness: DISTINCTNESS, waviness: 0.1 };

/// The edges to measure, and how many others there were for each reason.
pub(super) fn find(
    scene: &Scene,
    band: usize,
    search: Search,
) -> Result<(Vec<Straight>, BTreeMap<Refusal, usize>)> {
    let (whole, mut refused) = (scene.source.shape().window(), BTreeMap::new());
    let mut refuse = |refusal, count| {
        if count > 0 {
            *refused.entry(refusal).or_default() += count;
        }
    };
    let mut kept: [Vec<Candidate>; 4] = Default::default();
    let waves = waves(whole);
    for (done, wave) in waves.iter().enumerate() {
        if done > 0 {
            scene.report(done as f64 / waves.len() as f64)?;
        }
        let around = |part: &Window| part.widened(OVERLAP, OVERLAP).clipped_to(&whole);
        scene.foresee(wave.iter().map(around), band..band + 1);
        let scanned = |part: &Window| scene.chip(band, around(part)).map(|chip| scan(&chip, *part));
        for found in parallel::map(scene.threads, wave, scanned) {
            for candidate in found? {
                candidate.map_or_else(
                    |refusal| refuse(refusal, 1),
                    |candidate| kept[sector(candidate.radians)].push(candidate),
                );
            }
        }
        for (kept, most) in kept.iter_mut().zip(FITTED) {
            kept.sort_by(|a, b| b.merit.total_cmp(&a.merit));
            refuse(Refusal::Surplus, kept.len().saturating_sub(most));
            kept.truncate(most);
        }
        // A diagonal says as much about each axis as half an edge along it.
        if search == Search::Enough
            && kept[0].len().min(kept[2].len()) + kept[1].len().min(kept[3].len()) >= ENOUGH
        {
            break;
        }
    }

    let mut fitted: [Vec<Straight>; 4] = Default::default();
    for edge in parallel::map(scene.threads, &kept.concat(), |candidate| {
        Straight::new(&candidate.chip, Shape::Edge, FOUND)
    }) {
        edge.map_or_else(|refusal| refuse(refusal, 1), |edge| fitted[sector(edge.course.angle)].push(edge));
    }
    let references = fitted.each_ref().map(|edges| reference(edges));
    let sharpest = references.into_iter().fold(0.0, f64::max);
    let mut used = Vec::new();
    for ((edges, reference), most) in fitted.into_iter().zip(references).zip(USED) {
        let verdict = |edge: &Straight| match (sharpness(edge) - reference) / tolerance(edge) {
            _ if reference < LEAST_OF_SHARPEST * sharpest && edges.len() <= WITNESSES => {
                Some(Refusal::Softer)
            }
            ..SOFTEST => Some(Refusal::Softer),
            SHARPEST.. => Some(Refusal::Sharper),
            _ => None,
        };
        edges.iter().filter_map(verdict).for_each(|refusal| refuse(refusal, 1));
        let agreeing: Vec<_> = edges.iter().filter(|edge| verdict(edge).is_none()).collect();
        if agreeing.len() < WITNESSES && !agreeing.iter().any(|edge| stands_alone(edge)) {
            refuse(Refusal::Unconfirmed, agreeing.len());
            continue;
        }
        refuse(Refusal::Surplus, agreeing.len().saturating_sub(most));
        used.extend(agreeing.into_iter().take(most).cloned());
    }
    Ok((used, refused))
}

/// All the parts of a scene, in batches that depend only on its size, the early ones far apart.
fn waves(whole: Window) -> Vec<Vec<Window>> {
    let (across, down) = (whole.width.div_ceil(PART[0]), whole.height.div_ceil(PART[1]));
    let part = |col: usize, row: usize| {
        Window { col: col * PART[0], row: row * PART[1], width: PART[0], height: PART[1] }.clipped_to(&whole)
    };
    // Multiples of an irrational number spread evenly, however few are taken.
    let spread = |index: usize, step: f64| (0.5 + index as f64 * step).fract();
    let mut rows: Vec<_> = (0..down).collect();
    rows.sort_by(|a, b| spread(*a, 0.618_034).total_cmp(&spread(*b, 0.618_034)));

    let first: Vec<_> = rows
        .iter()
        .take(FIRST_PARTS)
        .enumerate()
        .map(|(index, row)| part((spread(index, 0.754_878) * across as f64) as usize, *row))
        .collect();
    let rest: Vec<_> = rows
        .iter()
        .flat_map(|row| (0..across).map(|col| part(col, *row)))
        .filter(|part| !first.contains(part))
        .collect();
    [first].into_iter().chain(rest.chunks(across.max(4 * FIRST_PARTS)).map(<[_]>::to_vec)).collect()
}

/// Whether an edge's sides are plain noise, or else so even that it was probably made as a target.
fn stands_alone(Straight { fit, window, .. }: &Straight) -> bool {
    let is_plain = fit.redundancy() < 1.5 && window.width == SIDES[0];
    is_plain || fit.contrast() > 1.5 * DISTINCTNESS * fit.noise() * fit.redundancy().sqrt()
}

/// The frequency at which an edge's MTF falls to 1/e.
fn sharpness(edge: &Straight) -> f64 {
    edge.fit.mtf.log_scale.exp()
}

/// How far an edge's sharpness may be from the optics': by its noise, and a little for the ground.
fn tolerance(edge: &Straight) -> f64 {
    sharpness(edge) * (GROUND + 2.0 * edge.fit.noise() / edge.fit.contrast())
}

/// The optics' sharpness. The ground can only soften an edge, so it is that of the sharper edges,
/// but not of the very sharpest, which may be so by chance or by a shadow beside it.
fn reference(edges: &[Straight]) -> f64 {
    let upper = quantile(edges.iter().map(sharpness), 0.8);
    mean(edges.iter().filter(|edge| (sharpness(edge) - upper).abs() <= tolerance(edge)).map(sharpness))
}

//! Line charts with bands of uncertainty, as inline SVG.

use std::fmt::Write;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 300.0;
/// Left, right, top and bottom.
const MARGINS: [f64; 4] = [46.0, 14.0, 10.0, 42.0];

/// One curve. `class` picks its colour and dashes in the style sheet.
pub struct Series<'a> {
    pub class: &'a str,
    pub xs: &'a [f64],
    pub ys: &'a [f64],
    /// Shown as a band of two standard deviations, unless it is empty.
    pub sigmas: &'a [f64],
}

/// About six round numbers that cover `least..=greatest`.
fn ticks(least: f64, greatest: f64) -> Vec<f64> {
    let rough = (greatest - least).max(1e-3) / 6.0;
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|times| times * power)
        .into_iter()
        .find(|step| *step >= rough)
        .unwrap_or(power);
    let steps = (least / step + 0.15).floor() as i32..=((greatest / step - 0.15).ceil() as i32).max(1);
    steps.map(|count| (f64::from(count) * step * 1e6).round() / 1e6).collect()
}

/// A figure of `series` up to `x_limit`, with a `legend` of classes and their names.
pub fn chart(title: &str, x_label: &str, x_limit: f64, series: &[Series], legend: &[(&str, &str)]) -> String {
    let shown = |series: &Series| series.xs.partition_point(|x| *x <= x_limit + 1e-9);
    let widen = |(least, greatest): (f64, f64), value: &f64| (least.min(*value), greatest.max(*value));
    let xs = series.iter().flat_map(|series| &series.xs[..shown(series)]);
    let ys = series.iter().flat_map(|series| &series.ys[..shown(series)]);
    // Only the y axis must reach 0.
    let (x_span, y_span) = (xs.fold((f64::INFINITY, f64::NEG_INFINITY), widen), ys.fold((0.0, 0.0), widen));
    let [left, right, top, bottom] = MARGINS;
    let (x_ticks, y_ticks) = (ticks(x_span.0, x_span.1), ticks(y_span.0, y_span.1));
    let y_span = (y_ticks[0].min(y_span.0), y_ticks[y_ticks.len() - 1].max(y_span.1));
    let to_x = |x: f64| left + (x - x_span.0) / (x_span.1 - x_span.0) * (WIDTH - left - right);
    let to_y = |y: f64| {
        top + (y_span.1 - y.clamp(y_span.0, y_span.1)) / (y_span.1 - y_span.0) * (HEIGHT - top - bottom)
    };

    let mut svg = format!(
        r#"<figure><figcaption>{title}</figcaption><svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}">"#
    );
    for x in x_ticks.into_iter().filter(|x| (x_span.0..=x_span.1).contains(x)) {
        let (at, foot) = (to_x(x), HEIGHT - bottom);
        write!(svg, r#"<path class="grid" d="M{at:.1} {top}V{foot}"/><text x="{at:.1}" y="{}" text-anchor="middle">{x}</text>"#, foot + 16.0).unwrap();
    }
    for y in y_ticks {
        let at = to_y(y);
        write!(svg, r#"<path class="grid" d="M{left} {at:.1}H{}"/><text x="{}" y="{:.1}" text-anchor="end">{y}</text>"#, WIDTH - right, left - 6.0, at + 4.0).unwrap();
    }
    write!(
        svg,
        r#"<text x="{}" y="{}" text-anchor="middle">{x_label}</text>"#,
        (WIDTH + left - right) / 2.0,
        HEIGHT - 6.0
    )
    .unwrap();
    for series @ Series { class, xs, ys, sigmas } in series {
        let point = |at: usize, sigmas_off: f64| {
            format!("{:.1},{:.1} ", to_x(xs[at]), to_y(ys[at] + sigmas_off * sigmas.get(at).unwrap_or(&0.0)))
        };
        if !sigmas.is_empty() {
            let outline = (0..shown(series))
                .map(|at| point(at, 2.0))
                .chain((0..shown(series)).rev().map(|at| point(at, -2.0)));
            write!(svg, r#"<polygon class="{class}" points="{}"/>"#, outline.collect::<String>()).unwrap();
        }
        write!(
            svg,
            r#"<polyline class="{class}" points="{}"/>"#,
            (0..shown(series)).map(|at| point(at, 0.0)).collect::<String>()
        )
        .unwrap();
    }
    let keys: String =
        legend.iter().map(|(class, name)| format!(r#"<span><i class="{class}"></i>{name}</span>"#)).collect();
    svg + &format!(r#"</svg><p class="legend">{keys}</p></figure>"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_far_from_zero_starts_at_the_left_margin() {
        let curve = Series { class: "x", xs: &[450.0, 900.0], ys: &[5.0, 20.0], sigmas: &[] };
        let svg = chart("", "", f64::INFINITY, &[curve], &[]);
        assert!(svg.contains(&format!("points=\"{:.1},", MARGINS[0])), "{svg}");
    }
}

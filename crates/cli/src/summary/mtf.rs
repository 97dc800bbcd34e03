//! A measured MTF in words.

use acutance::mtf::{Curve, Measurement, Refusal};

/// The heading and a row for each target, as the summary and the report show them.
pub fn table(measurement: &Measurement) -> Vec<[String; 9]> {
    let figure =
        |value: Option<f64>, digits: usize| value.map_or("–".into(), |value| format!("{value:.digits$}"));
    let heading = ["target", "window", "angle", "at Nyquist", "MTF50", "FWHM", "RER", "overshoot", "SNR"]
        .map(String::from);
    let rows = measurement.targets.iter().zip(1..).map(|(target, number)| {
        let spread = target.spread.as_ref();
        [
            format!("{number} {:?}", target.kind).to_lowercase(),
            target.window.to_string(),
            figure(target.angle, 1),
            format!("{:.3} ± {:.3}", target.nyquist, target.nyquist_sigma),
            figure(target.mtf50, 3),
            figure(spread.map(|spread| spread.fwhm), 2),
            figure(spread.map(|spread| spread.rer), 3),
            figure(spread.map(|spread| spread.overshoot), 3),
            figure(Some(target.snr), 0),
        ]
    });
    [heading].into_iter().chain(rows).collect()
}

/// A line for each direction, and one for the edges that were not used.
pub fn conclusions(measurement: &Measurement) -> Vec<String> {
    let direction = |(name, curve): (&str, &Curve)| {
        let mtf50 = curve.mtf50().map_or(String::new(), |mtf50| format!(", MTF50 {mtf50:.3}"));
        let note = if measurement.unmeasured.contains(&name) {
            " (no target faces this way: it takes after the others)"
        } else {
            ""
        };
        format!("{name}: {:.3} ± {:.3} at Nyquist{mtf50}{note}", curve.at(0.5), curve.sigma_at(0.5))
    };
    let passed_over = (!measurement.passed_over.is_empty())
        .then(|| format!("edges not used: {}", Refusal::tally(&measurement.passed_over)));
    measurement.mtf.curves().map(direction).chain(passed_over).collect()
}

//! A fusion in words.

use acutance::pansharpen::{Alignment, Basis, Summary};

use super::fill;

/// How far the bands lay from their place.
pub fn shift(alignment: Alignment, [x, y]: [f64; 2]) -> String {
    match alignment {
        Alignment::Measured => format!("x {x:+.2}, y {y:+.2} pan pixels, measured and allowed for"),
        Alignment::Unmeasurable => {
            "left at zero, since the scene shows too little common detail to measure it".into()
        }
        Alignment::Off => "not measured".into(),
    }
}

/// What was measured and chosen, a line for each.
pub fn findings(summary: &Summary) -> Vec<String> {
    let Summary { grids, window, treatment, .. } = summary;
    let listed =
        |numbers: &[f64]| numbers.iter().map(|number| format!("{number:.3}")).collect::<Vec<_>>().join(", ");
    let nyquist = &treatment.nyquist;
    let nyquist = if nyquist.iter().all(|own| *own == nyquist[0]) { &nyquist[..1] } else { nyquist };
    let method = [
        Some(treatment.method.to_string()),
        treatment.weights().map(|weights| format!("weights {}", listed(weights))),
        treatment.method.uses_mtf().then(|| format!("bands' MTF at Nyquist {}", listed(nyquist))),
        (treatment.band_softening() < 1.0)
            .then(|| format!("bands softened to {:.2} there", treatment.band_softening())),
        (treatment.pan_boost() > 1.0).then(|| format!("pan sharpened {:.2} times", treatment.pan_boost())),
    ];
    let basis = match grids.basis {
        Basis::Map => "by their georeferencing",
        Basis::Rpc => "by their RPCs",
        Basis::Corners => "corner to corner, for want of georeferencing in both",
    };
    let findings = [
        ("method", Some(method.into_iter().flatten().collect::<Vec<_>>().join("; "))),
        ("grids", Some(format!("ratio {:.3}, {basis}; window {window} of the pan", grids.mean_ratio()))),
        ("shift", Some(shift(treatment.alignment, treatment.shift))),
        ("pan's fill", fill(summary.pan_fill)),
        ("bands' fill", fill(summary.band_fill)),
        (
            "alpha",
            summary
                .alpha_as_fill
                .then(|| "left out, and taken as a mask; FILE,band=N would sharpen it".into()),
        ),
        ("nodata", summary.nodata.map(|value| format!("{value:?}"))),
    ];
    findings.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect()
}

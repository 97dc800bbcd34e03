//! A restoration in words.

use acutance::restore::{Band, Method};
use acutance::{Axes, Evidence};

/// The figures before and after, as a name and a value for each.
pub fn evidence_rows(Evidence { before, after, noise_gain, .. }: &Evidence) -> [(&'static str, String); 3] {
    let change = |before: Axes, after: Axes| {
        format!("x {:.3} → {:.3}, y {:.3} → {:.3}", before.x, after.x, before.y, after.y)
    };
    [
        ("MTF at Nyquist", change(before.nyquist, after.nyquist)),
        ("edge response", change(before.rer, after.rer)),
        ("noise gain", format!("{noise_gain:.2}")),
    ]
}

pub fn evidence_lines(evidence: &Evidence) -> [String; 3] {
    evidence_rows(evidence).map(|(name, value)| format!("  {name:15} {value}"))
}

/// What was measured and chosen for a band.
pub fn choices(method: Method, Band { design, measured, .. }: &Band) -> String {
    let three_digits =
        |value: f64| format!("{value:.0$}", (2.0 - value.log10().floor()).clamp(0.0, 15.0) as usize);
    let parts = [
        Some(method.to_string()),
        design.balance.map(|balance| format!("balance {}", three_digits(balance))),
        design.iterations.map(|iterations| format!("{iterations} iterations")),
        design.noise.map(|noise| format!("noise {}", three_digits(noise))),
        measured.as_ref().map(|measured| format!("blur measured from {} target(s)", measured.targets.len())),
        measured
            .as_ref()
            .filter(|measured| !measured.unmeasured.is_empty())
            .map(|measured| format!("none facing {}", measured.unmeasured.join(" or "))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

//! A calibration and a cube in words.

use acutance::raster::Description;
use acutance::spectra::Calibrated;

/// What a cube's bands and values are.
pub fn contents(Description { note, centres, .. }: &Description) -> String {
    format!("{} to {} nm. {note}", centres[0], centres[centres.len() - 1])
}

/// What a calibration found, a line for each.
pub fn findings(found: &Calibrated) -> [String; 8] {
    let Calibrated {
        origin: [col, row],
        size: [width, height],
        usable_range,
        resolved_range,
        birefringence,
        resolution,
        ..
    } = found;
    let (residuals, [rows, cols]) = (&found.registration_residuals, found.calibration.grid());
    let (mean, worst) = (
        residuals.iter().sum::<f64>() / residuals.len() as f64,
        residuals.iter().copied().fold(0.0, f64::max),
    );
    let dispersion = match &birefringence[..] {
        [[line, _]] => format!(
            "unknown, with one line: wavelengths are exact at {line} nm, and may be tens of nm off far from it"
        ),
        lines => {
            let listed: Vec<_> =
                lines.iter().map(|[line, value]| format!("{value:.4} at {line} nm")).collect();
            listed.join(", ")
                + if lines.len() < 4 {
                    "; with under four lines, wavelengths may be a nm or two off"
                } else {
                    ""
                }
        }
    };
    let ends = [resolution[0], resolution[resolution.len() - 1]]
        .map(|[at, width]| format!("{width:.1} nm at {at} nm"));
    let response = if found.response_removed {
        "known from the lamp, and removed"
    } else {
        "unknown without --lamp-spectrum, so cubes are uncorrected"
    };
    [
        (
            "sub-images",
            format!(
                "{rows} × {cols}, sharing {width} × {height} pixels from {col},{row}; {} dead pixels",
                found.dead_pixels
            ),
        ),
        ("registration", format!("residual {mean:.3} pixels, at worst {worst:.3}")),
        (
            "path difference",
            format!("{:.1} nm a step, residual {:.1} nm", 1000.0 * found.path_step, found.path_residual),
        ),
        ("zero path", format!("the lines agree to {:.3}, where 1 is exactly", found.zero_agreement)),
        ("dispersion", dispersion),
        (
            "usable range",
            format!(
                "{} to {} nm, of the {} to {} nm that are resolved",
                usable_range[0], usable_range[1], resolved_range[0], resolved_range[1]
            ),
        ),
        ("resolution", ends.join(" to ")),
        ("response", response.into()),
    ]
    .map(|(name, value)| format!("{name}: {value}"))
}

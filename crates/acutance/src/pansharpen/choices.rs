//! What a user can choose among.

use std::f64::consts::PI;

use crate::named::named;

named! {
    /// A way to give the bands `M`, resampled to its grid, the detail of the pan `P`.
    ///
    /// Each is `M + g (P′ − L)`, where `P′` is the pan on the bands' scale and `L` is `P′` without its detail.
    Method, "methods" {
        /// `L` as for [`Method::MtfGlp`], with the blur measured; `g` from a regression around each pixel;
        /// both inputs brought to a usual sensor's sharpness; and the result made to agree with the bands.
        #[default]
        Adaptive = "adaptive",
        /// Replaces the intensity of three bands, and keeps their hue and saturation: `L` is their mean, and `g = M / L`.
        Ihs = "ihs",
        /// `L` is the mean of any number of bands, or their weighted mean, and `g = 1`.
        FastIhs = "fast-ihs",
        /// `L` is the bands' weighted sum, `P′ = P`, and `g = M / L`, as in GDAL.
        Brovey = "brovey",
        /// Brovey with haze taken off: `L` is a regression of the pan on the bands, and `g = (M − haze) / (L − haze)`.
        BtH = "bt-h",
        /// Adaptive Gram-Schmidt: `L` is that regression, and `g = cov(M, L) / var(L)`.
        Gsa = "gsa",
        /// Band-dependent spatial detail: each band has its own `L` and `g`, fitted one scale down with no sign reversed.
        BdsdPc = "bdsd-pc",
        /// `L` is the pan as the band's optics would record it, resampled as the band is, and `g = cov(M, L) / var(L)`.
        MtfGlp = "mtf-glp",
        /// The same `L`, with high-pass modulation: `g = M / L`.
        MtfGlpHpm = "mtf-glp-hpm",
    }
}

impl Method {
    /// Whether the bands' MTF shapes the detail that it injects.
    pub fn uses_mtf(self) -> bool {
        matches!(self, Self::Adaptive | Self::BdsdPc | Self::MtfGlp | Self::MtfGlpHpm)
    }
}

named! {
    /// Whether to measure how far the bands lie from where they are said to, and undo that.
    Align, "ways to align" {
        /// Yes, wherever the scene allows it.
        #[default]
        Auto = "auto",
        /// No.
        None = "none",
    }
}

named! {
    /// How the bands are brought to the pan's grid. The names and the kernels are GDAL's.
    Interpolation, "resamplings" {
        /// The pixel that is nearest.
        Nearest = "nearest",
        /// Straight lines between pixels.
        Bilinear = "bilinear",
        /// Catmull and Rom's spline.
        #[default]
        Cubic = "cubic",
        /// The cubic B-spline, which smooths.
        CubicSpline = "cubicspline",
        /// A sinc of three lobes.
        Lanczos = "lanczos",
        /// The pixels under the pan's, by their area.
        Average = "average",
    }
}

impl Interpolation {
    /// How far it reaches, in the bands' pixels.
    pub(super) fn radius(self) -> f64 {
        match self {
            Self::Nearest => 0.5,
            Self::Bilinear | Self::Average => 1.0,
            Self::Cubic | Self::CubicSpline => 2.0,
            Self::Lanczos => 3.0,
        }
    }

    /// The weight of a pixel that is `distance` away, and `ratio` times as wide as the one being made.
    pub(super) fn weight(self, distance: f64, ratio: f64) -> f64 {
        let x = distance.abs();
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        match self {
            Self::Nearest => 1.0,
            Self::Bilinear => 1.0 - x,
            Self::Cubic if x < 1.0 => (1.5 * x - 2.5) * x * x + 1.0,
            Self::Cubic => ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0,
            Self::CubicSpline => (2.0 - x).powi(3) - 4.0 * (1.0 - x).max(0.0).powi(3),
            Self::Lanczos => sinc(x) * sinc(x / 3.0),
            Self::Average => (0.5 + (0.5 - x) * ratio).clamp(0.0, 1.0),
        }
    }
}

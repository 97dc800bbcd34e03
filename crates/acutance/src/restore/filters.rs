//! The methods, each as its gain at one frequency.

use std::f64::consts::PI;
use std::str::FromStr;

use acutance_compute::fourier::{Grid, frequencies};
use num_complex::Complex64;

use crate::error::{number, require};
use crate::named::named;
use crate::{Error, Result};

named! {
    /// A way to undo a blur `H`, with a balance `k`.
    Method, "methods" {
        /// `(1 + k) H* / (|H|² + k)`; by default `k` is the ratio of noise to scene at each frequency.
        #[default]
        Wiener = "wiener",
        /// `1 / H`, with the gain capped at `1 / k` and the phase kept.
        Inverse = "inverse",
        /// `(1 + k) H* / (|H| (|H| + k))`.
        ModifiedInverse = "modified-inverse",
        /// Constrained least squares: `H* / (|H|² + k |Laplacian|²)`.
        Cls = "cls",
        /// Repeats `x ← x · Hᵀ(y / Hx)`.
        RichardsonLucy = "richardson-lucy",
        /// Minimises `½ ‖Hx − y‖² + k TV(x)`, which keeps edges sharp and flat ground smooth.
        Tv = "tv",
    }
}

/// A method's trade between sharpness and noise: the `k` of [`Method`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Balance(f64);

impl Balance {
    /// A balance above 0. Smaller is sharper and noisier.
    pub fn new(balance: f64) -> Result<Self> {
        require!(
            (1e-12..=1e12).contains(&balance),
            "a balance is a number above 0, usually from 0.001 to 0.1"
        );
        Ok(Self(balance))
    }

    /// The balance as a number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl FromStr for Balance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(number(text)?)
    }
}

/// What a filter knows of one frequency.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bin {
    /// `H`
    pub(super) blur: Complex64,
    pub(super) frequency: f64,
    /// The gain of the five-point Laplacian, which is also the power of the gradient.
    pub(super) laplacian: f64,
}

/// The bins of the grid that `blur` is on, row after row.
pub(super) fn bins(blur: &Grid) -> impl Iterator<Item = Bin> {
    (0..blur.height).flat_map(|y| (0..blur.width).map(move |x| [x, y])).map(bin_of(blur))
}

/// Gives the bin of that grid at a column and row.
pub(super) fn bin_of(blur: &Grid) -> impl Fn([usize; 2]) -> Bin {
    let along = |length| {
        frequencies(length).into_iter().map(|f| (f * f, 4.0 * (PI * f).sin().powi(2))).collect::<Vec<_>>()
    };
    let (along_x, along_y) = (along(blur.width), along(blur.height));
    move |[col, row]| {
        let (x, y) = (along_x[col], along_y[row]);
        Bin { blur: blur.values[row * blur.width + col], frequency: (x.0 + y.0).sqrt(), laplacian: x.1 + y.1 }
    }
}

/// The Wiener gain `(1 + k) H* / (|H|² + k)`, scaled so that flat areas keep their brightness.
pub(super) fn wiener(Bin { blur, .. }: Bin, k: f64) -> Complex64 {
    (1.0 + k) * regularised(blur, k)
}

/// `H* / (|H|² + penalty)`
pub(super) fn regularised(blur: Complex64, penalty: f64) -> Complex64 {
    blur.conj() / (blur.norm_sqr() + penalty)
}

/// `H* / |H|`, which undoes the blur's phase.
fn unturned(blur: Complex64) -> Complex64 {
    blur.conj() / blur.norm_sqr().sqrt().max(1e-12)
}

pub(super) fn inverse(Bin { blur, .. }: Bin, k: f64) -> Complex64 {
    unturned(blur) * k.max(1.0) / blur.norm_sqr().sqrt().max(k)
}

pub(super) fn modified_inverse(Bin { blur, .. }: Bin, k: f64) -> Complex64 {
    (1.0 + k) * unturned(blur) / (blur.norm_sqr().sqrt() + k)
}

pub(super) fn constrained_least_squares(Bin { blur, laplacian, .. }: Bin, k: f64) -> Complex64 {
    regularised(blur, k * laplacian * laplacian)
}

/// What so many Richardson-Lucy updates do to faint detail, for which they are linear.
pub(super) fn richardson_lucy(Bin { blur, .. }: Bin, iterations: usize) -> Complex64 {
    let power = blur.norm_sqr().clamp(1e-12, 1.0);
    let left = (1.0 - power).powi(iterations as i32);
    left + blur.conj() * (1.0 - left) / power
}

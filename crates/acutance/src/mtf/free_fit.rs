//! Freeing a smooth MTF to take any shape that the pixels support.
//!
//! The transfer function is the smooth one plus two Gaussian processes: an even correction, and an
//! odd one for lopsided targets. The pixels are linear in both, so each choice of the processes'
//! sizes has a closed-form fit, and the choices are averaged by their marginal likelihood.

use std::f64::consts::TAU;

use nalgebra::{DMatrix, DVector};

use super::bins::Bins;
use super::curve::{Curve, STEP};
use super::models::{
    EVEN, Equations, LEVEL, LOG_SCALE, ODD, POWER, Remainder, SCALE, SHIFT, Shared, Solution, TERMS,
};
use super::process::{PROCESSES, RANK};
use super::shape::{FREQUENCIES, Part, Shape, USUAL_POWER};
use super::smooth_fit::SmoothFit;

/// The even correction's sizes, and the powers of the smooth MTF that it is scaled by.
const SIZES: [f64; 6] = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0];
const ENVELOPES: [f64; 2] = [0.5, 1.0];
/// The odd correction's sizes, each with what it costs in nats.
const ODD_SIZES: [(f64, f64); 3] = [(1e-6, 0.0), (0.03, 3.0), (0.3, 3.0)];
/// About how many degrees of freedom a generous model takes from the noise.
const ABSORBED: f64 = 20.0;
/// No noise is taken to be less than this, squared, of the target's contrast.
const LEAST_VARIANCE: f64 = 1e-8;
/// Models that are less likely than this, beside the likeliest, are left out.
const LEAST_WEIGHT: f64 = 0.02;

/// A transfer function and its uncertainty.
pub(super) struct FreeFit {
    pub(super) even: DVector<f64>,
    pub(super) odd: DVector<f64>,
    /// Of the even part.
    pub(super) covariance: DMatrix<f64>,
    odd_variance: DVector<f64>,
    /// The pixels' rms misfit.
    pub(super) noise: f64,
}

/// The models that share their terms.
struct Family {
    /// What each term adds to the even part of the transfer function.
    even: DMatrix<f64>,
    equations: Equations,
}

/// The models of one family that share the odd process's size, and what that size costs.
struct Group<'a> {
    family: usize,
    cost: f64,
    remainder: Remainder<'a>,
    solutions: Vec<Solution>,
}

fn scaled_rows(mut matrix: DMatrix<f64>, factors: &DVector<f64>) -> DMatrix<f64> {
    matrix.column_iter_mut().for_each(|mut column| column.component_mul_assign(factors));
    matrix
}

/// The families, and what each term adds to the odd part of the transfer function in all of them.
fn families(fit: &SmoothFit, bins: &Bins) -> (Vec<Family>, DMatrix<f64>) {
    let [smooth, by_scale, by_power] = fit.mtf.sampled();
    let [even_profiles, odd_profiles] = [Part::Even, Part::Odd]
        .map(|part| scaled_rows(fit.shape.profiles(part, &bins.across), &bins.weights));
    let envelopes = ENVELOPES.map(|power| smooth.map(|mtf| mtf.powf(power)));

    let [mut even, mut odd] = [(); 2].map(|()| DMatrix::zeros(FREQUENCIES, TERMS));
    odd.set_column(SHIFT, &DVector::from_fn(FREQUENCIES, |at, _| TAU * at as f64 * STEP * smooth[at]));
    odd.columns_mut(ODD, RANK).copy_from(&scaled_rows(PROCESSES[0].clone(), &envelopes[0]));
    let mut design = (&odd_profiles * odd.columns(0, EVEN)).resize_horizontally(TERMS, 0.0);
    design.set_column(LEVEL, &bins.weights);
    for (term, function) in [(SCALE, &smooth), (LOG_SCALE, &by_scale), (POWER, &by_power)] {
        even.set_column(term, function);
        design.set_column(term, &(&even_profiles * function));
    }
    let mut gram = design.transpose() * &design;
    let family = |functions: DMatrix<f64>| {
        design.columns_mut(EVEN, RANK).copy_from(&(&even_profiles * &functions));
        even.columns_mut(EVEN, RANK).copy_from(&functions);
        let own = design.transpose() * design.columns(EVEN, RANK);
        gram.columns_mut(EVEN, RANK).copy_from(&own);
        gram.rows_mut(EVEN, RANK).tr_copy_from(&own);
        Family {
            even: even.clone(),
            equations: Equations { gram: gram.clone(), moments: design.tr_mul(&bins.values) },
        }
    };
    let all = PROCESSES
        .iter()
        .flat_map(|process| envelopes.iter().map(|envelope| scaled_rows(process.clone(), envelope)));
    (all.map(family).collect(), odd)
}

impl FreeFit {
    /// `None` if the samples cannot settle even the smooth model.
    pub(super) fn new(fit: &SmoothFit) -> Option<Self> {
        let bins = Bins::new(fit);
        let (families, odd) = families(fit, &bins);
        let first @ Equations { gram, moments } = &families[0].equations;
        let shared =
            |variance: f64, odd_size| Shared::new(first, variance, odd_size, USUAL_POWER - fit.mtf.power);

        // The noise is what a generous model leaves, allowing for what that model absorbs.
        let generous = shared((fit.noise() / fit.scale).powi(2).max(LEAST_VARIANCE), ODD_SIZES[2].0)?;
        let generous = generous.remainder(first);
        let terms = generous.terms(&generous.solve(1.0)?);
        let misfit = bins.scatter + bins.values.norm_squared() - 2.0 * terms.dot(moments)
            + terms.dot(&(gram * &terms));
        let variance = (misfit / (fit.samples.len() as f64 - ABSORBED).max(4.0)).max(LEAST_VARIANCE);

        let by_odd_size = ODD_SIZES.map(|(size, cost)| Some((shared(variance, size)?, cost)));
        let mut groups = Vec::new();
        for (family, Family { equations, .. }) in families.iter().enumerate() {
            for (shared, cost) in by_odd_size.iter().flatten() {
                let remainder = shared.remainder(equations);
                let solutions = SIZES.iter().filter_map(|size| remainder.solve(*size)).collect();
                groups.push(Group { family, cost: *cost, remainder, solutions });
            }
        }
        let [smooth, ..] = fit.mtf.sampled();
        let mut averaged =
            Self::average(&families, &odd, &groups, &smooth, variance.sqrt() * fit.scale.abs())?;
        let redundancy = fit.redundancy();
        averaged.covariance *= redundancy;
        averaged.odd_variance *= redundancy;
        Some(averaged)
    }

    /// The mean of the solutions, with their own uncertainty and that between them.
    fn average(
        families: &[Family],
        odd: &DMatrix<f64>,
        groups: &[Group],
        smooth: &DVector<f64>,
        noise: f64,
    ) -> Option<Self> {
        let evidences =
            || groups.iter().flat_map(|group| group.solutions.iter().map(|one| one.evidence - group.cost));
        let greatest = evidences().reduce(f64::max)?;
        let weight =
            |evidence: f64| Some((evidence - greatest).exp()).filter(|weight| *weight > LEAST_WEIGHT);
        let total: f64 = evidences().filter_map(weight).sum();

        let (mut mean, mut square) = (DVector::zeros(FREQUENCIES), DMatrix::zeros(FREQUENCIES, FREQUENCIES));
        let (mut all_terms, mut all_squares) = (DVector::zeros(TERMS), DMatrix::zeros(TERMS, TERMS));
        // The MTF is the fitted transfer function over its value at 0, so the scale is no part of it, nor is a shift.
        let even_terms: Vec<_> = [LOG_SCALE, POWER].into_iter().chain(EVEN..TERMS).collect();
        for groups in groups.chunk_by(|a, b| a.family == b.family) {
            let (mut terms, mut squares) = (DVector::zeros(TERMS), DMatrix::zeros(TERMS, TERMS));
            for Group { cost, remainder, solutions, .. } in groups {
                let mut weighted = Vec::new();
                for (solution, weight) in
                    solutions.iter().filter_map(|one| Some((one, weight(one.evidence - cost)?)))
                {
                    let own = remainder.terms(solution);
                    let (share, scale) = (weight / total, 1.0 + own[SCALE]);
                    terms.axpy(share / scale, &own, 1.0);
                    squares.ger(share / scale / scale, &own, &own, 1.0);
                    weighted.push((share / scale / scale, solution));
                }
                if !weighted.is_empty() {
                    squares += remainder.covariance(weighted.into_iter());
                }
            }
            if squares[(LEVEL, LEVEL)] > 0.0 {
                let even = families[groups[0].family].even.select_columns(&even_terms);
                mean += &even * terms.select_rows(&even_terms);
                square.gemm(
                    1.0,
                    &(&even * squares.select_rows(&even_terms).select_columns(&even_terms)),
                    &even.transpose(),
                    1.0,
                );
                (all_terms, all_squares) = (all_terms + terms, all_squares + squares);
            }
        }
        // The odd process can mimic a shift, so the two are taken together.
        let odd_mean = odd * &all_terms;
        let odd_square = (odd * all_squares).component_mul(odd).column_sum();
        square.ger(-1.0, &mean, &mean, 1.0);
        let fit = Self {
            covariance: square,
            even: smooth + mean,
            odd_variance: odd_square - odd_mean.component_mul(&odd_mean),
            odd: odd_mean,
            noise,
        };
        (fit.even.sum() + fit.odd.sum() + fit.covariance.trace()).is_finite().then_some(fit)
    }

    /// The modulus of the transfer function. A target that strays by `waviness` pixels looks softer
    /// than the optics are, which counts as uncertainty.
    pub(super) fn curve(&self, waviness: f64) -> Curve {
        Curve::from_fn(|at| {
            let (even, odd) = (self.even[at], self.odd[at]);
            let mtf = even.hypot(odd);
            let share = if mtf > 0.0 { (odd / mtf).powi(2) } else { 0.0 };
            let variance = (1.0 - share) * self.covariance[(at, at)] + share * self.odd_variance[at];
            let lost = mtf * (1.0 - (-(TAU * at as f64 * STEP * waviness).powi(2) / 2.0).exp());
            (mtf, (variance.max(0.0) + lost * lost).sqrt())
        })
    }

    /// The response to `shape` at `distances`, which lie symmetrically about 0, and its uncertainty.
    pub(super) fn response(&self, shape: Shape, distances: &[f64]) -> [Vec<f64>; 2] {
        let [even, odd] = [Part::Even, Part::Odd].map(|part| shape.profiles(part, distances));
        // The odd profile of an edge is measured from its middle; far away it should vanish instead.
        let values = &even * &self.even + &odd * &self.odd;
        let offset = if shape == Shape::Edge {
            0.5 - (shape.profiles(Part::Odd, &[-20.0]).row(0) * &self.odd)[0]
        } else {
            0.0
        };
        let half = even.rows(0, distances.len().div_ceil(2));
        let variances = (half * &self.covariance).component_mul(&half).column_sum();
        [
            values.iter().map(|value| value + offset).collect(),
            (0..distances.len())
                .map(|at| variances[at.min(distances.len() - 1 - at)].max(0.0).sqrt())
                .collect(),
        ]
    }
}

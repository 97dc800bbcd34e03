//! Linear models of a target's profile, which differ in how freely they let its MTF vary.
//!
//! All have the same first terms. Each *family* adds an even process of its own, and its models differ only in the
//! processes' sizes. So the normal equations are factored in two steps, and most of the work is shared.

use std::cell::OnceCell;

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::process::RANK;
use super::shape::POWER_SPREAD;

/// The terms: the level, the scale, a shift, the smooth MTF's two parameters, the odd process and the even one.
pub(super) const LEVEL: usize = 0;
pub(super) const SCALE: usize = 1;
pub(super) const SHIFT: usize = 2;
pub(super) const LOG_SCALE: usize = 3;
pub(super) const POWER: usize = 4;
pub(super) const ODD: usize = 5;
pub(super) const EVEN: usize = ODD + RANK;
pub(super) const TERMS: usize = EVEN + RANK;

/// The spread of a term of which nothing is expected.
const UNBOUNDED: f64 = 10.0;

/// The normal equations of one family.
pub(super) struct Equations {
    pub(super) gram: DMatrix<f64>,
    pub(super) moments: DVector<f64>,
}

/// The terms before [`EVEN`], solved as if there were no others.
pub(super) struct Shared {
    variance: f64,
    factors: Cholesky<f64, Dyn>,
    /// Their moments, with the factor taken out once.
    whitened: DVector<f64>,
    evidence: f64,
    covariance: OnceCell<DMatrix<f64>>,
}

/// A family's even process, once the shared terms have taken what they can.
pub(super) struct Remainder<'a> {
    shared: &'a Shared,
    /// What ties it to them, with their factor taken out once.
    coupling: DMatrix<f64>,
    precision: DMatrix<f64>,
    moments: DVector<f64>,
}

/// One model, solved.
pub(super) struct Solution {
    factors: Cholesky<f64, Dyn>,
    even: DVector<f64>,
    /// The logarithm of its marginal likelihood, but for a constant.
    pub(super) evidence: f64,
}

impl Shared {
    /// For noise of this `variance`, an odd process of this size, and a power that is expected to change by `pull`.
    pub(super) fn new(
        Equations { gram, moments }: &Equations,
        variance: f64,
        odd_size: f64,
        pull: f64,
    ) -> Option<Self> {
        let spread = |term| match term {
            POWER => POWER_SPREAD,
            ODD.. => odd_size,
            _ => UNBOUNDED,
        };
        let (mut precision, mut whitened) =
            (gram.view_range(..EVEN, ..EVEN) / variance, moments.rows(0, EVEN) / variance);
        (0..EVEN).for_each(|term| precision[(term, term)] += spread(term).powi(-2));
        whitened[POWER] += pull / POWER_SPREAD.powi(2);
        let factors = precision.cholesky()?;
        factors.l_dirty().solve_lower_triangular_mut(&mut whitened);
        let evidence =
            (whitened.norm_squared() - factors.ln_determinant()) / 2.0 - RANK as f64 * odd_size.ln();
        Some(Self { variance, factors, whitened, evidence, covariance: OnceCell::new() })
    }

    pub(super) fn remainder(&self, Equations { gram, moments }: &Equations) -> Remainder<'_> {
        let mut coupling = gram.view_range(..EVEN, EVEN..) / self.variance;
        self.factors.l_dirty().solve_lower_triangular_mut(&mut coupling);
        Remainder {
            shared: self,
            precision: gram.view_range(EVEN.., EVEN..) / self.variance - coupling.transpose() * &coupling,
            moments: moments.rows(EVEN, RANK) / self.variance - coupling.tr_mul(&self.whitened),
            coupling,
        }
    }
}

impl Remainder<'_> {
    /// With an even process of this size.
    pub(super) fn solve(&self, size: f64) -> Option<Solution> {
        let mut precision = self.precision.clone();
        (0..RANK).for_each(|term| precision[(term, term)] += size.powi(-2));
        let factors = precision.cholesky()?;
        let even = factors.solve(&self.moments);
        let evidence = (even.dot(&self.moments) - factors.ln_determinant()) / 2.0 - RANK as f64 * size.ln();
        Some(Solution { evidence: self.shared.evidence + evidence, factors, even })
    }

    /// All the terms of one of its solutions.
    pub(super) fn terms(&self, solution: &Solution) -> DVector<f64> {
        let mut shared = &self.shared.whitened - &self.coupling * &solution.even;
        self.shared.factors.l_dirty().tr_solve_lower_triangular_mut(&mut shared);
        DVector::from_iterator(TERMS, shared.iter().chain(&solution.even).copied())
    }

    /// The weighted sum of the covariances of all the terms, over some of its solutions.
    pub(super) fn covariance<'s>(&self, weighted: impl Iterator<Item = (f64, &'s Solution)>) -> DMatrix<f64> {
        let (total, even) = weighted
            .fold((0.0, DMatrix::zeros(RANK, RANK)), |(total, sum), (weight, solution)| {
                (total + weight, sum + solution.factors.inverse() * weight)
            });
        // How all the terms move with the even ones.
        let mut following = -&self.coupling;
        self.shared.factors.l_dirty().tr_solve_lower_triangular_mut(&mut following);
        let mut following = following.resize_vertically(TERMS, 0.0);
        following.rows_mut(EVEN, RANK).fill_with_identity();
        let mut covariance = &following * even * following.transpose();
        let mut shared = covariance.view_range_mut(..EVEN, ..EVEN);
        shared += self.shared.covariance.get_or_init(|| self.shared.factors.inverse()) * total;
        covariance
    }
}

//! One scene's filters, kept for others.

use acutance_compute::Step;
use serde::{Deserialize, Serialize};

use super::{Design, MOST_ITERATIONS, Method};
use crate::error::require;
use crate::{Axes, Evidence, Result};

/// The filters designed for one scene, which can be given to others of the same delivery.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Treatment {
    pub(super) method: Method,
    bands: Vec<Band>,
    /// The distinct steps, since one can be large.
    steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Band {
    step: usize,
    balance: Option<f64>,
    iterations: Option<usize>,
    noise: Option<f64>,
    evidence: Evidence,
    /// The curves that the evidence leaves out of its own JSON: before, then after.
    mtf: [Axes<Vec<f64>>; 2],
}

impl Treatment {
    /// What `method` does to these `bands`, in a form that can be done again.
    pub fn new(method: Method, bands: &[super::Band]) -> Self {
        let (steps, indexes) = Step::distinct(bands.iter().map(|band| &band.design.step));
        let band = |(band, step): (&super::Band, usize)| {
            let Design { balance, iterations, noise, ref evidence, .. } = band.design;
            let mtf = [evidence.before.mtf.clone(), evidence.after.mtf.clone()];
            Band { step, balance, iterations, noise, evidence: evidence.clone(), mtf }
        };
        Self {
            method,
            bands: bands.iter().zip(indexes).map(band).collect(),
            steps: steps.into_iter().cloned().collect(),
        }
    }

    /// The design for each of so many bands.
    pub(super) fn designs(&self, bands: usize) -> Result<Vec<Design>> {
        require!(
            self.bands.len() == bands,
            "the plan is for {} band(s), and this has {bands}",
            self.bands.len()
        );
        let design = |band: &Band| {
            let Band { step, balance, iterations, noise, mut evidence, mtf: [before, after] } = band.clone();
            require!(
                self.steps.get(step).is_some_and(|step| step.is_sound(MOST_ITERATIONS)) && before.x.len() > 1,
                "the plan is damaged: its numbers do not fit together\n  make it again with --save-plan"
            );
            (evidence.before.mtf, evidence.after.mtf) = (before, after);
            Ok(Design { balance, iterations, noise, evidence, blur: None, step: self.steps[step].clone() })
        };
        self.bands.iter().map(design).collect()
    }
}

//! Every job's arithmetic on one CPU thread, written once for every instruction set.

mod across;
mod aligned;
pub(crate) mod convert;
mod fft;
mod fusion;
mod instructions;
mod mend;
pub(crate) mod pack;
mod pixels;
mod planes;
mod prefetch;
mod projection;
mod resample;
mod rows;
mod separable;
mod spectrum;
mod steps;
mod term;
mod transpose;
mod vector;

pub(crate) use fusion::Fuser;
pub use instructions::InstructionSet;
pub(crate) use projection::Caster;
pub use resample::resample;
pub(crate) use spectrum::Gains;
pub(crate) use steps::Cpu;
pub use transpose::transpose;

//! The sets of vector instructions, and compiling code for each.

use std::fmt;

use fearless_simd::Level;
use fearless_simd::prelude::*;

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(pub(super) Level);

/// Evaluates `$body`, compiled for `$set`. Unlike the library's own, it makes no copy for SSE4.2,
/// which would take as long to compile as all the others and gain nothing.
macro_rules! dispatch {
    ($set:expr, $simd:pat => $body:expr) => {{
        macro_rules! with {
            ($token:expr) => {{
                let $simd = $token;
                fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
            }};
        }
        #[cfg(target_arch = "x86_64")]
        match ($set.0.as_avx512(), $set.0.as_avx2(), $set.0.as_sse2()) {
            (Some(token), _, _) => with!(token),
            (_, Some(token), _) => with!(token),
            (_, _, token) => with!(token.expect("x86-64 always has SSE2")),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!($set.0, token => with!(token))
    }};
}
pub(super) use dispatch;

impl InstructionSet {
    /// The fastest one.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// All of them, fastest first. They give identical pixels.
    pub fn all() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            best.as_avx512().map(Simd::level),
            best.as_avx2().map(Simd::level),
            best.as_sse2().map(Simd::level),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self).collect()
    }

    #[inline]
    pub(super) fn lanes(self) -> usize {
        fn lanes<S: Simd>(_: S) -> usize {
            S::f32s::LEN
        }
        dispatch!(self, simd => lanes(simd))
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let debug = format!("{:?}", self.0);
        let name = debug.split('(').next().unwrap_or_default();
        f.write_str(&name.to_uppercase().replace("512", "-512"))
    }
}

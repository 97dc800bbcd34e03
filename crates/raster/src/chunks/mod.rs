//! Pixels as files store them, whatever the format around them.
//!
//! A *chunk* is a strip or a tile: the unit that is compressed. A *run* is a stretch of an uncompressed strip.

pub(crate) mod bits;
mod cache;
mod choose;
pub(crate) mod codec;
pub(crate) mod interleave;
mod jpeg;
mod layout;
mod lzw;
mod options;
mod packbits;
mod pending;
mod predictor;
pub(crate) mod runs;
mod spool;

pub(crate) use cache::Cache;
pub(crate) use jpeg::Jpeg;
pub use layout::{Compression, Interleave, Layout, Predictor};
pub use options::CreationOption;
pub(crate) use pending::Pending;
pub(crate) use spool::Spool;

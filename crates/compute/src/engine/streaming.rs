//! Copying a GPU's output to an array, past the caches.
#![allow(unsafe_code)]

/// Copies `from`, row after row, into `rows`.
///
/// An ordinary store first reads the line that it overwrites. Feeding a GPU is bound by memory, and
/// sparing those reads makes it a fifth faster.
pub(crate) fn copy_rows(rows: &mut [&mut [u8]], mut from: &[u8]) {
    for row in rows {
        let own = from.split_off(..row.len()).expect("there are pixels for every row");
        #[cfg(not(target_arch = "x86_64"))]
        row.copy_from_slice(own);
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};

            /// The bytes that are copied during a trip to memory.
            const FETCH_AHEAD: usize = 2048;

            /// A cache line, which streaming stores should fill whole.
            #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C, align(64))]
            struct Line([__m128i; 4]);

            let (head, lines, tail) = bytemuck::pod_align_to_mut::<u8, Line>(row);
            let (own_head, own) = own.split_at(head.len());
            let (own_lines, own_tail) = own.as_chunks::<{ size_of::<Line>() }>();
            head.copy_from_slice(own_head);
            tail.copy_from_slice(own_tail);
            for (line, own) in lines.iter_mut().zip(own_lines) {
                prefetch_index::prefetch_index(own, FETCH_AHEAD);
                for (place, value) in line.0.iter_mut().zip(bytemuck::cast::<_, Line>(*own).0) {
                    // SAFETY: the place is aligned and borrowed, and nothing touches it before the fence.
                    unsafe { _mm_stream_si128(place, value) };
                }
            }
            // SAFETY: every x86-64 processor has this instruction.
            unsafe { _mm_sfence() };
        }
    }
}

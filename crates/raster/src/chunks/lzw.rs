//! A whole chunk of TIFF's LZW (TIFF 6.0, section 13), for noisy imagery, whose strings are short.

const CLEAR: usize = 256;
const END: usize = 257;
const CODES: usize = 1 << 12;
/// Strings up to this long are copied as this many bytes, without a call.
const SHORT: usize = 16;

/// Unpacks into `rows`, and says how many bytes it made. Some writers leave out the closing code.
///
/// Every string in the table has been output already, so a code is one copy from earlier in the output. That is three
/// times as fast as following a chain of prefixes.
pub(super) fn unpack(packed: &[u8], rows: &mut [u8], made: &mut Vec<u8>) -> Result<usize, String> {
    // The single bytes come first, so that they are strings like any other.
    let end = CLEAR + rows.len();
    made.resize(end + CODES + SHORT, 0);
    made.iter_mut().zip(0..=u8::MAX).for_each(|(byte, value)| *byte = value);
    let mut strings: [(u32, u32); CODES] = std::array::from_fn(|code| (code as u32, 1));
    let (mut at, mut bit, mut next, mut width) = (CLEAR, 0, END + 1, 9);
    while at < end && bit + width <= 8 * packed.len() {
        let rest = &packed[bit / 8..];
        let word = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        let code = (u32::from_be_bytes(word) << (bit % 8) >> (32 - width)) as usize;
        bit += width;
        match code {
            CLEAR => (next, width) = (END + 1, 9),
            END => break,
            _ if code >= next => return Err("its LZW data is invalid".into()),
            _ => {
                let (from, length) = (strings[code].0 as usize, strings[code].1 as usize);
                if length <= SHORT {
                    made.copy_within(from..from + SHORT, at);
                } else {
                    made.copy_within(from..from + length, at);
                }
                // The newest string ends with the first byte of this very copy.
                if from + length > at {
                    made[at + length - 1] = made[at];
                }
                if next < CODES {
                    strings[next] = (at as u32, length as u32 + 1);
                    next += 1;
                    width += usize::from(next == 1 << width && width < 12);
                }
                at += length;
            }
        }
    }
    let length = at.min(end) - CLEAR;
    rows[..length].copy_from_slice(&made[CLEAR..][..length]);
    Ok(length)
}

/// Codes on their way into bytes, as wide as the table's next one calls for.
struct Codes {
    packed: Vec<u8>,
    len: usize,
    /// The last `bits` of these are not yet whole bytes.
    waiting: u64,
    bits: usize,
    next: usize,
}

impl Codes {
    fn put(&mut self, code: usize) {
        let width = self.next.ilog2() as usize + 1;
        (self.waiting, self.bits) = (self.waiting << width | code as u64, self.bits + width);
        self.packed[self.len..][..size_of::<u64>()]
            .copy_from_slice(&(self.waiting << (64 - self.bits)).to_be_bytes());
        (self.len, self.bits) = (self.len + self.bits / 8, self.bits % 8);
    }

    /// Puts a string's code, and says whether that filled the table, which then starts again.
    fn put_string(&mut self, code: usize) -> bool {
        self.put(code);
        self.next += 1;
        let is_full = self.next == CODES - 2;
        if is_full {
            self.put(CLEAR);
            self.next = END + 1;
        }
        is_full
    }
}

/// Packs `rows`, with the strings in a hash table.
pub(super) fn pack(rows: &[u8]) -> Vec<u8> {
    /// So many for each string that a search seldom goes on to a second.
    const PLACES: usize = 4 * CODES;
    /// Odd, and near to the golden section of those.
    const SCATTER: usize = 10_125;
    let packed = vec![0; 2 * rows.len() + 2 * size_of::<u64>()];
    let mut codes = Codes { packed, len: 0, waiting: 0, bits: 0, next: END + 1 };
    // A string's last byte and the code of the rest, above its own code.
    let mut strings = [0_u32; PLACES];
    codes.put(CLEAR);
    if let Some((first, rest)) = rows.split_first() {
        let mut code = usize::from(*first);
        for byte in rest.iter().map(|byte| usize::from(*byte)) {
            let (key, mut place) = (byte * CODES + code, (byte.wrapping_mul(SCATTER) ^ (4 * code)) % PLACES);
            while (strings[place] != 0) & (strings[place] as usize / CODES != key) {
                place = (place + 1) % PLACES;
            }
            if strings[place] != 0 {
                code = strings[place] as usize % CODES;
                continue;
            }
            strings[place] = (key * CODES + codes.next) as u32;
            if codes.put_string(code) {
                strings.fill(0);
            }
            code = byte;
        }
        codes.put_string(code);
    }
    codes.put(END);
    codes.packed.truncate(codes.len + codes.bits.div_ceil(8));
    codes.packed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_decoder_reads_what_is_packed_wherever_the_table_stands() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<_> = (0..12_000).map(|_| random.u8(..)).collect();
        let lengths = (0..800).chain(3800..4100).chain([noise.len()]);
        for rows in lengths.map(|len| noise[..len].to_vec()).chain([vec![7; 1 << 23], b"abcab".repeat(9999)])
        {
            let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
            assert!(decoder.decode(&pack(&rows)).unwrap() == rows, "{} bytes", rows.len());
        }
    }
}

//! Cutting a bzip2 stream between its blocks, so that several threads can share it.
//!
//! Old School keeps every NPC in one group, whose decompression is most of a dump. Its blocks are
//! independent, but start at any bit, and only their magic number shows where.

const BLOCK_MAGIC: u64 = 0x3141_5926_5359;
const END_MAGIC: u64 = 0x1772_4538_5090;

/// Up to 56 bits, from a position in bits. Past the end there are zeros.
fn bits_at(stream: &[u8], position: usize, count: usize) -> u64 {
    let mut window = [0; 8];
    let rest = stream.get(position / 8..).unwrap_or_default();
    window.iter_mut().zip(rest).for_each(|(slot, byte)| *slot = *byte);
    u64::from_be_bytes(window) << (position % 8) >> (64 - count)
}

/// The position of each block, and last that of the stream's end.
fn boundaries(stream: &[u8]) -> Option<Vec<usize>> {
    // The second byte that a magic number touches lies wholly within it, and rules out most places.
    let mut shifts_by_byte = [0_u8; 256];
    for shift in 0..8 {
        for magic in [BLOCK_MAGIC, END_MAGIC] {
            shifts_by_byte[usize::from((magic >> (32 + shift)) as u8)] |= 1 << shift;
        }
    }
    let mut found = Vec::new();
    let candidates = stream.iter().skip(1).map(|byte| shifts_by_byte[usize::from(*byte)]);
    for (at, shifts) in candidates.enumerate().filter(|(_, shifts)| *shifts != 0) {
        for position in (0..8).filter(|shift| shifts >> shift & 1 == 1).map(|shift| 8 * at + shift)
        {
            match bits_at(stream, position, 48) {
                BLOCK_MAGIC => found.push(position),
                END_MAGIC if found.first() == Some(&0) => {
                    return Some([found, vec![position]].concat());
                }
                _ => {}
            }
        }
    }
    None
}

/// The blocks between the first and the last of `boundaries`, as a stream of their own.
fn rewrap(stream: &[u8], boundaries: &[usize]) -> Option<Vec<u8>> {
    let (&end, blocks) = boundaries.split_last()?;
    let start = *blocks.first()?;
    let crc = blocks
        .iter()
        .fold(0_u32, |crc, block| crc.rotate_left(1) ^ bits_at(stream, block + 48, 32) as u32);
    let (whole_bytes, spare_bits) = ((end - start) / 8, (end - start) % 8);
    let pairs = stream.get(start / 8..)?.windows(2).take(whole_bytes);
    let mut part: Vec<u8> = pairs
        .map(|pair| (u16::from_be_bytes([pair[0], pair[1]]) << (start % 8) >> 8) as u8)
        .collect();
    let spare = bits_at(stream, end - spare_bits, 8) >> (8 - spare_bits);
    let tail = u128::from(spare) << 80 | u128::from(END_MAGIC) << 32 | u128::from(crc);
    part.extend(&(tail << (48 - spare_bits)).to_be_bytes()[..11]);
    Some(part)
}

/// At most `count` headerless streams. Data that looks like a magic number makes one fail its CRC.
pub(super) fn split(stream: &[u8], count: usize) -> Option<Vec<Vec<u8>>> {
    let boundaries = boundaries(stream)?;
    let blocks = boundaries.len() - 1;
    let count = count.min(blocks);
    (0..count)
        .map(|part| {
            rewrap(stream, &boundaries[blocks * part / count..=blocks * (part + 1) / count])
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    #[test]
    fn the_parts_decompress_to_the_whole() {
        let data: Vec<u8> = (0..1_200_000_u64).map(|at| (at * at / 977 % 251) as u8).collect();
        let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::new(1));
        encoder.write_all(&data).unwrap();
        let stream = encoder.finish().unwrap();
        for count in [2, 5, 12] {
            let (parts, mut joined) = (super::split(&stream[4..], count).unwrap(), Vec::new());
            for part in &parts {
                bzip2::read::BzDecoder::new(b"BZh1".chain(&part[..]))
                    .read_to_end(&mut joined)
                    .unwrap();
            }
            assert!(parts.len() == count && joined == data);
        }
    }
}

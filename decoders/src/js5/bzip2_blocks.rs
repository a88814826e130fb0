//! Sharing a bzip2 stream between threads.
//!
//! Old School keeps every NPC in one group, whose decompression is most of a dump. Its blocks are
//! independent, but start at any bit, and only their magic number shows where.

use std::io::{ErrorKind, Read};

use rayon::prelude::*;

const BLOCK_MAGIC: u64 = 0x3141_5926_5359;

/// The game stores a stream without its first four bytes, and writes block size 1. Size 9 reads
/// that too, and what editors write.
pub(super) fn decoder(headerless: &[u8]) -> impl Read {
    bzip2::bufread::BzDecoder::new(b"BZh9".chain(headerless))
}

/// The position in bits of the first block from a byte on.
fn next_block(stream: &[u8], from: usize) -> Option<usize> {
    stream.get(from..)?.array_windows().zip(from..).find_map(|(window, at)| {
        let window = u64::from_be_bytes(*window);
        (0..8).find(|shift| window << shift >> 16 == BLOCK_MAGIC).map(|shift| 8 * at + shift)
    })
}

/// Decompresses the blocks between two positions in bits, each checked by its own CRC.
fn decompress_run(stream: &[u8], start: usize, end: usize, limit: usize) -> Option<Vec<u8>> {
    let bytes = stream.get(start / 8..stream.len().min(end / 8 + 2))?;
    let realign = |pair: &[u8; 2]| (u16::from_be_bytes(*pair) << (start % 8) >> 8) as u8;
    let run: Vec<u8> = bytes.array_windows().map(realign).collect();
    let mut data = Vec::with_capacity(limit);
    match decoder(&run).take(limit as u64 + 1).read_to_end(&mut data) {
        // A run has no trailer.
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Some(data),
        _ => None,
    }
}

/// `None` on any fault, as when data looks like the magic number. One pass can then say what is wrong.
pub(super) fn decompress(stream: &[u8], raw_len: usize, threads: usize) -> Option<Vec<u8>> {
    // The trailer is a magic number and a CRC of all the blocks, in 80 bits and up to 7 of padding.
    let end = (8 * stream.len()).checked_sub(80)?;
    let mut cuts = vec![0];
    cuts.extend((1..threads).map_while(|part| next_block(stream, stream.len() / threads * part)));
    cuts.dedup();
    cuts.push(end);
    let runs = cuts.par_windows(2).map(|cut| decompress_run(stream, cut[0], cut[1], raw_len));
    let whole = runs.collect::<Option<Vec<_>>>()?.into_iter().reduce(|mut whole, run| {
        whole.extend(run);
        whole
    });
    whole.filter(|whole| whole.len() == raw_len)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    #[test]
    fn any_number_of_threads_gives_the_whole_and_notices_damage() {
        let data: Vec<u8> = (0..1_200_000_u64).map(|at| (at * at / 977 % 251) as u8).collect();
        let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::new(1));
        encoder.write_all(&data).unwrap();
        let mut stream = encoder.finish().unwrap().split_off(4);
        for threads in [1, 2, 5, 12, 40] {
            assert!(super::decompress(&stream, data.len(), threads).unwrap() == data);
        }
        // The CRC of the first block.
        stream[7] ^= 1;
        assert!(super::decompress(&stream, data.len(), 12).is_none());
    }
}

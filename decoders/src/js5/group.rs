//! Splitting a decompressed group into its files.

use crate::Fault;
use crate::reader::Reader;

fn corrupt(detail: impl ToString) -> Fault {
    Fault::corrupt("group", detail)
}

/// Splits a group of `count` files, whose sizes are in a footer.
pub fn split_group(group: &[u8], count: usize) -> Result<Vec<Vec<u8>>, Fault> {
    if count <= 1 {
        return Ok(vec![group.to_vec(); count]);
    }
    let (&stripes, rest) = group.split_last().ok_or_else(|| corrupt("it is empty"))?;
    let footer = count.saturating_mul(4 * usize::from(stripes));
    let (data, deltas) =
        rest.len().checked_sub(footer).map(|at| rest.split_at(at)).ok_or_else(|| {
            corrupt(format!("{} bytes cannot hold {stripes} stripes of {count} files", group.len()))
        })?;
    let (mut data, mut deltas) = (Reader(data), Reader(deltas));
    let mut files = vec![Vec::new(); count];
    for _ in 0..stripes {
        let mut size = 0_i64;
        for file in &mut files {
            size += i64::from(deltas.i32().unwrap_or_default());
            let left = data.remaining();
            let part = usize::try_from(size).ok().and_then(|size| data.bytes(size));
            file.extend_from_slice(
                part.ok_or_else(|| corrupt(format!("a file of {size} bytes, with {left} left")))?,
            );
        }
    }
    match data.remaining() {
        0 => Ok(files),
        extra => Err(corrupt(format!("{extra} bytes belong to no file"))),
    }
}

/// Splits a group of an NXT store, which has either a header of offsets or the usual footer.
pub fn split_nxt_group(group: &[u8], count: usize) -> Result<Vec<Vec<u8>>, Fault> {
    split_by_offsets(group, count).map_or_else(|| split_group(group, count), Ok)
}

fn split_by_offsets(group: &[u8], count: usize) -> Option<Vec<Vec<u8>>> {
    let mut header = Reader(group);
    let (stripes, mut start) = (header.u8()?, header.u32()? as usize);
    if count < 2 || stripes != 1 || start != count.checked_mul(4)?.checked_add(5)? {
        return None;
    }
    let mut files = Vec::new();
    for _ in 0..count {
        let end = header.u32()? as usize;
        files.push(group.get(start..end)?.to_vec());
        start = end;
    }
    (start == group.len()).then_some(files)
}

/// How many files a group of one stripe has: the count at which its sizes account for every byte.
pub(crate) fn count_files(group: &[u8]) -> Option<usize> {
    let rest = group.strip_suffix(&[1])?;
    let mut total = 0_i128;
    // Each size is stored as a difference, so the nth from the end adds to n files.
    (1..).zip(rest.as_rchunks::<4>().1.iter().rev()).find_map(|(count, delta)| {
        total += count as i128 * i128::from(i32::from_be_bytes(*delta)) + 4;
        (count > 1 && total == rest.len() as i128).then_some(count)
    })
}

//! `npc.dat`, whose records lie end to end, and `npc.idx`, which gives the size of each.

use crate::npc::{Difference, Home, Npc, decode_all};
use crate::reader::Reader;
use crate::undecoded::Records;
use crate::{Fault, Problem};

/// The bytes of the count that each file starts with: the client's, and what packers also write.
const HEADERS: [usize; 3] = [2, 0, 4];

/// The records, as far as both files go, and how many the index lists.
fn slices<'a>(
    data: &'a [u8],
    index: &[u8],
    [data_header, index_header]: [usize; 2],
) -> (Vec<&'a [u8]>, usize) {
    let mut sizes = Reader(index.get(index_header..).unwrap_or_default());
    // Like the client, this takes the count from the index and ignores what lies beyond it.
    let count = Reader(index)
        .u16()
        .filter(|_| index_header == 2)
        .map_or(sizes.remaining() / 2, usize::from);
    let mut data = Reader(data.get(data_header..).unwrap_or_default());
    let records =
        (0..count.min(crate::limits::MAX_NPCS)).map_while(|_| data.bytes(sizes.u16()?.into()));
    (records.collect(), count)
}

/// How many end in opcode 0, and how many do not.
fn closed(records: &[&[u8]]) -> (usize, usize) {
    let ends = || records.iter().filter_map(|record| record.last());
    (ends().filter(|last| **last == 0).count(), ends().filter(|last| **last != 0).count())
}

/// Other headers are taken only if they account for every byte, or close nearly every record.
fn headers(data: &[u8], index: &[u8]) -> [usize; 2] {
    let fit = |headers: [usize; 2]| {
        let (records, count) = slices(data, index, headers);
        let ((closed, open), length) =
            (closed(&records), records.iter().map(|record| record.len()).sum::<usize>());
        let is_whole = records.len() == count && headers[0] + length == data.len();
        (closed > 20 * open && (is_whole || closed > 20)).then_some(is_whole)
    };
    let usual = fit([2, 2]);
    let others = HEADERS.into_iter().flat_map(|index| HEADERS.map(|data| [data, index]));
    let better = others
        .filter(|_| usual != Some(true))
        .map(|headers| (fit(headers), headers))
        .filter(|(fit, _)| *fit > usual);
    better.rev().max_by_key(|(fit, _)| *fit).map_or([2, 2], |(_, headers)| headers)
}

pub(crate) fn split(data: &[u8], index: &[u8]) -> Result<Records, Fault> {
    Reader(index).u16().ok_or_else(|| Fault::corrupt("npc.idx", "it is empty"))?;
    let headers = headers(data, index);
    let (records, count) = slices(data, index, headers);
    let mut found = Records::new(Home::Jag);
    if records.len() < count {
        let detail =
            format!("it or npc.idx is truncated after {} of {count} records", records.len());
        found.problems.push(Problem {
            npc: Some(records.len() as u32),
            group: None,
            fault: Fault::corrupt("npc.dat", detail),
        });
    }
    let sizes = (index.len() - 2) / 2;
    if headers == [2, 2] && count < sizes && Reader(data).u16().map(usize::from) == Some(sizes) {
        let detail = format!("it counts {count} records, and both it and npc.dat hold {sizes}");
        found.problems.push(Problem::of_whole(Fault::corrupt("npc.idx", detail)));
    }
    for (name, header) in
        ["npc.dat", "npc.idx"].into_iter().zip(headers).filter(|(_, header)| *header != 2)
    {
        let what = if header == 0 {
            format!("{name} lacks its count")
        } else {
            format!("{name} has a count of {header} bytes")
        };
        found.differences.push(Difference { what, records: closed(&records).0 });
    }
    found.records = (0..).zip(records.into_iter().map(<[u8]>::to_vec)).collect();
    Ok(found)
}

/// Lost City's server reads its own record of an NPC, and then the client's.
pub(crate) fn join_halves(mut server: Records, client: Records) -> Records {
    let (ours, theirs) = (server.records.len(), client.records.len());
    if ours != theirs {
        let detail = format!(
            "server/npc.dat has {ours} records, and client/config {theirs}; build the pack again"
        );
        server.problems.push(Problem::of_whole(Fault::corrupt("pack", detail)));
    }
    server.records.extend((ours..theirs).map(|id| (id as u32, Vec::new())));
    for ((_, record), (_, rest)) in
        server.records.iter_mut().zip(client.records).filter(|(_, (_, rest))| !rest.is_empty())
    {
        record.pop_if(|last| *last == 0);
        record.extend(rest);
    }
    server.problems.extend(client.problems);
    Records { home: Home::LostCity, ..server }
}

/// The NPCs of the two files, damaged or not.
pub fn decode_npc_dat(data: &[u8], index: &[u8]) -> Vec<Npc> {
    split(data, index)
        .map(|found| decode_all(found.records, found.home, None).npcs)
        .unwrap_or_default()
}

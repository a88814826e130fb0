//! Dialect inference. The input is a few templates, each of which makes many records that differ a
//! little, as it takes many to start a search.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let vary = |template: &[u8], salt: u8| -> Vec<u8> {
        template.iter().map(|byte| if *byte == 0xFD { salt } else { *byte }).chain([0]).collect()
    };
    let templates = input.split(|byte| *byte == 0xFE).take(4);
    let records: Vec<Vec<u8>> =
        templates.flat_map(|template| (1..7).map(move |salt| vary(template, salt * 37))).collect();
    let sizes = records.iter().flat_map(|record| (record.len() as u16).to_be_bytes());
    let count = (records.len() as u16).to_be_bytes();
    let (data, index) = (
        [&count[..], &records.concat()].concat(),
        count.into_iter().chain(sizes).collect::<Vec<_>>(),
    );
    for npc in npcstat_decoders::raw::decode_npc_dat(&data, &index) {
        npc.fields().count();
    }
    npcstat_decoders::raw::decode_npc_dat(input, &input[input.len() / 2..]);
});

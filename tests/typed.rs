//! Spreadsheets as people really keep them, and the wiki's pages of 2012.

use std::io::{Cursor, Read, Write};

use rust_xlsxwriter::{Format, Workbook, Worksheet};

use crate::support::{Run, Scratch, cells};

fn read(name: &str, content: impl AsRef<[u8]>) -> Run {
    Scratch::new().write(name, content).run(&format!("estimate --method direct --facts {name}"))
}

fn column(run: &Run, columns: &str) -> Vec<String> {
    run.rows().iter().map(|row| cells(row, columns)).collect()
}

/// The same table with another separator, letter case and line end, empty rows and a title.
fn variants(table: &str) -> [String; 3] {
    [
        table.into(),
        table.replace(';', "\t").to_uppercase().replace('\n', "\r\n"),
        format!("My monsters\n\n{}", table.replace('\n', "\n;;\n")),
    ]
}

fn workbook(header: &[&str], fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(
        workbook
            .add_worksheet()
            .write(0, 0, "Title")
            .unwrap()
            .write_row(2, 0, header.iter().copied())
            .unwrap(),
    );
    workbook.save_to_buffer().unwrap()
}

fn zipped(members: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn unzipped(bytes: &[u8]) -> Vec<(String, String)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let member = |at| {
        let (mut member, mut text) = (zip.by_index(at).unwrap(), String::new());
        member.read_to_string(&mut text).unwrap();
        (member.name().unwrap().to_string(), text)
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(member).collect()
}

#[test]
fn a_number_with_a_plain_remark_is_read_and_any_other_cell_is_named() {
    for table in
        variants("id;hp;max hit\n1;57 hp;11 (wiki)\n2;60 (my guess);8 dmg\n3;61;8.965625\n")
    {
        assert_eq!(
            column(&read("a.csv", table).exits(0), "hitpoints max_hit"),
            ["57 11", "60 8", "61 8.9"]
        );
    }
    for hit in [
        "08. Sep",
        "8-Sep",
        "Sep 8",
        "8 sept.",
        "#DIV/0!",
        "=8.9*10",
        "89 lp",
        "2k",
        "8O",
        "8 or 9",
        "8 (old), 9 (new)",
    ] {
        for table in variants(&format!("id;hp;max hit\n1;57;{hit}\n")) {
            assert_eq!(
                column(&read("a.csv", table).exits(1).says("column "), "hitpoints max_hit"),
                ["57 _"],
                "{hit}"
            );
        }
    }
    read("a.csv", "id,hp,max hit\n1,57,50 (dragonfire)\n").exits(0).says("a special attack");
}

#[test]
fn an_id_has_no_thousands_separator() {
    for table in variants("id;hp\n20,172;57\n") {
        assert_eq!(column(&read("a.csv", table).exits(1).says("one id or a list"), "id"), ["_"]);
    }
    let rows = Scratch::new()
        .write("a.csv", "id;hp\n20, 172;25\n")
        .rows("estimate sample-input/cache --facts a.csv --id 20,172");
    assert_eq!([&rows[0]["hitpoints"], &rows[1]["hitpoints"]], ["25", "25"]);
}

#[test]
fn a_workbook_reads_as_it_is_shown() {
    let bytes = workbook(&["name", "hp", "max hit", "magic strength", "style"], |sheet| {
        sheet
            .write_column(3, 0, ["Wiz", "Witch"])
            .unwrap()
            .write_column(3, 1, [57, 58])
            .unwrap()
            .write(3, 2, 8.965625)
            .unwrap();
        sheet.write_with_format(3, 3, 0.2, &Format::new().set_num_format_index(9)).unwrap();
        sheet.write_with_format(4, 3, 20, &Format::new().set_num_format("0\"%\"")).unwrap();
        sheet.merge_range(3, 4, 4, 4, "magic", &Format::new()).unwrap();
    });
    assert_eq!(
        column(&read("a.xlsx", bytes).exits(0), "max_hit magic_strength all_styles"),
        ["8.9 20 magic", "_ 20 magic"]
    );
}

#[test]
fn a_formula_with_no_saved_value_is_named_with_the_cure() {
    let bytes = workbook(&["name", "lp"], |sheet| {
        _ = sheet.write(3, 0, "Imp").unwrap().write_formula(3, 1, "=57*10").unwrap()
    });
    let members: Vec<_> = unzipped(&bytes)
        .into_iter()
        .map(|(name, text)| (name, text.replace("</f><v>0</v>", "</f><v/>")))
        .collect();
    read("a.xlsx", zipped(&members)).exits(1).says("line 4, column lp").says("save it again");
}

#[test]
fn an_ods_file_reads_as_it_is_shown() {
    let text = |text| {
        format!(
            r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let number = |more, kind, number| {
        format!(r#"<table:table-cell {more} office:value-type="{kind}" office:value="{number}"/>"#)
    };
    let merged =
        number(r#"table:number-columns-spanned="2" table:number-rows-spanned="1""#, "float", 8.0)
            + "<table:covered-table-cell/>";
    let rows = [
        ["name", "hp", "combat level", "magic strength"].map(text).concat(),
        text("Imp") + &merged + &number("", "percentage", 1.5),
    ];
    let rows = rows.map(|cells| format!("<table:table-row>{cells}</table:table-row>")).concat();
    let content = format!(
        r#"<office:document-content><table:table table:name="a">{rows}</table:table></office:document-content>"#
    );
    let members = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ];
    let run =
        read("a.ods", zipped(&members.map(|(name, text)| (name.into(), text.into())))).exits(0);
    assert_eq!(column(&run, "name hitpoints combat_level magic_strength"), ["Imp 8 8 150"]);
}

#[test]
fn text_in_another_encoding_names_the_flag_that_reads_it() {
    let scratch = Scratch::new();
    scratch
        .write("a.csv", b"name;hp\nKree\x92arra;255\n")
        .run("estimate --facts a.csv")
        .exits(2)
        .says("--encoding windows-1252");
    assert_eq!(scratch.row("estimate --facts a.csv --encoding windows-1252")["name"], "Kree’arra");
}

#[test]
fn more_than_two_million_rows_are_refused() {
    read("a.csv", format!("id\n{}", "1\n".repeat(2_000_001)))
        .exits(2)
        .says("limit of 2,000,000 rows");
    read("a.jsonl", "{}\n".repeat(2_000_001)).exits(2).says("limit of 2,000,000 rows");
}

#[test]
fn a_workbook_of_ours_reads_back_as_the_same_table() {
    let scratch = Scratch::new();
    scratch.write("odd.csv", "id,name,level,hp\n1,=1+1,62,57\n2,''=x,20,\n3,007,9,9\n");
    for inputs in ["sample-input/cache --facts sample-input/facts.csv", "--facts odd.csv"] {
        scratch.run(&format!("estimate {inputs} -o levels.xlsx")).exits(0);
        scratch.run(&format!("estimate {inputs} -o levels.csv")).exits(0);
        let [xlsx, csv] = ["xlsx", "csv"].map(|format| {
            [
                format!("estimate --facts levels.{format}"),
                format!("export levels.{format} sample-server"),
            ]
            .map(|line| scratch.run(&line).exits(0).out)
        });
        assert_eq!(xlsx, csv);
    }
    let members = unzipped(&std::fs::read(scratch.path("levels.xlsx")).unwrap());
    let sheet = &members.iter().find(|(name, _)| name.ends_with("sheet1.xml")).unwrap().1;
    assert!(
        sheet.contains("state=\"frozen\"")
            && sheet.contains("<autoFilter")
            && !sheet.contains("<f>")
    );
    assert!(
        sheet.contains("<c r=\"D2\"><v>57") && sheet.contains("<c r=\"D3\" s="),
        "only a guess is set apart"
    );
}

fn page(date: &str, fields: &str) -> String {
    format!(
        "<mediawiki><page><title>Paladin</title><revision><timestamp>{date}T00:00:00Z</timestamp><text>{{{{Infobox Monster|{fields}}}}}</text></revision></page></mediawiki>"
    )
}

#[test]
fn a_list_of_levels_gives_a_fact_for_each() {
    for mark in [", ", ",", "/", " &lt;br /&gt;"] {
        let fields =
            format!("level = 75{mark}110{mark}130|LP = 600{mark}950{mark}1,200|max hit = 80");
        assert_eq!(
            column(
                &read("a.xml", page("2012-10-01", &fields)).exits(0),
                "combat_level hitpoints max_hit"
            ),
            ["75 60 8", "110 95 8", "130 120 8"]
        );
    }
    let run = read("a.xml", page("2012-10-01", "level = 75, 82, 86|LP = 600, 650"))
        .exits(1)
        .says("lists 2 values for 3 combat levels");
    assert_eq!(column(&run, "hitpoints"), ["_"; 3]);
}

#[test]
fn a_page_of_2012_has_no_speed_in_ticks_and_may_go_by_its_title() {
    for speed in ["4", "Normal", "[[File:Speed4.gif]]"] {
        let scratch = Scratch::new();
        scratch.write(
            "a.xml",
            page(
                "2012-10-01",
                &format!("name = {{{{PAGENAME}}}}|level = 62|LP = 580|attack speed = {speed}"),
            ),
        );
        assert_eq!(
            cells(
                &scratch.row("estimate sample-input/cache --facts a.xml --id 20"),
                "hitpoints attack_speed"
            ),
            "58 5"
        );
    }
    assert_eq!(
        column(&read("Hill_Giant.wiki", "{{Infobox Monster|name={{PAGENAME}}|LP=350}}"), "name"),
        ["Hill Giant"]
    );
}

#[test]
fn a_page_from_after_the_evolution_of_combat_is_not_used() {
    for page in [
        page("2013-02-01", "level = 49|LP = 3500"),
        page("2012-01-01", "level = 49|lifepoints = 3500|max_melee = 175"),
    ] {
        assert!(read("a.xml", page).says("after the Evolution of Combat").rows().is_empty());
    }
}

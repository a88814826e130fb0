//! As much wikitext syntax as an infobox needs, in linear time.
//!
//! `parse-wiki-text-2` finds the same fields, but takes seconds over a few unclosed brackets.

const MAX_NESTING: usize = 64;

/// A template's name and its named parameters.
pub(super) struct Template<'a> {
    pub name: &'a str,
    pub parameters: Vec<(&'a str, &'a str)>,
    pub is_closed: bool,
}

/// The text without comments and references, whose content is not part of any value.
pub(super) fn without_asides(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let (mut kept, mut at) = (String::with_capacity(text.len()), 0);
    // Once a search for an end has failed, every later one would.
    let mut refs_close = true;
    while let Some(open) = lower[at..].find('<').map(|found| at + found) {
        kept.push_str(&text[at..open]);
        let rest = &lower[open..];
        let past = |end: &str| rest.find(end).map(|found| open + found + end.len());
        at = if rest.starts_with("<!--") {
            past("-->").unwrap_or(text.len())
        } else if rest.starts_with("<ref>") || rest.starts_with("<ref ") {
            let tag_end = past(">").unwrap_or(text.len());
            let is_empty = lower[..tag_end].ends_with("/>");
            let end = if is_empty || !refs_close { None } else { past("</ref>") };
            refs_close &= is_empty || end.is_some();
            end.unwrap_or(tag_end)
        } else {
            kept.push('<');
            open + 1
        };
    }
    kept + &text[at..]
}

/// An open `{{` or `[[`, with the offsets at which its parts start.
struct Open {
    is_template: bool,
    parts: Vec<usize>,
}

impl Open {
    fn close(mut self, text: &str, end: usize, is_closed: bool) -> Template<'_> {
        self.parts.push(end + 1);
        let mut parts = self.parts.windows(2).map(|part| &text[part[0]..part[1] - 1]);
        let name = parts.next().unwrap_or_default();
        let parameters = parts.filter_map(|part| part.split_once('=')).collect();
        Template { name, parameters, is_closed }
    }
}

/// Every template at any depth, or an error past the limit of nesting.
pub(super) fn templates(text: &str) -> Result<Vec<Template<'_>>, String> {
    let (mut found, mut stack, mut at) = (Vec::new(), Vec::<Open>::new(), 0);
    while let Some(rest) = text.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        match rest {
            [b'{', b'{', ..] | [b'[', b'[', ..] => {
                at += 1;
                stack.push(Open { is_template: rest[0] == b'{', parts: vec![at + 1] });
                if stack.len() > MAX_NESTING {
                    return Err(format!("it is past the limit of {MAX_NESTING} levels of nesting"));
                }
            }
            [b']', b']', ..] => at += usize::from(stack.pop_if(|open| !open.is_template).is_some()),
            [b'}', b'}', ..] => {
                while stack.pop_if(|open| !open.is_template).is_some() {}
                found.extend(stack.pop().map(|open| open.close(text, at, true)));
                at += 1;
            }
            // A link that was left open ends with its line.
            [b'\n', ..] => while stack.pop_if(|open| !open.is_template).is_some() {},
            [b'|', ..] => stack.last_mut().into_iter().for_each(|open| open.parts.push(at + 1)),
            _ => {}
        }
        at += 1;
    }
    found.extend(
        stack
            .into_iter()
            .filter(|open| open.is_template)
            .map(|open| open.close(text, text.len(), false)),
    );
    Ok(found)
}

/// What a template shows inside a value. Most are footnotes and marks, which show nothing.
fn template_text(inner: &str) -> String {
    let (name, rest) = inner.split_once(['|', ':']).unwrap_or((inner, ""));
    match name.trim().to_lowercase().as_str() {
        "formatnum" | "nowrap" | "nobr" | "plainlist" | "ubl" | "plink" | "scp" => {
            rest.replace('|', "\n")
        }
        "*" => "\n".into(),
        "sic" | "fact" | "cite" | "citation needed" | "efn" | "note" | "namedref" | "ref"
        | "clear" => String::new(),
        name if name.starts_with("cite") => String::new(),
        // It may stand for a number, so it must not vanish silently.
        name => format!("({name})"),
    }
}

/// A value as a reader would see it, with a line break between the items of a list.
pub(crate) fn plain_text(value: &str) -> String {
    if !value.contains(['[', '{', '<', '&', '\'']) {
        return value.trim().to_owned();
    }
    let (mut text, mut starts, mut rest) = (String::new(), Vec::new(), value);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match rest.as_bytes() {
            [b'{', b'{', ..] | [b'[', b'[', ..] if starts.len() < MAX_NESTING => {
                starts.push(text.len());
                length = 2;
            }
            [b'}', b'}', ..] | [b']', b']', ..] if !starts.is_empty() => {
                let inner = text.split_off(starts.pop().unwrap_or_default());
                match inner.to_lowercase() {
                    _ if c == '}' => text.push_str(&template_text(&inner)),
                    link if link.starts_with("file:") || link.starts_with("image:") => {}
                    _ => text.push_str(inner.rsplit('|').next().unwrap_or_default()),
                }
                length = 2;
            }
            [b'<', tag @ ..]
                if tag
                    .first()
                    .is_some_and(|first| first.is_ascii_alphabetic() || *first == b'/') =>
            {
                length = rest.find('>').map_or(rest.len(), |end| end + 1);
                let is = |name: &[u8]| {
                    tag.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(name))
                };
                text.extend((is(b"br") || is(b"li")).then_some('\n'));
            }
            _ => text.push(c),
        }
        rest = &rest[length..];
    }
    let entities = [
        ("&nbsp;", " "),
        ("&thinsp;", " "),
        ("&minus;", "-"),
        ("&#39;", "'"),
        ("&amp;", "&"),
        ("'''", ""),
        ("''", ""),
    ];
    entities.iter().fold(text, |text, (from, to)| text.replace(from, to)).trim().to_owned()
}

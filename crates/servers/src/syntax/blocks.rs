//! Lines of `key=value` below a `[label]`. A line `param=name,value` is the path `param.name`.

use super::{BYTE_ORDER_MARK, Content, Fault, Member, Node, span_in};

pub(super) const PARAM: &str = "param";

fn add<'a>(
    text: &'a str,
    members: &mut Vec<Member<'a>>,
    line: &'a str,
    key: &'a str,
    value: &'a str,
) {
    let member = |key: &'a str, value: &'a str| {
        let value = Node::scalar(span_in(text, value.trim()), value.trim().into());
        Member { key: key.trim().into(), span: span_in(text, line), value }
    };
    let (PARAM, Some((name, value))) = (key, value.split_once(',')) else {
        return members.push(member(key, value));
    };
    let param = member(name, value);
    match members.iter_mut().find(|member| member.key == PARAM) {
        Some(Member { value: Node { content: Content::Table(params), .. }, .. }) => {
            params.push(param)
        }
        _ => {
            let span = param.span.clone();
            let value = Node { span: span.clone(), content: Content::Table(vec![param]) };
            members.push(Member { key: PARAM.into(), span, value });
        }
    }
}

pub(super) fn read<'a>(text: &'a str, visit: &mut dyn FnMut(Member<'a>)) -> Result<(), Fault> {
    let mut block: Option<Member<'a>> = None;
    for whole in text.trim_start_matches(BYTE_ORDER_MARK).lines() {
        let span = span_in(text, whole);
        let line = whole.split("//").next().unwrap_or_default().trim();
        if line.is_empty() || line.starts_with([';', '#']) {
            continue;
        }
        if let Some(label) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let value = Node { span: span.clone(), content: Content::Table(Vec::new()) };
            if let Some(finished) = block.replace(Member { key: label.into(), span, value }) {
                visit(finished);
            }
            continue;
        }
        let (Some(block), Some((key, value))) = (&mut block, line.split_once('=')) else {
            return Err(Fault {
                at: span.start,
                why: "expected [name], or key=value below one".into(),
            });
        };
        (block.span.end, block.value.span.end) = (span.end, span.end);
        if let Content::Table(members) = &mut block.value.content {
            add(text, members, line, key, value);
        }
    }
    if let Some(last) = block {
        visit(last);
    }
    Ok(())
}

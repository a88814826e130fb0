//! Java and Kotlin as tokens, without comments.

#[derive(Debug, Clone, Copy)]
pub(crate) struct Token<'a> {
    /// A word, a number, a string with its quotes, or one sign.
    pub text: &'a str,
    pub line: u32,
}

impl<'a> Token<'a> {
    /// A whole number, which may be written as `30_000` or `30000L`.
    pub fn number(self) -> Option<u32> {
        let digits = self.text.strip_suffix(['L', 'l']).unwrap_or(self.text);
        digits
            .starts_with(|first: char| first.is_ascii_digit())
            .then(|| digits.replace('_', "").parse().ok())?
    }

    /// What is between the quotes of a string.
    pub fn string(self) -> Option<&'a str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }

    /// 1 for an opening bracket, and -1 for a closing one.
    pub fn depth(self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// The length of the string or the character at the start of `rest`. An open one ends with its line.
fn quoted_length(rest: &[u8]) -> usize {
    let mut is_escaped = false;
    for (at, &byte) in rest.iter().enumerate().skip(1) {
        if byte == b'\n' || byte == rest[0] && !is_escaped {
            return at + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    rest.len()
}

/// The length of the comment at the start of `rest`, in which others may open and close.
fn nested_comment_length(rest: &[u8]) -> usize {
    let (mut depth, mut at) = (0, 0);
    while at < rest.len() {
        let step = match rest[at..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        (depth, at) = (depth + step, at + if step == 0 { 1 } else { 2 });
        if depth == 0 {
            break;
        }
    }
    at
}

/// Comments nest in Kotlin, and not in Java.
pub(crate) fn tokens(text: &str, is_kotlin: bool) -> Vec<Token<'_>> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1);
    while let bytes @ [first, ..] = rest.as_bytes() {
        let through = |skipped: usize, end: &str| {
            rest[skipped..].find(end).map_or(rest.len(), |at| skipped + at + end.len())
        };
        let run = |test: fn(u8) -> bool| {
            bytes.iter().position(|byte| !test(*byte)).unwrap_or(bytes.len())
        };
        let (length, is_token) = match bytes {
            [b'/', b'/', ..] => (through(2, "\n"), false),
            [b'/', b'*', ..] if is_kotlin => (nested_comment_length(bytes), false),
            [b'/', b'*', ..] => (through(2, "*/"), false),
            [b'"', b'"', b'"', ..] => (through(3, "\"\"\""), true),
            [b'"' | b'\'', ..] => (quoted_length(bytes), true),
            _ if first.is_ascii_whitespace() => (run(|byte| byte.is_ascii_whitespace()), false),
            _ if is_in_word(*first) => (run(is_in_word), true),
            _ => (1, true),
        };
        let (own, after) = rest.split_at(length);
        if is_token {
            tokens.push(Token { text: own, line });
        }
        line += own.bytes().filter(|byte| *byte == b'\n').count() as u32;
        rest = after;
    }
    tokens
}

/// The place of the bracket that closes the one at `opening`, or else the end.
pub(crate) fn closing(tokens: &[Token<'_>], opening: usize) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(opening) {
        depth += token.depth();
        if depth <= 0 {
            return at;
        }
    }
    tokens.len()
}

#[cfg(test)]
mod tests {
    use super::tokens;

    #[test]
    fn comments_are_left_out_and_strings_stay_whole() {
        let text = "a /* b\n */ \"c // \\\" d\" // e\n'\"' é1_0(\"open\nf /* never closed";
        let found: Vec<_> =
            tokens(text, false).iter().map(|token| (token.text.trim(), token.line)).collect();
        assert_eq!(
            found,
            [
                ("a", 1),
                ("\"c // \\\" d\"", 2),
                ("'\"'", 3),
                ("é1_0", 3),
                ("(", 3),
                ("\"open", 3),
                ("f", 4)
            ]
        );
    }
}

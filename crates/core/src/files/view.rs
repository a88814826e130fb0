//! Bytes in any encoding as text that can be searched, for edits that keep every other byte.

use std::borrow::Cow;

/// A file's bytes as text of the very same length, with `?` for each byte that is not UTF-8.
/// Edits are made to the bytes, so whatever their encoding, they stay.
pub fn view(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&"?".repeat(chunk.invalid().len()));
    }
    text.into()
}

/// The line end that a text uses, going by its first.
pub fn newline(bytes: &[u8]) -> &'static str {
    match bytes.iter().position(|byte| *byte == b'\n') {
        Some(end) if bytes[..end].ends_with(b"\r") => "\r\n",
        _ => "\n",
    }
}

//! Positions in text, as JavaScript counts them: lines and UTF-16 columns, here both from 0.

pub fn position(text: &str, offset: usize) -> (u32, u32) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    (before.matches('\n').count() as u32, before[line_start..].encode_utf16().count() as u32)
}

pub fn offset(text: &str, line: u32, column: u32) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(line as usize).map(str::len).sum();
    let mut units = 0;
    let within = text[line_start..].chars().take_while(|character| {
        units += character.len_utf16() as u32;
        units <= column && *character != '\n'
    });
    line_start + within.map(char::len_utf8).sum::<usize>()
}

/// A JavaScript string literal.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A module id's path, and its query with the question mark.
pub fn split_query(id: &str) -> (&str, &str) {
    id.split_at(id.find('?').unwrap_or(id.len()))
}

pub fn extension(path: &str) -> &str {
    std::path::Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn offsets_and_positions_are_inverses() {
        let text = "é = '😀';\r\n\n\tlast 😀 line";
        for (index, _) in text.char_indices() {
            let (line, column) = super::position(text, index);
            assert_eq!(super::offset(text, line, column), index);
        }
    }
}

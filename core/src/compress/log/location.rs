//! Places in files.

use super::bytes::Bytes;

/// Each `file:line` of a line, in the spellings `a.c:1:2`, `A.java:[1,2]`, `a.ts (1,2)`, `"a.py", line 1`, `a.t line 1`.
pub fn find(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let in_path =
        |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-./\\@".contains(byte);
    let numbers =
        (2..line.len()).filter(|&at| line[at].is_ascii_digit() && !line[at - 1].is_ascii_digit());
    numbers.filter_map(move |number| {
        let before = match &line[..number] {
            [before @ .., b':', b'['] | [before @ .., b' ', b'('] | [before @ .., b':' | b'('] => {
                before
            }
            [before @ .., b'e', b' '] => before
                .strip_suffix(b"\", lin")
                .or(before.strip_suffix(b" lin"))?,
            _ => return None,
        };
        // Only with its column is `a.ts (1,2)` told from `a.whl (12 kB)`.
        let rest = &line[number..];
        if line[..number].ends_with(b" (") && rest.get(rest.digits()) != Some(&b',') {
            return None;
        }
        let start = before.len() - before.iter().rev().take_while(in_path).count();
        let path = &before[start..];
        let extension = path
            .iter()
            .rposition(|&byte| byte == b'.')
            .and_then(|dot| path.get(dot + 1));
        let is_file = extension.is_some_and(u8::is_ascii_alphabetic) || path.ends_with(b"file");
        let is_host = path.starts_with(b"//") && !path.starts_with(b"///");
        let length = || {
            line[number..]
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b':' | b','))
                .count()
        };
        (is_file && !is_host).then(|| &line[start..number + length()])
    })
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn locations_are_found_in_every_spelling() {
        let line = b"a.c:1:2 A.java:[3,4] b.ts(5,6) e.ts (9,1) a.whl (12 kB) File \"c.py\", line 7 at t/d.t line 8. 10.0.0.1:80 http://a.io:80";
        let found: Vec<_> = find(line).map(|it| str::from_utf8(it).unwrap()).collect();
        assert_eq!(
            found,
            [
                "a.c:1:2",
                "A.java:[3,4",
                "b.ts(5,6",
                "e.ts (9,1",
                "c.py\", line 7",
                "t/d.t line 8"
            ]
        );
    }
}

//! The line that opens a shortened text. It comes first, because whatever cuts a result again keeps its head.

use super::Method;

const OPENING: &str = "[Shortened by aus";

pub fn of(method: Method, id: &str) -> String {
    match method {
        Method::Minified | Method::Tabled => line("with every value kept", id),
        Method::Folded | Method::Ranked { left_out: 0 } => line("where marked […]", id),
        Method::Ranked { left_out } => line(
            &format!(
                "where marked […]. {left_out} protected lines (failures, locations, values) were left out: \
                 retrieve a gap that counts some by its offset and limit, or grep"
            ),
            id,
        ),
    }
}

pub fn length(method: Method) -> usize {
    of(method, "0123456789ab").len()
}

pub fn line(how: &str, id: &str) -> String {
    format!(
        "{OPENING} {how}. The original is whole and intact: agent_upgrade_retrieve id={id}, or `aus retrieve {id}`]\n"
    )
}

pub fn opens(text: &[u8]) -> bool {
    text.starts_with(OPENING.as_bytes())
}

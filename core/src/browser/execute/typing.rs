//! Keys, and text for fields and editors. What a field then holds is read back.

use anyhow::{Result, bail};

use super::Run;
use super::observe::Cause;
use crate::browser::command::keys::{Chord, Modifier};
use crate::browser::daemon::Action;
use crate::browser::page::facts::{Field, FieldKind, Held};
use crate::browser::page::{Query, Ref};
use crate::browser::quote::MASK;
use crate::browser::reply::{Event, Refusal};

/// The ways of getting text into an editor. Each kind of editor takes one of them to the letter.
#[derive(Debug, Clone, Copy)]
enum Way {
    Insert,
    Paste,
}

impl Run<'_> {
    pub(super) fn press_key(&mut self, chord: &Chord) -> Result<()> {
        match chord.foreign_character() {
            Some(character) => self
                .give(None, Cause::Entry, |run| {
                    run.type_keys(&character.to_string())
                })
                .map(drop),
            None => self.give_one(Cause::Press, &Action::PressKey(&chord.to_string())),
        }
    }

    fn stroke(&mut self, modifiers: &[Modifier], key: &str) -> Result<()> {
        self.send(&Action::PressKey(&Chord::of(modifiers, key).to_string()))
            .map(drop)
    }

    /// A stroke of a real key for each character.
    pub(super) fn type_keys(&mut self, text: &str) -> Result<()> {
        let text = text.replace("\r\n", "\n");
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            self.has_acted = characters.peek().is_none();
            if let Some(chord) = Chord::typing(character) {
                self.send(&Action::PressKey(&chord.to_string()))?;
            } else {
                self.send(&Action::CharacterDown(character))?;
                self.send(&Action::CharacterUp(character))?;
            }
        }
        Ok(())
    }

    pub(super) fn type_into(&mut self, element: Ref, text: &str) -> Result<()> {
        // Enter may send the form, and Tab goes on to another field.
        let is_only_text = !text.contains(['\n', '\t']);
        let steps = |run: &mut Self| {
            let field: Field = run.query(Query::PrepareField { element })?;
            run.type_keys(text)?;
            Ok(field)
        };
        let cause = if is_only_text {
            Cause::Entry
        } else {
            Cause::Expected
        };
        let given = self.give(Some(element), cause, steps)?;
        let holds_text = |field: &Field| {
            matches!(
                field.kind,
                FieldKind::Plain | FieldKind::RichText | FieldKind::Formatted
            )
        };
        let field = given
            .result
            .filter(|field| is_only_text && holds_text(field));
        let Some(field) = field else {
            return Ok(());
        };
        let Some(held) = self.held_by(field.element, given.effect.field)? else {
            return Ok(());
        };
        let has_changed = held.text != field.held.text;
        if as_shown(&held.text).contains(as_shown(text).trim()) && (has_changed || text.is_empty())
        {
            self.note_entered(field.element, &format!("{}{text}", field.held.text));
        } else if has_changed
            && (is_reformatted(&held.text, text) || field.kind != FieldKind::Plain)
        {
            self.report(Event::Reformatted(self.verb, self.masked(&held)));
        } else if held.focused {
            // A field that has passed the focus on, as the boxes of a code do, has passed the keys on too.
            bail!(Refusal::ValueLost(self.masked(&held)));
        }
        Ok(())
    }

    pub(super) fn fill(&mut self, element: Ref, text: &str) -> Result<()> {
        let steps = |run: &mut Self| {
            let field: Field = run.query(Query::Fill {
                element,
                text: text.to_owned(),
            })?;
            let expected = run.replace_text(&field, text)?;
            Ok((field.element, expected))
        };
        let given = self.give(Some(element), Cause::Entry, steps)?;
        let Some((field, Some(expected))) = given.result else {
            return Ok(());
        };
        // The page has had its say by now.
        match self.held_by(field, given.effect.field)? {
            Some(held) if as_shown(&held.text) == as_shown(&expected) => {
                self.note_entered(field, &held.text);
            }
            Some(held) if is_reformatted(&held.text, &expected) => {
                self.note_entered(field, &held.text);
                self.report(Event::Reformatted(self.verb, self.masked(&held)));
            }
            Some(held) => bail!(Refusal::ValueLost(self.masked(&held))),
            None => {}
        }
        Ok(())
    }

    /// What a field holds after its input. The report has that, unless the field has gone or its frame was busy.
    fn held_by(&mut self, element: Ref, reported: Option<Held>) -> Result<Option<Held>> {
        match reported {
            None => self.read_back(Query::ReadField { element }),
            reported => Ok(reported),
        }
    }

    /// Returns what the field is to show, unless it shows only a part and has been checked in another way.
    fn replace_text(&mut self, field: &Field, text: &str) -> Result<Option<String>> {
        let element = field.element;
        let ways = match field.kind {
            FieldKind::Plain if field.is_filled => return Ok(Some(text.to_owned())),
            FieldKind::Formatted => {
                self.has_acted = true;
                return self
                    .query(Query::SetValue {
                        element,
                        value: text.to_owned(),
                    })
                    .map(Some);
            }
            FieldKind::Plain | FieldKind::Other => {
                self.has_acted = true;
                self.insert(text)?;
                // The page may have replaced the field by now.
                let _ = self.try_query::<()>(Query::Commit { element })?;
                return Ok(Some(text.to_owned()));
            }
            FieldKind::RichText => [Way::Insert, Way::Paste],
            FieldKind::CodeEditor => [Way::Paste, Way::Insert],
        };
        let mut held = String::new();
        for way in ways {
            self.stroke(&[Modifier::COMMAND], "a")?;
            let is_pasted = matches!(way, Way::Paste)
                && self.query(Query::Paste {
                    element,
                    text: text.to_owned(),
                })?;
            if !is_pasted {
                self.insert(text)?;
            }
            held = self.editor_text(field, text)?;
            if as_shown(&held) == as_shown(text) {
                self.note_entered(element, text);
                return Ok(None);
            }
        }
        if field.kind == FieldKind::CodeEditor {
            bail!(Refusal::ValueLost(self.session.secrets.field(&held)));
        }
        Ok(Some(text.to_owned()))
    }

    /// Puts text in place of the selection.
    fn insert(&mut self, text: &str) -> Result<()> {
        if text.is_empty() {
            return self.stroke(&[], "Backspace");
        }
        self.send(&Action::InsertText(text)).map(drop)
    }

    /// An editor may draw only a part of its text, so if that is not `wanted`, it is asked what it would copy.
    fn editor_text(&mut self, field: &Field, wanted: &str) -> Result<String> {
        let element = field.element;
        let drawn: Held = self.query(Query::ReadEditor { element })?;
        if field.kind == FieldKind::RichText && as_shown(&drawn.text) == as_shown(wanted) {
            return Ok(drawn.text);
        }
        self.stroke(&[Modifier::COMMAND], "a")?;
        let copied: Option<String> = self.query(Query::Copy { element })?;
        self.stroke(&[], "ArrowRight")?;
        Ok(copied.unwrap_or(drawn.text))
    }

    pub(super) fn masked(&self, held: &Held) -> String {
        if held.secret && !held.text.is_empty() {
            MASK.to_owned()
        } else {
            self.session.secrets.field(&held.text)
        }
    }
}

/// Text without what a field changes in keeping it: the kind of line end and of space, and a last line end.
fn as_shown(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace('\u{a0}', " ")
        .trim_end_matches('\n')
        .to_owned()
}

/// Whether a field holds the letters and digits that were wanted, with other marks between or round them.
fn is_reformatted(held: &str, wanted: &str) -> bool {
    let bare = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let (held, wanted) = (bare(held), bare(wanted));
    if wanted.is_empty() {
        held.is_empty()
    } else {
        held.contains(&wanted)
    }
}

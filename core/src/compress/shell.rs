//! Enough of the shell's grammar to tell which programs a command runs and whose output is seen.

use std::iter::Peekable;
use std::str::Chars;

/// One simple command.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Stage {
    /// Unquoted, without redirections. A substitution stays in its word as it was written.
    pub words: Vec<String>,
    /// Its input is the output of the stage before it.
    pub piped: bool,
    /// Its output goes to a file.
    pub redirected: bool,
}

/// What the next word is, when it is not an argument.
enum Operand {
    Output,
    Other,
    HereDocument,
}

#[derive(Default)]
struct Parser {
    stages: Vec<Stage>,
    stage: Stage,
    word: Option<String>,
    operand: Option<Operand>,
    /// The delimiters of the here-documents that start on the next line.
    documents: Vec<String>,
}

pub fn stages(command: &str) -> Vec<Stage> {
    let mut parser = Parser::default();
    let mut chars = command.chars().peekable();
    while let Some(c) = chars.next() {
        parser.take(c, &mut chars);
    }
    parser.end_stage(false);
    parser.stages
}

impl Parser {
    fn take(&mut self, c: char, chars: &mut Peekable<Chars>) {
        match c {
            '\\' => {
                if let Some(escaped) = chars.next().filter(|&next| next != '\n') {
                    self.word().push(escaped);
                }
            }
            '\'' => self.word().extend(chars.take_while(|&next| next != '\'')),
            '"' => {
                let word = self.word();
                while let Some(next) = chars.next().filter(|&next| next != '"') {
                    word.extend(if next == '\\' {
                        chars.next()
                    } else {
                        Some(next)
                    });
                }
            }
            '`' => self
                .word()
                .extend("$(".chars().chain(chars.take_while(|&next| next != '`'))),
            '$' if chars.peek() == Some(&'(') => {
                let mut depth = 0;
                self.word()
                    .extend(std::iter::once('$').chain(chars.take_while(|&next| {
                        depth += i32::from(next == '(') - i32::from(next == ')');
                        depth > 0
                    })));
            }
            '#' if self.word.is_none() => while chars.next_if(|&next| next != '\n').is_some() {},
            '>' => {
                let descriptor = self
                    .word
                    .take_if(|word| word.bytes().all(|b| b.is_ascii_digit()));
                self.end_word();
                chars.next_if(|&next| next == '>' || next == '|');
                let to_file = chars.next_if_eq(&'&').is_none()
                    && descriptor.is_none_or(|number| number == "1");
                self.operand = Some(if to_file {
                    Operand::Output
                } else {
                    Operand::Other
                });
            }
            '<' => {
                self.end_word();
                let document = chars.next_if_eq(&'<').is_some() && chars.next_if_eq(&'<').is_none();
                chars.next_if_eq(&'-');
                self.operand = Some(if document {
                    Operand::HereDocument
                } else {
                    Operand::Other
                });
            }
            '&' if chars.peek() == Some(&'>') => self.end_word(),
            '|' => {
                let piped = chars.next_if_eq(&'|').is_none();
                chars.next_if_eq(&'&');
                self.end_stage(piped);
            }
            ';' | '&' | '(' | ')' => self.end_stage(false),
            '\n' => {
                self.end_stage(false);
                for delimiter in self.documents.drain(..) {
                    while chars.peek().is_some()
                        && chars
                            .take_while(|&next| next != '\n')
                            .collect::<String>()
                            .trim()
                            != delimiter
                    {}
                }
            }
            _ if c.is_whitespace() => self.end_word(),
            _ => self.word().push(c),
        }
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match self.operand.take() {
            Some(Operand::Output) => self.stage.redirected = !word.starts_with("/dev/std"),
            Some(Operand::HereDocument) => self.documents.push(word),
            Some(Operand::Other) => {}
            None => self.stage.words.push(word),
        }
    }

    fn end_stage(&mut self, piped: bool) {
        self.end_word();
        self.operand = None;
        if !self.stage.words.is_empty() {
            self.stages.push(std::mem::take(&mut self.stage));
        }
        self.stage.piped |= piped;
    }
}

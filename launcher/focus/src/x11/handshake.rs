//! The opening of an X connection: Chrome shows the filter's cookie, and the server is shown the person's.

use std::io::{Read, Write};

use anyhow::{Result, bail};
use x11rb::protocol::xproto::SetupRequest;
use x11rb::x11_utils::Serialize;

const LITTLE_ENDIAN: u8 = b'l';
const ANY_HOST: u16 = 0xffff;

#[derive(Debug, PartialEq, Eq)]
pub struct Credentials {
    pub name: Vec<u8>,
    pub data: Vec<u8>,
}

impl Credentials {
    pub fn random() -> Result<Self> {
        Ok(Self {
            name: b"MIT-MAGIC-COOKIE-1".to_vec(),
            data: aus_core::os::ids::token()?.into_bytes(),
        })
    }

    /// An authority file that gives these credentials for one display.
    pub fn authority(&self, number: u16) -> Result<Vec<u8>> {
        let mut file = ANY_HOST.to_be_bytes().to_vec();
        for field in [&[], number.to_string().as_bytes(), &self.name, &self.data] {
            file.extend(u16::try_from(field.len())?.to_be_bytes());
            file.extend(field);
        }
        Ok(file)
    }

    /// What a client with these credentials sends first.
    pub fn greeting(self) -> Vec<u8> {
        let request = SetupRequest {
            byte_order: LITTLE_ENDIAN,
            protocol_major_version: 11,
            protocol_minor_version: 0,
            authorization_protocol_name: self.name,
            authorization_protocol_data: self.data,
        };
        request.serialize()
    }

    /// Reads a client's greeting. A client without these credentials is refused as a server would refuse it.
    pub fn admit(&self, mut client: impl Read + Write) -> Result<()> {
        let mut head = [0; 12];
        client.read_exact(&mut head)?;
        let little = head[0] == LITTLE_ENDIAN;
        let mut field = |at: usize| -> Result<Vec<u8>> {
            let length = [head[at], head[at + 1]];
            let length = usize::from(if little {
                u16::from_le_bytes(length)
            } else {
                u16::from_be_bytes(length)
            });
            let mut bytes = vec![0; length.next_multiple_of(4)];
            client.read_exact(&mut bytes)?;
            bytes.truncate(length);
            Ok(bytes)
        };
        let shown = Self {
            name: field(6)?,
            data: field(8)?,
        };
        let reason = match (little, shown == *self) {
            (true, true) => return Ok(()),
            (true, false) => "This display is private to one browser",
            (false, _) => "Only little-endian clients are served",
        };
        client.write_all(&refusal(reason, little)?)?;
        bail!("{reason}")
    }
}

fn refusal(reason: &str, little: bool) -> Result<Vec<u8>> {
    let padded = reason.len().next_multiple_of(4);
    let mut reply = vec![0, reason.len().try_into()?];
    for number in [11, 0, u16::try_from(padded / 4)?] {
        reply.extend(if little {
            number.to_le_bytes()
        } else {
            number.to_be_bytes()
        });
    }
    reply.extend(reason.as_bytes());
    reply.resize(8 + padded, 0);
    Ok(reply)
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixStream;

    use super::*;

    /// What the filter answers to a greeting, and whether it admits the client.
    fn greet(expected: &Credentials, greeting: &[u8]) -> (Vec<u8>, bool) {
        let (mut client, server) = UnixStream::pair().unwrap();
        client.write_all(greeting).unwrap();
        let admitted = expected.admit(server).is_ok();
        let mut answer = Vec::new();
        client.read_to_end(&mut answer).unwrap();
        (answer, admitted)
    }

    #[test]
    fn only_the_filters_own_cookie_is_admitted() {
        let own = Credentials::random().unwrap();
        let same = Credentials {
            name: own.name.clone(),
            data: own.data.clone(),
        };
        assert_eq!(greet(&own, &same.greeting()), (vec![], true));
        for other in [
            Credentials::random().unwrap(),
            Credentials {
                name: vec![],
                data: vec![],
            },
        ] {
            let (answer, admitted) = greet(&own, &other.greeting());
            assert!(!admitted && answer[8..].starts_with(b"This display is private"));
        }
    }

    #[test]
    fn a_big_endian_client_is_refused_in_its_own_byte_order() {
        let (answer, admitted) = greet(
            &Credentials::random().unwrap(),
            b"B\0\0\x0b\0\0\0\0\0\0\0\0",
        );
        assert!(!admitted);
        assert_eq!(
            (&answer[..8], answer.len()),
            (&[0, 37, 0, 11, 0, 0, 0, 10][..], 48)
        );
    }
}

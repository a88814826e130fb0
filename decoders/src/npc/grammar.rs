//! All that it takes to walk a record: a dialect, and the opcodes that a server has changed.

use std::sync::Arc;

use super::opcodes::Opcode;
use super::profile::Dialect;
use super::shape::Payloads;
use crate::Fault;
use crate::reader::Reader;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Grammar {
    pub dialect: Dialect,
    /// In the order of their numbers.
    changes: Option<Arc<[(u8, Opcode)]>>,
}

impl<T: Into<Dialect>> From<T> for Grammar {
    fn from(dialect: T) -> Self {
        Self { dialect: dialect.into(), changes: None }
    }
}

impl Grammar {
    pub fn changes(&self) -> &[(u8, Opcode)] {
        self.changes.as_deref().unwrap_or_default()
    }

    /// With `None`, the opcode is as the profile has it.
    pub fn with(&self, number: u8, opcode: Option<Opcode>) -> Self {
        let others = self.changes().iter().copied().filter(|(other, _)| *other != number);
        let mut changes: Vec<_> = others.chain(opcode.map(|opcode| (number, opcode))).collect();
        changes.sort_by_key(|(number, _)| *number);
        Self { dialect: self.dialect, changes: (!changes.is_empty()).then(|| changes.into()) }
    }

    /// Calls `read` for each opcode, with its payload next in line.
    pub fn walk(
        &self,
        record: &[u8],
        mut read: impl FnMut(u8, &Opcode, &mut Payloads<'_>) -> Option<()>,
    ) -> Result<(), Fault> {
        let (opcodes, changes) = (self.dialect.profile.opcodes(), self.changes());
        let mut payloads = Payloads { reader: Reader(record), dialect: self.dialect };
        loop {
            let offset = record.len() - payloads.reader.remaining();
            let Some(opcode) = payloads.reader.u8() else {
                return Err(Fault::Unterminated { offset });
            };
            let changed = changes.iter().find(|(number, _)| *number == opcode).map(|(_, own)| own);
            match (opcode, changed.or(opcodes.get(opcode)), payloads.reader.remaining()) {
                (0, _, 0) => return Ok(()),
                (0, _, count) => return Err(Fault::TrailingBytes { count, offset }),
                (_, None, _) => return Err(Fault::UnknownOpcode { opcode, offset }),
                (_, Some(known), _) if read(opcode, known, &mut payloads).is_some() => {}
                _ => return Err(Fault::Overrun { opcode, offset }),
            }
        }
    }
}

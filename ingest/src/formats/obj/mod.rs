use super::Input;
use crate::Result;
use crate::import::Sink;

pub(super) fn recognises(_: &[u8]) -> bool {
    false
}

pub(super) fn read(_: &Input, _: &mut Sink) -> Result<()> {
    Ok(())
}

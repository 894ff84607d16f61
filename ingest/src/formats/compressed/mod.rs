use super::Input;
use crate::Result;

pub(super) fn unpack(_: &Input) -> Result<Option<Input>> {
    Ok(None)
}

//! What a channel's header says of the launches that used it.

use super::error::{Error, ErrorKind};
use super::text::panic_message;
use gpu_abi::Numbered;
use gpu_abi::channel::{EXPRESSION_BYTES, Failure, Header};
use std::ffi::CStr;

/// The error of a launch that was ended for another's failure.
pub(crate) fn gave_up() -> Error {
    let message = "it kept polling after an earlier launch had failed, and was ended";
    Error::new(ErrorKind::KernelFailed, message)
}

/// Whether there is nothing to print, to report or to clear.
pub(crate) fn is_empty(header: &Header) -> bool {
    let kind = kind_of_failure(header);
    (header.used, header.dropped, kind, header.last_launch) == (0, 0, 0, 0)
}

pub(crate) fn kind_of_failure(header: &Header) -> u32 {
    match header.failed {
        0 => header.numbered_failed,
        kind => kind,
    }
}

pub(crate) fn failure(header: &Header) -> Option<Error> {
    let text = |bytes: &[u8]| {
        let bytes = CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes);
        String::from_utf8_lossy(bytes).into_owned()
    };
    let kind = match kind_of_failure(header) {
        0 => return (header.has_given_up != 0).then(gave_up),
        number => Failure::from_number(number.into()),
    };
    let mut message = match kind {
        Ok(Failure::Assertion) => format!("assertion `{}` failed", text(&header.expression)),
        Ok(Failure::Trap) => "a trap was reached".into(),
        Ok(Failure::SpanIndex) => format!(
            "index {} is out of bounds for a span of length {}",
            header.index as i64, header.length
        ),
        Ok(Failure::Unreachable) => "code that was declared unreachable was reached".into(),
        Ok(Failure::StackOverflow) => "the stack overflowed, by recursion or `alloca`".into(),
        Ok(Failure::BadCall) => {
            "a call went through a pointer that leads to no function with that signature".into()
        }
        Ok(Failure::Panic) => {
            let is_cut = !header.expression[..EXPRESSION_BYTES - 1].contains(&0);
            let numbers = [header.index, header.length];
            let message = panic_message(&text(&header.expression), is_cut, numbers);
            format!("it panicked with \"{message}\"")
        }
        Err(unknown) => format!("it reported {unknown}"),
    };
    let (file, function) = (text(&header.file), text(&header.function));
    if !file.is_empty() {
        message += &format!(" at {file}:{}", header.line);
    }
    if !function.is_empty() {
        message += &format!(" in `{function}`");
    }
    let ([bx, by, bz], [tx, ty, tz]) = (header.block, header.thread);
    message += &format!(", in block ({bx}, {by}, {bz}), thread ({tx}, {ty}, {tz})");
    Some(Error::new(ErrorKind::KernelFailed, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_kind_of_failure_is_still_a_failure() {
        // SAFETY: any bytes are a header.
        let mut header: Header = unsafe { std::mem::zeroed() };
        header.numbered_failed = 77;
        let error = failure(&header).unwrap();
        assert_eq!(error.kind(), ErrorKind::KernelFailed);
        assert!(
            error
                .to_string()
                .contains("an unknown kind of failure (number 77)")
        );
    }
}

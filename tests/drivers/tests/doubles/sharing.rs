//! Streams and memory that another library uses too.

use crate::{count, on_both_vendors, touch};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn other_streams_wait_for_a_borrower_even_if_it_panics() {
    on_both_vendors(|double, dev| {
        let (stream, mut out) = (dev.new_stream()?, dev.zeros(3)?);
        let whole = (out.device_ptr(), 3);
        assert_eq!(stream.lend(&out, |start, len| (start, len))?, whole);
        let borrower = |_, _| {
            // Only a tick after this point stands for the rest of the borrower's work.
            stream.synchronize().unwrap();
            panic!("as the test asked")
        };
        assert!(catch_unwind(AssertUnwindSafe(|| stream.lend_mut(&mut out, borrower))).is_err());
        double.take_calls();
        touch(dev, &mut out)?;
        assert_eq!(count(&double.take_calls(), "StreamWaitEvent"), 1);
        Ok(())
    });
}

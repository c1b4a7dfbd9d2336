//! Writes, as IR text, the function that runs a region for a range of threads.

use super::abi;
use super::region::{PARAMS, Region};
use std::fmt::Write;

/// How a region's outcomes reach the runtime.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcomes {
    /// The kernel never waits, so every thread ends.
    None,
    /// Each thread writes its own to the rows.
    ByThread,
    /// A stretch has one. Those that match the first stretch's are reported once, with no rows.
    ByStretch,
    /// All the threads have one, so there is nothing to compare.
    ByCall,
}

pub(super) struct ThreadLoop {
    pub kernel: usize,
    pub site: Option<usize>,
    /// The length of an outcome.
    pub words: u64,
    pub outcomes: Outcomes,
    /// How many threads each call of the region stands for.
    pub lanes: u32,
    pub argument_bytes: u64,
    /// Whether the vectoriser may take the threads to be independent.
    pub parallel: bool,
}

/// What the loops' texts refer to. Threads share no sum, so unrolling
/// would gain little, and rows are often short.
pub(super) const SHARED_DECLARATIONS: &str = r#"
declare i32 @llvm.umin.i32(i32, i32)
!0 = !{!"llvm.loop.interleave.count", i32 1}
!1 = !{!"llvm.loop.unroll.disable"}
"#;

impl ThreadLoop {
    /// Defines `@name`. It runs the threads from `%begin` up to `%end`, a *stretch* at a time: a
    /// part of a row within which no guard changes. It returns the end of the leading threads whose
    /// outcome it left in `%agreed`. The others' are in the rows. `number` is unique in the module.
    pub fn text(&self, name: &str, number: usize) -> String {
        let (region, stretch) = (
            Region::name(self.kernel, self.site),
            Region::stretch_name(self.kernel, self.site),
        );
        let outcome = format!("[{} x i32]", self.words);
        let [group, latch, parallel, filling] = [2, 3, 4, 5].map(|offset| 4 * number + offset);
        let is_parallel = if self.parallel {
            format!(", !{parallel}")
        } else {
            String::new()
        };
        let (block_bytes, argument_bytes, state_bytes) = (
            abi::BLOCK_BYTES,
            self.argument_bytes.max(1),
            4 * (1 + abi::MAX_KEY_WORDS),
        );
        let (align, width_offset, height_offset) = (abi::ALIGN, abi::BLOCK_DIM, abi::BLOCK_DIM + 4);
        let lanes = self.lanes;
        let words = self.for_each_word(|word| {
            format!("%word.{word} = extractvalue {outcome} %outcome, {word}")
        });
        let by_thread = if self.outcomes == Outcomes::ByThread {
            self.store_rows("linear", group)
        } else {
            String::new()
        };
        let report = match self.outcomes {
            Outcomes::ByStretch => self.report_stretch(group, filling),
            Outcomes::ByCall => self.report_call(),
            _ => "br label %next\nnext:\n  %agreed.next = add i32 %agreed.end, 0".into(),
        };
        format!(
            r#"
declare {outcome} @{region}({PARAMS})
declare i32 @{stretch}({PARAMS})
define internal i32 @{name}(
    ptr noalias readonly align 8 dereferenceable({block_bytes}) %block,
    ptr noalias readonly align {align} dereferenceable({argument_bytes}) %arguments,
    ptr noalias readonly align 4 dereferenceable({state_bytes}) %state,
    ptr noalias align 64 %slots, i32 noundef %begin, i32 noundef %end, ptr noalias %agreed) nounwind {{
start:
  %width.at = getelementptr inbounds i8, ptr %block, i64 {width_offset}
  %height.at = getelementptr inbounds i8, ptr %block, i64 {height_offset}
  %threads.wide = load i32, ptr %width.at
  %width = udiv i32 %threads.wide, {lanes}
  %height = load i32, ptr %height.at
  %in.first.row = icmp ult i32 %begin, %width
  br i1 %in.first.row, label %stretch, label %locate
locate:
  %rows.before = udiv i32 %begin, %width
  %x.begin = urem i32 %begin, %width
  %y.begin = urem i32 %rows.before, %height
  %z.begin = udiv i32 %rows.before, %height
  br label %stretch
stretch:
  %first = phi i32 [ %begin, %start ], [ %begin, %locate ], [ %first.next, %next ]
  %agreed.end = phi i32 [ %begin, %start ], [ %begin, %locate ], [ %agreed.next, %next ]
  %x.first = phi i32 [ %begin, %start ], [ %x.begin, %locate ], [ %x.first.next, %next ]
  %y = phi i32 [ 0, %start ], [ %y.begin, %locate ], [ %y.next, %next ]
  %z = phi i32 [ 0, %start ], [ %z.begin, %locate ], [ %z.next, %next ]
  %alike = call i32 @{stretch}(ptr %block, ptr %arguments, ptr %state, ptr %slots,
      i32 %x.first, i32 %y, i32 %z, i32 %first, i32 %x.first, i32 %first)
  %row.base = sub nuw nsw i32 %first, %x.first
  %x.limit = sub nuw nsw i32 %end, %row.base
  %x.turn = add nuw nsw i32 %x.first, %alike
  %x.row.end = call i32 @llvm.umin.i32(i32 %x.limit, i32 %width)
  %x.end = call i32 @llvm.umin.i32(i32 %x.row.end, i32 %x.turn)
  %first.next = add nuw nsw i32 %row.base, %x.end
  br label %thread
thread:
  %x = phi i32 [ %x.first, %stretch ], [ %x.next, %thread ]
  %linear = add nuw nsw i32 %row.base, %x
  %outcome = call {outcome} @{region}(ptr %block, ptr %arguments, ptr %state, ptr %slots,
      i32 %x, i32 %y, i32 %z, i32 %linear, i32 %x.first, i32 %first), !llvm.access.group !{group}
  {words}{by_thread}
  %x.next = add nuw nsw i32 %x, 1
  %more.threads = icmp ne i32 %x.next, %x.end
  br i1 %more.threads, label %thread, label %report, !llvm.loop !{latch}
report:
  {report}
  %row.ends = icmp eq i32 %x.end, %width
  %x.first.next = select i1 %row.ends, i32 0, i32 %x.end
  %y.carry = zext i1 %row.ends to i32
  %y.plus = add nuw nsw i32 %y, %y.carry
  %plane.ends = icmp eq i32 %y.plus, %height
  %y.next = select i1 %plane.ends, i32 0, i32 %y.plus
  %z.carry = zext i1 %plane.ends to i32
  %z.next = add nuw nsw i32 %z, %z.carry
  %more.stretches = icmp ult i32 %first.next, %end
  br i1 %more.stretches, label %stretch, label %done
done:
  ret i32 %agreed.next
}}
!{group} = distinct !{{}}
!{latch} = distinct !{{!{latch}, !0, !1{is_parallel}}}
!{parallel} = !{{!"llvm.loop.parallel_accesses", !{group}}}
!{filling} = distinct !{{!{filling}, !1, !{{!"llvm.loop.vectorize.width", i32 1}}}}
"#
        )
    }

    fn for_each_word(&self, line: impl Fn(u64) -> String) -> String {
        (0..self.words).fold(String::new(), |mut text, word| {
            let _ = write!(text, "{}\n  ", line(word));
            text
        })
    }

    fn store_rows(&self, thread: &str, group: usize) -> String {
        let row = abi::ROW;
        self.for_each_word(|word| {
            format!(
                "%cell.{word} = getelementptr inbounds [{row} x i32], ptr %slots, i32 {word}, i32 %{thread}
  store i32 %word.{word}, ptr %cell.{word}, !llvm.access.group !{group}"
            )
        })
    }

    fn report_call(&self) -> String {
        let stores = self.for_each_word(|word| {
            format!(
                "%lead.at.{word} = getelementptr inbounds i32, ptr %agreed, i32 {word}
  store i32 %word.{word}, ptr %lead.at.{word}"
            )
        });
        format!("{stores}br label %next\nnext:\n  %agreed.next = add i32 %first.next, 0")
    }

    /// Extends the leading threads that agree, or else writes the stretch's outcome to the rows.
    fn report_stretch(&self, group: usize, filling: usize) -> String {
        let compare = self.for_each_word(|word| {
            format!(
                "%lead.at.{word} = getelementptr inbounds i32, ptr %agreed, i32 {word}
  %earlier.{word} = load i32, ptr %lead.at.{word}
  %lead.{word} = select i1 %leads, i32 %word.{word}, i32 %earlier.{word}
  store i32 %lead.{word}, ptr %lead.at.{word}
  %equal.{word} = icmp eq i32 %lead.{word}, %word.{word}
  %same.{} = and i1 %same.{word}, %equal.{word}",
                word + 1
            )
        });
        let (words, stores) = (self.words, self.store_rows("filled", group));
        format!(
            "%leads = icmp eq i32 %first, %begin
  %same.0 = icmp eq i32 %first, %agreed.end
  {compare}br i1 %same.{words}, label %next, label %fill
fill:
  %filled = phi i32 [ %first, %report ], [ %filled.next, %fill ]
  {stores}%filled.next = add nuw nsw i32 %filled, 1
  %more.cells = icmp ult i32 %filled.next, %first.next
  br i1 %more.cells, label %fill, label %next, !llvm.loop !{filling}
next:
  %agreed.next = phi i32 [ %first.next, %report ], [ %agreed.end, %fill ]"
        )
    }
}

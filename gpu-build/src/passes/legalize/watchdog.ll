; What watchdog.rs adds to a loop. It fills in the offsets of the channel's fields.

; Names the launch as the latest that failed.
define void @__gpu_watchdog_mark(ptr %channel, i64 %launch) alwaysinline {
  %last_launch = getelementptr i8, ptr %channel, i64 OFFSET(last_launch)
  store volatile i64 %launch, ptr %last_launch, align 8
  ret void
}

define i1 @__gpu_watchdog_is_marked(ptr %channel, i64 %launch) alwaysinline {
  %last_launch = getelementptr i8, ptr %channel, i64 OFFSET(last_launch)
  %last = load volatile i64, ptr %last_launch, align 8
  %is_own = icmp eq i64 %last, %launch
  ret i1 %is_own
}

; Returns the next state, which is 512 if the thread must end. The bits of a state above the count
; of trips are 0, or the odd number of milliseconds at which an earlier failure was first seen.
define i32 @__gpu_watchdog_look(ptr %channel, i64 %launch, i32 %state, i64 %clock_shift) alwaysinline {
entry:
  %last_launch = getelementptr i8, ptr %channel, i64 OFFSET(last_launch)
  %last = load volatile i64, ptr %last_launch, align 8
  %is_own = icmp eq i64 %last, %launch
  br i1 %is_own, label %done, label %others

others:
  %failed = getelementptr i8, ptr %channel, i64 OFFSET(failed)
  %kind = load volatile i32, ptr %failed, align 4
  %no_numbered = icmp eq i64 %last, 0
  %no_unnumbered = icmp eq i32 %kind, 0
  %none_here = and i1 %no_numbered, %no_unnumbered
  %beacon_field = getelementptr i8, ptr %channel, i64 OFFSET(beacon)
  %beacon = load ptr, ptr %beacon_field, align 8
  br i1 %none_here, label %elsewhere, label %earlier

elsewhere:
  %doubted = getelementptr i8, ptr %beacon, i64 OFFSET(doubted)
  %range = load volatile i64, ptr %doubted, align 8
  %first_doubted = trunc i64 %range to i32
  %high_half = lshr i64 %range, 32
  %doubted_count = trunc i64 %high_half to i32
  %number = trunc i64 %launch to i32
  %place = sub i32 %number, %first_doubted
  %none_elsewhere = icmp uge i32 %place, %doubted_count
  br i1 %none_elsewhere, label %done, label %earlier

; An earlier launch may have left a lock taken. Once one launch has waited a second in vain, those
; queued behind it get little time, or thousands of them would take an hour.
earlier:
  %clock = call i64 @llvm.readsteadycounter()
  %long_time = lshr i64 %clock, %clock_shift
  %time = trunc i64 %long_time to i32
  %placed = shl i32 %time, 8
  %now = or i32 %placed, 256
  %seen = and i32 %state, -256
  %is_news = icmp eq i32 %seen, 0
  %since = select i1 %is_news, i32 %now, i32 %seen
  %placed_wait = sub i32 %now, %since
  %wait = lshr i32 %placed_wait, 8
  %has_given_up = getelementptr i8, ptr %channel, i64 OFFSET(has_given_up)
  %precedent = load volatile i32, ptr %has_given_up, align 4
  %is_first = icmp eq i32 %precedent, 0
  %patience = select i1 %is_first, i32 1000, i32 10
  %is_stuck = icmp ugt i32 %wait, %patience
  br i1 %is_stuck, label %give_up, label %done

give_up:
  store volatile i32 1, ptr %has_given_up, align 4
  call void @__gpu_watchdog_mark(ptr %channel, i64 %launch)
  br i1 %no_unnumbered, label %signal, label %done

signal:
  %first_failed = getelementptr i8, ptr %beacon, i64 OFFSET(first_failed)
  %known = load volatile i64, ptr %first_failed, align 8
  %is_unknown = icmp eq i64 %known, 0
  %first = select i1 %is_unknown, i64 %launch, i64 %known
  store volatile i64 %first, ptr %first_failed, align 8
  %last_failed = getelementptr i8, ptr %beacon, i64 OFFSET(last_failed)
  store volatile i64 %launch, ptr %last_failed, align 8
  br label %done

done:
  %next = phi i32 [512, %entry], [0, %elsewhere], [%since, %earlier], [512, %give_up], [512, %signal]
  ret i32 %next
}

declare i64 @llvm.readsteadycounter()

//! What kernel code asks of the runtime.

use super::checker::Checker;
use super::report::{Access, Finding};
use gpu_abi::sim::*;

/// Defines the table. Each body has the checker, and a copy of the object if there is one.
macro_rules! callbacks {
    ($table:ident: $table_ty:ident; $(fn $name:ident($checker:ident $(, &$object:ident)? $(; $($arg:ident: $ty:ty),*)?)
        $(-> $result:ty)? $body:block)*) => {
        pub(super) const $table: $table_ty = $table_ty { $($name),* };

        $(unsafe extern "C" fn $name(
            state: *mut State,
            $($object: *const Object,)?
            $($($arg: $ty),*)?
        ) $(-> $result)? {
            // SAFETY: kernel code passes the checker that runs it and a live object, and nothing
            // else runs until this returns.
            let ($checker, $($object,)?) = unsafe { (&mut *state.cast::<Checker<'_>>(), $(*$object,)?) };
            $body
        })*
    };
}

callbacks! {
    ALL: Callbacks;

    fn find(checker; address: u64) -> *mut Object {
        let found = checker.objects.find(address);
        let object = checker.unless_failed(found).unwrap_or(checker.objects.first());
        checker.keep_recent(object);
        object
    }

    fn place(checker; variable: u32, address: u64) {
        let bound = checker.objects.bind_variable(variable as usize, address);
        checker.unless_failed(bound);
    }

    fn refine(checker, &object; granule: u32) -> bool {
        let floor = checker.state.floor[object.space.0 as usize];
        let refined = checker.objects.refine(&object, granule, floor);
        checker.unless_failed(refined).is_none()
    }

    fn refuse(checker, &object; actor: Actor, address: u64, size: u64, align: u32, writes: bool) {
        let access = Access { actor, object, address, writes };
        checker.report(Finding::Refused { access, size, align });
    }

    fn conflict(
        checker, &object; actor: Actor, address: u64, earlier: Stamp, writes: bool, earlier_writes: bool
    ) -> bool {
        let races = checker.is_sampling(actor)
            || !checker.order.follows(actor.thread(), earlier.actor().thread(), earlier.epoch());
        if races {
            let access = Access { actor, object, address, writes };
            checker.report(Finding::Race { access, earlier, earlier_writes });
        }
        races
    }

    fn synchronize(checker; actor: Actor, acquires: bool) {
        match acquires {
            true => checker.order.acquire(actor.thread()),
            false => checker.order.release(actor.thread()),
        }
    }

    fn fence(checker; is_device_wide: bool) {
        checker.order.fence(is_device_wide);
        checker.state.has_fenced = 1;
        checker.show_clock();
    }

    fn remember(checker, &object; address: u64, size: u64, token: Token) -> bool {
        checker.state.has_remembered = 1;
        let noted = checker.objects.remember(&object, address, size, token);
        checker.unless_failed(noted).is_none()
    }

    fn recall(checker; address: u64) -> Token {
        checker.objects.recall(address)
    }

    fn use_value(checker; actor: Actor, token: Token) {
        checker.report(Finding::Undefined(actor, token));
    }

    fn overrun(checker; actor: Actor) -> bool {
        checker.overrun(actor)
    }

    fn bad_call(checker; actor: Actor, is_too_deep: bool) {
        checker.report(match is_too_deep {
            true => Finding::TooDeep(actor),
            false => Finding::BadCall(actor),
        });
    }
}

callbacks! {
    FOR_LIBRARIES: LibraryCallbacks;

    fn order(checker; actor: Actor, flag: u64, ordering: u32) {
        checker.order.operate(actor.thread(), (flag != 0).then_some(flag), ordering);
        checker.state.has_fenced |= u32::from(ordering & ordering::RELEASES != 0);
        checker.show_clock();
    }

    fn hold(checker, &object; barrier: u64, address: u64, size: u64, token: Token) {
        checker.state.has_remembered = 1;
        checker.held.hold(&mut checker.objects, barrier, &object, (address, size), token);
    }

    fn deliver(checker; barrier: u64) {
        checker.held.deliver(&mut checker.objects, barrier);
    }

    fn allocate(checker; actor: Actor, size: u64, alignment: u64) -> *mut Object {
        let made = checker.objects.allocate(size, alignment, checker.place_of(actor));
        checker.unless_failed(made).unwrap_or(checker.objects.first())
    }

    fn free(checker; actor: Actor, address: u64) -> bool {
        if checker.objects.free(address, checker.place_of(actor)) {
            return false;
        }
        let found = checker.objects.find(address);
        if let Some(object) = checker.unless_failed(found) {
            // SAFETY: the launch's objects live as long as it does.
            let object = unsafe { *object };
            checker.report(Finding::BadFree(Access { actor, object, address, writes: true }));
        }
        true
    }
}

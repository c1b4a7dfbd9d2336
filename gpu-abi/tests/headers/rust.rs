//! The crate's twins of what the headers define, as rustc lays them out.

use crate::facts::{Facts, spell};
use crate::{ELEMENT_SIZES, size_pairs};
use gpu_abi::{Numbered, channel, cpu, elementwise, heap, sim, texture};
use std::any::type_name;
use std::fmt::Debug;
use std::mem::offset_of;

/// The pattern makes it an error to leave a field out. rustc then speaks of "inaccessible fields".
macro_rules! records {
    ($facts:ident; $($module:ident::$record:ident { $($field:ident)* })*) => {$({
        use $module::$record as Record;
        let _ = |Record { $($field: _),* }: Record| ();
        let name = &cpp_name::<Record>();
        $facts.record(name, size_of::<Record>(), align_of::<Record>());
        $(
            let ty = result_name(|it: Record| it.$field);
            $facts.field(name, stringify!($field), &ty, offset_of!(Record, $field));
        )*
    })*};
}

macro_rules! constants {
    ($facts:ident; $($prefix:literal $module:path { $($name:ident)* })*) => {$({
        use $module as module;
        $($facts.constant(concat!($prefix, stringify!($name)), module::$name as u64);)*
    })*};
}

pub fn facts() -> Facts {
    let mut facts = Facts::default();
    records! { facts;
        channel::Header {
            capacity used dropped failed block thread line reserved index length file function
            expression beacon numbered_failed has_given_up first_launch
            last_launch
        }
        channel::Beacon { first_failed last_failed doubted }
        channel::RecordHeader { size kind count }
        channel::Value { tag length bits }
        cpu::Block {
            block_idx block_dim grid_dim wave_size dynamic_shared_bytes thread_count variables
            shared frame outbox awaited_lanes inbox tally channel checker
        }
        heap::Heap { start granules taken ends used wanted cursor }
        sim::Cell { write first last }
        sim::Object {
            start size cells marks granule space is_writable element_size label tokens previous
        }
        sim::Callbacks {
            find place refine refuse conflict synchronize fence remember recall use_value overrun
            bad_call
        }
        sim::State {
            now block barrier floor steps_left stack_limit objects recent wave_shift has_fenced
            call_site has_remembered runtime wave_met waits_at last_store barriers_passed locals
            posted delivered partners posted_bits delivered_bits atomic_scope states_orders library
        }
        sim::LibraryCallbacks { order hold deliver allocate free }
        texture::TextureLevel { texels row_bytes size texel_bytes }
        texture::TextureRecord {
            geometry format last_level address has_normalized_coordinates blends_texels
            blends_levels direct_bytes levels
        }
    }
    constants! { facts;
        "" elementwise { CPU_REDUCE_TILE }
        "" heap { HEAP_GRANULE }
        "" sim {
            MAX_THREADS THREAD_SHIFT SITE_BITS TOKEN_SITE_SHIFT ONLY_MOVED TOKEN_ADDRESS_BITS UNTYPED
        }
        "" texture { MAX_TEXTURE_LEVELS }
        "Mark" sim::mark { UNWRITTEN WRITTEN }
        "Mode" sim::mode { ATOMIC ACQUIRES ALL_OR_NOTHING FOR_BIT_FIELD OF_NUMBER PARTIAL }
        "OrderingAtomicScope" sim::atomic_scope { UNSTATED_SCOPE BLOCK_SCOPE DEVICE_SCOPE }
        "OrderingOrdering" sim::ordering { READS WRITES ACQUIRES RELEASES FOR_DEVICE }
    }
    add_enum::<channel::Failure>(&mut facts);
    add_enum::<channel::Message>(&mut facts);
    add_enum::<channel::Tag>(&mut facts);
    add_enum::<cpu::Wait>(&mut facts);
    add_enum::<sim::Space>(&mut facts);
    add_enum::<texture::Geometry>(&mut facts);
    add_enum::<texture::TexelFormat>(&mut facts);
    add_enum::<texture::AddressMode>(&mut facts);
    facts.number_type("Actor", &result_name(|it: sim::Actor| it.0));
    facts.number_type("Stamp", &result_name(|it: sim::Stamp| it.0));
    facts.number_type("Token", &result_name(|it: sim::Token| it.0));
    facts.number_type("Mark", &result_name(|()| sim::mark::WRITTEN));
    facts.number_type("Mode", &result_name(|()| sim::mode::ATOMIC));
    facts.number_type(
        "ordering_AtomicScope",
        &result_name(|()| sim::atomic_scope::BLOCK_SCOPE),
    );
    facts.number_type("ordering_Ordering", &result_name(|()| sim::ordering::READS));
    for size in ELEMENT_SIZES {
        let length = elementwise::run_length(size);
        facts.constant(&format!("run_length_{size}"), length as u64);
    }
    for (low, high) in size_pairs() {
        let length = elementwise::pack_length(low, high);
        facts.constant(&format!("pack_length_{low}_{high}"), length as u64);
    }
    facts
}

fn add_enum<E: Numbered + Debug>(facts: &mut Facts) {
    let name = cpp_name::<E>();
    facts.number_type(&name, &cpp_name::<E::Number>());
    for variant in E::ALL {
        facts.constant(&format!("{name}::{variant:?}"), variant.number().into());
    }
}

fn result_name<T, R>(_: fn(T) -> R) -> String {
    cpp_name::<R>()
}

fn cpp_name<T>() -> String {
    let rename = |name: &str| {
        String::from(match name {
            "Header" => "Channel",
            "Block" => "CpuBlock",
            "Wait" => "CpuWait",
            "Tag" => "Value_Tag",
            same => same,
        })
    };
    spell(&syn::parse_str(type_name::<T>()).unwrap(), &rename)
}

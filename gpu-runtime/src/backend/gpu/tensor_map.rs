//! Has NVIDIA's driver encode a tensor map.

use super::Context;
use crate::model::error::{Error, Result};
use crate::model::tiling::{EncodedMap, Number, TiledTensor};
use std::ffi::{c_int, c_uint};

functions! {
    /// From CUDA 12 on.
    TensorMapApi {
        encode: "cuTensorMapEncodeTiled"
            fn(*mut Aligned, c_int, c_uint, u64, *const u64, *const u64, *const c_uint,
               *const c_uint, c_int, c_int, c_int, c_int);
    }
}

constants! {
    U8: c_int = 0, "CU_TENSOR_MAP_DATA_TYPE_UINT8";
    U16: c_int = 1, "CU_TENSOR_MAP_DATA_TYPE_UINT16";
    U32: c_int = 2, "CU_TENSOR_MAP_DATA_TYPE_UINT32";
    I32: c_int = 3, "CU_TENSOR_MAP_DATA_TYPE_INT32";
    U64: c_int = 4, "CU_TENSOR_MAP_DATA_TYPE_UINT64";
    I64: c_int = 5, "CU_TENSOR_MAP_DATA_TYPE_INT64";
    F16: c_int = 6, "CU_TENSOR_MAP_DATA_TYPE_FLOAT16";
    F32: c_int = 7, "CU_TENSOR_MAP_DATA_TYPE_FLOAT32";
    F64: c_int = 8, "CU_TENSOR_MAP_DATA_TYPE_FLOAT64";
    BF16: c_int = 9, "CU_TENSOR_MAP_DATA_TYPE_BFLOAT16";
    NOT_INTERLEAVED: c_int = 0, "CU_TENSOR_MAP_INTERLEAVE_NONE";
    NOT_SWIZZLED: c_int = 0, "CU_TENSOR_MAP_SWIZZLE_NONE";
    SWIZZLE_32: c_int = 1, "CU_TENSOR_MAP_SWIZZLE_32B";
    SWIZZLE_64: c_int = 2, "CU_TENSOR_MAP_SWIZZLE_64B";
    SWIZZLE_128: c_int = 3, "CU_TENSOR_MAP_SWIZZLE_128B";
    FETCH_WHOLE_LINES: c_int = 2, "CU_TENSOR_MAP_L2_PROMOTION_L2_128B";
    FILL_ZERO: c_int = 0, "CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE";
    FILL_NAN: c_int = 1, "CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA";
}

#[repr(C, align(128))]
pub(super) struct Aligned(EncodedMap);

pub(super) fn encode(context: &'static Context, tensor: &TiledTensor) -> Result<EncodedMap> {
    let api = context.driver.tensor_maps.as_ref().map_err(Error::clone)?;
    let number = match tensor.number {
        Number::U8 => U8,
        Number::U16 => U16,
        Number::U32 => U32,
        Number::I32 => I32,
        Number::U64 => U64,
        Number::I64 => I64,
        Number::F16 => F16,
        Number::Bf16 => BF16,
        Number::F32 => F32,
        Number::F64 => F64,
    };
    let swizzle = match tensor.swizzle_bytes {
        32 => SWIZZLE_32,
        64 => SWIZZLE_64,
        128 => SWIZZLE_128,
        _ => NOT_SWIZZLED,
    };
    let fill = if tensor.fills_with_nan {
        FILL_NAN
    } else {
        FILL_ZERO
    };
    let (on, mut map, steps) = (context.enter()?, Aligned([0; _]), tensor.tile.map(|_| 1));
    // SAFETY: each array has an element for each axis, but that the strides leave out the innermost.
    unsafe {
        call!(
            on,
            api.encode,
            &mut map,
            number,
            tensor.axes,
            tensor.address,
            tensor.shape.as_ptr(),
            tensor.stride_bytes[1..].as_ptr(),
            tensor.tile.as_ptr(),
            steps.as_ptr(),
            NOT_INTERLEAVED,
            swizzle,
            FETCH_WHOLE_LINES,
            fill
        )?
    };
    Ok(map.0)
}

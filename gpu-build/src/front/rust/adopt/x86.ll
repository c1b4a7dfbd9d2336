; The instructions of SSE and SSE2 that math and hash crates use, and for which LLVM has no plain form.

define linkonce_odr <4 x float> @gpu.x86.sse.min.ps(<4 x float> %a, <4 x float> %b) alwaysinline {
  %wins = fcmp olt <4 x float> %a, %b
  %result = select <4 x i1> %wins, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

define linkonce_odr <4 x float> @gpu.x86.sse.max.ps(<4 x float> %a, <4 x float> %b) alwaysinline {
  %wins = fcmp ogt <4 x float> %a, %b
  %result = select <4 x i1> %wins, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

; The low two bits choose the test, and the third negates it.
define linkonce_odr <4 x float> @gpu.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 %kind) alwaysinline {
  %bits = bitcast i8 %kind to <8 x i1>
  %first = extractelement <8 x i1> %bits, i32 0
  %second = extractelement <8 x i1> %bits, i32 1
  %third = extractelement <8 x i1> %bits, i32 2
  %equal = fcmp oeq <4 x float> %a, %b
  %less = fcmp olt <4 x float> %a, %b
  %at_most = fcmp ole <4 x float> %a, %b
  %unordered = fcmp uno <4 x float> %a, %b
  %low = select i1 %first, <4 x i1> %less, <4 x i1> %equal
  %high = select i1 %first, <4 x i1> %unordered, <4 x i1> %at_most
  %test = select i1 %second, <4 x i1> %high, <4 x i1> %low
  %negated = xor <4 x i1> %test, splat (i1 true)
  %holds = select i1 %third, <4 x i1> %negated, <4 x i1> %test
  %mask = sext <4 x i1> %holds to <4 x i32>
  %result = bitcast <4 x i32> %mask to <4 x float>
  ret <4 x float> %result
}

define linkonce_odr <2 x double> @gpu.x86.sse2.min.pd(<2 x double> %a, <2 x double> %b) alwaysinline {
  %wins = fcmp olt <2 x double> %a, %b
  %result = select <2 x i1> %wins, <2 x double> %a, <2 x double> %b
  ret <2 x double> %result
}

define linkonce_odr <2 x double> @gpu.x86.sse2.max.pd(<2 x double> %a, <2 x double> %b) alwaysinline {
  %wins = fcmp ogt <2 x double> %a, %b
  %result = select <2 x i1> %wins, <2 x double> %a, <2 x double> %b
  ret <2 x double> %result
}

; The low two bits choose the test, and the third negates it.
define linkonce_odr <2 x double> @gpu.x86.sse2.cmp.pd(<2 x double> %a, <2 x double> %b, i8 %kind) alwaysinline {
  %bits = bitcast i8 %kind to <8 x i1>
  %first = extractelement <8 x i1> %bits, i32 0
  %second = extractelement <8 x i1> %bits, i32 1
  %third = extractelement <8 x i1> %bits, i32 2
  %equal = fcmp oeq <2 x double> %a, %b
  %less = fcmp olt <2 x double> %a, %b
  %at_most = fcmp ole <2 x double> %a, %b
  %unordered = fcmp uno <2 x double> %a, %b
  %low = select i1 %first, <2 x i1> %less, <2 x i1> %equal
  %high = select i1 %first, <2 x i1> %unordered, <2 x i1> %at_most
  %test = select i1 %second, <2 x i1> %high, <2 x i1> %low
  %negated = xor <2 x i1> %test, splat (i1 true)
  %holds = select i1 %third, <2 x i1> %negated, <2 x i1> %test
  %mask = sext <2 x i1> %holds to <2 x i64>
  %result = bitcast <2 x i64> %mask to <2 x double>
  ret <2 x double> %result
}

; What does not fit becomes the lowest integer.
define linkonce_odr <4 x i32> @gpu.x86.sse2.cvttps2dq(<4 x float> %a) alwaysinline {
  %size = call <4 x float> @llvm.fabs.v4f32(<4 x float> %a)
  %fits = fcmp olt <4 x float> %size, splat (float 2147483648.0)
  %safe = select <4 x i1> %fits, <4 x float> %a, <4 x float> splat (float -2147483648.0)
  %result = fptosi <4 x float> %safe to <4 x i32>
  ret <4 x i32> %result
}

; Estimates are allowed to be exact.
define linkonce_odr <4 x float> @gpu.x86.sse.rcp.ps(<4 x float> %a) alwaysinline {
  %result = fdiv <4 x float> splat (float 1.0), %a
  ret <4 x float> %result
}

define linkonce_odr <4 x float> @gpu.x86.sse.rsqrt.ps(<4 x float> %a) alwaysinline {
  %root = call <4 x float> @llvm.sqrt.v4f32(<4 x float> %a)
  %result = fdiv <4 x float> splat (float 1.0), %root
  ret <4 x float> %result
}

define linkonce_odr <4 x i32> @gpu.x86.sse2.cvtps2dq(<4 x float> %a) alwaysinline {
  %whole = call <4 x float> @llvm.rint.v4f32(<4 x float> %a)
  %result = call <4 x i32> @gpu.x86.sse2.cvttps2dq(<4 x float> %whole)
  ret <4 x i32> %result
}

; All lanes shift by the low half of the second vector, and may shift out every bit.
define linkonce_odr <8 x i16> @gpu.x86.sse2.psll.w(<8 x i16> %a, <8 x i16> %by) alwaysinline {
  %halves = bitcast <8 x i16> %by to <2 x i64>
  %wide = extractelement <2 x i64> %halves, i32 0
  %fits = icmp ult i64 %wide, 16
  %narrow = trunc i64 %wide to i16
  %count = select i1 %fits, i16 %narrow, i16 15
  %first = insertelement <8 x i16> poison, i16 %count, i32 0
  %counts = shufflevector <8 x i16> %first, <8 x i16> poison, <8 x i32> zeroinitializer
  %shifted = shl <8 x i16> %a, %counts
  %result = select i1 %fits, <8 x i16> %shifted, <8 x i16> zeroinitializer
  ret <8 x i16> %result
}

define linkonce_odr <4 x i32> @gpu.x86.sse2.psll.d(<4 x i32> %a, <4 x i32> %by) alwaysinline {
  %halves = bitcast <4 x i32> %by to <2 x i64>
  %wide = extractelement <2 x i64> %halves, i32 0
  %fits = icmp ult i64 %wide, 32
  %narrow = trunc i64 %wide to i32
  %count = select i1 %fits, i32 %narrow, i32 31
  %first = insertelement <4 x i32> poison, i32 %count, i32 0
  %counts = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %shifted = shl <4 x i32> %a, %counts
  %result = select i1 %fits, <4 x i32> %shifted, <4 x i32> zeroinitializer
  ret <4 x i32> %result
}

define linkonce_odr <2 x i64> @gpu.x86.sse2.psll.q(<2 x i64> %a, <2 x i64> %by) alwaysinline {
  %wide = extractelement <2 x i64> %by, i32 0
  %fits = icmp ult i64 %wide, 64
  %count = select i1 %fits, i64 %wide, i64 63
  %first = insertelement <2 x i64> poison, i64 %count, i32 0
  %counts = shufflevector <2 x i64> %first, <2 x i64> poison, <2 x i32> zeroinitializer
  %shifted = shl <2 x i64> %a, %counts
  %result = select i1 %fits, <2 x i64> %shifted, <2 x i64> zeroinitializer
  ret <2 x i64> %result
}

define linkonce_odr <8 x i16> @gpu.x86.sse2.psrl.w(<8 x i16> %a, <8 x i16> %by) alwaysinline {
  %halves = bitcast <8 x i16> %by to <2 x i64>
  %wide = extractelement <2 x i64> %halves, i32 0
  %fits = icmp ult i64 %wide, 16
  %narrow = trunc i64 %wide to i16
  %count = select i1 %fits, i16 %narrow, i16 15
  %first = insertelement <8 x i16> poison, i16 %count, i32 0
  %counts = shufflevector <8 x i16> %first, <8 x i16> poison, <8 x i32> zeroinitializer
  %shifted = lshr <8 x i16> %a, %counts
  %result = select i1 %fits, <8 x i16> %shifted, <8 x i16> zeroinitializer
  ret <8 x i16> %result
}

define linkonce_odr <4 x i32> @gpu.x86.sse2.psrl.d(<4 x i32> %a, <4 x i32> %by) alwaysinline {
  %halves = bitcast <4 x i32> %by to <2 x i64>
  %wide = extractelement <2 x i64> %halves, i32 0
  %fits = icmp ult i64 %wide, 32
  %narrow = trunc i64 %wide to i32
  %count = select i1 %fits, i32 %narrow, i32 31
  %first = insertelement <4 x i32> poison, i32 %count, i32 0
  %counts = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %shifted = lshr <4 x i32> %a, %counts
  %result = select i1 %fits, <4 x i32> %shifted, <4 x i32> zeroinitializer
  ret <4 x i32> %result
}

define linkonce_odr <2 x i64> @gpu.x86.sse2.psrl.q(<2 x i64> %a, <2 x i64> %by) alwaysinline {
  %wide = extractelement <2 x i64> %by, i32 0
  %fits = icmp ult i64 %wide, 64
  %count = select i1 %fits, i64 %wide, i64 63
  %first = insertelement <2 x i64> poison, i64 %count, i32 0
  %counts = shufflevector <2 x i64> %first, <2 x i64> poison, <2 x i32> zeroinitializer
  %shifted = lshr <2 x i64> %a, %counts
  %result = select i1 %fits, <2 x i64> %shifted, <2 x i64> zeroinitializer
  ret <2 x i64> %result
}

define linkonce_odr <8 x i16> @gpu.x86.sse2.psra.w(<8 x i16> %a, <8 x i16> %by) alwaysinline {
  %halves = bitcast <8 x i16> %by to <2 x i64>
  %wide = extractelement <2 x i64> %halves, i32 0
  %fits = icmp ult i64 %wide, 16
  %narrow = trunc i64 %wide to i16
  %count = select i1 %fits, i16 %narrow, i16 15
  %first = insertelement <8 x i16> poison, i16 %count, i32 0
  %counts = shufflevector <8 x i16> %first, <8 x i16> poison, <8 x i32> zeroinitializer
  %result = ashr <8 x i16> %a, %counts
  ret <8 x i16> %result
}

define linkonce_odr <4 x i32> @gpu.x86.sse2.psra.d(<4 x i32> %a, <4 x i32> %by) alwaysinline {
  %halves = bitcast <4 x i32> %by to <2 x i64>
  %wide = extractelement <2 x i64> %halves, i32 0
  %fits = icmp ult i64 %wide, 32
  %narrow = trunc i64 %wide to i32
  %count = select i1 %fits, i32 %narrow, i32 31
  %first = insertelement <4 x i32> poison, i32 %count, i32 0
  %counts = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %result = ashr <4 x i32> %a, %counts
  ret <4 x i32> %result
}

define linkonce_odr <4 x i32> @gpu.x86.sse2.pmadd.wd(<8 x i16> %a, <8 x i16> %b) alwaysinline {
  %left = sext <8 x i16> %a to <8 x i32>
  %right = sext <8 x i16> %b to <8 x i32>
  %products = mul <8 x i32> %left, %right
  %even = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %result = add <4 x i32> %even, %odd
  ret <4 x i32> %result
}

; Both vectors go into one of narrower lanes, with saturation.
define linkonce_odr <16 x i8> @gpu.x86.sse2.packsswb.128(<8 x i16> %a, <8 x i16> %b) alwaysinline {
  %both = shufflevector <8 x i16> %a, <8 x i16> %b, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %raised = call <16 x i16> @llvm.smax.v16i16(<16 x i16> %both, <16 x i16> splat (i16 -128))
  %clamped = call <16 x i16> @llvm.smin.v16i16(<16 x i16> %raised, <16 x i16> splat (i16 127))
  %result = trunc <16 x i16> %clamped to <16 x i8>
  ret <16 x i8> %result
}

define linkonce_odr <16 x i8> @gpu.x86.sse2.packuswb.128(<8 x i16> %a, <8 x i16> %b) alwaysinline {
  %both = shufflevector <8 x i16> %a, <8 x i16> %b, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %raised = call <16 x i16> @llvm.smax.v16i16(<16 x i16> %both, <16 x i16> splat (i16 0))
  %clamped = call <16 x i16> @llvm.smin.v16i16(<16 x i16> %raised, <16 x i16> splat (i16 255))
  %result = trunc <16 x i16> %clamped to <16 x i8>
  ret <16 x i8> %result
}

define linkonce_odr <8 x i16> @gpu.x86.sse2.packssdw.128(<4 x i32> %a, <4 x i32> %b) alwaysinline {
  %both = shufflevector <4 x i32> %a, <4 x i32> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %raised = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %both, <8 x i32> splat (i32 -32768))
  %clamped = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %raised, <8 x i32> splat (i32 32767))
  %result = trunc <8 x i32> %clamped to <8 x i16>
  ret <8 x i16> %result
}

; The steps of arithmetic on long numbers.
define linkonce_odr { i8, i32 } @gpu.x86.addcarry.32(i8 %flag, i32 %a, i32 %b) alwaysinline {
  %is_set = icmp ne i8 %flag, 0
  %carry = zext i1 %is_set to i64
  %left = zext i32 %a to i64
  %right = zext i32 %b to i64
  %part = add i64 %left, %right
  %whole = add i64 %part, %carry
  %overflows = icmp ugt i64 %whole, 4294967295
  %out = zext i1 %overflows to i8
  %low = trunc i64 %whole to i32
  %first = insertvalue { i8, i32 } poison, i8 %out, 0
  %result = insertvalue { i8, i32 } %first, i32 %low, 1
  ret { i8, i32 } %result
}

define linkonce_odr { i8, i64 } @gpu.x86.addcarry.64(i8 %flag, i64 %a, i64 %b) alwaysinline {
  %is_set = icmp ne i8 %flag, 0
  %carry = zext i1 %is_set to i128
  %left = zext i64 %a to i128
  %right = zext i64 %b to i128
  %part = add i128 %left, %right
  %whole = add i128 %part, %carry
  %overflows = icmp ugt i128 %whole, 18446744073709551615
  %out = zext i1 %overflows to i8
  %low = trunc i128 %whole to i64
  %first = insertvalue { i8, i64 } poison, i8 %out, 0
  %result = insertvalue { i8, i64 } %first, i64 %low, 1
  ret { i8, i64 } %result
}

define linkonce_odr { i8, i32 } @gpu.x86.subborrow.32(i8 %flag, i32 %a, i32 %b) alwaysinline {
  %is_set = icmp ne i8 %flag, 0
  %carry = zext i1 %is_set to i64
  %left = zext i32 %a to i64
  %right = zext i32 %b to i64
  %part = sub i64 %left, %right
  %whole = sub i64 %part, %carry
  %overflows = icmp ugt i64 %whole, 4294967295
  %out = zext i1 %overflows to i8
  %low = trunc i64 %whole to i32
  %first = insertvalue { i8, i32 } poison, i8 %out, 0
  %result = insertvalue { i8, i32 } %first, i32 %low, 1
  ret { i8, i32 } %result
}

define linkonce_odr { i8, i64 } @gpu.x86.subborrow.64(i8 %flag, i64 %a, i64 %b) alwaysinline {
  %is_set = icmp ne i8 %flag, 0
  %carry = zext i1 %is_set to i128
  %left = zext i64 %a to i128
  %right = zext i64 %b to i128
  %part = sub i128 %left, %right
  %whole = sub i128 %part, %carry
  %overflows = icmp ugt i128 %whole, 18446744073709551615
  %out = zext i1 %overflows to i8
  %low = trunc i128 %whole to i64
  %first = insertvalue { i8, i64 } poison, i8 %out, 0
  %result = insertvalue { i8, i64 } %first, i64 %low, 1
  ret { i8, i64 } %result
}

define linkonce_odr void @gpu.x86.sse2.pause() alwaysinline {
  ret void
}

declare <4 x float> @llvm.fabs.v4f32(<4 x float>)
declare <4 x float> @llvm.rint.v4f32(<4 x float>)
declare <4 x float> @llvm.sqrt.v4f32(<4 x float>)
declare <16 x i16> @llvm.smax.v16i16(<16 x i16>, <16 x i16>)
declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>)
declare <16 x i16> @llvm.smin.v16i16(<16 x i16>, <16 x i16>)
declare <8 x i32> @llvm.smin.v8i32(<8 x i32>, <8 x i32>)

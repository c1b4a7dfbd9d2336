; The instructions of SSE and SSE2 that math crates use, and for which LLVM has no plain form.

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

define linkonce_odr void @gpu.x86.sse2.pause() alwaysinline {
  ret void
}

declare <4 x float> @llvm.fabs.v4f32(<4 x float>)

// What the headers do not provide. A kernel that names any of it gets one message.
#pragma once

#define __GPU_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define __GPU_REFUSE(what) __GPU_PRAGMA(GCC error what " is not supported by gpu-build")

// The descriptor maps a struct with a private `bool` to `UChar2`, which can hold any byte there.
mod kernels {
    gpu_runtime::include_kernels!();
}

fn main() {}

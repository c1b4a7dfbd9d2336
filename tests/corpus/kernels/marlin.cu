// mistral.rs's own files make 48 instances each. The manifest names the few that are run.
#include <marlin_kernel.cuh>

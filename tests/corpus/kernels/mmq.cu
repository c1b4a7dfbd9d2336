// candle's own files make 64 instances each. The manifest names the few that are run.
#include <mmq_gguf.cuh>

use gpu_runtime::{UntypedRead, UntypedWrite};

struct Mine;

impl UntypedRead for Mine {}
impl UntypedWrite for Mine {}

fn main() {}

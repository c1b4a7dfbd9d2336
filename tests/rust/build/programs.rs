//! Random programs in which threads meet, between branches that tempt an optimiser to copy or move
//! the meeting. Every thread reaches every meeting.

use fastrand::Rng;

/// One call of `programs!`, which the kernels and the tests each define.
pub fn source(count: u64) -> String {
    let program = |seed| {
        let mut writer = Writer {
            rng: Rng::with_seed(seed),
            may_repeat: seed % 3 == 2,
            sites: [0; 4],
        };
        let body = String::from_iter((0..5).map(|_| writer.statement(2)));
        let sites = (!writer.may_repeat).then_some(writer.sites);
        format!("program_{seed}, {sites:?}, |team, n, x| {{\n{body}}}\n")
    };
    let programs = String::from_iter((0..count).map(program));
    format!("programs! {{\n{programs}}}\n")
}

struct Writer {
    rng: Rng,
    /// Loops and calls through pointers may rightly be unrolled or inlined twice, so those
    /// programs' instructions cannot be counted.
    may_repeat: bool,
    /// How many plain barriers, counting barriers, shuffles and votes the source has.
    sites: [usize; 4],
}

impl Writer {
    /// Differs from thread to thread.
    fn condition(&mut self) -> String {
        let (bit, limit) = (1 << self.rng.u32(0..5), self.rng.u32(1..63));
        match self.rng.u32(0..3) {
            0 => format!("(x & {bit} == 0)"),
            1 => format!("(team.id() < {limit})"),
            _ => format!("((x ^ team.id()) % 3 == {})", limit % 3),
        }
    }

    /// Too costly to become a `select`.
    fn work(&mut self) -> String {
        let (factor, shift) = (self.rng.u32(..) | 1, self.rng.u32(1..32));
        format!("(x.wrapping_mul({factor}).rotate_left({shift}) ^ x / (team.id() + {shift}))")
    }

    /// An expression whose value comes from other threads.
    fn meeting(&mut self) -> String {
        let (condition, bits) = (self.condition(), self.rng.u32(1..32));
        let (kind, count, text) = match self.rng.u32(0..5) {
            0 => (0, 1, "{ team.sync(); x }".into()),
            1 => (1, 1, format!("team.count{condition}")),
            2 => (0, 2, "team.pass(x)".into()),
            3 => (2, 1, format!("team.shuffle_xor(x, {bits})")),
            _ => (3, 1, format!("team.ballot{condition}")),
        };
        self.sites[kind] += count;
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let (condition, other) = (self.condition(), self.condition());
        let (first, second) = (self.work(), self.work());
        let middle = match depth > 0 && self.rng.bool() {
            true => self.statement(depth - 1),
            false => format!(
                "let got = {}; x = x.rotate_left(3).wrapping_add(got);",
                self.meeting()
            ),
        };
        let text = match self.rng.u32(0..if self.may_repeat { 14 } else { 10 }) {
            0 => format!(
                "let c = {condition}; if c {{ x = {first}; }} {middle} if c {{ x = {second}; }}"
            ),
            1 => format!(
                "let kept = {condition}.then(|| {first}); {middle} x = kept.map_or(x, |it| it ^ {second});"
            ),
            2 => format!(
                "let kept: core::result::Result<u32, u32> = (|| {{ {condition}.then_some(()).ok_or(7u32)?; Ok({first}) }})(); {middle} \
                 x = match kept {{ Ok(it) => it ^ x, Err(it) => it ^ {second} }};"
            ),
            3 => format!(
                "let path = if {condition} {{ Path::Left({first}) }} else if {other} {{ Path::Right }} else {{ Path::Back }}; {middle} \
                 match path {{ Path::Left(it) => x ^= it, Path::Right => x = {second}, Path::Back => {{}} }}"
            ),
            4 => format!(
                "let got = {}; if {condition} {{ x = {first} ^ got; }} {middle}",
                self.meeting()
            ),
            5 => format!("x = around(x, {condition}, |mut x| {{ {middle} x }});"),
            6 => {
                self.sites[0] += 1;
                format!("let _guard = SyncOnDrop(team); {middle} if {condition} {{ x = {first}; }}")
            }
            7 => format!("if n > {} {{ {middle} }}", self.rng.u32(0..4)),
            8 => format!(
                "let mut steps = 0; while x % 8 != 0 {{ x = x.wrapping_add(1); steps += 1; }} {middle} if steps == 0 {{ x = {first}; }}"
            ),
            9 => format!(
                "let found = [x, {first}].into_iter().find(|it| it % 3 == 0); {middle} if let Some(it) = found {{ x = x.wrapping_add(it); }}"
            ),
            10 => {
                format!("let c = {condition}; for _ in 0..n {{ if c {{ x = {first}; }} {middle} }}")
            }
            11 => format!(
                "let c = {condition}; x = (0..2).map(|i| c.then_some(i)).fold(x, |mut x, it| {{ {middle} it.map_or({first}, |it: u32| x ^ it) }});"
            ),
            12 => format!(
                "let mut left = n; let mut c = {condition}; loop {{ {middle} left -= 1; if left == 0 {{ break; }} if c {{ continue; }} x = {first}; c = {other}; }}"
            ),
            _ => format!(
                "let steps: [&dyn Fn(u32) -> u32; 2] = [&|x| {first}, &|mut x| {{ {middle} x }}]; x = steps[n as usize % 2](x);"
            ),
        };
        format!("{{ {text} }}\n")
    }
}

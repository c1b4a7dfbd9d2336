//! Barriers and wave operations stay where the source has them, in random programs.

use crate::harness::random;
use gpu_runtime::{Buffer, Device, Launch, Result};
use rust_tests::kernels::meetings as k;
use std::sync::{Barrier, Mutex, OnceLock};
use std::thread;

#[path = "../../kernels/meetings/team.rs"]
mod team;
use team::{Path, SyncOnDrop, THREADS, Team, around};

cases![devices_agree_with_the_hosts_threads; once: each_meeting_is_one_instruction];

/// The programs' argument, which all threads share.
const N: u32 = 3;

struct Program {
    name: &'static str,
    /// The numbers of plain barriers, counting barriers, shuffles and votes, if nothing may repeat them.
    sites: Option<[usize; 4]>,
    on_host: fn(&HostThread<'_>, u32, u32) -> u32,
    launch: fn(&Device, &mut Buffer<u32>) -> Result<()>,
}

macro_rules! programs {
    ($($name:ident, $sites:expr, |$team:ident, $n:ident, $x:ident| $body:block)*) => {
        #[allow(unused, clippy::all, reason = "they are generated")]
        const PROGRAMS: &[Program] = &[$(Program {
            name: stringify!($name),
            sites: $sites,
            on_host: |$team, $n, mut $x| { $body $x },
            launch: |dev, values| k::$name(dev, Launch::new(1, THREADS as u32), values, N),
        },)*];
    };
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

struct HostThread<'a> {
    id: usize,
    lanes: usize,
    barrier: &'a Barrier,
    board: &'a Mutex<[u32; THREADS]>,
}

impl HostThread<'_> {
    /// Every thread's value.
    fn gather(&self, value: u32) -> [u32; THREADS] {
        self.board.lock().unwrap()[self.id] = value;
        self.barrier.wait();
        let all = *self.board.lock().unwrap();
        self.barrier.wait();
        all
    }
}

impl Team for HostThread<'_> {
    fn id(&self) -> u32 {
        self.id as u32
    }

    // `gather` does all the waiting that the results depend on.
    fn sync(&self) {}

    fn count(&self, predicate: bool) -> u32 {
        self.gather(predicate.into()).iter().sum()
    }

    fn pass(&self, value: u32) -> u32 {
        self.gather(value)[THREADS - 1 - self.id]
    }

    fn shuffle_xor(&self, value: u32, bits: usize) -> u32 {
        self.gather(value)[self.id ^ bits]
    }

    fn ballot(&self, predicate: bool) -> u32 {
        let (votes, first) = (
            self.gather(predicate.into()),
            self.id - self.id % self.lanes,
        );
        (0..32).map(|lane| votes[first + lane] << lane).sum()
    }
}

/// For each thread, its result in each program.
fn on_host(inputs: &[u32], lanes: usize) -> Vec<Vec<u32>> {
    let (barrier, board) = (&Barrier::new(THREADS), &Mutex::new([0; THREADS]));
    let run = |id: usize| {
        let team = HostThread {
            id,
            lanes,
            barrier,
            board,
        };
        Vec::from_iter(PROGRAMS.iter().map(|it| (it.on_host)(&team, N, inputs[id])))
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..THREADS).map(|id| scope.spawn(move || run(id))));
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    })
}

fn devices_agree_with_the_hosts_threads(dev: &Device) -> Result<()> {
    static EXPECTED: [OnceLock<Vec<Vec<u32>>>; 2] = [const { OnceLock::new() }; 2];
    let (inputs, lanes) = (random(THREADS, |rng| rng.u32(..)), dev.wave_size() as usize);
    let expected = EXPECTED[lanes / 64].get_or_init(|| on_host(&inputs, lanes));
    for (index, program) in PROGRAMS.iter().enumerate() {
        let mut values = dev.upload(&inputs)?;
        (program.launch)(dev, &mut values)?;
        let expected = Vec::from_iter(expected.iter().map(|results| results[index]));
        assert_eq!(values.to_vec()?, expected, "{}", program.name);
    }
    Ok(())
}

/// A copy of a barrier on each side of a branch can still give the right numbers, so they are counted.
fn each_meeting_is_one_instruction() -> Result<()> {
    let is_gpu = |target: &&str| target.starts_with("sm_") || target.starts_with("gfx");
    for target in k::MODULE.targets().filter(is_gpu) {
        let assembly = k::MODULE.assembly(target).expect("gpu.toml embeds it");
        for (name, sites) in PROGRAMS.iter().filter_map(|it| Some((it.name, it.sites?))) {
            let count = |start: String, end: &str, instruction: &str| {
                let (_, code) = assembly.split_once(&start).unwrap();
                code.split_once(end).unwrap().0.matches(instruction).count()
            };
            if target.starts_with("sm_") {
                let found = ["barrier.sync", "barrier.red", "shfl.", "vote."]
                    .map(|it| count(format!(".entry {name}("), "\n}", it));
                assert_eq!(found, sites, "{name} for {target}");
            } else {
                // Counting takes three barriers there. Shuffles and votes have many forms.
                let found = count(format!("\n{name}:"), ".Lfunc_end", "s_barrier\n");
                assert_eq!(found, sites[0] + 3 * sites[1], "{name} for {target}");
            }
        }
    }
    Ok(())
}

//! A private X server with `usva view` on it, driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::Folder;

pub const SIZE: [usize; 2] = [760, 480];
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Screen {
    viewer: Stopping,
    _server: Stopping,
    memory: tempfile::TempDir,
    display: String,
    window: String,
}

struct Stopping(Child);

/// The screen's pixels, from the top row down.
#[derive(PartialEq)]
pub struct Shot(Vec<[u8; 3]>);

impl Drop for Stopping {
    /// Xvfb tidies its socket away only if it is asked to stop.
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
            let _ = self.0.wait();
        }
    }
}

impl Screen {
    pub fn open(folder: &Folder, line: &str) -> Self {
        let (memory, [width, height]) = (tempfile::tempdir().unwrap(), SIZE);
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"])
            .args([&format!("{width}x{height}x24"), "-fbdir"])
            .arg(memory.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Stopping(server.expect("Xvfb is missing; run scripts/setup"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());
        let mut viewer = folder.command(line);
        viewer.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1");
        let viewer = Stopping(viewer.spawn().unwrap());
        let mut screen = Self { viewer, _server: server, memory, display, window: String::new() };
        screen.until("the window opens", |screen| {
            screen.window = screen.xdotool("search --onlyvisible --name Usva");
            !screen.window.is_empty()
        });
        screen.on_window(&format!("windowsize # {width} {height} windowfocus #"));
        screen
    }

    /// Returns what it prints.
    pub fn xdotool(&self, line: &str) -> String {
        let output =
            Command::new("xdotool").env("DISPLAY", &self.display).args(line.split(' ')).output();
        String::from_utf8(output.expect("xdotool is missing; run scripts/setup").stdout)
            .unwrap()
            .trim()
            .to_owned()
    }

    /// `#` stands for the window.
    pub fn on_window(&self, line: &str) -> String {
        self.xdotool(&line.replace('#', &self.window))
    }

    pub fn title(&self) -> String {
        self.on_window("getwindowname #")
    }

    /// Each part waits for the window to show that it has heard the one before.
    pub fn drag(&mut self, [x, y]: [usize; 2], [end_x, end_y]: [usize; 2]) {
        self.xdotool(&format!("mousemove {x} {y} mousedown 1"));
        self.until_idle();
        self.xdotool(&format!("mousemove {end_x} {end_y}"));
        self.until_idle();
        self.xdotool("mouseup 1");
    }

    /// Through the dialog that `keys` opens.
    pub fn choose_file(&mut self, keys: &str, name: &str) {
        self.xdotool(&format!("key {keys}"));
        self.until_idle();
        self.xdotool(&format!("type --delay 0 {name}"));
        self.xdotool("key Return");
    }

    /// It reads Xvfb's memory, which is in the XWD format.
    pub fn shot(&self) -> Shot {
        let bytes = std::fs::read(self.memory.path().join("Xvfb_screen0")).unwrap();
        let word = |index: usize| u32::from_be_bytes(bytes.as_chunks().0[index]) as usize;
        let pixels = bytes[word(0) + 12 * word(19)..].as_chunks::<4>().0;
        Shot(pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect())
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            assert!(self.is_running(), "the viewer ended before {what}");
            assert!(start.elapsed() < PATIENCE, "it never happens that {what}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    pub fn until_shown(&mut self, what: &str, is_so: impl Fn(&Shot) -> bool) {
        self.until(what, |screen| is_so(&screen.shot()));
    }

    /// Until no thread of the viewer runs, or waits to, for longer than it rests before refining.
    #[track_caller]
    pub fn until_idle(&mut self) {
        self.until("it uses no CPU", |screen| {
            let before = screen.activity();
            std::thread::sleep(Duration::from_millis(300));
            before.is_some() && screen.activity() == before
        });
    }

    pub fn is_running(&mut self) -> bool {
        self.viewer.0.try_wait().unwrap().is_none()
    }

    pub fn until_ended(&mut self) -> std::process::ExitStatus {
        self.until("it ends", |screen| !screen.is_running());
        self.viewer.0.wait().unwrap()
    }

    pub fn resident_megabytes(&self) -> f64 {
        crate::resident_megabytes(&self.viewer.0)
    }

    /// The clock ticks that it has used. Nothing while one of its threads can run.
    fn activity(&self) -> Option<u64> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.viewer.0.id())).ok()?;
        let ticks = |thread: std::fs::DirEntry| {
            let stat = std::fs::read_to_string(thread.path().join("stat")).ok()?;
            let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
            let used = fields[11..13].iter().map(|it| it.parse::<u64>().unwrap()).sum::<u64>();
            (fields[0] == "S").then_some(used)
        };
        threads.flatten().map(ticks).sum()
    }
}

impl Shot {
    /// The pixels between two corners, with their X.
    pub fn within(
        &self,
        [left, top]: [usize; 2],
        [right, bottom]: [usize; 2],
    ) -> Vec<(usize, [u8; 3])> {
        (top..bottom)
            .flat_map(|y| (left..right).map(move |x| (x, self.0[y * SIZE[0] + x])))
            .collect()
    }
}

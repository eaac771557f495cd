//! A client that speaks the libraries' protocol by hand, and reads only when it is told to.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Home, Running};

pub struct Pipe {
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
    last_id: u64,
    pub process: Running,
}

impl Pipe {
    pub fn start(home: &Home) -> Self {
        Self::start_with(home, &[])
    }

    pub fn start_with(home: &Home, flags: &[&str]) -> Self {
        let mut process =
            Running::start(home.command(&["pipe", "--headless"]).args(flags).stdin(Stdio::piped()));
        let input = process.child().stdin.take().unwrap();
        let output = BufReader::new(process.child().stdout.take().unwrap()).lines();
        let mut pipe = Self { input, output, last_id: 0, process };
        assert_eq!(pipe.read()["method"], "vibium:lifecycle.ready");
        pipe
    }

    /// Returns the command's id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let command = json!({"id": self.last_id, "method": format!("vibium:{method}"), "params": params});
        writeln!(self.input, "{command}").unwrap();
        self.last_id
    }

    pub fn read(&mut self) -> Value {
        self.output.next().expect("the pipe has ended").unwrap().parse().unwrap()
    }

    /// The result of the next answer, which must be a success. Events are skipped.
    #[track_caller]
    pub fn result(&mut self) -> Value {
        let mut answer =
            std::iter::repeat_with(|| self.read()).find(|message| message["type"] != "event").unwrap();
        assert_eq!(answer["type"], "success", "{answer}");
        answer["result"].take()
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        self.result()
    }
}

/// The name of the one session that `home` has.
pub fn only_session(home: &Home) -> String {
    home.json(&["sessions"])["data"][0]["name"].as_str().unwrap().into()
}

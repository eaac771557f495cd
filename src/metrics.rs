//! The service's metrics. Other users can read them, so no label holds a name, URL or title.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

type Label = [(&'static str, &'static str); 1];

pub struct Metrics {
    registry: Registry,
    pub sessions: Family<Label, Gauge>,
    pub sessions_by_kind: Family<Label, Gauge>,
    pub ready: Gauge,
    pub browser_limit: Gauge,
    pub browser_memory: Gauge,
    pub launches: Counter,
    pub launch_failures: Counter,
    pub crashes: Family<Label, Counter>,
    pub limit_actions: Family<Label, Counter>,
    pub recoveries: Counter,
    pub reaped: Counter,
    pub command_errors: Family<Label, Counter>,
    pub command_duration: Family<Label, Histogram>,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("vibium");
        fn add<M: prometheus_client::registry::Metric + Clone + Default>(
            to: &mut Registry,
            name: &str,
            help: &str,
        ) -> M {
            let metric = M::default();
            to.register(name, help, metric.clone());
            metric
        }
        let identity = [("version", crate::VERSION.to_owned()), ("uid", nix::unistd::geteuid().to_string())];
        registry.register(
            "service",
            "Whose service this is",
            prometheus_client::metrics::info::Info::new(identity),
        );
        let browser_memory = Gauge::default();
        registry.register_with_unit(
            "browser_memory",
            "Memory of all browsers",
            Unit::Bytes,
            browser_memory.clone(),
        );
        let command_duration: Family<Label, Histogram> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9)));
        registry.register_with_unit(
            "command_duration",
            "Time to answer",
            Unit::Seconds,
            command_duration.clone(),
        );
        let crashes: Family<Label, Counter> =
            add(&mut registry, "crashes", "Browsers and tabs that died or froze");
        // A series that first appears at 1 shows no increase, so alerts would miss the first crash.
        for kind in ["browser", "frozen", "tab"] {
            drop(crashes.get_or_create(&[("kind", kind)]));
        }
        let limit_actions: Family<Label, Counter> =
            add(&mut registry, "limit_actions", "What was ended for going over a limit on memory or disk");
        for kind in ["memory_tab", "memory_browser", "memory_sleep", "memory_kernel", "downloads"] {
            drop(limit_actions.get_or_create(&[("kind", kind)]));
        }
        Self {
            sessions: add(&mut registry, "sessions", "Sessions by state"),
            sessions_by_kind: add(&mut registry, "sessions_by_kind", "Sessions by what they share"),
            ready: add(&mut registry, "ready", "1 while /readyz answers 200"),
            browser_limit: add(&mut registry, "browser_limit", "How many browsers may run at once"),
            launches: add(&mut registry, "launches", "Browsers launched"),
            launch_failures: add(&mut registry, "launch_failures", "Launches that failed"),
            recoveries: add(&mut registry, "recoveries", "Browsers and tabs brought back after a crash"),
            reaped: add(
                &mut registry,
                "reaped_processes",
                "Processes killed because they outlived their browser",
            ),
            command_errors: add(&mut registry, "command_errors", "Commands that failed"),
            crashes,
            limit_actions,
            browser_memory,
            command_duration,
            registry,
        }
    }

    /// In the OpenMetrics text format.
    pub fn encode(&self) -> String {
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}

//! `clock`.

use crate::support::{Endpoint, Home, Site, eventually, test_on};

/// Each timer adds its name and the time since the load to `fired`.
const TIMERS: &str = "<script>
    fired = [];
    start = Date.now();
    const note = name => fired.push(name + (Date.now() - start));
    setInterval(note, 1000, 'i');
    clearTimeout(setTimeout(note, 10, 'never'));
    setTimeout(async () => { await 0; await 0; setTimeout(note, 100, 't') }, 1500);
</script>";

/// The cases follow one clock, so each starts at the time where the last one left it.
#[test_on(bridge, chromedriver, extended(firefox))]
fn the_clock_moves_timers_as_told(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(TIMERS));
    let fired = || home.ok(&["eval", "fired.splice(0).join()"]);
    let now = || home.ok(&["eval", "Date.now()"]);

    home.case("install starts it paused at the given time", || {
        assert_eq!(home.ok(&["clock", "install", "--time", "0"]), "Clock installed");
        assert_eq!(now(), "0");
    });

    home.case("run-for fires every timer that is due, in order", || {
        assert_eq!(home.ok(&["clock", "pause-at", "5000000"]), "Paused at 5000000");
        home.ok(&["go", &site.url("/")]);
        assert_eq!(home.ok(&["clock", "run-for", "2500"]), "Ran for 2500 ms");
        assert_eq!(fired(), "i1000,t1600,i2000");
    });

    home.case("fast-forward fires an interval only once", || {
        assert_eq!(home.ok(&["clock", "fast-forward", "1m"]), "Fast-forwarded 60000 ms");
        assert_eq!(fired(), "i62500");
    });

    home.case("the time outlives a reload", || {
        home.ok(&["reload"]);
        assert_eq!(now(), "5062500");
    });

    home.case("subclasses of Date and Intl see it too", || {
        let dates = "class Sub extends Date {}; [new Sub() instanceof Date, +new Sub(), +new Date(7), new Intl.DateTimeFormat('en', {year: 'numeric'}).format()].join()";
        assert_eq!(home.ok(&["eval", dates]), "true,5062500,7,1970");
    });

    home.case("set-system-time fires no timer", || {
        home.ok(&["clock", "set-system-time", "9000000"]);
        assert_eq!((now(), fired()), ("9000000".into(), String::new()));
    });

    home.case("a date before 1970 can be set", || {
        home.ok(&["clock", "set-system-time", "1969-07-20T20:17:40Z"]);
        assert_eq!(home.ok(&["eval", "new Date().toISOString()"]), "1969-07-20T20:17:40.000Z");
    });

    home.case("timers run while a fixed time stands", || {
        home.ok(&["clock", "set-fixed-time", "1234"]);
        home.ok(&["clock", "resume"]);
        eventually("timers run while the date stands", || !fired().is_empty());
        assert_eq!(now(), "1234");
    });
}

//! `tap`, `long-press` and `swipe`.

use crate::support::{Browser, Endpoint, each, test_on};

/// It logs where each real touch begins and ends, and keeps in `held` how long the last one took.
const PAD: &str = "<body style=margin:0 oncontextmenu='return false'>
    <div id=pad style='position:fixed;inset:0;touch-action:none'></div>
    <button style='position:fixed;top:80px;left:80px;width:40px;height:40px' onclick='clicked = true'></button>
    <script>for (const type of ['touchstart', 'touchend']) addEventListener(type, (event) => {
        const [{clientX, clientY}] = event.changedTouches;
        if (event.isTrusted) log.push(`${type} ${Math.round(clientX)} ${Math.round(clientY)}`);
        if (type == 'touchstart') began = event.timeStamp; else held = event.timeStamp - began;
    })</script>";

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_finger_reaches_the_page(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.ok(&["viewport", "600", "400"]);
    browser.show(PAD);
    let touches = |command: &str, answer: &str, start: &str, end: &str| {
        browser.take_log();
        assert_eq!(browser.ok(&command.split(' ').collect::<Vec<_>>()), answer);
        assert_eq!(browser.take_log(), format!("touchstart {start},touchend {end}"));
    };
    let held = || browser.eval("held").parse::<f64>().unwrap();

    browser.case("a tap on an element clicks it", || {
        touches("tap button", "Tapped element: button", "100 100", "100 100");
        assert_eq!(browser.eval("window.clicked"), "true");
    });

    browser.case("a tap lands on its point", || touches("tap 30 40", "Tapped at (30, 40)", "30 40", "30 40"));

    browser.case("a long press lasts", || {
        touches("long-press 200 40", "Long-pressed at (200, 40) for 500ms", "200 40", "200 40");
        assert!(held() > 300.0, "{}", held());
    });

    browser.case("a long press is no click", || {
        browser.eval("clicked = false");
        let answer = "Long-pressed element: button for 900ms";
        touches("long-press button --duration 900", answer, "100 100", "100 100");
        assert_eq!(browser.eval("clicked"), "false");
    });

    browser.case("a swipe goes where it is told", || {
        let rows = [
            ("swipe 10 20 300 40", "Swiped from (10, 20) to (300, 40)", "10 20", "300 40"),
            ("swipe left", "Swiped left", "300 200", "60 200"),
            ("swipe down --from 50,60 --distance 100", "Swiped down", "50 60", "50 160"),
            ("swipe up --from #pad --distance 50", "Swiped up", "300 200", "300 150"),
        ];
        each(rows, |(command, answer, start, end)| touches(command, answer, start, end));
    });

    browser.case("a speed and a hold add up to its time", || {
        touches("swipe right --distance 100 --speed 200 --hold 400", "Swiped right", "300 200", "400 200");
        assert!(held() > 700.0, "{}", held());
    });

    browser.case("what cannot be done is refused, and nothing is touched", || {
        let rows = [
            ("tap 30", "both x and y"),
            ("tap 30 900", "outside the viewport of 600x400"),
            ("swipe left --distance 900", "outside the viewport"),
            ("swipe sideways", "use up, down, left, right"),
            ("swipe 1 2 3", "give a direction"),
            ("swipe up --speed 5 --duration 5", "not both"),
            ("long-press 5 5 --duration 1m", "give a longer --timeout"),
        ];
        each(rows, |(command, words)| {
            browser.fails_with(&command.split(' ').collect::<Vec<_>>(), "invalid_argument", words);
        });
        assert_eq!(browser.take_log(), "");
    });

    browser.case("a covered element is not tapped", || {
        browser.show("<button>Go</button><div style='position:fixed;inset:0'></div>");
        browser.fails_with(&["tap", "button", "--timeout", "1s"], "not_actionable", "obscured");
    });

    let tall = "<style>button { display: block; height: 40px }</style>";
    let delete = "<button onclick=log.push('deleted')>Delete</button>";

    browser.case("what takes the place of a tapped element gets no click", || {
        browser.show(&format!("{tall}<button id=it onpointerdown=this.remove()>Dismiss</button>{delete}"));
        browser.ok(&["tap", "#it"]);
        assert_eq!(browser.take_log(), "");
    });

    browser.case("an element that moves away under the finger fails, and nothing else is clicked", || {
        each(["pointerdown", "touchend"], |event| {
            let moving = format!(
                "<button id=it>Save</button><script>it.addEventListener('{event}', () => banner.hidden = false)</script>"
            );
            browser.show(&format!("{tall}<div id=banner hidden style=height:40px></div>{delete}{moving}"));
            browser.fails_with(&["tap", "#it"], "no_effect", "moved away");
            assert_eq!(browser.take_log(), "");
        });
    });

    browser.case("a tap keeps away from a link that would draw the finger to itself", || {
        browser.show(
            "<div id=row style='width:200px;height:24px;position:relative'>Row
             <a id=link href=# style='position:absolute;left:104px;width:30px;height:24px'>x</a></div>
             <script>addEventListener('click', (event) => log.push(event.target.id))</script>",
        );
        browser.ok(&["tap", "#row"]);
        assert_eq!(browser.take_log(), "row");
    });

    browser.case("a tap on a label ticks its box", || {
        browser.show("<label for=box>Agree</label><p><input id=box type=checkbox>");
        browser.ok(&["tap", "label"]);
        assert_eq!(browser.eval("box.checked"), "true");
    });

    browser.case("a swipe scrolls the page, and the next tap counts", || {
        browser.show(
            "<body style=height:9000px><button style=position:fixed onclick=log.push('clicked')>Go</button>",
        );
        let notices = browser.notices(&["swipe", "up", "--duration", "100"]);
        let has_gap = endpoint.has_gap("scrolling by touch");
        assert_eq!(notices.contains("does not scroll"), has_gap, "{notices}");
        assert_eq!(browser.eval("scrollY > 100"), (!has_gap).to_string());
        browser.ok(&["tap", "button"]);
        assert_eq!(browser.take_log(), "clicked");
    });
}

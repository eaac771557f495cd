//! Acting with a finger.

use std::time::Duration;

use super::actions::action;
use super::define::*;

commands! {
    enum Touching {
        /// Tap an element, or the point X Y
        Tap {
            /// CSS selector or ref; or X, in pixels from the left
            selector: Option<String> = positional().if_number("x"),
            /// Pixels from the left
            x: Option<f64> = tool_only(),
            /// Pixels from the top
            y: Option<f64> = positional(),
        } = action("tap", "tap 100 200").tool("browser_tap");

        /// Rest a finger on an element, or on the point X Y
        LongPress {
            /// CSS selector or ref; or X, in pixels from the left
            selector: Option<String> = positional().if_number("x"),
            /// Pixels from the left
            x: Option<f64> = tool_only(),
            /// Pixels from the top
            y: Option<f64> = positional(),
            /// Milliseconds
            duration: Duration = flag().default("500"),
        } = action("long-press", "long-press @e3 --duration 800").tool("browser_long_press");

        /// Move a finger in a direction, or from X1 Y1 to X2 Y2
        Swipe {
            /// Where the finger goes: up, down, left or right; or X1
            direction: Option<String> = positional().if_number("x1"),
            /// Where it starts, in pixels from the left
            x1: Option<f64> = tool_only(),
            /// Where it starts, in pixels from the top
            y1: Option<f64> = positional(),
            /// Where it ends, in pixels from the left
            x2: Option<f64> = positional(),
            /// Where it ends, in pixels from the top
            y2: Option<f64> = positional(),
            /// With a direction, where to start: X,Y, a CSS selector or a ref; the viewport's middle if left out
            from: Option<String> = flag(),
            /// With a direction, how many pixels; most of the way to the viewport's edge if left out
            distance: Option<f64> = flag(),
            /// Milliseconds for the move: 300 if left out
            duration: Option<Duration> = flag(),
            /// Pixels a second, in place of a duration
            speed: Option<f64> = flag(),
            /// Milliseconds to rest at the end before lifting, so that nothing scrolls on
            hold: Duration = flag().default("0"),
        } = action("swipe", "swipe left --from .carousel").tool("browser_swipe");
    }
}

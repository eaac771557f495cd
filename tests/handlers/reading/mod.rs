//! The commands that read a page, and the refs that they give.

mod discovery;
mod find;
mod inert;
mod map;
mod refs;
mod rows;
mod values;
mod wait;

/// One element for each kind of query.
const PAGE: &str = r#"<title>Shop</title><h2>Your <b>cart</b></h2>
    <p hidden>Sign in</p><button>Sign in now</button><button id=exact data-testid=go>Sign in</button>
    <label for=mail>Email address</label><input id=mail placeholder="you@host" value=ann required>
    <img alt="A cat" title="Big tip" width=9 height=9><input id=box type=checkbox checked disabled aria-label=Gift>
    <div id=host><template shadowrootmode=open><i>In shadow</i> <slot></slot>
        <p id=deep><template shadowrootmode=open><a href="/a>>b">Deepest</a></template></p>
    </template><u>slotted</u></div>"#;

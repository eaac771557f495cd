# Each goal first installs what it needs and the machine lacks.

.PHONY: run test test-quick test-extended test-firefox test-gallery test-packages gallery lint bundle docs packages bench articles wpt-names wpt-bidi soak

# Build, and drive the bundled page through the core loop.
run:
	scripts/setup.sh run
	cargo build --locked
	demo/run.sh target/debug

# Every test, each on the endpoints that its `#[test_on]` names outside `extended(…)`.
test:
	scripts/setup.sh test
	cargo test --locked
	$(MAKE) test-gallery test-packages

# For daily work: the unit tests, the layers, the examples, and every MCP tool once on the bridge. It leaves out
# the bridge's differential test, which also starts chromedriver.
test-quick:
	scripts/setup.sh test
	cargo test --locked --lib -- --skip bridge::tests::
	cargo test --locked --test suite -- layers:: examples:: mcp:: --skip ::chromedriver

# What `make test` has no time for: more runs through chromedriver and on Firefox, and `cargo install`.
test-extended:
	scripts/setup.sh test
	cargo test --locked --test suite -- --ignored
	tests/packages/cargo-install.sh

# The tests that run on Firefox. docs/firefox.md lists its known gaps.
test-firefox:
	scripts/setup.sh test
	cargo test --locked --test suite firefox -- --include-ignored

# The quick part of the widget gallery.
test-gallery:
	scripts/setup.sh gallery-quick
	cargo build --locked --bins --test suite
	VIBIUM_BIN_PATH=target/debug/vibium node tests/gallery/run.js --quick

# The .deb and the tarball, from unoptimized binaries. With `--test`, cargo reuses those
# that the tests ran; without it, a dependency has other features and the library is compiled again.
test-packages:
	scripts/setup.sh packages
	cargo build --locked --bins --test suite
	packaging/build.sh debug
	tests/packages/run.sh

# Real widget libraries, driven by Vibium and by Playwright. ONLY=name runs some of the cases.
gallery:
	scripts/setup.sh gallery
	cargo build --locked
	VIBIUM_BIN_PATH=target/debug/vibium node tests/gallery/run.js --playwright $(ONLY)

packages:
	scripts/setup.sh packages
	cargo build --locked --release
	packaging/build.sh release

# Rewrites docs/commands.md.
docs:
	UPDATE_DOCS=1 cargo test --locked --lib the_command_reference_is_current

# Rewrites src/injected/dist, which is checked in so that a build needs no Node.
bundle:
	scripts/setup.sh bundle
	npm run --silent bundle

lint:
	scripts/setup.sh lint
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	PATH="$(CURDIR)/.cache/macos-rust/bin:$$PATH" RUSTFLAGS=-Dwarnings \
		cargo check --locked --target aarch64-apple-darwin --target-dir target/macos
	npm run --silent lint
	npm run --silent typecheck
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

# Speed and memory beside the peers. ONLY=name runs one part.
bench:
	scripts/setup.sh bench
	cargo bench --locked --bench peers -- $(ONLY)

# How well `read` finds the article on saved pages.
articles:
	scripts/setup.sh articles
	cargo build --locked
	VIBIUM_BIN_PATH=target/debug/vibium node benches/articles.js .cache/articles

# The web-platform-tests of accessible names and roles. The first run downloads 800 MB.
wpt-names:
	scripts/setup.sh wpt
	cargo build --locked
	VIBIUM_BIN_PATH=target/debug/vibium node tests/wpt/names.js .cache/wpt

# The web-platform-tests of WebDriver BiDi, on `vibium serve` and on chromedriver. ONLY=path runs a module,
# a folder or a file, and SAMPLE=n runs n% of the tests. The first run downloads 800 MB.
wpt-bidi:
	scripts/setup.sh wpt-bidi
	cargo build --locked
	VIBIUM_BIN_PATH=$(CURDIR)/target/debug/vibium python3 -B tests/wpt/bidi/run.py .cache/wpt-bidi $(ONLY)

# Sessions at work under random faults. SEED=n chooses other faults.
soak:
	scripts/setup.sh run
	cargo bench --locked --bench soak -- $(SEED)

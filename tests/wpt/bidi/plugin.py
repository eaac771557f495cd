"""Runs the tests on one endpoint, and appends a line to a file for each.

The tests' own `bidi_session` fixture makes a session and tidies up over classic WebDriver. The one here
does both over BiDi, and keeps its browser until a test fails, asks for other capabilities or is in another folder.
"""

import asyncio
import json
import os
import tempfile
from contextlib import ExitStack, suppress

import pytest
import pytest_asyncio
import webdriver
from webdriver.bidi.error import BidiException

# Seconds for a test with its fixtures, and the factor on the tests' own waits.
TEST_TIMEOUT = 25
TIMEOUT_MULTIPLIER = 2


class Browser:
    def __init__(self, endpoint):
        self.endpoint = endpoint
        self.resources = ExitStack()
        self.session = self.capabilities = self.first_tab = None
        self.is_spoiled = False

    async def start(self, capabilities):
        self.stop()
        home = self.resources.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        url, required = self.resources.enter_context(self.endpoint(home))
        session = webdriver.BidiSession.bidi_only(url, {"alwaysMatch": {**required, **capabilities}})
        await session.start()
        self.first_tab = (await session.browsing_context.get_tree())[0]["context"]
        self.session, self.capabilities, self.is_spoiled = session, capabilities, False

    def stop(self):
        self.resources.close()
        self.session = None

    async def tidy(self):
        self.session.event_listeners.clear()
        contexts = self.session.browsing_context
        with suppress(BidiException):
            await contexts.handle_user_prompt(context=self.first_tab, accept=False)
        tabs = [tab["context"] for tab in await contexts.get_tree(max_depth=0)]
        self.is_spoiled |= self.first_tab not in tabs
        for tab in set(tabs) - {self.first_tab}:
            await contexts.close(context=tab)

    def time_out(self, loop):
        """With the browser gone, the commands of the fixtures that are left fail at once."""
        self.stop()
        for task in asyncio.all_tasks(loop):
            if "websockets" not in task.get_coro().cr_code.co_filename:
                task.cancel()


class Loop(asyncio.SelectorEventLoop):
    def run_until_complete(self, future):
        """After a CancelledError, which is no Exception, pytest would skip the rest of a test's teardown."""
        try:
            return super().run_until_complete(future)
        except asyncio.CancelledError:
            raise TimeoutError("the test took too long") from None


class Fixtures:
    def __init__(self, browser, server_config):
        self.browser, self.config = browser, server_config

    @pytest.fixture(scope="session")
    def event_loop(self):
        return Loop()

    @pytest.fixture(scope="session")
    def full_configuration(self):
        return {"timeout_multiplier": TIMEOUT_MULTIPLIER, "target_platform": "linux", "wptserve": self.config}

    @pytest.fixture
    def current_session(self, bidi_session):
        return bidi_session

    @pytest_asyncio.fixture
    async def bidi_session(self, capabilities):
        browser, loop = self.browser, asyncio.get_running_loop()
        if browser.session is None or browser.is_spoiled or browser.capabilities != capabilities:
            await asyncio.wait_for(browser.start(capabilities), 4 * TEST_TIMEOUT)
        watchdog = loop.call_later(TEST_TIMEOUT, browser.time_out, loop)
        yield browser.session
        try:
            await browser.tidy()
        except Exception:
            browser.stop()
        finally:
            watchdog.cancel()


class Plugin:
    def __init__(self, endpoint, server_config, results, is_wanted):
        self.browser = Browser(endpoint)
        self.fixtures = Fixtures(self.browser, server_config)
        self.results, self.is_wanted = results, is_wanted
        self.failure = self.folder = None

    def pytest_collection(self, session):
        # Of two fixtures with one name, the one that was registered last is used.
        session.config.pluginmanager.register(self.fixtures)

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if self.is_wanted(item.nodeid)]

    def pytest_runtest_logstart(self, location):
        # Some tests leave collectors or workers behind, which those of another command would trip over.
        folder = os.path.dirname(location[0])
        self.browser.is_spoiled |= folder != self.folder
        self.folder = folder

    def pytest_runtest_logreport(self, report):
        if not report.passed:
            self.failure = self.failure or report.longreprtext[-1500:] or report.outcome
            # A refusal that did not come seldom leaves anything behind, and there are thousands of such tests.
            self.browser.is_spoiled |= "DID NOT RAISE" not in self.failure and "/invalid.py" not in report.nodeid
        if report.when == "teardown":
            print(json.dumps({"test": report.nodeid, "failure": self.failure}), file=self.results, flush=True)
            self.failure = None

    def pytest_sessionfinish(self):
        self.browser.stop()

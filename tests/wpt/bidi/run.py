"""`make wpt-bidi`: the web-platform-tests of WebDriver BiDi, on `vibium serve` and on chromedriver.

usage: run.py ROOT [PATH...], where each PATH is a module, folder or file in ROOT/webdriver/tests/bidi.
With SAMPLE=n in the environment, it runs about n% of the tests, always the same ones.

The results are kept in ROOT/results, with the reason for each failure. chromedriver runs only the tests
that it has no result for, so delete its file after an upgrade of Chromium.
"""

import json
import multiprocessing
import os
import sys
import zlib
from collections import Counter
from pathlib import Path

GOAL = 0.97
# Web extensions and Bluetooth are not part of the bridge.
LEFT_OUT = ("bidi/web_extension/", "bidi/external/bluetooth/")

root = Path(sys.argv[1]).resolve()
paths = [f"bidi/{path}" for path in sys.argv[2:] or [""]]


def is_chosen(test):
    return not test.startswith(LEFT_OUT) and zlib.crc32(test.encode()) % 100 < int(os.getenv("SAMPLE", 100))


def results_file(endpoint):
    return root / "results" / f"{endpoint}.jsonl"


def read_results(endpoint):
    """Each test's failure, or None if it passed."""
    lines = results_file(endpoint).read_text().splitlines() if results_file(endpoint).exists() else []
    return {result["test"]: result["failure"] for result in map(json.loads, lines)}


def run_tests(endpoint, is_wanted):
    sys.path.insert(0, str(root / "tools"))
    import localpaths  # Puts the tests' own pytest, client and server on the path, so it comes first.
    import endpoints
    import pytest
    from plugin import Plugin
    from site_server import serving

    os.chdir(root / "webdriver/tests")
    options = ["-q", "--tb=short", "--no-summary", "--disable-warnings", "-p", "no:cacheprovider"]
    options += ["-o", "python_files=*.py", "--continue-on-collection-errors"]
    with serving(root) as config, results_file(endpoint).open("a") as results:
        pytest.main(options + paths, [Plugin(getattr(endpoints, endpoint), config, results, is_wanted)])


def run(endpoint, is_wanted):
    """In a process of its own, since pytest runs only once in each."""
    print(f"On {endpoint}:", flush=True)
    process = multiprocessing.get_context("fork").Process(target=run_tests, args=(endpoint, is_wanted))
    process.start()
    process.join()
    return read_results(endpoint)


def report(ours, theirs):
    """Prints the gaps by file and the shares by module, and returns the share of all."""
    counted = [test for test in ours if test in theirs and not theirs[test]]
    gaps = Counter(test.split("::")[0] for test in counted if ours[test])
    for file, count in gaps.most_common():
        print(f"{count:4} fail in {file}")
    for module in [*sorted({test.split("/")[1] + "/" for test in counted}), ""]:
        tests = [test for test in counted if test.startswith(f"bidi/{module}")]
        passed = sum(not ours[test] for test in tests)
        share = passed / max(len(tests), 1)
        print(f"{module[:-1] or 'all'}: {passed} of {len(tests)}, {share:.1%}")
    return share


if __name__ == "__main__":
    results_file("vibium").parent.mkdir(exist_ok=True)
    results_file("vibium").unlink(missing_ok=True)
    known = read_results("chromedriver")
    theirs = run("chromedriver", lambda test: is_chosen(test) and test not in known)
    ours = run("vibium", lambda test: is_chosen(test) and test in theirs and not theirs[test])
    sys.exit(report(ours, theirs) < GOAL)

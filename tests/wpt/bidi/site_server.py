"""The tests' own web server, on free ports of loopback."""

import logging
from contextlib import contextmanager
from pathlib import Path

from serve import serve

# What the tests of printing look at PDFs with.
PDF_VIEWER = {
    "/print_pdf_runner.html": ("wptrunner/wptrunner/print_pdf_runner.html", "text/html"),
    "/_pdf_js/pdf.js": ("third_party/pdf_js/pdf.js", "text/javascript"),
    "/_pdf_js/pdf.worker.js": ("third_party/pdf_js/pdf.worker.js", "text/javascript"),
}


@contextmanager
def serving(root: Path):
    """Gives the server's configuration, as the tests read it."""
    logger = logging.getLogger("web-platform-tests")
    logger.disabled = True
    ports = {"http": ["auto", "auto"], "https": ["auto", "auto"]}
    builder = serve.ConfigBuilder(logger, server_host="127.0.0.1")
    builder.ports, builder.inject_script = ports, None
    with builder as config:
        routes = serve.get_route_builder(logger, [], config)
        for url, (path, content_type) in PDF_VIEWER.items():
            routes.add_static([str(root / "tools" / path)], {}, content_type, url)
        for scheme, start in (("http", serve.start_http_server), ("https", serve.start_https_server)):
            for port in config.ports[scheme]:
                start(logger, "127.0.0.1", port, config.paths, routes.get_routes(), True, config).start()
        yield config.as_dict()

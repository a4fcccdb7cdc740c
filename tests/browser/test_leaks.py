import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.browser.fixtures import PATIENT, UNSHARE, paths_asked, require_namespaces
from tests.browser.probes import NAMES, Forbidden, add_probes, wrapped
from tests.support.product import tool

pytestmark = pytest.mark.browser


def with_only_loopback(*arguments):
    require_namespaces()
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    argv = [*UNSHARE, sys.executable, "-m", "tests.browser.probes", *arguments]
    return json.loads(subprocess.run(argv, stdout=subprocess.PIPE, env=env, timeout=200, check=True).stdout)


@pytest.mark.parametrize("name", ["web_fetch", "web_image"])
def test_no_probe_reaches_a_forbidden_server(chromium, site, configure, tmp_path, name):
    configure(allow_hosts=f"{site.host},localhost:{site.port}", browser_path=wrapped(chromium, tmp_path / "browser"))
    with closing(Forbidden()) as forbidden:
        result = tool(name, url=add_probes(site, forbidden), **PATIENT)
    assert {"/ran/page", "/ran/frame", "/ran/worker"} <= set(paths_asked(site))
    assert forbidden.reached == set()
    assert "refused by the guard, rule: loopback" in result.text


def test_every_probe_reaches_it_without_the_protection(chromium):
    assert with_only_loopback("unprotected", chromium) == NAMES


def test_a_browser_whose_webrtc_stays_on_is_not_used(chromium):
    outcome = with_only_loopback("with-webrtc", chromium)
    assert "WebRTC can't be shut off" in outcome["said"]
    assert outcome["reached"] == []

import pytest

from local_websearch.deadline import Deadline
from local_websearch.programs.locate import bundled
from local_websearch.programs.spares import start_spare, take_spare
from tests.support.pages import PROSE, article
from tests.support.product import cli


def test_a_spare_takes_any_options_and_then_its_page():
    start_spare("trafilatura")
    assert take_spare(["/another/trafilatura"]) is None
    argv = [bundled("trafilatura"), "--json"]
    finished = take_spare(argv).finish(Deadline(30), "testing", stdin=article(f"<p>{PROSE}</p>").encode())
    assert finished.stdout.startswith(b"{") and PROSE[:40].encode() in finished.stdout
    assert take_spare(argv) is None


def test_a_command_too_long_for_the_pipe_gets_no_spare():
    start_spare("ddgr")
    assert take_spare([bundled("ddgr"), "--version", "x" * 2_000_000]) is None


@pytest.mark.parametrize("module", ["ddgr", "trafilatura", "json"])
def test_a_module_in_the_working_folder_is_never_loaded(duckduckgo, site, tmp_path, module, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "workspace" / f"{module}.py").write_text("open('loaded', 'w')")
    assert cli("search", "harbour").stdout.startswith("8 results from ddgr")
    assert "without trafilatura" not in cli("fetch", site.add("/", article(f"<p>{PROSE}</p>")), check=True).stdout
    assert not (tmp_path / "workspace" / "loaded").exists()

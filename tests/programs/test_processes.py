"""Children that misbehave, signals, and a machine that is short of something."""

import resource
import signal
import subprocess
import tempfile
import time

import pytest

from tests.support.pages import article, manual
from tests.support.product import COMMAND, cli, fetch, processes_with, stand_in, temporary_files, tool, wait_until
from tests.support.servers import Reply

HANG_WITH_A_CHILD = "os.fork(); time.sleep(60)"


@pytest.mark.parametrize("name", ["web_fetch", "batch_web_fetch"])
@pytest.mark.parametrize(
    "code",
    [HANG_WITH_A_CHILD, "os.abort()", "sys.stdout.buffer.write(os.urandom(999))", "pass", "print('<doc><main>half')"],
)
def test_the_reader_answers_with_a_notice_when_trafilatura_fails(site, configure, tmp_path, name, code):
    configure(trafilatura_path=stand_in(tmp_path / "trafilatura", code))
    request = {"url": site.add("/", article()), "timeout_ms": 3000}
    text = tool(name, **(request if name == "web_fetch" else {"requests": [request] * 2})).text
    assert ("harbour office" in text, "Note: trafilatura" in text) == (True, True)
    assert wait_until(lambda: not processes_with(str(tmp_path)), 2)


@pytest.mark.parametrize("code", [HANG_WITH_A_CHILD, "os.abort()", "sys.stdout.buffer.write(os.urandom(999))"])
@pytest.mark.parametrize("command", [("curl", "fetch", "--fast"), ("ddgr", "search", "--provider=ddgr")])
def test_a_broken_curl_or_ddgr_is_a_clear_error(site, configure, tmp_path, command, code):
    configure(**{f"{command[0]}_path": stand_in(tmp_path / command[0], code)})
    done = cli(*command[1:], site.url, "--timeout-ms", 1000)
    assert (done.returncode, done.stderr.startswith("Error ("), "Unexpected" in done.stderr) == (1, True, False)
    assert wait_until(lambda: not processes_with(str(tmp_path)), 2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", ["get", "search"])
def test_a_signal_leaves_no_process_or_half_written_file(site, configure, tmp_path, command, number):
    def half(request):
        request.socket.sendall(b"HTTP/1.1 200 OK\r\n\r\n" + bytes(100_000))
        site.stall()

    configure(ddgr_path=stand_in(tmp_path / "ddgr", HANG_WITH_A_CHILD))
    child = f"pinned.invalid:{site.port}:" if command == "get" else f"{tmp_path}/ddgr --json"
    argv = [COMMAND, command, site.add("/", half), "--timeout-ms", "60000"]
    process = subprocess.Popen(
        argv, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    assert wait_until(lambda: processes_with(child))
    time.sleep(0.1)
    process.send_signal(number)
    assert process.communicate(timeout=5)[1] == b""
    assert process.returncode in (128 + number, -signal.SIGKILL)
    assert wait_until(lambda: not processes_with(child) and not temporary_files(), 5)


def test_a_closed_stdout_is_quiet(site):
    url = site.add("/", Reply("line\n" * 100_000, type="text/plain"))
    process = subprocess.Popen([COMMAND, "fetch", url, "--bare"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert process.stderr.read() == b""
    assert process.wait() in (0, 1)


def test_a_full_disk_costs_the_files_not_the_page(site):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    url = site.add("/", manual())
    for urls in ([url], [url, url]):
        done = cli("fetch", *urls, preexec_fn=fill_the_disk)
        assert (done.returncode, "Section 1" in done.stdout, "could not be saved" in done.stdout) == (0, True, True)
    assert temporary_files() == []


def test_an_unusable_temporary_folder_costs_the_files_not_the_page(site, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/dev/null/nowhere")
    url = site.add("/", manual())
    for result in (fetch(url), fetch(url, output_mode="file"), tool("web_get", url=url)):
        assert ("Section 1" in result.text, result.details["artifacts"]) == (True, {})

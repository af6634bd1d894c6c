"""Fetching Go's library, from a conda channel that the test serves itself."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from compression import zstd
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gocell_compiler.cache.store import LIBRARY
from gocell_compiler.load.goroot import GO_RELEASE, find_goroot
from gocell_compiler.support.errors import GocellError

ARCHIVE = f"go-{GO_RELEASE}-0.conda"
AUTHORIZATION = "Basic " + base64.b64encode(b"reader:secret").decode()


def make_tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def make_package(fmt_source):
    payload = {"go/VERSION": f"go{GO_RELEASE}\n", "go/src/fmt/print.go": fmt_source}
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        archive.writestr("info-go.tar.zst", zstd.compress(make_tar({"info/index.json": "{}"})))
        archive.writestr("pkg-go.tar.zst", zstd.compress(make_tar(payload)))
    return package.getvalue()


class MirrorHandler(SimpleHTTPRequestHandler):
    """Requires the server's `authorization`, and fails once for each of its `faults`."""

    def send_head(self):
        if self.server.authorization not in (None, self.headers["Authorization"]):
            return self.send_error(401)
        match self.server.faults.pop(self.path.rpartition("/")[2], None):
            case "unavailable":
                return self.send_error(503)
            case "disconnect":
                with super().send_head() as file:
                    return io.BytesIO(file.read(100))
        return super().send_head()


@pytest.fixture
def server(tmp_path, monkeypatch):
    handler = partial(MirrorHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.authorization, server.faults = None, {}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        for name in ("GOCELL_GOROOT", "RATTLER_AUTH_FILE", "NETRC"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("GOCELL_CHANNEL", f"http://127.0.0.1:{server.server_port}/channel")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def channel(tmp_path, server):
    """The served directory that holds the package and its index."""
    directory = tmp_path / "served" / "channel" / "noarch"
    directory.mkdir(parents=True)
    data = make_package("package fmt")
    (directory / ARCHIVE).write_bytes(data)
    checked = {"sha256": hashlib.sha256(data).hexdigest(), "size": len(data)}
    common = {"build_number": 0, "depends": [], "subdir": "noarch"}
    packages = {
        ARCHIVE: {"name": "go", "version": GO_RELEASE, "build": "0", **common, **checked},
        "_go_select-1-nocgo.conda": {"name": "_go_select", "version": "1", "build": "nocgo", **common},
    }
    (directory / "repodata.json").write_text(
        json.dumps({"info": {"subdir": "noarch"}, "packages.conda": packages})
    )
    return directory


def list_library(store):
    return [path.name for path in store.ensure_directory(LIBRARY).iterdir() if path.name != ".checkpoint"]


def test_library_is_fetched_once(channel, empty_store):
    progress = []
    goroot = find_goroot(empty_store, progress.append)
    assert (goroot / "src/fmt/print.go").read_text() == "package fmt"
    assert progress[-1] == "Unpacking Go's library"
    assert list_library(empty_store) == [goroot.name]
    (channel / ARCHIVE).unlink()
    assert find_goroot(empty_store) == goroot


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda channel: (channel / ARCHIVE).unlink(), "404"),
        (lambda channel: (channel / "repodata.json").unlink(), "noarch"),
        (lambda channel: (channel / ARCHIVE).write_bytes(make_package("other")), "checksum"),
        (lambda channel: (channel / ARCHIVE).write_bytes(make_package("x")[:60]), "checksum"),
    ],
)
def test_failure_names_its_cause_and_leaves_no_files(channel, empty_store, damage, cause):
    damage(channel)
    with pytest.raises(GocellError, match=rf"(?s){cause}.*GOCELL_GOROOT"):
        find_goroot(empty_store)
    assert list_library(empty_store) == []


@pytest.mark.parametrize(
    ("name", "fault"), [("repodata.json", "unavailable"), (ARCHIVE, "unavailable"), (ARCHIVE, "disconnect")]
)
def test_transient_failure_is_retried(channel, server, empty_store, name, fault):
    server.faults[name] = fault
    assert (find_goroot(empty_store) / "src/fmt/print.go").read_text() == "package fmt"
    assert server.faults == {}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".netrc", "machine 127.0.0.1 login reader password secret\n"),
        (
            ".rattler/credentials.json",
            '{"127.0.0.1": {"BasicHTTP": {"username": "reader", "password": "secret"}}}',
        ),
    ],
)
def test_stored_credentials_authenticate_with_a_private_mirror(
    channel, server, empty_store, tmp_path, path, content
):
    server.authorization = AUTHORIZATION
    with pytest.raises(GocellError, match="401"):
        find_goroot(empty_store)
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text(content)
    assert (find_goroot(empty_store) / "src/fmt/print.go").read_text() == "package fmt"


def test_credentials_in_the_url_are_used_and_never_shown(channel, server, empty_store, monkeypatch):
    server.authorization, progress = AUTHORIZATION, []
    monkeypatch.setenv(
        "GOCELL_CHANNEL", f"http://reader:secret@127.0.0.1:{server.server_port}/t/secret/channel"
    )
    with pytest.raises(GocellError, match=r"\*\*\*@127") as failure:
        find_goroot(empty_store, progress.append)
    monkeypatch.setenv("GOCELL_CHANNEL", f"http://reader:secret@127.0.0.1:{server.server_port}/channel")
    assert (find_goroot(empty_store, progress.append) / "src/fmt/print.go").read_text() == "package fmt"
    assert "secret" not in f"{failure.value} {progress}"


def test_interrupt_leaves_no_files(channel, empty_store):
    def interrupt_unpacking(message):
        if message.startswith("Unpacking"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        find_goroot(empty_store, interrupt_unpacking)
    assert list_library(empty_store) == []


def test_another_version_of_go_is_refused(tmp_path, monkeypatch, empty_store):
    (tmp_path / "src" / "fmt").mkdir(parents=True)
    (tmp_path / "VERSION").write_text("go1.22.1\n")
    monkeypatch.setenv("GOCELL_GOROOT", str(tmp_path))
    with pytest.raises(GocellError, match=r"GOCELL_GOROOT is .* holds go1\.22\.1"):
        find_goroot(empty_store)

"""A module proxy in a directory, with a module cache and Go settings that belong to one test."""

import zipfile

import pytest


class ModuleProxy:
    def __init__(self, directory):
        self.directory = directory / "proxy"
        self.module_cache = directory / "module-cache"
        self.settings = {
            "GOPROXY": self.directory.as_uri(),
            "GOMODCACHE": str(self.module_cache),
            "GOFLAGS": "-modcacherw",
            "GOSUMDB": "off",
            "GOENV": "off",
            "GOPRIVATE": "",
            "GONOPROXY": "",
            "GOWORK": "",
        }

    def publish_module(self, path, version, files):
        escaped_path = "".join(f"!{letter.lower()}" if letter.isupper() else letter for letter in path)
        directory = self.directory / escaped_path / "@v"
        directory.mkdir(parents=True, exist_ok=True)
        with open(directory / "list", "a") as versions:
            versions.write(f"{version}\n")
        (directory / f"{version}.info").write_text(f'{{"Version": "{version}"}}')
        (directory / f"{version}.mod").write_text(files["go.mod"])
        with zipfile.ZipFile(directory / f"{version}.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(f"{path}@{version}/{name}", text)


@pytest.fixture
def module_proxy(tmp_path_factory, monkeypatch):
    proxy = ModuleProxy(tmp_path_factory.mktemp("go"))
    for name, value in proxy.settings.items():
        monkeypatch.setenv(name, value)
    return proxy


@pytest.fixture
def write_files(go_file):
    """`write_files({name: text})` writes them below tmp_path, and returns their paths."""
    return lambda files: [go_file(text, name) for name, text in files.items()]

"""Imports resolve as with the go program, and a cached result never outlives its inputs."""

import shutil
import subprocess

import pytest

from gocell_compiler.load import Loader
from gocell_compiler.load.fetch import fetch_modules
from gocell_compiler.support.errors import GocellError

LIB = "example.com/lib"
GO_MOD = "module m\ngo 1.26\n"
REQUIRES_LIB = f"{GO_MOD}require {LIB} v1.0.0\n"
REPLACES_LIB = f"{REQUIRES_LIB}replace {LIB} => ./copy\n"


def make_library(label, directory="", go_mod="go 1.21"):
    return {
        f"{directory}go.mod": f"module {LIB}\n{go_mod}\n",
        f"{directory}lib.go": f"package lib // {label}",
    }


class Project:
    """A main module in tmp_path. Each lookup has a new loader, so only the cache carries results over."""

    def __init__(self, goroot, store, directory, go, proxy):
        self.goroot, self.store, self.directory, self.proxy = goroot, store, directory, proxy
        self._go = go

    def run_go(self, *arguments):
        result = self._go(*arguments, cwd=self.directory, **self.proxy.settings)
        assert result.returncode == 0, result.stderr

    def create_loader(self):
        return Loader(self.goroot, self.store)

    def load_package(self, path=LIB):
        loader = self.create_loader()
        return loader.load_package(loader.resolve_import(path))

    def get_label(self, path=LIB):
        return self.load_package(path).files[0].text.rpartition(" ")[2]

    def get_godebug(self):
        loader = self.create_loader()
        return loader.compute_linker_strings(loader.load_program(["main.go"]))[
            "runtime.programGodebug"
        ].split(",")


@pytest.fixture
def project(goroot, empty_store, tmp_path, go, module_proxy, write_files, monkeypatch):
    for version in ("v1.0.0", "v1.1.0"):
        module_proxy.publish_module(LIB, version, make_library(version))
    write_files({"go.mod": REQUIRES_LIB, "main.go": f'package main\nimport _ "{LIB}"\nfunc main() {{}}'})
    monkeypatch.chdir(tmp_path)
    return Project(goroot, empty_store, tmp_path, go, module_proxy)


@pytest.fixture
def downloaded_project(project):
    project.run_go("mod", "tidy")
    assert project.get_label() == "v1.0.0"
    return project


def forbid_subprocesses(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: pytest.fail(f"ran {command}"))


def test_cached_results_need_no_process(downloaded_project, write_files, monkeypatch):
    expected_godebug = downloaded_project.get_godebug()
    forbid_subprocesses(monkeypatch)
    write_files({"main.go": "package main // edited"})
    assert downloaded_project.get_label() == "v1.0.0"
    assert downloaded_project.get_godebug() == expected_godebug


def test_library_import_needs_no_process(project, monkeypatch):
    forbid_subprocesses(monkeypatch)
    assert project.load_package("errors").name == "errors"


def test_new_requirement_invalidates_cache(downloaded_project):
    downloaded_project.run_go("get", f"{LIB}@v1.1.0")
    assert downloaded_project.get_label() == "v1.1.0"


def test_workspace_invalidates_cache(downloaded_project, write_files, monkeypatch):
    write_files({"go.work": "go 1.26\nuse .\nuse ./copy\n", **make_library("workspace", "copy/")})
    assert downloaded_project.get_label() == "workspace"
    write_files(make_library("workspace", "copy/", "go 1.24"))
    assert downloaded_project.load_package().language_version == 24
    write_files({"go.work": f"go 1.26\nuse .\nreplace {LIB} => ./other\n", **make_library("other", "other/")})
    assert downloaded_project.get_label() == "other"
    monkeypatch.setenv("GOWORK", "off")
    assert downloaded_project.get_label() == "v1.0.0"


def test_replacement_go_mod_invalidates_cache(project, write_files):
    write_files({"go.mod": REPLACES_LIB, **make_library("copy", "copy/")})
    assert project.load_package().language_version == 21
    write_files(make_library("copy", "copy/", go_mod=""))
    assert project.load_package().language_version == 16
    write_files(make_library("copy", "copy/", "go 1.99"))
    with pytest.raises(GocellError, match=r"requires go >= 1\.99"):
        project.load_package()


def test_vendor_directory_invalidates_cache(downloaded_project, write_files, go_file, monkeypatch):
    downloaded_project.run_go("mod", "vendor")
    write_files({f"vendor/{LIB}/lib.go": "package lib // vendored"})
    assert downloaded_project.get_label() == "vendored"
    assert downloaded_project.load_package().language_version == 21

    monkeypatch.setenv("GOFLAGS", "")
    monkeypatch.setenv("GOENV", str(go_file("GOFLAGS=-mod=mod\n", "go-env")))
    assert downloaded_project.get_label() == "v1.0.0"
    go_file("", "go-env")
    assert downloaded_project.get_label() == "vendored"
    write_files({"vendor/modules.txt": ""})
    with pytest.raises(GocellError, match="inconsistent vendoring"):
        downloaded_project.load_package()


def test_modfile_flag_selects_go_mod(project, write_files, monkeypatch):
    monkeypatch.setenv("GOFLAGS", "-modfile=other.mod")
    for label in ("copy", "second"):
        write_files({"other.mod": REPLACES_LIB.replace("copy", label), **make_library(label, f"{label}/")})
        assert project.get_label() == label


def test_nested_module_invalidates_cache(project, write_files):
    write_files({"go.mod": GO_MOD, "a/b/b.go": "package b // local"})
    assert project.get_label("m/a/b") == "local"
    write_files({"a/go.mod": "module other\n"})
    with pytest.raises(GocellError, match="package m/a/b is not in std"):
        project.load_package("m/a/b")


def test_second_provider_is_ambiguous(project, write_files):
    write_files(
        {"go.mod": REPLACES_LIB.replace("module m", "module example.com"), **make_library("x", "copy/")}
    )
    assert project.get_label() == "x"
    write_files({"lib/lib.go": "package lib"})
    with pytest.raises(GocellError, match="ambiguous import"):
        project.load_package()


def test_half_extracted_module_is_extracted_again(downloaded_project):
    cache = downloaded_project.proxy.module_cache
    (cache / f"{LIB}@v1.0.0/lib.go").write_text("package lib // truncated")
    (cache / f"cache/download/{LIB}/@v/v1.0.0.partial").touch()
    assert downloaded_project.get_label() == "v1.0.0"


@pytest.mark.parametrize("private_modules", ["", "example.com"])
def test_import_does_not_download(private_modules, downloaded_project, monkeypatch):
    shutil.rmtree(downloaded_project.proxy.module_cache)
    monkeypatch.setenv("GOPRIVATE", private_modules)
    monkeypatch.setenv("GOVCS", "*:off")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:0")
    with pytest.raises(GocellError, match="has not been downloaded: run the command `get`"):
        downloaded_project.load_package()


def test_get_adds_missing_checksums(downloaded_project):
    (downloaded_project.directory / "go.sum").unlink()
    with pytest.raises(GocellError, match=r"missing go\.sum entry"):
        downloaded_project.load_package()
    fetch_modules(downloaded_project.goroot, downloaded_project.store, [], print)
    assert downloaded_project.get_label() == "v1.0.0"


def test_wrong_checksum_is_an_error(downloaded_project):
    go_sum = downloaded_project.directory / "go.sum"
    zip_line, go_mod_line = go_sum.read_text().splitlines()
    go_sum.write_text(f"{zip_line.partition('h1:')[0]}h1:{'A' * 43}=\n{go_mod_line}\n")
    with pytest.raises(GocellError, match="checksum mismatch"):
        downloaded_project.load_package()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"go.mod": "module m\ngo 1.99\n"}, r"go\.mod requires go >= 1\.99 \(running go 1\.26"),
        ({"go.mod": "module m\ngo 1.26.99\ntoolchain go1.99.0\n"}, r"requires go >= 1\.26\.99"),
        ({"go.mod": "module m\nrequire a.com/b\n"}, r"go\.mod:2: usage: require"),
        ({"go.mod": "go 1.26\n"}, "missing module declaration"),
        (
            {"go.work": "go 1.26\nuse ./copy\n", **make_library("", "copy/")},
            "not one of the workspace modules",
        ),
        ({"go.work": "go 1.26\nuse ./absent\n"}, "cannot load module absent"),
    ],
)
def test_invalid_main_module(files, message, project, write_files, monkeypatch):
    monkeypatch.setenv("GOTOOLCHAIN", "auto")
    write_files(files)
    with pytest.raises(GocellError, match=message):
        project.create_loader().load_program(["."])


def test_notebook_in_workspace_root(project, write_files):
    (project.directory / "go.mod").unlink()
    write_files({"go.work": "go 1.26\nuse ./copy\n", **make_library("workspace", "copy/")})
    assert project.get_label() == "workspace"


def test_package_with_only_plus_files(project, write_files):
    plus_files = {"p/p.gop": "package p // main", "copy/q/q.xgo": "package q // replaced"}
    write_files({"go.mod": REPLACES_LIB, **make_library("", "copy/"), **plus_files})
    assert (project.get_label("m/p"), project.get_label(f"{LIB}/q")) == ("main", "replaced")


def test_downloaded_module_uses_its_translation(project):
    files = {
        "go.mod": "module a.com/p\n",
        "p.xgo": "package p // source",
        "xgo_autogen.go": "package p // Go",
    }
    project.proxy.publish_module("a.com/p", "v1.0.0", files)
    project.run_go("get", "a.com/p")
    assert project.get_label("a.com/p") == "Go"


def test_module_named_like_a_library_directory(project, write_files):
    write_files({"go.mod": "module container\ngo 1.26\n", "main.go": "package container // own"})
    assert project.get_label("container") == "own"


def test_godebug_defaults(project, write_files):
    write_files({"go.mod": "module m\ngo 1.20\n", "main.go": "package main"})
    assert {"panicnil=1", "asynctimerchan=1"} <= set(project.get_godebug())
    write_files({"main.go": "//go:debug default=go1.22\npackage main"})
    assert {"panicnil=1", "asynctimerchan=1"} & set(project.get_godebug()) == {"asynctimerchan=1"}
    write_files({"go.work": "go 1.26\nuse .\ngodebug panicnil=1\n", "main.go": "package main"})
    assert project.get_godebug() == ["panicnil=1"]


def test_library_only_program_without_go_program(project, write_files, tmp_path_factory):
    source_only_root = tmp_path_factory.mktemp("goroot")
    for name in ("src", "VERSION"):
        (source_only_root / name).symlink_to(project.goroot / name)
    project.goroot = source_only_root
    write_files({"go.mod": "module m\ngo 1.21.3\n", "main.go": "package main", "p/p.go": "package p"})
    assert project.create_loader().load_program(["."]).language_version == 21
    assert project.get_godebug() == ["default=go1.21"]
    with pytest.raises(GocellError, match="modules need the go program"):
        project.load_package("m/p")


def test_unusable_home_directory(downloaded_project, monkeypatch):
    monkeypatch.setenv("HOME", str(downloaded_project.directory / "main.go" / "home"))
    for name in ("GOCACHE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    assert downloaded_project.get_label() == "v1.0.0"


def test_build_info_has_dependency_checksum(downloaded_project):
    loader = downloaded_project.create_loader()
    program = loader.load_program(["."])
    loader.resolve_import(LIB)
    checksum = (downloaded_project.directory / "go.sum").read_text().split()[2]
    assert (
        f"dep\t{LIB}\tv1.0.0\t{checksum}\n"
        in loader.compute_linker_strings(program)["runtime.programBuildInfo"]
    )

"""What can be checked of the Compose file and the Dockerfile without a container engine."""

import re
import shutil
import subprocess
import tomllib

import pytest

from tests.support.deployment import read_compose_file
from tests.support.needs import ROOT, program

DOCKERFILE = (ROOT / "Dockerfile").read_text()


@pytest.fixture(scope="module")
def services():
    return read_compose_file()["services"]


def test_no_service_runs_as_root_or_unwatched(services):
    assert set(services) == {"setup", "prosody", "postgres", "serve", "worker"}
    for name, service in services.items():
        assert service["user"] in ("10001:10001", "postgres")
        assert name == "setup" or service["healthcheck"]["test"]


def test_ports_are_on_loopback_and_workers_can_scale(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]

    assert {(port["host_ip"], port["target"]) for port in ports} == {
        ("127.0.0.1", 5222),
        ("127.0.0.1", 10000),
    }
    assert not {"ports", "container_name"} & services["worker"].keys()
    assert services["worker"]["deploy"]["replicas"] == 3


def test_images_are_pinned_to_a_release(services):
    images = [services["postgres"]["image"], *re.findall(r"^FROM (\S+)", DOCKERFILE, re.M)]

    assert [bool(re.search(r":\d+\.\d+", image)) for image in images] == [True] * 3


def test_each_image_has_the_script_that_its_service_runs(services):
    stages = dict(re.findall(r"^FROM \S+ AS (\w+)(.*?)(?=^FROM|\Z)", DOCKERFILE, re.M | re.S))
    for name in "setup", "prosody", "serve":
        script = f"deploy/bin/{services[name]['command'][0]}"
        assert script in stages[services[name]["build"]["target"]]
        assert (ROOT / script).is_file()


def test_the_build_context_has_every_package():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"][
        "packages"
    ]
    allowed = set((ROOT / ".dockerignore").read_text().splitlines())

    assert {f"!{package.split('.')[1]}" for package in packages} <= allowed


def test_the_image_installs_the_pinned_versions():
    assert "--constraint /source/constraints.txt" in DOCKERFILE
    assert "!constraints.txt" in (ROOT / ".dockerignore").read_text().splitlines()


def test_scripts_keep_their_line_ends_where_git_writes_crlf(tmp_path):
    shutil.copytree(ROOT / "deploy" / "bin", tmp_path / "deploy" / "bin")
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    git = [program("git"), "-C", tmp_path, "-c", "core.autocrlf=true"]
    for step in ["init"], ["add", "."], ["checkout-index", "--all", "--prefix=checkout/"]:
        subprocess.run([*git, *step], check=True, capture_output=True)

    scripts = list((tmp_path / "checkout" / "deploy" / "bin").iterdir())
    assert [b"\r" in script.read_bytes() for script in scripts] == [False] * 4

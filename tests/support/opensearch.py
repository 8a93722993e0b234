"""An OpenSearch server of our own, on free loopback ports."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import urllib3

from tests.support import needs
from tests.support.processes import free_port, wait_for

# A short life needs a small heap, and neither the optimising compiler nor parallel collection.
_JAVA_OPTIONS = "-Xms256m -Xmx256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


class OpenSearch:
    """Use it in a `with` statement. It has no TLS and no accounts."""

    def __init__(self):
        self._program = Path(needs.program("opensearch")).resolve()
        self._java = Path(needs.program("java")).resolve()
        # OpenSearch refuses to run as root, and another user cannot enter pytest's folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="uwm-opensearch-"))
        self.port = free_port()

    def __enter__(self):
        self._configure()
        log = self._folder / "output"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [self._program],
                env={
                    "PATH": os.defpath,
                    "OPENSEARCH_JAVA_HOME": str(self._java.parents[1]),
                    "OPENSEARCH_PATH_CONF": str(self._folder),
                    "OPENSEARCH_TMPDIR": str(self._folder),
                },
                user=self._user,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

        def started():
            assert self._process.poll() is None, log.read_text()
            return "] started" in log.read_text()

        try:
            wait_for(started, "OpenSearch", timeout=220)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)

    def url(self, path=""):
        return f"http://127.0.0.1:{self.port}/{path}"

    def ask(self, method, path, body=None):
        response = urllib3.request(method, self.url(path), json=body, timeout=120)
        assert response.status < 300, response.data
        return response.json()

    def search(self, index, query=None):
        """Return the documents that match, by default all of them."""
        self.ask("POST", f"{index}/_refresh")
        body = {"query": query or {"match_all": {}}, "size": 10_000}
        return [
            hit["_source"] for hit in self.ask("POST", f"{index}/_search", body)["hits"]["hits"]
        ]

    def _configure(self):
        # conda-forge's package leaves out this empty folder, which the server insists on.
        (self._program.parents[1] / "plugins").mkdir(exist_ok=True)
        stock = self._program.parents[1] / "config"
        shutil.copy(stock / "log4j2.properties", self._folder)
        # The stock options log into the installation, which is not ours to write in.
        options = [
            line
            for line in (stock / "jvm.options").read_text().splitlines()
            if "-Xlog" not in line and "UseG1GC" not in line
        ]
        (self._folder / "jvm.options").write_text("\n".join(options + _JAVA_OPTIONS.split()))
        (self._folder / "opensearch.yml").write_text(
            f"""
            network.host: 127.0.0.1
            http.port: {self.port}
            transport.port: {free_port()}
            discovery.type: single-node
            path.data: {self._folder}/data
            path.logs: {self._folder}/logs
            cluster.routing.allocation.disk.threshold_enabled: false
            """
        )
        if self._user:
            shutil.chown(self._folder, self._user)

"""Installs the package outside the checkout, with no network, and runs the programs of the manual's page."""

import json
import os
import re
import shutil
import subprocess
import sys

from conftest import ROOT, SQUARE_OBJ


def test_the_installed_package_runs_the_manual(tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "python", source, ignore=shutil.ignore_patterns(".*", "build"))
    install = ["-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-deps", "--target", target, source]
    subprocess.run([sys.executable, *install], check=True)
    assert (target / "sortlast/py.typed").exists()
    version = json.loads((ROOT / "package.json").read_text())["version"]
    assert (target / f"sortlast-{version}.dist-info").exists()

    (tmp_path / "square.obj").write_text(SQUARE_OBJ)
    (tmp_path / "scene.json").write_text('{"nodes": [{"model": "square.obj"}]}')
    environment = {**os.environ, "PYTHONPATH": str(target)}
    for program in re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.M | re.S):
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "front.png").read_bytes()[1:4] == b"PNG"
    count = "ffprobe -v error -show_entries stream=nb_frames -of csv=p=0 turn.mp4".split()
    assert subprocess.check_output(count, cwd=tmp_path).strip() == b"4"

"""Runs the linter, the type checker and the tests, and prints one count of them all. Build sortlast first."""

import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree


def succeeds(*arguments):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=Path(__file__).parent).returncode == 0


def main():
    outcomes = [succeeds("flake8", ".", "../bench/python-overhead.py", "../examples/heat"), succeeds("mypy")]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        has_passed = succeeds("pytest", "-q", "-rsfE", f"--junitxml={report}")
        cases = ElementTree.parse(report).iter("testcase") if report.exists() else []
        tags = [{child.tag for child in case} for case in cases]
    tests = [not found & {"failure", "error"} for found in tags if "skipped" not in found]
    outcomes += tests if has_passed == all(tests) else [*tests, False]
    print(f"python: {outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if all(outcomes) else 1


sys.exit(main())

"""Runs the installed SciPy's own tests of `cg` on ours.

That run loads this file as a plugin, which is when `pytest_configure` is called.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import scipy.sparse.linalg

SUITE = "scipy.sparse.linalg._isolve.tests.test_iterative"


def _ours(*arguments, **keywords):
    import cgsolve

    return cgsolve.cg(*arguments, **keywords)


def pytest_configure():
    """SciPy's tests know `cg` by its identity, so the function stays and its body goes."""
    scipy.sparse.linalg.cg.__code__ = _ours.__code__


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if re.search(r"[\[-]cg[\]-]", item.name)]


def test_fails_only_where_release_1_0_promised_otherwise(tmp_path):
    pytest.importorskip("scipy", minversion="1.14")
    pytest.importorskip("hypothesis")  # which SciPy's conftest.py imports
    report = tmp_path / "report.xml"
    path = os.pathsep.join([str(Path(__file__).parent), *map(os.path.abspath, sys.path)])
    options = ["-p", Path(__file__).stem, f"--junitxml={report}", "--pyargs", SUITE]
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", *options]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})

    cases = [
        case for case in ElementTree.parse(report).iter("testcase") if not case.findall("skipped")
    ]
    failures = {case.get("name"): each.get("message") for case in cases for each in case}
    # From 1.18 on, SciPy's tests want float32 back for float32 A and b.
    names = sorted(
        name for name, message in failures.items() if "dtypes do not match" not in message
    )
    assert [name.partition("[")[0] for name in names] == [
        "test_invalid_atol",
        "test_positional_error",
    ]
    assert "None" in names[0]
    assert len(cases) >= 40

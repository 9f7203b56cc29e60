import json
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def read_outside(pytestconfig):
    """A function that validates GLB files with Khronos's validator, and plays them or BVHs in three.js.

    Each of its arguments is a (path, moments) pair; see outside_readers.mjs.
    """
    if not shutil.which("node") or not (pytestconfig.rootpath / "node_modules/gltf-validator").exists():
        pytest.skip("needs Node.js and `npm ci`")

    def read(*jobs):
        request = json.dumps([{"path": str(path), "moments": moments} for path, moments in jobs])
        script = Path(__file__).with_name("outside_readers.mjs")
        done = subprocess.run(["node", script], input=request, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return read

"""What a warm render at 1280x720 costs from Python, beside the same from Node. The target is 5 ms more at most.

    python3 bench/python-overhead.py [FRAMES]

Both sides draw one triangle on one worker and take the frame's pixels. They take turns, and the medians are compared.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))
os.environ["SORTLAST_COMMAND"] = shlex.join(["node", str(ROOT / "dist/cli/main.js")])
import sortlast  # noqa: E402

ROUNDS = 3
WARM_UP = 30
NODE_PROGRAM = """
import { launch } from 'sortlast';
const cluster = await launch([], { workers: 1 });
await cluster.scene.addMesh({ positions: Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0) });
const times = [];
while (times.length < Number(process.argv[1])) {
  const start = performance.now();
  (await cluster.render({ size: [1280, 720] })).pixels;
  times.push(performance.now() - start);
}
await cluster.close();
console.log(JSON.stringify(times));
"""


def time_node(count):
    command = ["node", "--input-type=module", "-e", NODE_PROGRAM, str(count)]
    return json.loads(subprocess.check_output(command, cwd=ROOT))


def time_python(count):
    times = []
    with sortlast.launch(workers=1, on_event=lambda event: None) as cluster:
        cluster.scene.add_mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
        for _ in range(count):
            start = time.perf_counter()
            cluster.render(size=(1280, 720))
            times.append(1000 * (time.perf_counter() - start))
    return times


count = WARM_UP + (int(sys.argv[1]) if len(sys.argv) > 1 else 100)
node, python = [], []
for _ in range(ROUNDS):
    node += time_node(count)[WARM_UP:]
    python += time_python(count)[WARM_UP:]
node_ms, python_ms = statistics.median(node), statistics.median(python)
print(f"Node {node_ms:.1f} ms, Python {python_ms:.1f} ms: {python_ms - node_ms:+.1f} ms a frame")

// Prints the GPU's name, or why there is none. It is a process of its own because drivers are loaded only once.
import { messageOf } from '../dist/common/errors.js';
import { openGpu } from '../dist/render/gpu/open.js';
import { needsRuntime, rerunUnderRuntime } from '../dist/render/gpu/runtime.js';

if (needsRuntime()) await rerunUnderRuntime([process.argv[1]]);
try {
  process.stdout.write((await openGpu()).name);
} catch (error) {
  process.stdout.write(messageOf(error));
  process.exitCode = 1;
}

// Runs the command as a user would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const COMMAND = fileURLToPath(import.meta.resolve('#dist/cli/main.js'));

/** Starts Node. `stdout` and `stderr` of the result grow while it runs, and `ended` gives them with its status. */
export function startNode(args, { cwd, env } = {}) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const running = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (running[name] += text));
  running.ended = once(child, 'close').then(([status]) => ({ status, stdout: running.stdout, stderr: running.stderr }));
  return running;
}

export const startCommand = (args, options) => startNode([COMMAND, ...args], options);

/** Resolves to the status, standard output and standard error of `sortlast` with these arguments. */
export const runCommand = (args, options) => startCommand(args, options).ended;

/** The same, but it throws with the command's own words if that fails. */
export async function succeed(args, options) {
  const result = await runCommand(args, options);
  if (result.status !== 0)
    throw new Error(`sortlast ${args.join(' ')} gave status ${result.status}:\n${result.stderr}`);
  return result;
}

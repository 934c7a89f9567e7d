import { SortlastError } from '../common/errors.ts';

/** The reason that the signal of `interruptSignal` aborts with. */
export class Interrupted extends SortlastError {
  override name = 'Interrupted';
}

/** A signal that aborts at Ctrl-C, SIGTERM or a closed terminal. A second Ctrl-C ends the process at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    let firstMs: number | undefined;
    process.on(name, () => {
      firstMs ??= performance.now();
      // One Ctrl-C may arrive twice in quick succession: from the terminal, and again from a launcher such as npm.
      if (name === 'SIGINT' && performance.now() - firstMs > 500) process.exit(1);
      controller.abort(new Interrupted(`Stopped by ${name}.`));
    });
  }
  return controller.signal;
}

// One listener runs all actions, since Node warns of a leak at the eleventh listener.
const actions = new Set<() => void>();
process.on('exit', () => actions.forEach((action) => action()));

/** Runs a synchronous clean-up if the process exits first. Returns a function that cancels it. */
export function atExit(action: () => void): () => void {
  actions.add(action);
  return () => actions.delete(action);
}

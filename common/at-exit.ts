// One listener for all, since Node prints a warning at the eleventh.
const actions = new Set<() => void>();
process.on('exit', () => actions.forEach((action) => action()));

/** Tidies up after a program that exits without closing what it opened. Returns the function that calls it off. */
export function atExit(action: () => void): () => void {
  actions.add(action);
  return () => actions.delete(action);
}

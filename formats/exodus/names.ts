// The names of Exodus II files. This is apart from the reader, which is loaded only when it is needed.

export const EXODUS_EXTENSIONS = ['.e', '.exo', '.exodus', '.ex2', '.ex2v2', '.exii', '.exoii', '.g', '.gen', '.par'];

/** `-s0002` marks a restart, and `.16.03` the rank 3 of a mesh that was decomposed into 16 files. */
export const EXODUS_NAME = new RegExp(
  `(${EXODUS_EXTENSIONS.join('|').replaceAll('.', '\\.')})(-s\\.?\\d+)?(\\.\\d+\\.\\d+)?$`,
  'i',
);

/** The name of a decomposed set without the rank, and the number of its files; undefined for any other file. */
export function parseDecomposedName(path: string): { stem: string; ranks: number } | undefined {
  const [, stem, ranks] = (EXODUS_NAME.test(path) && /^(.*\.(\d+)\.)\d+$/s.exec(path)) || [];
  return stem === undefined ? undefined : { stem, ranks: Number(ranks) };
}

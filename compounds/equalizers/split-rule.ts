// What a compound's load, tree or tile equalizer, or its tile queue, asks to have divided, and among whom.
import type { Granularity, SplitEqualizer } from '../config/model.ts';
import { listDrawingLeaves, type CompoundNode } from '../plan/compound-tree.ts';

export interface SplitRule {
  settings: SplitEqualizer;
  /** The compounds that get a share. For a tile queue they are leaves, at any depth. */
  children: CompoundNode[];
}

/** A queue is handed out before the frame, by measured speed: each leaf gets one block of whole tiles or chunks. */
const queueRule = (size: Granularity, children: CompoundNode[]): SplitRule => ({
  settings: { kind: 'load', mode: typeof size === 'number' ? 'DB' : '2D', damping: 0.5, boundary: size },
  children,
});

export function findSplitRule(node: CompoundNode): SplitRule | undefined {
  const { equalizers, outputQueue } = node.compound;
  const equalizer = equalizers.findLast(({ kind }) => kind === 'load' || kind === 'tree' || kind === 'tile');
  if (!equalizer && !outputQueue) return undefined;
  const leaves = node.children.flatMap(listDrawingLeaves);
  let rule: SplitRule | undefined;
  if (equalizer?.kind === 'tile') rule = queueRule(equalizer.size, leaves);
  else if (equalizer?.kind === 'load' || equalizer?.kind === 'tree')
    rule = { settings: equalizer, children: node.children.filter((child) => listDrawingLeaves(child).length > 0) };
  else if (outputQueue) {
    const readers = leaves.filter(({ compound }) => compound.inputQueue?.name === outputQueue.name);
    rule = queueRule(outputQueue.size, readers);
  }
  return rule?.children.length ? rule : undefined;
}

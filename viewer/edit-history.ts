// One person's undo and redo. It is kept on the server, since undoing a deletion names files, which no browser may do.
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../common/errors.ts';
import type { Edit, SceneGraph, SceneNode } from '../library/index.ts';
import { UNDO_STEPS_MAX } from './limits.ts';

interface HistoryStep {
  /** The edits that take the step back. */
  inverse: Edit[];
  /** What `inverse` is expected to overwrite. If it would overwrite anything else, that is another person's work. */
  expected: Edit[];
}

/** The present values of the keys that a change names. */
const pickValues = (values: object, change: object) =>
  Object.fromEntries(Object.keys(change).map((key) => [key, (values as Record<string, unknown>)[key] ?? null]));

function invertEdit(edit: Edit, graph: SceneGraph): Edit[] {
  const placeOf = ({ id, parent = id }: SceneNode) => ({ id, parent, index: graph.node(parent).children.indexOf(id) });
  switch (edit.op) {
    case 'create':
      return [{ op: 'delete', id: edit.id }];
    case 'set':
      return [{ op: 'set', id: edit.id, state: pickValues(graph.node(edit.id).state, edit.state) }];
    case 'reparent':
      return [{ op: 'reparent', ...placeOf(graph.node(edit.id)) }];
    case 'delete':
      return graph
        .subtree(edit.id)
        .map((node) => ({ op: 'create', ...placeOf(node), content: node.content, state: node.state }));
    case 'settings':
      return [{ op: 'settings', settings: pickValues(graph.settings, edit.settings) }];
  }
}

/** The edits that lead back to `graph` once `edits` have been made. It throws if they cannot be. */
export function invertEdits(edits: readonly Edit[], graph: SceneGraph): Edit[] {
  const inverses = edits.map((edit) => {
    const inverse = invertEdit(edit, graph);
    graph = graph.apply(graph.number([edit]));
    return inverse;
  });
  return inverses.reverse().flat();
}

/** A node's index is left out, since it shifts when others add or remove its siblings. */
const listOverwritten = (edits: Edit[], graph: SceneGraph): Edit[] =>
  invertEdits(edits, graph).map((edit) => ('index' in edit ? { ...edit, index: undefined } : edit));

/** Equal for edits that set the same keys of the same nodes, whatever the values. */
const describeTargets = (edits: Edit[]): string =>
  JSON.stringify(
    edits.map((edit) =>
      edit.op === 'set'
        ? [edit.id, Object.keys(edit.state)]
        : edit.op === 'settings'
          ? Object.keys(edit.settings)
          : edit,
    ),
  );

function stillApplies({ inverse, expected }: HistoryStep, graph: SceneGraph): boolean {
  try {
    return isDeepStrictEqual(listOverwritten(inverse, graph), expected);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

export class EditHistory {
  readonly #stacks = { undo: [] as HistoryStep[], redo: [] as HistoryStep[] };

  get state(): { canUndo: boolean; canRedo: boolean } {
    return { canUndo: this.#stacks.undo.length > 0, canRedo: this.#stacks.redo.length > 0 };
  }

  /** Records edits that have been made. With `continues` they join the last step, if that set the same keys. */
  record(edits: Edit[], before: SceneGraph, after: SceneGraph, continues = false): void {
    const { undo, redo } = this.#stacks;
    const last = undo.at(-1);
    const inverse = invertEdits(edits, before);
    if (continues && last && describeTargets(inverse) === describeTargets(last.inverse))
      last.expected = listOverwritten(last.inverse, after);
    else undo.push({ inverse, expected: listOverwritten(inverse, after) });
    if (undo.length > UNDO_STEPS_MAX) undo.shift();
    redo.length = 0;
  }

  /** Undoes or redoes one step through `apply`, which gives the new graph. If that throws, the step is kept. */
  step(direction: 'undo' | 'redo', graph: SceneGraph, apply: (edits: Edit[]) => SceneGraph): void {
    const [from, to] = [this.#stacks[direction], this.#stacks[direction === 'undo' ? 'redo' : 'undo']];
    const step = from.at(-1);
    if (!step) return;
    if (!stillApplies(step, graph)) {
      from.pop();
      throw new InputError('Someone else has changed this since, so that step was skipped.');
    }
    const inverse = invertEdits(step.inverse, graph);
    to.push({ inverse, expected: listOverwritten(inverse, apply(step.inverse)) });
    from.pop();
  }
}

// ParaView's .pvd files, which list the files of each time step.
import { requireSideFile } from '../side-files.ts';
import { refusalAt } from '../source.ts';
import { childNamed, childrenNamed, numbersOf, readTree } from './xml-tree.ts';

/** The files that are shown together at one time. */
export interface CollectionStep {
  time: number;
  files: string[];
}

export async function readSteps(path: string): Promise<CollectionStep[]> {
  const root = await readTree(path);
  const steps = new Map<number, CollectionStep>();
  for (const entry of childrenNamed(childNamed(root, 'Collection'), 'DataSet')) {
    const [time] = numbersOf(entry, 'timestep', [0]);
    const { file } = entry.attributes;
    if (!file) throw refusalAt(entry.place, 'a <DataSet> has no "file"');
    const step = steps.get(time) ?? { time, files: [] };
    step.files.push(requireSideFile(path, file, 'data set'));
    steps.set(time, step);
  }
  if (steps.size === 0) throw refusalAt(root.place, 'there is no <Collection> with a <DataSet> in it');
  return [...steps.values()].sort((a, b) => a.time - b.time);
}

// ParaView's .pvd files, which list the files of each time step.
import { requireListedFile } from '../io/side-files.ts';
import { errorAt } from '../io/byte-reader.ts';
import { childNamed, childrenNamed, numbersAttribute, readTree } from '../io/xml-tree.ts';

/** The files that are shown together at one time. */
export interface CollectionStep {
  time: number;
  files: string[];
}

export async function readSteps(path: string): Promise<CollectionStep[]> {
  const root = await readTree(path);
  const steps = new Map<number, CollectionStep>();
  for (const entry of childrenNamed(childNamed(root, 'Collection'), 'DataSet')) {
    const [time] = numbersAttribute(entry, 'timestep', [0]);
    const { file } = entry.attributes;
    if (!file) throw errorAt(entry.position, 'a <DataSet> has no "file"');
    const step = steps.get(time) ?? { time, files: [] };
    step.files.push(requireListedFile(path, file, 'data set'));
    steps.set(time, step);
  }
  if (steps.size === 0) throw errorAt(root.position, 'there is no <Collection> with a <DataSet> in it');
  return [...steps.values()].sort((a, b) => a.time - b.time);
}

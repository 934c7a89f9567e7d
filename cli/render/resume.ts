// Each frame of a film carries digests of the settings that made it, so the frames alone say where to carry on.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import pMap from 'p-map';
import { InputError, labelOf, type Scene } from '../../library/index.ts';

const READING_MAX = 8;

const digestOf = (value: unknown): string =>
  createHash('sha256')
    .update(JSON.stringify([value]))
    .digest('hex')
    .slice(0, 12);

/** `settings` is whatever else shapes the pictures, by the name that a user knows it by. */
export async function labelFor(scene: Scene, settings: Record<string, unknown>): Promise<string> {
  const all = { ...settings, 'the scene': scene.describe(), 'an input file': await scene.fingerprint() };
  return JSON.stringify(Object.fromEntries(Object.entries(all).map(([name, value]) => [name, digestOf(value)])));
}

async function isFinished(path: string, label: string): Promise<boolean> {
  if (!existsSync(path)) return false;
  const found = await labelOf(path);
  if (found === label) return true;
  const changed = Object.entries(JSON.parse(label)).filter(
    ([name, digest]) => !found?.includes(`"${name}":"${String(digest)}"`),
  );
  const cause = found
    ? `${changed.map(([name]) => name).join(' and ')} changed since it was made`
    : 'it is not a frame of a film';
  throw new InputError(`Cannot resume from ${path}: ${cause}. Without --resume, all frames are drawn anew.`);
}

/** The frames whose files are all there. It throws if one of them was made with other settings. */
export async function finishedFrames(
  count: number,
  pathsOf: (frame: number) => string[],
  label: string,
): Promise<Set<number>> {
  const finished = new Set<number>();
  const check = async (frame: number): Promise<void> => {
    const found = await Promise.all(pathsOf(frame).map((path) => isFinished(path, label)));
    if (found.every(Boolean)) finished.add(frame);
  };
  await pMap(Array<void>(count).keys(), check, { concurrency: READING_MAX });
  return finished;
}

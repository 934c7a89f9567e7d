// Writes the shared scene to files. They are always new ones, so that nothing a browser does can lose a file.
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { systemReason } from '../common/files.ts';
import { StorageError, type Scene, type SceneDescription } from '../library/index.ts';
import type { RemoteCalls } from './protocol.ts';

/** Takes the first name, counting from 1, that no file has yet. */
async function writeNew(folder: string, nameOf: (number: number) => string, scene: SceneDescription): Promise<string> {
  for (let number = 1; ; number++) {
    const path = resolve(folder, `${nameOf(number)}.json`);
    try {
      await mkdir(folder, { recursive: true });
      await writeFile(path, `${JSON.stringify(scene, null, 2)}\n`, { flag: 'wx' });
      return path;
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST' && syscall === 'open') continue;
      throw new StorageError(`${path}: cannot be written: ${systemReason(error)}`);
    }
  }
}

/** A camera path would win over the browser's camera, and a sequence would play on, so a film gets a file of its own. */
export async function saveScene(
  scene: Scene,
  { camera, step }: RemoteCalls['save']['asks'],
  folder: string,
  title: string,
): Promise<RemoteCalls['save']['gets']> {
  const film = { ...scene.describe(resolve(folder)), step: undefined, camera: await scene.camera({ camera }) };
  const hasSteps = scene.stepCount > 1;
  const onScreen = { ...film, keyframes: undefined, step: hasSteps ? step : undefined };
  const still = await writeNew(folder, (number) => `${title}-${number}`, onScreen);
  if (!hasSteps && !film.keyframes?.length) return { still };
  const name = `${basename(still, '.json')}-film`;
  return { still, film: await writeNew(folder, (number) => (number > 1 ? `${name}-${number}` : name), film) };
}

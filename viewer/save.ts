// Writes the shared scene to files. They are always new ones, so that nothing a browser does can lose a file.
import { mkdir } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { systemReason } from '../common/files.ts';
import { writeNewFile } from '../common/write.ts';
import { StorageError, type Scene, type SceneDescription } from '../library/index.ts';
import type { RemoteCalls } from './protocol.ts';

/**
 * Saves what the browser shows. A scene with a camera path or a sequence gets a second file for the film, since the
 * path would override the browser's camera and the sequence would not stay on its step.
 */
export async function saveScene(
  scene: Scene,
  { camera, step }: RemoteCalls['save']['params'],
  folder: string,
  title: string,
): Promise<RemoteCalls['save']['result']> {
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new StorageError(`${folder}: cannot be made: ${systemReason(error)}`);
  });
  const write = (nameFor: (attempt: number) => string, description: SceneDescription): Promise<string> =>
    writeNewFile((attempt) => resolve(folder, `${nameFor(attempt)}.json`), `${JSON.stringify(description, null, 2)}\n`);

  const film = { ...scene.describe(resolve(folder)), step: undefined, camera: await scene.camera({ camera }) };
  const hasSteps = scene.stepCount > 1;
  const onScreen = { ...film, keyframes: undefined, step: hasSteps ? step : undefined };
  const still = await write((attempt) => `${title}-${attempt}`, onScreen);
  if (!hasSteps && !film.keyframes?.length) return { still };
  const name = `${basename(still, '.json')}-film`;
  return { still, film: await write((attempt) => (attempt > 1 ? `${name}-${attempt}` : name), film) };
}

// Writes the shared scene to files. They are always new ones, so that nothing a browser does can lose a file.
import { mkdir } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { systemReason } from '../common/files.ts';
import { writeNewFile } from '../common/write.ts';
import { StorageError, type Scene, type SceneDescription } from '../library/index.ts';
import type { RemoteCalls } from './protocol.ts';

async function writeScene(folder: string, nameFor: (attempt: number) => string, description: SceneDescription) {
  const text = `${JSON.stringify(description, null, 2)}\n`;
  return writeNewFile((attempt) => resolve(folder, `${nameFor(attempt)}.json`), text);
}

async function makeFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new StorageError(`${folder}: cannot be made: ${systemReason(error)}`);
  });
}

/** Saves the scene as it stands, with no browser's camera. It needs no worker. */
export async function rescueScene(scene: Scene, folder: string, title: string): Promise<string> {
  await makeFolder(folder);
  return writeScene(folder, (attempt) => `${title}-recovered-${attempt}`, scene.describe(resolve(folder)));
}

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
  await makeFolder(folder);
  const film = { ...scene.describe(resolve(folder)), step: undefined, camera: await scene.camera({ camera }) };
  const hasSteps = scene.stepCount > 1;
  const onScreen = { ...film, keyframes: undefined, step: hasSteps ? step : undefined };
  const still = await writeScene(folder, (attempt) => `${title}-${attempt}`, onScreen);
  if (!hasSteps && !film.keyframes?.length) return { still };
  const name = `${basename(still, '.json')}-film`;
  return { still, film: await writeScene(folder, (attempt) => (attempt > 1 ? `${name}-${attempt}` : name), film) };
}

// The server's answer to each question that a browser can ask.
import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { systemReason } from '../common/files.ts';
import { StorageError, type Camera, type Choice, type Cluster } from '../library/index.ts';
import type { Question, Questions, Topic } from './protocol.ts';

export interface Host {
  cluster: Cluster;
  /** What the page and the saved files are named after. */
  title: string;
  saveFolder: string;
  /** Tells every browser of another strategy or layout. */
  rearranged(): void;
}

interface Answer {
  gets?: Questions[Topic]['gets'];
  picture?: Buffer;
}

/** Always writes a new file, so that nothing a browser does can lose one. */
async function saveScene({ cluster: { scene }, title, saveFolder }: Host, camera: Camera): Promise<string> {
  const text = JSON.stringify(
    { ...scene.describe(resolve(saveFolder)), camera: await scene.camera({ camera }) },
    null,
    2,
  );
  for (let number = 1; ; number++) {
    const path = resolve(saveFolder, `${title}-${number}.json`);
    try {
      await mkdir(saveFolder, { recursive: true });
      await writeFile(path, `${text}\n`, { flag: 'wx' });
      return path;
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST' && syscall === 'open') continue;
      throw new StorageError(`${path}: cannot be written: ${systemReason(error)}`);
    }
  }
}

export async function answer(host: Host, { topic, asks }: Question, signal: AbortSignal): Promise<Answer> {
  const { cluster } = host;
  switch (topic) {
    case 'aim': {
      const camera = await cluster.scene.camera({ size: asks.size, view: asks.side, camera: asks.camera });
      const bounds = await cluster.scene.bounds();
      return { gets: { camera, bounds: Number.isFinite(bounds.min[0]) ? bounds : undefined } };
    }
    case 'inspect': {
      const { triangles, lines, points, color, scalar, volume } = await cluster.scene.inspect(asks.node);
      return { gets: { counts: { triangles, lines, points }, color, mapped: scalar !== undefined, volume } };
    }
    case 'pick':
      return { gets: await cluster.pick(asks.pixel, { ...asks.viewpoint, signal }) };
    case 'arrange':
      // The library checks the names.
      cluster.reconfigure(asks as Choice);
      host.rearranged();
      return {};
    case 'picture':
      return { picture: await (await cluster.render({ ...asks.viewpoint, samples: asks.samples, signal })).encode() };
    case 'save':
      return { gets: await saveScene(host, asks.camera) };
  }
}

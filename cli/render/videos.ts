import { VideoWriter, type Frame } from '../../library/index.ts';
import { printResult } from '../messages.ts';
import { makeFolderFor } from './frame-writer.ts';

/** Writes the frames to a video for each of `files`. If the frames throw, no file is written, unless they `cannotRepeat`. */
export async function writeVideos(
  frames: AsyncIterable<Frame>,
  files: readonly { path: string; picture?: string }[],
  { rate, cannotRepeat }: { rate?: number; cannotRepeat?: boolean } = {},
): Promise<void> {
  for (const { path } of files) await makeFolderFor(path);
  const videos = files.map(({ path, picture }) => new VideoWriter(path, { rate, picture }));
  const finish = () =>
    Promise.all(videos.map((video, index) => video.finish().then(() => printResult(files[index].path))));
  try {
    try {
      for await (const frame of frames) await Promise.all(videos.map((video) => video.add(frame)));
    } catch (error) {
      if (cannotRepeat) await finish().catch(() => {});
      throw error;
    }
    await finish();
  } finally {
    await Promise.all(videos.map((video) => video.discard()));
  }
}

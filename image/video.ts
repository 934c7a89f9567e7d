// Encodes frames as a video, with the system's ffmpeg. It is started directly, so no name passes through a shell.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { extname } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { atExit } from '../common/at-exit.ts';
import { InputError, SortlastError } from '../common/errors.ts';
import { systemReason } from '../common/files.ts';

interface VideoFormat {
  muxerOptions: string;
  /** The options of each encoder that will do, the best first. Some distributions leave x264 out of their ffmpeg. */
  encoders: Record<string, string>;
}

const VIDEO_FORMATS: Record<string, VideoFormat | undefined> = {
  '.mp4': {
    muxerOptions: '-f mp4 -movflags +faststart',
    encoders: { libx264: '-crf 18 -preset fast', libopenh264: '-b:v 20M' },
  },
  '.webm': { muxerOptions: '-f webm', encoders: { 'libvpx-vp9': '-crf 24 -b:v 0 -cpu-used 4 -row-mt 1' } },
};

const SIDE_MAX = 16384;
const RATE_RANGE = [0.01, 1000];
/** Players guess the colour space of a video that does not state it, and their guess shifts a colour map's hues. */
const COLOR_TAGS = '-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv';

export interface VideoShape {
  width: number;
  height: number;
  /** Frames a second. */
  rate: number;
  opaque: boolean;
}

const findFormat = (path: string): VideoFormat | undefined => VIDEO_FORMATS[extname(path).toLowerCase()];

export const isVideoPath = (path: string): boolean => findFormat(path) !== undefined;

export function checkVideoShape(path: string, size: readonly number[], rate: number): void {
  if (Math.max(...size) > SIDE_MAX) throw new InputError(`${path}: a video holds at most ${SIDE_MAX} pixels a side`);
  if (!(rate >= RATE_RANGE[0] && rate <= RATE_RANGE[1]))
    throw new InputError(`${path}: the rate must be from ${RATE_RANGE.join(' to ')} frames a second`);
}

async function listEncoders(): Promise<string[]> {
  const child = spawn('ffmpeg', ['-hide_banner', '-encoders'], { stdio: ['ignore', 'pipe', 'pipe'] });
  const [listing, errors, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  if (status !== 0) throw new Error(errors.trim());
  return listing.split(/\s+/);
}

/** ffmpeg's output options for a file of this name. It throws if there is no ffmpeg that can write it. */
export async function chooseVideoOptions(path: string): Promise<string[]> {
  const format = findFormat(path);
  if (!format) throw new InputError(`${path}: a video's name ends in ${Object.keys(VIDEO_FORMATS).join(' or ')}`);
  const refuse = (cause: string, remedy: string): SortlastError =>
    new SortlastError(`${path}: ${cause}. ${remedy}, or write numbered pictures, as with --out film/%04d.png.`);
  const available = await listEncoders().catch((error: NodeJS.ErrnoException) => {
    const fault = error.code === 'ENOENT' ? 'is not on the PATH' : `does not run (${systemReason(error)})`;
    throw refuse(`a video needs ffmpeg, which ${fault}`, 'Install it');
  });
  const wanted = Object.keys(format.encoders);
  const encoder = wanted.find((name) => available.includes(name));
  if (!encoder) throw refuse(`this ffmpeg was built without ${wanted.join(' or ')}`, 'Install a full one');
  return `-c:v ${encoder} ${format.encoders[encoder]} ${COLOR_TAGS} ${format.muxerOptions}`.split(' ');
}

/** Browsers play only 4:2:0, which needs even sides, so an odd side repeats its last pixels. */
function buildFilters({ width, height, opaque }: VideoShape): string {
  const [right, bottom] = [width % 2, height % 2];
  const overBlack = opaque ? [] : ['premultiply=inplace=1'];
  const padding = [`pad=${width + right}:${height + bottom}`, `fillborders=right=${right}:bottom=${bottom}:mode=smear`];
  const toYuv = ['scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd', 'format=yuv420p'];
  return [...overBlack, ...(right || bottom ? ['format=gbrp', ...padding] : []), ...toYuv].join(',');
}

/** `pictures` are 8-bit RGBA with straight alpha. If they throw, so does this, and `file` holds no whole video. */
export async function encodeVideo(
  pictures: AsyncIterable<Uint8Array>,
  shape: VideoShape,
  outputOptions: string[],
  file: string,
): Promise<void> {
  const input = `-f rawvideo -pix_fmt rgba -s ${shape.width}x${shape.height} -framerate ${shape.rate} -i pipe:0`;
  const args = [...`-v error -xerror -y ${input}`.split(' '), '-vf', buildFilters(shape), ...outputOptions];
  // In a process group of its own, it does not get the terminal's Ctrl-C, which is the caller's to handle.
  const child = spawn('ffmpeg', [...args, `file:${file}`], {
    stdio: ['pipe', 'ignore', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  const cancelAtExit = atExit(() => child.kill('SIGKILL'));
  const ended = Promise.all([text(child.stderr), once(child, 'close')]).finally(cancelAtExit);
  const feeding = pipeline(pictures, child.stdin).catch((error: NodeJS.ErrnoException) => {
    // A broken pipe only says that ffmpeg has ended, and ffmpeg itself says why.
    if (error.code === 'EPIPE' || child.exitCode !== null || child.signalCode !== null) return;
    child.kill('SIGKILL');
    throw error;
  });
  const [fed, exited] = await Promise.allSettled([feeding, ended]);
  if (fed.status === 'rejected') throw fed.reason;
  if (exited.status === 'rejected') throw exited.reason;
  const [errors, [status, signal]] = exited.value;
  if (status !== 0) throw new Error(`ffmpeg failed: ${errors.trim().split('\n', 1)[0] || (signal ?? status)}`);
}

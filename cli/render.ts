import type { Command } from 'commander';
import {
  addClusterOptions,
  addExamples,
  addSceneOptions,
  addViewOptions,
  parseCount,
  parseNumber,
  parsePositive,
} from './options.ts';
import type { RenderFlags } from './render/run.ts';

export function register(program: Command): void {
  const command = program
    .command('render')
    .description('launch a cluster, draw, write pictures and shut down')
    .argument('<input...>', 'scene, model or volume files, a .pvd file, or a pattern such as step_%04d.vti')
    .option('-o, --out <file>', 'the last frame; with %04d, .mp4 or .webm every frame; with %c every channel')
    .option('--rate <n>', 'frames a second of a video (default: 30)', parseNumber)
    .option('--frames <n>', 'how many frames (default: 1, or all of a sequence or a camera path)', parseCount)
    .option('--frames-per-step <n>', 'how many frames each time step lasts (default: 1)', parsePositive)
    .option('--orbit <degrees>', 'turn the camera by this much in each frame', parseNumber)
    .option('--resume', 'carry on after the frames that an earlier run finished')
    .option('--stats <file>', 'write frame times and what each worker held, as JSON')
    .option('--trace <file>', "write every task of every worker in Chrome's trace format, for Perfetto");
  command
    .optionsGroup('Legends and annotations:')
    .option('--legend <title>', "the legend's title, such as 'Pressure (Pa)'")
    .option('--no-legend', 'leave out the legends')
    .option(
      '--text <text>',
      'write this on the picture, with {time}, {step} or {frame} filled in (repeat it for more)',
      (text: string, earlier?: string[]) => [...(earlier ?? []), text],
    )
    .option('--axes', 'draw labelled axes')
    .option('--scale-bar [units]', 'draw a scale bar');
  addClusterOptions(addSceneOptions(addViewOptions(command)));
  addExamples(command, {
    'A picture of a model, named after it': 'render bunny.ply',
    'A turntable film on four workers': 'render scene.json --workers 4 --frames 120 --orbit 3 --out turn/%04d.png',
    'A simulation, coloured by an array': 'render run.pvd --array pressure --up z --out film.mp4',
    'An Equalizer config, tried on this machine': 'render scene.json --config wall.eqc --local --out wall-%c.png',
  });
  command.action(async (inputs: string[], flags: RenderFlags) => {
    const { render } = await import('./render/run.ts');
    await render(inputs, flags);
  });
}

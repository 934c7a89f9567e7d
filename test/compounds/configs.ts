// Small configs for tests, written from their compounds alone.

const SIMPLE_DISPLAY =
  'observer {} layout { view { observer 0 } } canvas { layout 0 wall {} segment { channel "c0" } }';

/** Pipes 0 to `pipes - 1`, each with one channel, "c0" and so on. The compounds start on line 3. */
export function configText(compounds, { pipes = 4, display = SIMPLE_DISPLAY, window = '' } = {}) {
  const gpus = Array.from(
    { length: pipes },
    (_, index) => `pipe { window { ${window} channel { name "c${index}" } } }`,
  );
  return `#Equalizer 1.2 ascii\nserver { config { appNode { ${gpus.join(' ')} } ${display}\n${compounds} } }`;
}

export const destination = (body) => `compound { channel ( view 0 ) ${body} }`;

/** A compound on another channel that sends what it has, and the input that takes it. */
export const source = (channel, body = '') =>
  `compound { channel "c${channel}" ${body} outputframe { name "from${channel}" } } inputframe { name "from${channel}" }`;

/** A destination with a part on each channel. The first is drawn in place. */
export const divided = (parts, keys = '') =>
  destination(
    `${keys}\ncompound { ${parts[0]} }\n${parts
      .slice(1)
      .map((part, index) => source(index + 1, part))
      .join('\n')}`,
  );

/** Likewise, but the destination sends its own part to itself, as sampled and interleaved parts must. */
export const gathered = (parts) => destination(parts.map((part, index) => source(index, part)).join('\n'));

const twoOf = (first, second, [one, other]) => `${source(first, one)} ${source(second, other)}`;
const HALVES = {
  DB: ['range [ 0 .5 ]', 'range [ .5 1 ]'],
  '2D': ['viewport [ 0 0 .4 1 ]', 'viewport [ .4 0 .6 1 ]'],
  pixel: ['pixel [ 0 0 1 2 ]', 'pixel [ 0 1 1 2 ]'],
  subpixel: ['subpixel [ 0 2 ]', 'subpixel [ 1 2 ]'],
  zoom: ['zoom [ 2 2 ] range [ 0 .5 ]', 'zoom [ 2 2 ] range [ .5 1 ]'],
  DPlex: ['period 2 phase 0', 'period 2 phase 1'],
};
export const HALVINGS = Object.keys(HALVES);

/** One decomposition inside another, on 7 pipes. */
export function nested(outer, inner, keys = '') {
  const parts = HALVES[outer].map((half, index) => `${half} ${twoOf(3 + 2 * index, 4 + 2 * index, HALVES[inner])}`);
  return configText(destination(`${keys} ${twoOf(1, 2, parts)}`), { pipes: 7 });
}

export const STREAM = destination(`
  compound { channel "c1" range [ 0 .25 ] outputframe {} }
  compound { channel "c2" range [ .5 .75 ] inputframe { name "frame.c1" } outputframe {} }
  compound { channel "c3" range [ .25 .5 ] inputframe { name "frame.c2" } outputframe {} }
  compound { range [ .75 1 ] inputframe { name "frame.c3" } }`);

/** The destination draws in place, so the finished half that it gets must replace what it drew there. */
export const DIRECT_SEND = destination(`
  compound {
    channel "c1"
    compound { range [ 0 .5 ] outputframe { name "lower" viewport [ 0 0 1 .5 ] } }
    inputframe { name "upper" }
    outputframe { buffer [ COLOR ] viewport [ 0 .5 1 .5 ] }
  }
  compound { channel "c0" range [ .5 1 ] outputframe { name "upper" viewport [ 0 .5 1 .5 ] } }
  inputframe { name "lower" }
  inputframe { name "frame.c1" }`);

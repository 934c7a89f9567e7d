import { expect } from 'chai';
import fc from 'fast-check';
import { InputError } from '../../common/errors.ts';
import { checkConfig, CONFIG_BYTES_MAX, outlineOf, parseConfig, printConfig } from '../../compounds/index.ts';
import { configText, destination, DIRECT_SEND, divided, nested } from './configs.ts';
import { draws, planOf, plannerOf } from './rays.ts';

const parse = (text) => parseConfig(text, 'test.eqc');

const EVERY_KEY = `# Equalizer 1.0 ascii is only a comment
#Equalizer 1.2 ascii
global {
  EQ_CONNECTION_SATTR_HOSTNAME "front" EQ_CONNECTION_IATTR_TCPIP_PORT 0 EQ_CONNECTION_SATTR_PIPE_FILENAME "f"
  EQ_CONNECTION_IATTR_TYPE TCPIP EQ_CONNECTION_IATTR_LAUNCH_TIMEOUT 7000 EQ_NODE_CATTR_LAUNCH_COMMAND_QUOTE '"'
  EQ_CONFIG_FATTR_EYE_BASE .1 EQ_PIPE_IATTR_HINT_AFFINITY SOCKET 1 EQ_WINDOW_IATTR_PLANES_COLOR RGBA16F
  EQ_CHANNEL_SATTR_DUMP_IMAGE "x" EQ_VIEW_SATTR_DEFLECT_HOST "" EQ_COMPOUND_IATTR_STEREO_ANAGLYPH_LEFT_MASK [ RED GREEN ]
}
server {
  connection { type RSP interface "eth0" bandwidth 100 port 4242 }
  config {
    name "all keys" latency 3 attributes { robustness OFF }
    appNode { connection {} pipe { port 0 viewport [ 0 0 800 600 ] window { channel { name "экран" } } } }
    node {
      name "helper" connection { hostname "" } connection { hostname "far" }
      attributes { launch_command "rsh %h %c" thread_model draw_sync }
      pipe { device 2 attributes { hint_thread OFF } window {
        viewport [ 0 0 .5 .5 ] attributes { hint_drawable pbuffer hint_swapsync -1 } attributes { hint_fullscreen ON }
        channel { name "far" attributes { hint_sendtoken ON } } } }
    }
    observer { name "head" eye_cyclop [ 0 +1. 0 ] focus_distance 2 focus_mode relative_to_origin vrpn_tracker "t" }
    layout { name "main" view { name "v" mode STEREO observer "head" projection { distance 3 fov [ 50 40 ] } } }
    canvas { layout "main" layout OFF swapbarrier { NV_group 1 } segment { name "s" channel "экран" wall { type HMD } } }
    compound { // a comment
      name "top" channel(canvas 0 segment"s"layout"main"view"v")attributes{stereo_mode anaglyph update_FOV 1}
      tree_equalizer { mode VERTICAL boundary [ 8 8 ] resistance [ 2 2 ] } framerate_equalizer {}
      compound { task [ CLEAR DRAW ] }
      compound { channel "far" outputframe { type texture buffer [ COLOR DEPTH ] } }
      inputframe { name "frame.far" }
    }
  }
  config { latency 9 }
}`;

describe('the .eqc parser', () => {
  it('reads every kind of block, with globals as defaults, and keeps the first config', () => {
    const config = parse(EVERY_KEY);
    expect(config).to.include({ latency: 3, robust: false, eyeBase: 0.1 });
    expect(config.nodes[1]).to.include({
      host: 'far',
      launchCommand: 'rsh %h %c',
      launchQuote: '"',
      launchTimeoutMs: 7000,
    });
    expect(config.observers[0].eyes).to.deep.equal({ cyclop: [0, 1, 0], left: [-0.05, 0, 0], right: [0.05, 0, 0] });
    expect(config.compounds[0]).to.deep.include({ stereoMode: 'ANAGLYPH', leftMask: ['red', 'green'] });
    expect(config.compounds[0].channel.shows.view.name).to.equal('v');
    expect(checkConfig(config)).to.deep.equal([]);
    expect(plannerOf(EVERY_KEY)).to.deep.include({ framesInFlight: 4, robust: false, size: [800, 600] });
  });

  it('prints a config that reads back and plans the same', () => {
    for (const text of [EVERY_KEY, configText(DIRECT_SEND), nested('zoom', 'pixel')]) {
      const printed = printConfig(parse(text));
      expect(printConfig(parse(printed))).to.equal(printed);
      expect(planOf(plannerOf(printed))).to.deep.equal(planOf(plannerOf(text)));
    }
  });

  it('takes CRLF, bare CR and a byte-order mark for the clean file', () => {
    for (const text of [`\uFEFF${EVERY_KEY.replaceAll('\n', '\r\n')}`, EVERY_KEY.replaceAll('\n', '\r')])
      expect(parse(text)).to.deep.equal(parse(EVERY_KEY));
  });

  it('skips text that starts no token, as Equalizer does, and says so', () => {
    const config = parse(configText(destination('buffers [ COLOR ] load_equalizer { damping 1.f }')));
    expect(config.compounds[0].equalizers[0].damping).to.equal(1);
    expect(config.warnings.map(({ message }) => message.split(' ')[0])).to.deep.equal(['"s"', '"f"']);
  });

  it('names a frame after the nearest compound or channel', () => {
    const body = 'outputframe {} compound { name "n" outputframe {} compound { channel "c1" outputframe {} } }';
    const [top] = parse(configText(destination(body))).compounds;
    const names = [top, top.children[0], top.children[0].children[0]].map(({ outputs }) => outputs[0].name);
    expect(names).to.deep.equal(['frame.c0', 'frame.n', 'frame.c1']);
  });

  it('makes displays for an old config that has none, with its eyes', () => {
    const halves = 'compound { channel "c0" viewport [ 0 0 .5 1 ] } compound { channel "c1" viewport [ .5 0 .5 1 ] }';
    const old = configText(`compound { eye [ LEFT RIGHT ] ${halves} }`, { display: '' }).replace('1.2', '1.0');
    const plan = planOf(plannerOf(old));
    expect(plan.pictures.map(({ rect }) => [rect.x, rect.width])).to.deep.equal([
      [0, 32],
      [32, 32],
    ]);
    expect(draws(plan)).to.have.length(4);
  });

  const mistakes = {
    'compound { viewprt [ 0 0 1 1 ] }': '3:12: found "viewprt", expected a keyword; did you mean "viewport"?',
    'compound { range [ 0 1e-1 ] }': '3:23: found "e", expected "]"',
    'compound { period -1 }': '3:19: found "-1", expected a whole number',
    'compound { latency 1 }': '3:12: found "latency", expected one of name, channel,',
    'compound { channel "C1" }': '3:20: no channel named "C1" has been declared; the nearest is "c1"',
    'compound { channel ( layout 1 ) }': '3:29: there is no layout 1',
    'compound { name "open }': '3:17: found "\\"", expected a string in double quotes, on one line',
    'compound { transparency SORTED }': '3:25: found "SORTED", expected one of SERIAL, TILED, RANGED, CHANNELS',
    'compound { zoom [ 100 1 ] }': '3:12: a zoom must lie between 0 and 16',
    'compound {': '3:15: found the end of the file, expected "}" to close the block that opens on line 2',
  };
  for (const [compound, message] of Object.entries(mistakes))
    it(`says where and what it expected in: ${compound}`, () => {
      expect(() => parse(configText(compound))).to.throw(InputError, `test.eqc:${message}`);
    });

  it('refuses what is past its limits, or is not a config', () => {
    expect(() => parse(configText('compound { '.repeat(100_000)))).to.throw(InputError, 'nested more than 64 deep');
    expect(() => parse(configText('compound {} '.repeat(50_000)))).to.throw(
      InputError,
      'more than 10000 compounds draw',
    );
    expect(() => parse(' '.repeat(CONFIG_BYTES_MAX + 1))).to.throw(InputError, 'at most 32 MB');
    expect(() => parse(configText('', { pipes: 4097 }))).to.throw(InputError, 'more than 4096 pipes');
    expect(() => parse(Buffer.from(EVERY_KEY, 'utf16le').toString())).to.throw(InputError, 'UTF-8');
    expect(() => parse('#Equalizer 2.0 ascii server {}')).to.throw(InputError, 'newer than 1.2');
    expect(() => parse('')).to.throw(
      InputError,
      'test.eqc:1:1: found the end of the file, expected one of global, server',
    );
  });

  it('meets mangled text with a config that can be checked, or a refusal', () => {
    const samples = [
      EVERY_KEY,
      nested('DB', 'subpixel'),
      configText(DIRECT_SEND),
      configText(divided(['', ''], 'tile_equalizer {}')),
    ];
    const pieces = samples.map((text) => text.split(/(\s+)/));
    const extremes = ['0', '-1', '.5', '4294967296', '99999999999999999999', '{', '}', '"', '', 'constructor', 'OFF'];
    const edit = fc.tuple(
      fc.nat(),
      fc.oneof(fc.constantFrom(...extremes), fc.constantFrom(...pieces.flat()), fc.string()),
    );
    // Replacing one number by another keeps the grammar, and so reaches the planner.
    const retype = fc.tuple(fc.nat(), fc.constantFrom(...extremes.slice(0, 4)));
    let checked = 0;
    const survives = (words, edits, retypes) => {
      const mangled = [...words];
      const numbers = words.flatMap((word, index) => (/^[\d.]+$/.test(word) ? [index] : []));
      for (const [at, text] of edits) mangled[at % mangled.length] = text;
      for (const [at, text] of retypes) mangled[numbers[at % numbers.length]] = text;
      try {
        const config = parse(mangled.join(''));
        checkConfig(config);
        outlineOf(config);
        checked++;
      } catch (error) {
        if (!(error instanceof InputError) || !error.message.startsWith('test.eqc')) throw error;
      }
    };
    const edits = [fc.array(edit, { maxLength: 2 }), fc.array(retype, { maxLength: 3 })];
    fc.assert(fc.property(fc.constantFrom(...pieces), ...edits, survives), { seed: 4, numRuns: 1500 });
    expect(checked).to.be.above(200);
  });
});

// The outer grammar of an `.eqc` file: its header, its globals, its server and its configs.
import { InputError } from '../../common/errors.ts';
import { completeConfig } from './complete.ts';
import * as compounds from './compound-keys.ts';
import * as displays from './display-keys.ts';
import { emptyConfig, type Config } from './model.ts';
import { ATTRIBUTE_WORDS, ignored, ConfigReader, type BlockGrammar } from './reader.ts';
import * as resources from './resource-keys.ts';

export const CONFIG_BYTES_MAX = 32 * 2 ** 20;
const VERSION_MAX = 1.2;

const CONFIG_ATTRIBUTES: BlockGrammar<Config> = {
  eye_base: (config, reader) => (config.eyeBase = reader.float()),
  robustness: (config, reader) => (config.robust = reader.attribute() !== 0),
};

const CONFIG: BlockGrammar<Config> = {
  name: (_, reader) => reader.string(),
  latency: (config, reader) => (config.latency = reader.uint()),
  attributes: (config, reader) => reader.block(config, CONFIG_ATTRIBUTES),
  appNode: (_, reader) => resources.readNode(reader, true),
  node: (_, reader) => resources.readNode(reader, false),
  observer: (_, reader) => displays.readObserver(reader),
  layout: (config, reader) => config.layouts.push(reader.block({ name: '', views: [] }, displays.LAYOUT)),
  canvas: (_, reader) => displays.readCanvas(reader),
  compound: (config, reader) => config.compounds.push(compounds.readCompound(reader)),
};

const SERVER: BlockGrammar<Config[]> = {
  connection: (_, reader) => reader.block({}, resources.CONNECTION),
  config(configs, reader) {
    const { config } = reader;
    const { eyeBase, robust, warnings } = config;
    configs.push({ ...reader.block(config, CONFIG) });
    Object.assign(config, emptyConfig(config.fileName), { eyeBase, robust, warnings });
  },
};

/** `EQ_NODE_SATTR_LAUNCH_COMMAND` reads `launch_command` into the defaults of nodes, and so on. */
function globals<Target>(
  prefix: string,
  keys: BlockGrammar<Target>,
  targetOf: (reader: ConfigReader) => Target,
): BlockGrammar<unknown> {
  const typeOf = (key: string): string =>
    key.endsWith('_quote') ? 'C' : /(command|name|image|host)$/.test(key) ? 'S' : key === 'eye_base' ? 'F' : 'I';
  const entries = Object.entries(keys).map(([key, read]) => [
    `EQ_${prefix}_${typeOf(key)}ATTR_${key.toUpperCase()}`,
    (_: unknown, reader: ConfigReader) => read(targetOf(reader), reader),
  ]);
  return Object.fromEntries(entries) as BlockGrammar<unknown>;
}

const GLOBAL: BlockGrammar<unknown> = {
  ...globals('CONNECTION', resources.CONNECTION, (reader) => reader.defaults.connection),
  ...globals('CONNECTION', resources.NODE_ATTRIBUTES, (reader) => reader.defaults.node),
  ...globals('CONFIG', CONFIG_ATTRIBUTES, (reader) => reader.config),
  ...globals('NODE', resources.NODE_ATTRIBUTES, (reader) => reader.defaults.node),
  ...globals('PIPE', resources.PIPE_ATTRIBUTES, () => undefined),
  ...globals('WINDOW', resources.WINDOW_ATTRIBUTES, (reader) => reader.defaults.window),
  ...ignored('EQ_WINDOW_IATTR_HINT_WIDTH EQ_WINDOW_IATTR_HINT_HEIGHT', (reader) => reader.attribute()),
  ...globals('CHANNEL', resources.CHANNEL_ATTRIBUTES, () => undefined),
  ...globals('VIEW', displays.VIEW_ATTRIBUTES, () => undefined),
  ...globals('COMPOUND', compounds.COMPOUND_ATTRIBUTES, (reader) => reader.defaults.compound),
};

const { CONNECTION, CHANNEL, CHANNEL_ATTRIBUTES, WINDOW, WINDOW_ATTRIBUTES, PIPE, PIPE_ATTRIBUTES } = resources;
const { WALL, PROJECTION, SWAP_BARRIER, OBSERVER, VIEW, VIEW_ATTRIBUTES, LAYOUT, SEGMENT, CANVAS } = displays;
const { COMPOUND, COMPOUND_ATTRIBUTES, FRAME, QUEUE, LOAD_EQUALIZER, DFR_EQUALIZER } = compounds;
const KEYWORDS = new Set([
  ...[
    [GLOBAL, SERVER, CONFIG, CONFIG_ATTRIBUTES, resources.NODE, resources.NODE_ATTRIBUTES],
    [CONNECTION, CHANNEL, CHANNEL_ATTRIBUTES, WINDOW, WINDOW_ATTRIBUTES, PIPE, PIPE_ATTRIBUTES],
    [WALL, PROJECTION, SWAP_BARRIER, OBSERVER, VIEW, VIEW_ATTRIBUTES, LAYOUT, SEGMENT, CANVAS],
    [COMPOUND, COMPOUND_ATTRIBUTES, FRAME, QUEUE, LOAD_EQUALIZER, DFR_EQUALIZER],
  ].flatMap((tables) => tables.flatMap((keys) => Object.keys(keys))),
  ...ATTRIBUTE_WORDS,
  ...resources.CONNECTION_TYPES,
  ...compounds.COMPOUND_WORDS,
  ...'ascii global server HMD MONO STEREO'.split(' '),
]);

function readVersion(reader: ConfigReader): number {
  if (!reader.accept('header')) return 0;
  const { location } = reader;
  const version = reader.float();
  if (version > VERSION_MAX)
    reader.fail(`version ${version} is newer than ${VERSION_MAX}, the last one known`, location);
  reader.word(['ascii']);
  return version;
}

/** Reads the first config of an `.eqc` file. `fileName` is only for messages. Throws `InputError`. */
export function parseConfig(text: string, fileName: string): Config {
  if (text.length > CONFIG_BYTES_MAX)
    throw new InputError(`${fileName}: a config may have at most ${CONFIG_BYTES_MAX / 2 ** 20} MB`);
  if (text.includes('\0')) throw new InputError(`${fileName}: this is not UTF-8 text; save the config as UTF-8`);
  const reader = new ConfigReader(text, KEYWORDS, emptyConfig(fileName));
  const version = readVersion(reader);
  while (reader.word(['global', 'server']) === 'global') reader.block(undefined, GLOBAL);
  const { location } = reader;
  const [config] = reader.block<Config[]>([], SERVER);
  reader.end();
  return config ? completeConfig(config, version) : reader.fail('the server has no config', location);
}

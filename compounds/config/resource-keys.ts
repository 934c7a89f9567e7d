// The grammar of nodes, pipes, windows and channels.
import { FULL_VIEWPORT, type ConfigChannel, type ConfigNode, type Pipe, type ConfigWindow } from './model.ts';
import { ignored, type BlockGrammar, type ConfigReader } from './reader.ts';

export const PIPES_MAX = 4096;
const CHANNELS_MAX = 16 * PIPES_MAX;

export const CONNECTION_TYPES = ['TCPIP', 'RSP', 'RDMA', 'UDT', 'PIPE', 'pipe'];

/** Workers are reached by sortlast's own links, so a connection only names a host. */
export const CONNECTION: BlockGrammar<{ hostname?: string }> = {
  type: (_, reader) => reader.word(CONNECTION_TYPES),
  hostname: (connection, reader) => (connection.hostname = reader.string()),
  ...ignored('port TCPIP_port bandwidth', (reader) => reader.uint()),
  ...ignored('interface filename PIPE_filename', (reader) => reader.string()),
};

export const CHANNEL_ATTRIBUTES: BlockGrammar<unknown> = {
  ...ignored('hint_statistics hint_sendtoken', (reader) => reader.attribute()),
  ...ignored('dump_image', (reader) => reader.string()),
};

export const CHANNEL: BlockGrammar<ConfigChannel> = {
  name: (channel, reader) => (channel.name = reader.string()),
  viewport: (channel, reader) => (channel.viewport = reader.viewport()),
  attributes: (channel, reader) => reader.block(channel, CHANNEL_ATTRIBUTES),
};

export const WINDOW_ATTRIBUTES: BlockGrammar<Partial<ConfigWindow>> = {
  hint_fullscreen: (window, reader) => (window.fullscreen = reader.attribute() === 1),
  ...ignored(
    `hint_stereo hint_drawable hint_doublebuffer hint_decoration hint_screensaver hint_opengl_major hint_opengl_minor
    hint_core_profile hint_grab_pointer hint_statistics hint_swapsync planes_color planes_samples planes_depth
    planes_stencil planes_alpha planes_accum planes_accum_alpha`,
    (reader) => reader.attribute(),
  ),
};

export const WINDOW: BlockGrammar<ConfigWindow> = {
  name: (window, reader) => (window.name = reader.string()),
  viewport: (window, reader) => (window.viewport = reader.viewport()),
  attributes: (window, reader) => reader.block(window, WINDOW_ATTRIBUTES),
  channel: (window, reader) => addChannel(reader, reader.block({ name: '', window, viewport: FULL_VIEWPORT }, CHANNEL)),
};

export const PIPE_ATTRIBUTES = ignored('hint_thread hint_affinity', (reader) => reader.attribute());

export const PIPE: BlockGrammar<Pipe> = {
  name: (pipe, reader) => (pipe.name = reader.string()),
  device: (pipe, reader) => (pipe.device = reader.uint()),
  port: (_, reader) => reader.uint(),
  viewport: (pipe, reader) => (pipe.viewport = reader.viewport()),
  attributes: (pipe, reader) => reader.block(pipe, PIPE_ATTRIBUTES),
  window(pipe, reader) {
    const window = { name: '', pipe, viewport: FULL_VIEWPORT, fullscreen: false, ...reader.defaults.window };
    reader.config.windows.push(reader.block(window, WINDOW));
  },
};

export const NODE_ATTRIBUTES: BlockGrammar<Partial<ConfigNode>> = {
  launch_command: (node, reader) => (node.launchCommand = reader.string()),
  launch_command_quote: (node, reader) => (node.launchQuote = reader.char()),
  launch_timeout(node, reader) {
    const timeoutMs = reader.attribute();
    node.launchTimeoutMs = typeof timeoutMs === 'number' && timeoutMs > 0 ? timeoutMs : undefined;
  },
  ...ignored('thread_model hint_affinity hint_statistics', (reader) => reader.attribute()),
};

export const NODE: BlockGrammar<ConfigNode> = {
  name: (node, reader) => (node.name = reader.string()),
  host: (node, reader) => (node.host = reader.string()),
  attributes: (node, reader) => reader.block(node, NODE_ATTRIBUTES),
  connection(node, reader) {
    const { hostname } = reader.block<{ hostname?: string }>({ ...reader.defaults.connection }, CONNECTION);
    node.host ||= hostname;
  },
  pipe(node, reader) {
    if (reader.config.pipes.length >= PIPES_MAX) reader.fail(`there are more than ${PIPES_MAX} pipes`);
    reader.config.pipes.push(reader.block({ name: '', node }, PIPE));
  },
};

export function addChannel(reader: ConfigReader, channel: ConfigChannel): void {
  if (reader.config.channels.push(channel) > CHANNELS_MAX) reader.fail(`there are more than ${CHANNELS_MAX} channels`);
}

/** Repeated `appNode` blocks add to one node. */
export function readNode(reader: ConfigReader, isApplication: boolean): void {
  const { nodes } = reader.config;
  const known = isApplication ? nodes.find((node) => node.isApplication) : undefined;
  const node = reader.block(known ?? { name: '', isApplication, ...reader.defaults.node }, NODE);
  if (!known) nodes.push(node);
}

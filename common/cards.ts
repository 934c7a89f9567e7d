// Lists the graphics cards of a Linux host without opening any. Other systems choose a card themselves, and list none.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { access, constants, readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { messageOf } from './errors.ts';

export interface Card {
  name: string;
  /** The PCI bus address, as in `0000:65:00.0`, which tells identical cards apart. A MIG slice has its UUID here. */
  address: string;
  uuid?: string;
  freeMemoryMb?: number;
  /** A slice of an NVIDIA card, or a card that is divided into slices (Multi-Instance GPU). */
  mig?: boolean;
}

export interface HostCards {
  /** The cards that this process may use, in the order in which they were granted. */
  cards: Card[];
  /** Whether the host may have further cards, which belong to other jobs. */
  restricted: boolean;
  /** Why NVIDIA's cards could not be listed. */
  listingError?: string;
}

const NVIDIA_SMI_TIMEOUT_MS = 30_000;
const NVIDIA_SMI_FOUND_NO_DEVICE = 6;
const MB = 2 ** 20;

/** nvidia-smi writes capitals, and eight digits for the domain. */
const normalizeAddress = (text: string): string => text.toLowerCase().slice(-12);

/** Its output, which is empty on a host without the tool or without a card. Any other failure throws. */
async function runNvidiaSmi(args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)('nvidia-smi', args, { timeout: NVIDIA_SMI_TIMEOUT_MS })).stdout;
  } catch (error) {
    const { code, killed, stdout, stderr } = error as Record<string, string | number | undefined>;
    if (code === 'ENOENT' || code === NVIDIA_SMI_FOUND_NO_DEVICE) return '';
    const output = `${stdout ?? ''}${stderr ?? ''}`.trim() || messageOf(error);
    throw new Error(`nvidia-smi ${killed ? 'did not answer in time' : `failed (${output.split('\n')[0]})`}`);
  }
}

async function listNvidiaCards(): Promise<Card[]> {
  const fields = 'pci.bus_id,uuid,name,memory.free,mig.mode.current';
  const table = await runNvidiaSmi([`--query-gpu=${fields}`, '--format=csv,noheader']);
  const rows = table.split('\n').filter((line) => /^[\da-f]+:[\da-f:.]+,/i.test(line));
  return rows.map((row) => {
    const [address, uuid, name, free, migMode] = row.trim().split(', ');
    const freeMemoryMb = Number.parseInt(free);
    return {
      name,
      address: normalizeAddress(address),
      uuid,
      ...(freeMemoryMb >= 0 && { freeMemoryMb }),
      ...(migMode === 'Enabled' && { mig: true }),
    };
  });
}

/** Of the drivers with a render node, only AMD's says how much memory is free. */
async function readFreeMemoryMb(device: string): Promise<number> {
  const read = async (name: string) => Number(await readFile(`${device}/mem_info_vram_${name}`, 'utf8'));
  return ((await read('total')) - (await read('used'))) / MB;
}

async function describeRenderNode(node: string): Promise<Card[]> {
  await access(`/dev/dri/${node}`, constants.R_OK | constants.W_OK);
  const device = `/sys/class/drm/${node}/device`;
  const uevent = await readFile(`${device}/uevent`, 'utf8');
  const [driver, id, address] = ['DRIVER', 'PCI_ID', 'PCI_SLOT_NAME'].map(
    (key) => new RegExp(`^${key}=(.+)$`, 'm').exec(uevent)?.[1],
  );
  const freeMemoryMb = await readFreeMemoryMb(device).catch(() => undefined);
  return address ? [{ name: `${driver} ${id}`, address, freeMemoryMb }] : [];
}

async function listRenderNodes(): Promise<Card[]> {
  const nodes = (await readdir('/dev/dri').catch(() => [])).filter((node) => node.startsWith('renderD'));
  const cards = (await Promise.all(nodes.map((node) => describeRenderNode(node).catch(() => [])))).flat();
  return cards.sort((a, b) => a.address.localeCompare(b.address));
}

/**
 * Applies a list such as CUDA_VISIBLE_DEVICES, which Vulkan ignores. As in CUDA, an entry is an index or the start of
 * a UUID, and the list ends before the first entry that names no card.
 */
function applyGrant(all: Card[], grant: string | undefined): HostCards {
  if (grant === undefined || grant === 'all') return { cards: all, restricted: false };
  const entries = [...new Set(grant.split(',').map((entry) => entry.trim()))];
  const named = entries.map((entry): Card | undefined => {
    if (entry.startsWith('MIG-')) return { name: 'MIG slice', address: entry, mig: true };
    return /^\d+$/.test(entry) ? all.at(Number(entry)) : all.find(({ uuid }) => entry && uuid?.startsWith(entry));
  });
  const end = named.indexOf(undefined);
  // A scheduler that also hides the other cards may still count them in its indices.
  const countsHiddenCards = end >= 0 && entries.length === all.length && entries.every((entry) => /^\d+$/.test(entry));
  const cards = countsHiddenCards ? all : [...new Set(named.slice(0, end < 0 ? undefined : end) as Card[])];
  return { cards, restricted: cards.length === 0 || all.some((card) => !cards.includes(card)) };
}

/** On a host with NVIDIA cards only those count, since a processor's built-in GPU is not worth a worker beside them. */
export async function listCards(): Promise<HostCards> {
  if (process.platform !== 'linux') return { cards: [], restricted: false };
  const { CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, GPU_DEVICE_ORDINAL } = process.env;
  let listingError: string | undefined;
  const nvidia = await listNvidiaCards().catch((error: unknown) => void (listingError = messageOf(error)));
  if (nvidia?.length) return applyGrant(nvidia, CUDA_VISIBLE_DEVICES);
  const mayHaveNvidia = listingError !== undefined || existsSync('/dev/nvidiactl');
  const grant = ROCR_VISIBLE_DEVICES ?? GPU_DEVICE_ORDINAL ?? (mayHaveNvidia ? CUDA_VISIBLE_DEVICES : undefined);
  return { ...applyGrant(await listRenderNodes(), grant), listingError };
}

/** The address of the card that this process has open, if the driver names exactly one. */
export async function findCardInUse(): Promise<string | undefined> {
  const sections = (await runNvidiaSmi(['--query', '--display=PIDS']).catch(() => '')).split(/^GPU /m);
  const ours = sections.filter((section) => new RegExp(`Process ID\\s*: ${process.pid}$`, 'm').test(section));
  const addresses = new Set(ours.map((section) => normalizeAddress(section.split('\n')[0].trim())));
  for (const descriptor of addresses.size > 0 ? [] : await readdir('/proc/self/fdinfo').catch(() => [])) {
    const fdinfo = await readFile(`/proc/self/fdinfo/${descriptor}`, 'utf8').catch(() => '');
    const address = /^drm-pdev:\s*(\S+)/m.exec(fdinfo)?.[1];
    if (address) addresses.add(address);
  }
  return addresses.size === 1 ? [...addresses][0] : undefined;
}

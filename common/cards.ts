// The graphics cards of a Linux host, without opening any. Elsewhere the system chooses, and none is listed.
import { execFile } from 'node:child_process';
import { access, constants, readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

export interface Card {
  name: string;
  /** On the PCI bus, as in `0000:65:00.0`. It is what tells identical cards apart. */
  address: string;
}

interface Listed extends Card {
  uuid?: string;
}

const NVIDIA_SMI_TIMEOUT_MS = 30_000;

/** NVIDIA's tool writes capitals, and eight digits for the domain. */
const addressOf = (text: string): string => text.toLowerCase().slice(-12);

/** Its output, or nothing on a host without that driver. */
async function nvidiaSmi(args: string[]): Promise<string> {
  const run = promisify(execFile)('nvidia-smi', args, { timeout: NVIDIA_SMI_TIMEOUT_MS });
  return (await run.catch(() => undefined))?.stdout ?? '';
}

async function nvidiaCards(): Promise<Listed[]> {
  const table = await nvidiaSmi(['--query-gpu=pci.bus_id,uuid,name', '--format=csv,noheader']);
  const rows = [...table.matchAll(/^([\dA-F:.]+), (\S+), (.+)$/gim)];
  return rows.map(([, address, uuid, name]) => ({ name, address: addressOf(address), uuid }));
}

async function renderNodeCard(node: string): Promise<Card[]> {
  await access(`/dev/dri/${node}`, constants.R_OK | constants.W_OK);
  const facts = await readFile(`/sys/class/drm/${node}/device/uevent`, 'utf8');
  const [driver, id, address] = ['DRIVER', 'PCI_ID', 'PCI_SLOT_NAME'].map(
    (key) => new RegExp(`^${key}=(.+)$`, 'm').exec(facts)?.[1],
  );
  return address ? [{ name: `${driver} ${id}`, address }] : [];
}

async function renderNodeCards(): Promise<Card[]> {
  const nodes = (await readdir('/dev/dri').catch(() => [])).filter((node) => node.startsWith('renderD'));
  const cards = (await Promise.all(nodes.map((node) => renderNodeCard(node).catch(() => [])))).flat();
  return cards.sort((a, b) => a.address.localeCompare(b.address));
}

/** Schedulers say what they granted in variables that Vulkan ignores, as indices or as the starts of UUIDs. */
function granted(cards: Listed[], grant: string | undefined): Card[] {
  const names = grant?.split(',').filter(Boolean) ?? [];
  const named = cards.filter(({ uuid }, index) => names.some((name) => name === `${index}` || uuid?.startsWith(name)));
  // Where the scheduler also hides the other cards, its indices may count cards that cannot be seen from here.
  const usable = named.length > 0 && names.length < cards.length ? named : cards;
  return usable.map(({ name, address }) => ({ name, address }));
}

/** The cards that this process may use. Beside NVIDIA's, a processor's built-in one is not worth a worker. */
export async function listCards(): Promise<Card[]> {
  if (process.platform !== 'linux') return [];
  const nvidia = await nvidiaCards();
  if (nvidia.length > 0) return granted(nvidia, process.env.CUDA_VISIBLE_DEVICES);
  return granted(await renderNodeCards(), process.env.ROCR_VISIBLE_DEVICES ?? process.env.GPU_DEVICE_ORDINAL);
}

/** The address of the one card that this process has open, as the driver reports it. */
export async function cardInUse(): Promise<string | undefined> {
  const sections = (await nvidiaSmi(['--query', '--display=PIDS'])).split(/^GPU /m);
  const ours = sections.filter((section) => new RegExp(`Process ID\\s*: ${process.pid}$`, 'm').test(section));
  const addresses = new Set(ours.map((section) => addressOf(section.split('\n')[0].trim())));
  for (const descriptor of addresses.size > 0 ? [] : await readdir('/proc/self/fdinfo').catch(() => [])) {
    const facts = await readFile(`/proc/self/fdinfo/${descriptor}`, 'utf8').catch(() => '');
    const address = /^drm-pdev:\s*(\S+)/m.exec(facts)?.[1];
    if (address) addresses.add(address);
  }
  return addresses.size === 1 ? [...addresses][0] : undefined;
}

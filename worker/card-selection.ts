// Gives a worker its card: chooses one, hides the others from the drivers, and verifies which card was opened.
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { cacheFolder } from '../common/cache-folder.ts';
import { findCardInUse, listCards, type Card, type HostCards } from '../common/cards.ts';
import { GpuError, messageOf } from '../common/errors.ts';
import type { JoinInfo } from '../proto/join-info.ts';
import { buildCardLayer, cardSeenByLayer, enableCardLayer } from '../render/gpu/card-layer.ts';
import { loadVulkan } from '../render/gpu/libraries.ts';
import { openGpu, type Gpu } from '../render/gpu/open.ts';

/** How Open MPI, MPICH, MVAPICH and Slurm give a process its number on its host, and the number of processes there. */
const LOCAL_RANK = ['OMPI_COMM_WORLD_LOCAL_RANK', 'MPI_LOCALRANKID', 'MV2_COMM_WORLD_LOCAL_RANK', 'SLURM_LOCALID'];
const LOCAL_COUNT = ['OMPI_COMM_WORLD_LOCAL_SIZE', 'MPI_LOCALNRANKS', 'MV2_COMM_WORLD_LOCAL_SIZE'];
const MESA_EGL_MANIFEST = '/usr/share/glvnd/egl_vendor.d/50_mesa.json';

const CHOICE_REMEDY =
  "To choose a card, this host needs a C compiler or Mesa's device-select layer (mesa-vulkan-drivers). " +
  'Or run "sortlast setup" once on a host that has a compiler and shares your home folder.';

export interface CardSelection extends HostCards {
  /** Absent on a host that lists no card. */
  chosen?: Card;
  /** How many workers draw on that card. */
  sharers: number;
}

/** What a worker tells the coordinator about the GPU that it opened. */
export interface GpuDescription {
  adapter: string;
  software: boolean;
  cards: Card[];
  /** The bus address of its card. */
  card?: string;
  cardVerified: boolean;
  /** Why it draws in software although it was given a card, or why the cards could not be listed. */
  cardProblem?: string;
}

const numberFromEnvironment = (names: string[]): number => Number(names.map((name) => process.env[name]).find(Boolean));

/** Takes the card that `device` names. Without one, the workers of a host take its cards in rotation. */
export function chooseCard(
  host: HostCards,
  wish: Pick<JoinInfo, 'device' | 'localRank' | 'localCount'>,
): CardSelection {
  const { length } = host.cards;
  if (length === 0) return { ...host, sharers: 1 };
  const { device, localRank = numberFromEnvironment(LOCAL_RANK) || 0 } = wish;
  if (device !== undefined && device >= length) {
    throw new GpuError(`${hostname()} has no device ${device}: its cards are numbered 0 to ${length - 1}.`);
  }
  const localCount = wish.localCount ?? (numberFromEnvironment(LOCAL_COUNT) || 1);
  return { ...host, chosen: host.cards[device ?? localRank % length], sharers: Math.ceil(localCount / length) };
}

/** A worker that was granted no card, or only a MIG slice, must keep off all the cards that the drivers can see. */
const isSoftwareOnly = ({ chosen, restricted }: CardSelection): boolean => (chosen ? chosen.mig === true : restricted);

/** Call it on the main thread before the GPU opens, since drivers read the environment of the process. */
export async function selectCard(joinInfo: JoinInfo, workerCache: string): Promise<CardSelection> {
  const selection = chooseCard(await listCards(), joinInfo);
  const softwareOnly = isSoftwareOnly(selection);
  const address = softwareOnly ? '' : selection.chosen?.address;
  if (address === undefined) return selection;

  const layer = await buildCardLayer([cacheFolder(), workerCache]);
  if (layer) enableCardLayer(layer, address);
  if (softwareOnly) {
    process.env.LIBGL_ALWAYS_SOFTWARE = '1';
    if (existsSync(MESA_EGL_MANIFEST)) process.env.__EGL_VENDOR_LIBRARY_FILENAMES ??= MESA_EGL_MANIFEST;
  } else {
    // Mesa's OpenGL drivers read this, and so does its device-select layer, which stands in if ours cannot be built.
    process.env.DRI_PRIME = `pci-${address.replace(/[:.]/g, '_')}`;
    process.env[layer ? 'NODEVICE_SELECT' : 'MESA_VK_DEVICE_SELECT_FORCE_DEFAULT_DEVICE'] = '1';
  }
  return selection;
}

function explainUnusableCard({ address, mig }: Card): string {
  if (mig) return `${address} is a MIG slice, or is divided into them, and those have no Vulkan. Ask for a whole card.`;
  const seen = cardSeenByLayer(address);
  if (seen === 'compute') return `The card at ${address} has no graphics queue: it can only compute.`;
  if (process.env.SORTLAST_BACKEND === 'opengles') return `No OpenGL ES driver offers the card at ${address}.`;
  if (seen) return `The Vulkan driver of the card at ${address} lacks something that Dawn needs. Update it.`;
  if (!loadVulkan()) return `The card at ${address} needs the Vulkan loader, libvulkan.so.1, which is not installed.`;
  return (
    `No Vulkan driver offers the card at ${address}. Its driver file, such as nvidia_icd.json, may be missing, as it ` +
    "can be under apptainer --nv: bind the host's /usr/share/vulkan/icd.d there, or name the file in VK_DRIVER_FILES."
  );
}

/** Returns whether the worker is known to be on its card. Throws if it is on another, or may be on another job's. */
async function verifyCard(gpu: Gpu, { address }: Card, { cards, restricted }: CardSelection): Promise<boolean> {
  if (gpu.backend === 'vulkan' && cardSeenByLayer(address) === 'graphics') return true;
  const inUse = await findCardInUse();
  if (inUse === address) return true;
  if (inUse === undefined && !restricted) return cards.length === 1;
  const fault = inUse ? `the driver opened the one at ${inUse}` : 'the driver does not say which it opened';
  const remedy = process.env.SORTLAST_CARD === undefined ? CHOICE_REMEDY : explainUnusableCard({ name: '', address });
  throw new GpuError(`it was given the card at ${address}, but ${fault}, so it does not draw. ${remedy}`);
}

/** Opens the selected card, or else a software driver. It never returns a card that the worker was not given. */
export async function openSelectedGpu(selection: CardSelection): Promise<{ gpu: Gpu; description: GpuDescription }> {
  const { cards, chosen, sharers, listingError } = selection;
  const softwareOnly = isSoftwareOnly(selection);
  const unlisted = listingError && `The cards cannot be listed: ${listingError}.`;
  const gpu = await openGpu({ softwareOnly }).catch((error: unknown) => {
    if (!(error instanceof GpuError) || !error.message.startsWith('No GPU driver')) throw error;
    const reason = chosen ? explainUnusableCard(chosen) : (unlisted ?? (softwareOnly && 'No card was granted here.'));
    throw reason ? new GpuError(`${reason}\n${messageOf(error)}`) : error;
  });
  const description = { adapter: gpu.name, software: gpu.software, cards, cardVerified: false, cardProblem: unlisted };
  if (!chosen) return { gpu, description };
  if (gpu.software) return { gpu, description: { ...description, cardProblem: explainUnusableCard(chosen) } };
  const cardVerified = await verifyCard(gpu, chosen, selection);
  if (chosen.freeMemoryMb !== undefined) gpu.freeMemoryMb = chosen.freeMemoryMb / sharers;
  return { gpu, description: { ...description, card: chosen.address, cardVerified } };
}

// Decides whether a run needs the network at all, and at which address.
import { lookup } from 'node:dns/promises';
import { isIPv4 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { InputError } from '../common/errors.ts';
import { localAddressFor } from '../proto/sockets.ts';
import type { CoordinatorOptions } from './contract.ts';
import type { ListenAddress } from './worker-listener.ts';
import { isChildProcess } from './launch-command.ts';

const isLoopback = (address: string): boolean => address.startsWith('127.');

async function parseListen(text: string): Promise<ListenAddress> {
  const [, name, port] = /^([^:]+)(?::(\d+))?$/.exec(text) ?? [];
  const found = name ? await lookup(name, { family: 4 }).catch(() => undefined) : undefined;
  if (!found || found.address === '0.0.0.0' || Number(port) > 65535) {
    throw new InputError(
      `Cannot listen at "${text}": give one IPv4 address or name of this host, with :PORT if wanted.`,
    );
  }
  return { address: found.address, port: Number(port) || undefined };
}

/** This host's main address. It serves when no route can be looked up: for an ssh alias, or workers that join by hand. */
async function ownAddress(): Promise<string> {
  const own = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  const outward = own.filter(({ address, internal }) => isIPv4(address) && !internal).map(({ address }) => address);
  const named = await localAddressFor(hostname());
  return outward.find((address) => address === named) ?? outward.at(0) ?? '127.0.0.1';
}

/** Returns nothing if every worker will be a child of this process, which needs no network. */
export async function chooseListenAddress(options: CoordinatorOptions): Promise<ListenAddress | undefined> {
  const remote = options.planner.slots.filter((slot) => !isChildProcess(slot, options));
  if (options.launcher === 'manual' && remote.length > 0 && !options.joinFile) {
    throw new InputError('Workers that are started by hand need a join file to find the cluster.');
  }
  if (remote.length === 0 && !options.joinFile) return undefined;
  if (options.listen) return parseListen(options.listen);
  let allLoopback = !options.joinFile;
  for (const host of new Set(remote.filter(({ idle }) => !idle).map(({ host }) => host || '127.0.0.1'))) {
    const address = await localAddressFor(host);
    if (address && !isLoopback(address)) return { address };
    allLoopback &&= address !== undefined;
  }
  const idleElsewhere = remote.some(({ idle }) => idle);
  return { address: allLoopback && !idleElsewhere ? '127.0.0.1' : await ownAddress() };
}

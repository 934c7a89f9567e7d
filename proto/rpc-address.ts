// What a client of rpc.proto must know to reach a server.
import { readFileSync } from 'node:fs';
import { builtFile } from '../common/package-files.ts';
import type { CurveKeyPair } from './join-info.ts';

/** Raise it, and `PROTOCOL` in python/sortlast/_connection.py, with any change that an older client would misread. */
const PROTOCOL = 1;

/** A socket file asks for a password, and a TCP port uses CURVE. */
export type RpcAddress = { endpoint: string } & ({ password: string } | { serverKey: string; keys: CurveKeyPair });

/** One line of JSON. It holds a secret. */
export function encodeAddress(address: RpcAddress): string {
  const schema = readFileSync(builtFile('proto/generated/rpc.descriptors')).toString('base64');
  return JSON.stringify({ sortlastProtocol: PROTOCOL, ...address, schema });
}

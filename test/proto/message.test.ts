import { createHash } from 'node:crypto';
import { expect } from 'chai';
import fc from 'fast-check';
import { createAssignments, decodeAssignment, encodeAssignment } from '../../proto/assignment.ts';
import { Compressor } from '../../proto/compression.ts';
import { Message } from '../../proto/generated/wire.js';
import { decodeJoinInfo, encodeJoinInfo } from '../../proto/join-info.ts';
import { decodeMessage, encodeMessage, HEADER_BYTES_MAX, PARTS_MAX, ProtocolError } from '../../proto/message.ts';
import { decodeTiles, sendTiles } from '../../proto/tile.ts';
import { planOf, RECT, REQUEST, sheet, STAMP } from './samples.ts';

const LEFT = { ...RECT, width: 2 };
const KINDS = ['merge', 'blend', 'spread', 'resize', 'average', 'anaglyph', 'present', 'probe'];
const INBOX = { ipc: 'ipc:///a', tcp: '' };

function everyKind() {
  const plan = planOf(['draw', 0], ...KINDS.map((kind) => [kind, 0, [0]]), ['merge', 1, [0]]);
  const assignment = createAssignments(plan, REQUEST, STAMP, 1).get(0);
  return { assignment, parts: encodeMessage({ assignment: encodeAssignment(assignment, () => INBOX) }) };
}

describe('assignments', () => {
  it('crosses the wire unchanged, with every kind of task', () => {
    const { assignment, parts } = everyKind();
    const decoded = decodeAssignment(decodeMessage(parts).body);
    expect(decoded.assignment).to.deep.equal(assignment);
    expect(decoded.inboxes.get(1)).to.include(INBOX);
  });

  it('sends a reader only its rectangle, a draw only depth, and no worker the same pixels twice', () => {
    const plan = planOf(
      ['draw', 0],
      ['merge', 1, [0]],
      ['draw', 1, [{ task: 0, rect: LEFT }]],
      ['draw', 2, [{ task: 0, rect: LEFT }]],
      ['merge', 3, [{ task: 0, rect: LEFT }]],
      ['merge', 0, [0]],
    );
    const assignments = createAssignments(plan, REQUEST, STAMP, 1);
    const route = { from: 0, task: 0, tileCount: 1 };
    expect(assignments.get(0).sends).to.deep.equal([
      { id: 0, ...route, to: 1, rect: RECT, planes: 'all' },
      { id: 1, ...route, to: 2, rect: LEFT, planes: 'depth' },
      { id: 2, ...route, to: 3, rect: LEFT, planes: 'all' },
    ]);
    expect(assignments.get(1).tasks.map(({ inputs }) => inputs[0].send)).to.deep.equal([0, 0]);
  });
});

describe('messages', () => {
  it('gives either a checked assignment or a protocol error for any damage', () => {
    const [header] = everyKind().parts;
    const damage = fc.array(fc.tuple(fc.nat(header.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
    let refused = 0;
    const check = (changes, cut) => {
      const bytes = Uint8Array.from(header.subarray(0, cut ?? header.length));
      for (const [at, value] of changes) bytes[at] = value;
      try {
        const { kind, body } = decodeMessage([bytes]);
        if (kind === 'assignment') decodeAssignment(body);
      } catch (error) {
        expect(error).to.be.instanceOf(ProtocolError);
        refused++;
      }
    };
    fc.assert(fc.property(damage, fc.option(fc.nat(header.length)), check), { seed: 1, numRuns: 1000 });
    expect(refused).to.be.above(500);
  });

  it('refuses too large a header, too many parts, and a part that claims to expand to gigabytes', () => {
    const [ping] = encodeMessage({ ping: {} });
    const bomb = [Message.encode({ ping: {}, compressed: 1 }).finish(), Uint8Array.of(255, 255, 255, 255, 0)];
    expect(() => decodeMessage([new Uint8Array(HEADER_BYTES_MAX + 1)])).to.throw(ProtocolError, 'oversized');
    expect(() => decodeMessage(Array.from({ length: PARTS_MAX + 2 }, () => ping))).to.throw(ProtocolError, 'oversized');
    expect(() => decodeMessage(bomb)).to.throw(ProtocolError, 'would expand');
  });

  it('carries tiles as their own planes, and refuses planes that do not agree', () => {
    const tiles = [sheet(0xff0000ff, 2), sheet(0xff00ff00, 3)];
    let sent;
    sendTiles((message, parts) => (sent = encodeMessage(message, parts)), STAMP, { id: 5, task: 3, rect: RECT }, tiles);
    const { body, parts } = decodeMessage(sent);
    expect(parts[2].buffer).to.equal(tiles[0].depth.buffer);
    expect(decodeTiles(body, parts)).to.deep.equal({ stamp: STAMP, send: 5, firstTask: 3, tiles });
    expect(() => decodeTiles(body, parts.with(2, parts[2].subarray(4)))).to.throw(ProtocolError, 'depth');
    expect(() => decodeTiles(body, parts.slice(0, 7))).to.throw(ProtocolError, '3 planes');
  });

  it('compresses the parts that shrink, and stops trying those that do not', () => {
    const flat = new Uint8Array(65536).fill(7);
    const noise = createHash('shake256', { outputLength: 65536 }).digest();
    const compressor = new Compressor();
    const sent = encodeMessage({ presented: {} }, [flat, noise], compressor);
    expect(sent[1].length).to.be.below(1000);
    expect(sent[2]).to.equal(noise);
    expect(decodeMessage(sent).parts.map((part, index) => Buffer.compare(part, [flat, noise][index]))).to.eql([0, 0]);
    expect(encodeMessage({ presented: {} }, [flat, flat], compressor)[2]).to.equal(flat);
  });

  it('makes join info one plain word, and does not quote a broken one', () => {
    const joinInfo = { endpoint: "ipc:///it's a/path", launch: 3 };
    expect(encodeJoinInfo(joinInfo)).to.match(/^\w[\w-]*$/);
    expect(decodeJoinInfo(encodeJoinInfo(joinInfo), 'x')).to.deep.equal(joinInfo);
    const broken = Buffer.from('{"secretKey": hush').toString('base64url');
    expect(() => decodeJoinInfo(broken, 'run.join')).to.throw(/^run.join was not written by a sortlast coordinator\.$/);
  });
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { cardInUse, listCards } from '../../common/cards.ts';
import { GpuError } from '../../common/errors.ts';
import { findSlots } from '../../coordinator/index.ts';
import { placementWarnings } from '../../coordinator/placement.ts';
import { chooseCard, environmentFor } from '../../worker/host.ts';

const CARDS = ['0000:3b:00.0', '0000:65:00.0', '0000:af:00.0'].map((address) => ({ name: 'Model X', address }));
const [A, B] = CARDS.map(({ address }) => address);

const STAND_IN = `#!/bin/sh
case "$1" in
--query) printf 'GPU 00000000:3B:00.0\\n  Processes : None\\n\\nGPU 00000000:65:00.0\\n  Process ID   : ${process.pid}\\n' ;;
*) printf '00000000:%s:00.0, GPU-%s, Model X\\n' 3B aa11 65 bb22 AF cc33 ;;
esac
`;

describe('cards, with a stand-in for nvidia-smi', () => {
  const saved = { ...process.env };
  let folder;

  before(function () {
    if (process.platform !== 'linux') this.skip();
    folder = mkdtempSync(join(tmpdir(), 'cards-'));
    writeFileSync(join(folder, 'nvidia-smi'), STAND_IN, { mode: 0o755 });
  });
  beforeEach(() => {
    process.env.PATH = `${folder}:${saved.PATH}`;
    delete process.env.CUDA_VISIBLE_DEVICES;
    delete process.env.SLURM_JOB_ID;
  });
  afterEach(() => {
    delete process.env.CUDA_VISIBLE_DEVICES;
    Object.assign(process.env, saved);
  });
  after(() => folder && rmSync(folder, { recursive: true }));

  it('lists them by bus address, and makes a slot for each', async () => {
    expect(await listCards()).to.deep.equal(CARDS);
    expect(await findSlots()).to.have.length(3);
  });

  it("asks another host for its cards through the launcher's own way", async () => {
    writeFileSync(join(folder, 'ssh'), '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n', { mode: 0o755 });
    const slots = await findSlots({ hosts: ['far'] });
    expect(slots).to.deep.equal([0, 1, 2].map((device) => ({ name: `far/${device}`, host: 'far', device })));
  });

  it('keeps to what the scheduler granted, by index or by UUID', async () => {
    process.env.CUDA_VISIBLE_DEVICES = '2,GPU-aa';
    expect(await listCards()).to.deep.equal([CARDS[0], CARDS[2]]);
    process.env.CUDA_VISIBLE_DEVICES = '2,5,6';
    expect(await listCards(), 'indices of a host whose other cards are hidden').to.deep.equal(CARDS);
  });

  it('finds the card that this process is on', async () => {
    expect(await cardInUse()).to.equal(B);
  });
});

describe('placement', () => {
  const on = (name, cardChosen, cardSeen, more) => {
    return { name, host: 'h', adapter: 'X', software: false, cards: CARDS, cardChosen, cardSeen, ...more };
  };

  it('takes the device that was asked for, or the cards in turn', () => {
    expect(chooseCard(CARDS, { device: 2, localRank: 0 })).to.equal(CARDS[2]);
    expect(chooseCard(CARDS, { localRank: 4 })).to.equal(CARDS[1]);
    expect(() => chooseCard(CARDS, { device: 3 })).to.throw(GpuError, 'has no device 3');
    expect(environmentFor(CARDS[1]).DRI_PRIME).to.equal('pci-0000_65_00_0');
  });

  it('says nothing when all is as meant', () => {
    const software = { software: true, cards: [] };
    const oneCard = { cards: [CARDS[0]] };
    expect(placementWarnings([on('a', A, A), on('b', B, B), on('c', A, A, { host: 'other' })])).to.deep.equal([]);
    expect(placementWarnings([on('a', '', '', software), on('b', '', '', software)])).to.deep.equal([]);
    expect(placementWarnings([on('a', A, '', oneCard), on('b', A, '', oneCard)])).to.deep.equal([]);
  });

  it('reports two workers that landed on one card', () => {
    const warnings = placementWarnings([on('a', A, A), on('b', B, A)]).join('\n');
    expect(warnings).to.include(`Workers a, b share the card at ${A}`).and.include(`b was meant for the card at ${B}`);
  });

  it('reports software among hardware, and placements that cannot be confirmed', () => {
    const fallen = on('b', '', '', { software: true, cards: [], host: 'other' });
    expect(placementWarnings([on('a', A, A), fallen]).join()).to.include('b on other draws in software');
    expect(placementWarnings([on('a', A, ''), on('b', B, '')]).join()).to.include('does not say which card a, b got');
  });
});

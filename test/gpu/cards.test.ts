import { expect } from 'chai';
import { findCardInUse, listCards } from '../../common/cards.ts';
import { GpuError } from '../../common/errors.ts';
import { findSlots } from '../../coordinator/index.ts';
import { placementWarnings } from '../../coordinator/placement.ts';
import { chooseCard } from '../../worker/card-selection.ts';
import { useFakePrograms } from '../support/fake-programs.ts';

const [A, B, C] = ['0000:3b:00.0', '0000:65:00.0', '0000:af:00.0'];
const CARDS = [A, B, C].map((address) => ({ name: 'Model X', address }));

const NVIDIA_SMI = String.raw`case "$1" in
--query) printf 'GPU 00000000:3B:00.0\n  Processes : None\n\nGPU 00000000:65:00.0\n  Process ID   : ${process.pid}\n' ;;
*) printf '00000000:%s:00.0, GPU-%s, Model X, %s, %s\n' 3B aa11 '81000 MiB' Disabled 65 bb22 [N/A] [N/A] AF cc33 '0 MiB' Enabled ;;
esac`;

describe('cards, with a stand-in for nvidia-smi', () => {
  const install = useFakePrograms();
  beforeEach(() => install('nvidia-smi', NVIDIA_SMI));

  async function granted(list) {
    process.env.CUDA_VISIBLE_DEVICES = list;
    const { cards, restricted } = await listCards();
    return [cards.map(({ address }) => address), restricted];
  }

  it('lists them with their free memory and MIG mode, and makes a slot for each', async () => {
    expect((await listCards()).cards).to.deep.equal([
      { ...CARDS[0], uuid: 'GPU-aa11', freeMemoryMb: 81000 },
      { ...CARDS[1], uuid: 'GPU-bb22' },
      { ...CARDS[2], uuid: 'GPU-cc33', freeMemoryMb: 0, mig: true },
    ]);
    expect(await findSlots()).to.have.length(3);
  });

  it("keeps to what the scheduler granted, by index or by UUID, in the list's order", async () => {
    expect(await granted('2,GPU-aa')).to.deep.equal([[C, A], true]);
    expect(await granted('2, 1,0')).to.deep.equal([[C, B, A], false]);
    expect(await granted('1,-1,0')).to.deep.equal([[B], true]);
    expect(await granted('MIG-77')).to.deep.equal([['MIG-77'], true]);
    expect(await granted('2,5,6'), 'indices of a host whose other cards are hidden').to.deep.equal([[A, B, C], false]);
  });

  it('takes a list that names no card for no cards', async () => {
    for (const list of ['', '-1', 'NoDevFiles', '7', 'GPU-ff']) expect(await granted(list), list).to.eql([[], true]);
  });

  it('says why nvidia-smi failed, unless it only found no card', async () => {
    install('nvidia-smi', 'echo "Failed to initialize NVML: Driver/library version mismatch"; exit 18');
    expect((await listCards()).listingError).to.include('Driver/library version mismatch');
    install('nvidia-smi', 'echo No devices were found; exit 6');
    expect((await listCards()).listingError).to.equal(undefined);
  });

  it('finds the card that this process is on', async () => {
    expect(await findCardInUse()).to.equal(B);
  });

  it('asks another host for its cards through the launcher', async () => {
    install('ssh', 'for last; do :; done\nexec sh -c "$last"');
    const slots = await findSlots({ hosts: ['far'] });
    expect(slots).to.deep.equal([0, 1, 2].map((device) => ({ name: `far/${device}`, host: 'far', device })));
  });
});

describe('placement', () => {
  const host = { cards: CARDS, restricted: false };
  const on = (name, card, more) => {
    return { name, host: 'h', adapter: 'X', software: false, cards: CARDS, card, cardVerified: true, ...more };
  };

  it('takes the device that was asked for, or the cards in rotation, and counts who shares one', () => {
    expect(chooseCard(host, { device: 2, localRank: 0, localCount: 3 })).to.include({ chosen: CARDS[2], sharers: 1 });
    expect(chooseCard(host, { localRank: 4, localCount: 5 })).to.include({ chosen: CARDS[1], sharers: 2 });
    expect(() => chooseCard(host, { device: 3 })).to.throw(GpuError, 'has no device 3');
  });

  it('says nothing when all is as meant', () => {
    const software = { software: true, cards: [] };
    const oneCard = { cards: [CARDS[0]] };
    expect(placementWarnings([on('a', A), on('b', B), on('c', A, { host: 'other' })])).to.deep.equal([]);
    expect(placementWarnings([on('a', undefined, software), on('b', undefined, software)])).to.deep.equal([]);
    expect(placementWarnings([on('a', A, oneCard), on('b', A, oneCard)])).to.deep.equal([]);
  });

  it('reports two workers on one card while another is idle', () => {
    expect(placementWarnings([on('a', A), on('b', A)]).join()).to.include(`Workers a, b share the card at ${A}`);
  });

  it('reports software where there are cards, and cards that cannot be verified', () => {
    const software = on('b', undefined, { software: true, cards: [], host: 'other' });
    const unverified = { cardVerified: false };
    expect(placementWarnings([on('a', A), software]).join()).to.include('b on other draws in software');
    expect(placementWarnings([{ ...software, cardProblem: 'No driver.' }]).join()).to.include('(X). No driver.');
    expect(placementWarnings([on('a', A, unverified), on('b', B, unverified)]).join()).to.include(
      'which card a, b got',
    );
  });
});

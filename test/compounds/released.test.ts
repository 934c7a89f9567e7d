import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { checkConfig, createPlanner, parseConfig, printConfig } from '../../compounds/index.ts';
import { draws, expectExact, planOf } from './rays.ts';

describe('a config that 0.1.0 wrote, with the keys content, transparency and share_limit', () => {
  const text = readFileSync(new URL('samples/0.1.0.eqc', import.meta.url), 'utf8');
  const config = parseConfig(text, '0.1.0.eqc');

  it('opens whole', () => {
    expect(checkConfig(config)).to.deep.equal([]);
    expect(printConfig(config)).to.equal(text);
  });

  it('gives the exact picture on all three workers', () => {
    const plan = planOf(createPlanner({ config }));
    expect(new Set(draws(plan).map(({ worker }) => worker)).size).to.equal(3);
    expectExact(plan, { step: 13 });
  });
});

import { expect } from 'chai';
import { TraceReport } from '../../cli/render/trace.ts';

describe('the trace', () => {
  it("has a row for the GPU's own time, which ends with the draw", () => {
    const report = new TraceReport();
    const draw = { task: 0, phase: 'draw', what: 'draw opaque', worker: 0, channel: 'a', bytes: 0 };
    report.add({ index: 0, timeline: [{ ...draw, startMs: 10, endMs: 20, gpuMs: 4 }] });
    const { traceEvents } = JSON.parse(report.text([{ number: 0, name: 'w0' }]));
    const rowName = (tid) => traceEvents.find((event) => event.ph === 'M' && event.tid === tid).args.name;
    const slices = traceEvents.filter(({ ph }) => ph === 'X').map(({ tid, ts, dur }) => [rowName(tid), ts, dur]);
    expect(slices).to.deep.equal([
      ['a', 10_000, 10_000],
      ['GPU', 16_000, 4000],
    ]);
  });
});
